"""Sessions and groups as rows of a spreadsheet."""

from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

from dsh_health.formats.spreadsheet import Sheet
from dsh_health.queries.totals import Group
from dsh_health.summary import Summary
from dsh_health.views.columns import COST_MARKS, SESSION, SPENDING, Columns, fields
from dsh_health.views.listing import GroupBy

if TYPE_CHECKING:
    from dsh_health.compare.benchmark import Benchmark


def session_sheet(sessions: Iterable[Summary]) -> Sheet:
    return _sheet(SESSION, sessions)


def run_sheet(sessions: Sequence[Summary], benchmark: "Benchmark") -> Sheet:
    """The sessions with their case and grade, and then the runs that have no log."""
    titles, rows = session_sheet(sessions)
    graded = [[*row, *label.values()] for row, label in zip(rows, benchmark.labels(sessions), strict=True)]
    blanks = [None] * (len(SESSION) - 1)
    lost = [
        [run["reported_as"], *blanks, run["case"], False] for run in benchmark.outcomes["results"] if not run["path"]
    ]
    return Sheet([*titles, "case", "passed"], [*graded, *lost])


def group_sheet(by: GroupBy, groups: Iterable[Group]) -> Sheet:
    columns: Columns = {by: ("text", itemgetter("key"))}
    columns |= fields("int", "sessions", "alarmed_sessions", "lowest_score") | SPENDING
    columns |= fields("int", "unpriced_sessions", "partial_sessions")
    if by == "tree":
        columns |= fields("text", "path")
    return _sheet(columns | COST_MARKS | (fields("int", "runs", "passed") if by == "case" else {}), groups)


def _sheet(columns: Columns, rows: Iterable[object]) -> Sheet:
    getters = [get for _, get in columns.values()]
    return Sheet(columns, ([get(row) for get in getters] for row in rows))
