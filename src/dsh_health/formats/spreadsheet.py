"""CSV that is safe to open in a spreadsheet."""

import io
from collections.abc import Iterable
from typing import NamedTuple

from dsh_health.formats.safe import csv_cell
from dsh_health.formats.writers import Medium


class Sheet(NamedTuple):
    titles: Iterable[str]
    rows: Iterable[Iterable[object]]


def write(sheet: Sheet, _medium: Medium) -> str:
    import csv

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(sheet.titles)
    writer.writerows(map(_cell, row) for row in sheet.rows)
    return text.getvalue().removesuffix("\n")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    return csv_cell(" ".join(value) if isinstance(value, list) else value)
