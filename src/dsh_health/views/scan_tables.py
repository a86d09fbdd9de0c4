"""A scan's tables of sessions and of groups, whose columns suit the order and the room."""

import os
from collections.abc import Sequence

from dsh_health.base.clock import now_ms
from dsh_health.base.language import say
from dsh_health.base.numbers import age
from dsh_health.formats.document import Cell, Column, Span, Table
from dsh_health.queries.totals import Group, Grouping, Totals
from dsh_health.summary import Summary
from dsh_health.views import phrases

_Columns = dict[Column, Sequence[Cell]]


def session_table(sessions: Sequence[Summary], ids: dict[str, str], sort: str, limit: int | None) -> Table:
    """A narrow terminal never loses the column that the rows are sorted by."""
    shown, now = sessions[:limit], now_ms()
    columns: _Columns = {
        Column(say("Score"), right=True): [phrases.score_cell(session["score"]) for session in shown],
        Column(say("Session"), shrink_to=24): [ids[session["id"]] for session in shown],
        **_telling_folders([(session["id"], session["path"]) for session in shown], sessions),
        Column(say("Title"), shrink_to=20, optional=True): [
            "↳ " * session["subagent"] + (session["title"] or "") for session in shown
        ],
        Column(say("Alarms")): [phrases.alarms_cell(session) for session in shown],
        Column(say("Age"), right=True, optional=sort != "time"): [
            Span("-" if (last := session["updated_ms"]) is None else age(now - last), "dim") for session in shown
        ],
        Column(say("Tokens"), right=True, optional=sort != "tokens"): [
            phrases.tokens_cell(session["tokens"], session["partial"]) for session in shown
        ],
        Column(say("Cost"), right=True): [phrases.session_cost(session) for session in shown],
    }
    return _table(columns)


def group_table(by: Grouping, groups: Sequence[Group], sessions: Sequence[Summary]) -> Table:
    titles = {
        "project": say("Project"),
        "model": say("Model"),
        "day": say("Day (UTC)"),
        "tree": say("Root session"),
    }
    ids = phrases.short_ids(session["id"] for session in sessions) if by == "tree" else {}
    roots = [(group["key"] or "", group["path"]) for group in groups if "path" in group]
    columns: _Columns = {
        Column(titles[by], shrink_to=24, keep_end=by == "project"): [
            ids.get(key, key) if (key := group["key"]) else Span(say("(none)"), "dim") for group in groups
        ],
        **_telling_folders(roots, sessions),
        Column(say("Sessions"), right=True): [f"{group['sessions']:,}" for group in groups],
        Column(say("Alarmed"), right=True): [f"{group['alarmed_sessions']:,}" for group in groups],
        Column(say("Lowest"), right=True): [phrases.score_cell(group["lowest_score"]) for group in groups],
        Column(say("Tokens"), right=True): [
            phrases.tokens_cell(group["tokens"], group["partial_sessions"] > 0) for group in groups
        ],
        Column(say("Cost"), right=True): [group_cost(group) for group in groups],
    }
    return _table(columns)


def group_cost(group: Group | Totals) -> str:
    too_low = group["unpriced_sessions"] + group["partial_sessions"] > 0
    return phrases.cost_cell(group["cost"], group["tokens"], too_low)


def _table(columns: _Columns) -> Table:
    filled = {column: cells for column, cells in columns.items() if any(cells)}
    return Table(list(filled), list(zip(*filled.values(), strict=True)))


def _telling_folders(shown: list[tuple[str, str]], sessions: Sequence[Summary]) -> _Columns:
    """Benchmark drivers reuse ids. For each id and path, the part of the path that tells it from its namesakes."""
    paths: dict[str, set[tuple[str, ...]]] = {id: set() for id, _ in shown}
    for session in sessions:
        if session["id"] in paths:
            paths[session["id"]].add(tuple(session["path"].split(os.sep)))
    stretches = {id: _telling_stretch(namesakes) for id, namesakes in paths.items()}
    column = Column(say("In"), shrink_to=14, optional=True, keep_end=True)
    return {column: [os.sep.join(path.split(os.sep)[stretches[id]]) for id, path in shown]}


def _telling_stretch(paths: set[tuple[str, ...]]) -> slice:
    """From the first folder in which they differ, as far as it takes to make each unique."""
    start = end = 0
    while (distinct := len({path[start:end] for path in paths})) < len(paths):
        start, end = end if distinct == 1 else start, end + 1
    return slice(start, end)
