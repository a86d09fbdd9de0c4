"""Which calls and requests lie in which turn."""

import numpy as np

from dsh_health.arrays import is_among
from dsh_health.tables import NONE, Ints, Mask, StepTable, Tables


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


def stopped_by_person(tables: Tables) -> Mask:
    """Of the turns. The oldest logs do not say who stopped one."""
    turns = tables.turns
    by_person = tables.among(turns.code, {"user", "legacy", ""}) & (tables.sessions.subagent[turns.session] == 0)
    stopped: Mask = tables.among(turns.reason, {"aborted"}) & by_person
    return stopped
