"""Logs of every kind to columns. It needs no numpy, so it can run while that is being imported."""

import sys
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from dsh_health._decoder import EXCERPT_BYTES, Batch, LogReader, Refused, Sieve, StopFlag
from dsh_health.base import masking
from dsh_health.base.errors import HealthError
from dsh_health.stores.log import Log

LOG_FAILURES = (Refused, OSError, MemoryError, HealthError)
Keep = int | Sieve  # the decoder's KEEP flags, or the texts to keep in place of a diagnosis


class Columns:
    """A finished batch: its tables and the strings that their text columns point to."""

    def __init__(self, batch: Batch) -> None:
        self.tables, self.strings = batch.finish()
        self.encoded, self.text = self.strings.encoded, self.strings.text

    def view(self, table: str, name: str) -> memoryview:
        return self.tables[table][name]

    def column(self, table: str, name: str) -> list[int]:
        return self.view(table, name).tolist()

    def excerpt(self, number: int, width: int = 80, *, whole: bool = False) -> str:
        """Masked, on one line and at most `width` characters. The decoder cuts text short, unless it is `whole`."""
        text = self.text(number) or ""
        return masking.excerpt(text, width, is_cut=not whole and len(text.encode()) >= EXCERPT_BYTES)


class Decoded(NamedTuple):
    columns: Columns
    logs: list[Log]  # one for each row of the sessions table
    failures: dict[Log, Exception]


def decode(logs: list[Log], *, keep: Keep = 0, stop: StopFlag | None = None, most_bytes: int = sys.maxsize) -> Decoded:
    """`most_bytes` reads only the start of each log."""
    batch = Batch(keep, stop)
    failures: dict[Log, Exception] = {}
    for store, grouped in groupby(logs, lambda log: None if log.kind == "file" else log.path):
        group = list(grouped)
        if store is None:
            errors = batch.add_files([log.path for log in group], most_bytes)
            failures |= {group[position]: error for position, error in errors.items()}
        else:
            failures |= _add_members(batch, group, lambda: LogReader(keep, stop), most_bytes)
    return Decoded(Columns(batch), [log for log in logs if log not in failures] if failures else logs, failures)


def _add_members(
    batch: Batch, logs: list[Log], new_reader: Callable[[], LogReader], most_bytes: int
) -> dict[Log, Exception]:
    if logs[0].kind == "zip":
        from dsh_health.stores.archive import open_store
    else:
        from dsh_health.stores.database import open_store  # type: ignore[assignment]

    failures: dict[Log, Exception] = {}
    remaining = dict.fromkeys(logs)
    try:
        with open_store(logs[0].path) as store:
            for log in logs:
                try:
                    batch.add(store.read(log.member or "", new_reader, most_bytes))
                except LOG_FAILURES as error:
                    failures[log] = error
                del remaining[log]
    except LOG_FAILURES as error:
        failures |= dict.fromkeys(remaining, error)
    return failures


def decode_reader(log: Log, reader: LogReader, last_seq: int | None = None) -> Decoded:
    batch = Batch()
    batch.add(reader, sys.maxsize if last_seq is None else last_seq)
    del reader  # unless the caller keeps them, the events are freed before the columns are made
    return Decoded(Columns(batch), [log], {})
