"""Sessions and groups as rows of a spreadsheet."""

from collections.abc import Iterable
from operator import itemgetter

from dsh_health.formats.spreadsheet import Sheet
from dsh_health.queries.totals import Group, Grouping
from dsh_health.summary import Summary
from dsh_health.views.columns import COST_MARKS, SESSION, SPENDING, Columns, fields


def session_sheet(sessions: Iterable[Summary]) -> Sheet:
    return _sheet(SESSION, sessions)


def group_sheet(by: Grouping, groups: Iterable[Group]) -> Sheet:
    columns: Columns = {by: ("text", itemgetter("key"))}
    columns |= fields("int", "sessions", "alarmed_sessions", "lowest_score") | SPENDING
    columns |= fields("int", "unpriced_sessions", "partial_sessions")
    if by == "tree":
        columns |= fields("text", "path")
    return _sheet(columns | COST_MARKS, groups)


def _sheet(columns: Columns, rows: Iterable[object]) -> Sheet:
    getters = [get for _, get in columns.values()]
    return Sheet(columns, ([get(row) for get in getters] for row in rows))
