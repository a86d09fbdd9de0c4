"""Results as `pyarrow` tables. Each has `session`, the row of its session in `sessions`, to join on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from dsh_health.stores import Discovery
from dsh_health.summary import Scan
from dsh_health.views.columns import SESSION, TOKEN_COLUMNS, Columns, Kind, fields

if TYPE_CHECKING:
    from dsh_health.compare.benchmark import Benchmark, Outcomes
    from dsh_health.queries.details import Details

_TYPES: dict[Kind, pa.DataType] = {
    "text": pa.string(),
    "texts": pa.list_(pa.string()),
    "int": pa.int64(),
    "ints": pa.list_(pa.int64()),
    "float": pa.float64(),
    "bool": pa.bool_(),
    "time": pa.timestamp("ms", "UTC"),
}
_FINDING: Columns = {
    **fields("int", "session"),
    **fields("text", "session_id", "kind", "severity", "message", "advice"),
    **fields("int", "turn", "step"),
    **fields("ints", "evidence"),
    **fields("int", "wasted_tokens"),
    **fields("float", "wasted_cost"),
}


@dataclass(frozen=True, repr=False)
class ScanTables:
    sessions: pa.Table
    findings: pa.Table
    unreadable: pa.Table
    notes: list[str]  # copies counted once, logs left out by a limit
    outcomes: "Outcomes | None" = field(default=None, kw_only=True)  # of a benchmark

    def tables(self) -> dict[str, pa.Table]:
        return {name: value for name, value in vars(self).items() if isinstance(value, pa.Table)}

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}: {len(table):,} rows" for name, table in self.tables().items())
        return f"<{type(self).__name__} {sizes}>"


@dataclass(frozen=True, repr=False)
class LogTables(ScanTables):
    calls: pa.Table
    requests: pa.Table
    compactions: pa.Table


def scan_tables(scan: Scan) -> ScanTables:
    findings = [
        {"session": row, "session_id": session["id"], **finding}
        for row, session in enumerate(scan.sessions)
        for finding in session["findings"]
    ]
    return ScanTables(
        _table(SESSION, scan.sessions).add_column(0, "session", pa.array(range(len(scan.sessions)), pa.int64())),
        _table(_FINDING, findings),
        _table(fields("text", "path", "error"), scan.unreadable),
        scan.notes,
    )


def benchmark_tables(scan: Scan, benchmark: "Benchmark") -> ScanTables:
    tables = scan_tables(scan)
    sessions, labels = tables.sessions, benchmark.labels(scan.sessions)
    for name, (kind, get) in (fields("text", "case") | fields("bool", "passed")).items():
        sessions = sessions.append_column(name, _array(kind, list(map(get, labels))))
    return replace(tables, sessions=sessions, outcomes=benchmark.outcomes)


def log_tables(details: "Details", found: Discovery) -> LogTables:
    sessions, unreadable, notes = details.scan
    base = scan_tables(Scan(sessions, [*found.unreadable, *unreadable], [*found.notes, *notes]))
    ids = base.sessions["id"]
    events = [
        table.add_column(1, "session_id", ids.take(table["session"]))
        for table in (details.calls, details.requests.rename_columns(TOKEN_COLUMNS), details.compactions)
    ]
    return LogTables(base.sessions, base.findings, base.unreadable, base.notes, *events)


def _table(columns: Columns, rows: Sequence[object]) -> pa.Table:
    return pa.table({name: _array(kind, list(map(get, rows))) for name, (kind, get) in columns.items()})


def _array(kind: Kind, values: list[Any]) -> pa.Array:
    if kind == "time":
        values = [value and datetime.fromisoformat(value) for value in values]
    elif kind == "text":  # a file's name need not be valid Unicode
        values = [value and value.encode(errors="replace") for value in values]
    return pa.array(values, _TYPES[kind])
