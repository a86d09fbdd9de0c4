"""A scan's tables of sessions and of groups, whose columns suit the order and the room."""

import os
from collections.abc import Sequence

from dsh_health.base.clock import now_ms
from dsh_health.base.language import say
from dsh_health.base.numbers import age
from dsh_health.formats.document import Cell, Column, Span, Table
from dsh_health.queries.conversations import Conversation
from dsh_health.queries.totals import Group
from dsh_health.summary import Summary
from dsh_health.views import phrases, spending, subagents
from dsh_health.views.listing import GroupBy

_Columns = dict[Column, Sequence[Cell]]


def conversation_table(
    shown: Sequence[Conversation], sessions: Sequence[Summary], ids: dict[str, str], sort: str, currency: str
) -> Table:
    """A narrow terminal never loses the column that the rows are sorted by."""
    tops, now = [conversation.session for conversation in shown], now_ms()
    spent = [spending.of_sessions(conversation.members, currency) for conversation in shown]
    columns: _Columns = {
        Column(say("Score"), right=True): list(map(score_cell, shown)),
        Column(say("Session"), shrink_to=24): [ids[session["id"]] for session in tops],
        **_telling_folders([(session["id"], session["path"]) for session in tops], sessions),
        Column(say("Title"), shrink_to=20, optional=True): list(map(title, tops)),
        Column(say("Alarms")): list(map(subagents.alarms_cell, shown)),
        Column(say("Age"), right=True, optional=sort != "time"): [
            Span("-" if (last := conversation.updated_ms) is None else age(now - last), "dim") for conversation in shown
        ],
        Column(say("Tokens"), right=True, optional=sort != "tokens"): [tokens for tokens, _ in spent],
        Column(say("Subagents"), right=True, optional=True): [str(len(c.subagents) or "") for c in shown],
        Column(say("Cost"), right=True): [cost for _, cost in spent],
    }
    return _table(columns)


def score_cell(conversation: Conversation) -> Span:
    score = "-" if conversation.is_empty else str(conversation.session["score"])
    return Span(score, phrases.STANDING_STYLES[conversation.standing])


def title(session: Summary) -> str:
    return ("↳ " * session["subagent"] + (phrases.title(session) or "")).rstrip()


def group_table(by: GroupBy, groups: Sequence[Group], sessions: Sequence[Summary]) -> Table:
    titles = {
        "project": say("Project"),
        "provider": say("Provider"),
        "model": say("Model"),
        "day": say("Day (UTC)"),
        "tree": say("Root session"),
        "case": say("Case"),
    }
    ids = phrases.short_ids(session["id"] for session in sessions) if by == "tree" else {}
    roots = [(group["key"] or "", group["path"]) for group in groups if "path" in group]
    columns: _Columns = {
        Column(titles[by], shrink_to=24, keep_end=by == "project"): [
            ids.get(key, key) if (key := group["key"]) else Span(say("(none)"), "dim") for group in groups
        ],
        **_telling_folders(roots, sessions),
        Column(say("Passed"), right=True): [f"{g['passed']:,}/{g['runs']:,}" if g.get("runs") else "" for g in groups],
        Column(say("Sessions"), right=True): [f"{group['sessions']:,}" for group in groups],
        Column(say("Alarmed"), right=True): [f"{group['alarmed_sessions']:,}" for group in groups],
        Column(say("Lowest"), right=True): [
            "-" if (score := group["lowest_score"]) is None else phrases.score_cell(score) for group in groups
        ],
        Column(say("Tokens"), right=True): [spending.of_group(group)[0] for group in groups],
        Column(say("Cost"), right=True): [spending.of_group(group)[1] for group in groups],
    }
    return _table(columns)


def _table(columns: _Columns) -> Table:
    filled = {column: cells for column, cells in columns.items() if cells}
    return phrases.without_blank_columns(list(filled), list(zip(*filled.values(), strict=True)))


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
