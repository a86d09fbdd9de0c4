"""Which calls and requests lie in which turn."""

import numpy as np

from dsh_health._decoder import Outcome
from dsh_health.arrays import is_among
from dsh_health.tables import NONE, Ints, Mask, StepTable, Tables

WINDING_UP_MS = 3000  # from the result of a call that was stopped to the end of its turn


def last_in_turn(tables: Tables, table: StepTable, turns: Ints, chosen: Mask | None = None) -> Ints:
    """Of each of these turns, its last chosen row of `table`, or NONE."""
    if not len(turns):
        return turns
    rows = np.arange(len(table)) if chosen is None else np.flatnonzero(chosen)
    places = np.append(NONE, _places(table, rows))
    wanted = _places(tables.turns, turns)
    at = places.searchsorted(wanted, "right") - 1
    return np.where(places[at] == wanted, np.append(NONE, rows)[at], NONE)


def _places(table: StepTable, rows: Ints) -> Ints:
    places: Ints = (table.session[rows].astype(np.int64) << 32) + table.turn[rows] + 1
    return places


def rows_in_turns(tables: Tables, table: StepTable, turns: Ints) -> Ints:
    """The rows of `table` in these turns of one session."""
    every, session = tables.turns, tables.turns.session[turns[0]]
    start, end = table.session.searchsorted((session, session + 1))
    rows: Ints = start + np.flatnonzero(is_among(table.turn[start:end], every.turn[turns]))
    return rows


def were_cut_off(tables: Tables, rows: Ints, ends: Ints | int) -> Mask:
    """Calls that still ran when the turns `ends` ended. A tool may report that as any failure, with no code."""
    calls, turns = tables.calls, tables.turns
    outcome = calls.outcome[rows]
    failed_then = (outcome > Outcome.OK.value) & (outcome != Outcome.DENIED.value) & (turns.end_seq[ends] != NONE)
    failed_then &= (calls.exit_code[rows] == NONE) & (turns.end_time[ends] - calls.result_time[rows] < WINDING_UP_MS)
    is_lost = (outcome == Outcome.CANCELLED.value) | (outcome == Outcome.PENDING.value)
    cut_off: Mask = is_lost | (failed_then & (calls.step[rows] == turns.step[ends]))
    return cut_off


def stopped_by_person(tables: Tables) -> Mask:
    """Of the turns. The oldest logs do not say who stopped one."""
    turns = tables.turns
    by_person = tables.among(turns.code, {"user", "legacy", ""}) & (tables.sessions.subagent[turns.session] == 0)
    stopped: Mask = tables.among(turns.reason, {"aborted"}) & by_person
    return stopped
