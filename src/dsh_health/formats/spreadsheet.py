"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable
from operator import itemgetter

from dsh_health.formats.safe import csv_cell
from dsh_health.queries.totals import Group, Grouping
from dsh_health.summary import Summary
from dsh_health.views.columns import SESSION, SPENDING, Columns, fields


def sessions_as_csv(sessions: Iterable[Summary]) -> str:
    return _csv(SESSION, sessions)


def groups_as_csv(by: Grouping, groups: Iterable[Group]) -> str:
    columns: Columns = {by: ("text", itemgetter("key"))}
    columns |= fields("int", "sessions", "alarmed_sessions", "lowest_score") | SPENDING
    columns |= fields("int", "unpriced_sessions", "partial_sessions")
    return _csv(columns | fields("text", "path") if by == "tree" else columns, groups)


def _csv(columns: Columns, rows: Iterable[object]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    getters = [get for _, get in columns.values()]
    writer.writerows([_cell(get(row)) for get in getters] for row in rows)
    return text.getvalue().removesuffix("\n")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    return csv_cell(" ".join(value) if isinstance(value, list) else value)
