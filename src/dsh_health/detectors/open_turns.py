"""What a session with no end to its last turn is waiting for, and how long that may take."""

from typing import Literal

import numpy as np

from dsh_health._decoder import CompactionStatus, Trait
from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Threshold
from dsh_health.summary import OpenTurn
from dsh_health.tables import NONE, Tables

SILENCE_MINUTES = Threshold("silence_minutes", 30, "Silence after which an open turn is overdue")
AGENT_PATIENCE_MS = 6 * 3_600_000  # their activity is in another log
PERSON_PATIENCE_MS = 24 * 3_600_000

Wait = tuple[Literal["model", "tool", "person", "agent", "retry", "compaction"], str | None, int]


def open_turns(context: Context) -> dict[int, OpenTurn]:
    """By row of the sessions table."""
    tables = context.tables
    sessions, turns, calls, compactions = tables.sessions, tables.turns, tables.calls, tables.compactions
    last = tables.last(turns.session, np.arange(len(turns)))
    last = last[last != NONE]
    unfinished = last[turns.end_seq[last] == NONE]
    if not len(unfinished):
        return {}
    pending = np.flatnonzero(calls.result_seq == NONE)
    bounds = tables.bounds(calls.session[pending]).tolist()
    compacting = tables.count(compactions.session, compactions.status == CompactionStatus.RUNNING.value)
    found: dict[int, OpenTurn] = {}
    columns = (turns.session, turns.turn, turns.step)
    for session, turn, step in zip(*(column[unfinished].tolist() for column in columns), strict=True):
        rows = pending[bounds[session] : bounds[session + 1]]
        running = rows[(calls.turn[rows] == turn) & (calls.step[rows] == step)].tolist()
        waiting_for, tool, extra = _wait(tables, session, running, compacting[session] > 0)
        found[session] = {
            "turn": None if turn == NONE else turn,
            "step": None if step == NONE else step,
            "seq": int(sessions.last_seq[session]),
            "waiting_for": waiting_for,
            "tool": tool,
            "silent_since_ms": int(sessions.updated[session]),
            "patience_ms": context.limit(SILENCE_MINUTES) * 60_000 + extra,
        }
    return found


def _wait(tables: Tables, session: int, running: list[int], is_compacting: bool) -> Wait:
    """With the time that this wait may take beyond the usual silence."""
    sessions, calls = tables.sessions, tables.calls
    tools = [tables.excerpt(int(calls.tool[row])) for row in running]
    traits = dict(zip(tools, calls.traits[running].tolist(), strict=True))
    asking = next((tool for tool in tools if traits[tool] & Trait.ASKS_PERSON), None)
    if asking or sessions.open_approvals[session]:
        return "person", asking or next(iter(tools), None), PERSON_PATIENCE_MS
    if running:
        agent = next((tool for tool in tools if traits[tool] & Trait.DELEGATES or tool == "wait_agent"), None)
        allowed = int(np.maximum(calls.timeout[running], calls.pause[running]).sum())
        return ("agent", agent, allowed + AGENT_PATIENCE_MS) if agent else ("tool", tools[-1], allowed)
    if sessions.back_off[session] != NONE:
        return "retry", None, int(sessions.back_off[session])
    return "compaction" if is_compacting else "model", None, 0
