"""Where a session starts afresh, so that asking again is no repetition."""

import numpy as np

from dsh_health.arrays import changes, runs, shifted
from dsh_health.tables import NONE, Ints, Mask, Tables

OUTSIDE_EVENTS = frozenset({"user", "schedule", "webhook"})
LONG_BREAK_MS = 5 * 60_000
MACHINE_PACE_MS = 10_000
FEWEST_AUTOMATIC_PROMPTS = 3


def stretches(tables: Tables) -> Ints:
    """A number for each call. It rises with each session, prompt, scheduled run and long break between turns."""
    calls, messages, turns = tables.calls, tables.messages, tables.turns
    afresh = tables.among(messages.producer, OUTSIDE_EVENTS)
    breaks = np.where(
        changes(turns.session) | shifted(turns.end_seq == NONE), NONE, turns.time - np.roll(turns.end_time, 1)
    )
    turn = (turns.session << 40 | turns.seq).searchsorted(messages.session << 40 | messages.seq) - 1
    is_in_a_turn = np.append(turns.session, NONE)[turn] == messages.session
    after_break = np.where(is_in_a_turn, np.append(breaks, NONE)[turn], NONE)  # of the turn that each message is in
    afresh |= changes(turn) & (after_break >= LONG_BREAK_MS)
    afresh[_automatic_prompts(tables, (after_break >= 0) & (after_break <= MACHINE_PACE_MS))] = False
    starts = np.append(changes(calls.session), False)
    starts[messages.next_call[afresh]] = True
    return starts[:-1].cumsum()


def _automatic_prompts(tables: Tables, follows_at_once: Mask) -> Ints:
    """A plugin that restarts the turn speaks as the person, but with one fixed text and without a pause."""
    messages = tables.messages
    prompts = np.flatnonzero(tables.among(messages.producer, {"user"}))
    quick = np.flatnonzero(follows_at_once[prompts])
    rows = prompts[quick]
    texts = [tables.text(number) for number in messages.start[rows].tolist()]
    is_new = np.array([text != before for text, before in zip(texts, [None, *texts], strict=False)], np.bool_)
    streaks = runs(
        rows, is_new | changes(messages.session[rows]) | (np.diff(quick, prepend=0) > 1), FEWEST_AUTOMATIC_PROMPTS
    )
    return np.concatenate([rows[:0], *streaks])
