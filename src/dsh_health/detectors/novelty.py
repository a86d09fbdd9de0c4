"""Which calls are work, and which of those got an answer that the model already had.

A loop is repetition without progress, so results count, not only arguments.
"""

from functools import cached_property

import numpy as np

from dsh_health._decoder import Outcome, Trait
from dsh_health.arrays import changes, combine, occurrences, previous_equal, running_total, shifted
from dsh_health.detectors.stretches import stretches
from dsh_health.tables import NONE, Ints, Mask, Tables

REAL_PAUSE_MS = 5000  # a shorter sleep inside a failing command is part of the attempt, not a wait
PAUSE_BEFORE_A_CHECK_MS = 30_000  # the same for a test or a build, which no short wait will mend
MOST_HASTY_POLLS = 7  # that fail alike, each after a short sleep
ACKNOWLEDGEMENT_BYTES = 100
MEMORY_CALLS = 40  # looking something up again after this many calls is fair
FORGETFUL_MEMORY_CALLS = 8  # the same, once a summary or a prune may have taken the first answer away


class Novelty:
    def __init__(self, tables: Tables, judged: Mask) -> None:
        calls = self.calls = tables.calls
        self.contexts: Ints = np.append(tables.requests.context, 0)[calls.request]
        """Rises with each summary or prune."""
        self._stretches = stretches(tables)
        self.failed: Mask = calls.outcome > Outcome.OK.value
        self.answer: Ints = combine(calls.key, calls.result, calls.outcome, self._stretches)
        """Equal when the same call got the same result, and the session has not started afresh in between."""
        self._is_silent = (calls.is_silent == 1) & ~self.failed
        self.is_wait: Mask = judged & self._waits()
        self.is_bookkeeping: Mask = judged & self._bookkeeping()
        self.work: Ints = np.flatnonzero(judged & ~self.is_wait & ~self.is_bookkeeping & ~self._is_programs_own())
        """The rows of the calls that are meant to get somewhere. Positions below are positions in this."""
        self.work_calls: Ints = tables.count(calls.session[self.work])

    def _waits(self) -> Mask:
        calls = self.calls
        accepted = calls.is_error == 0  # a poll that the tool rejects is no wait
        # A job that has ended is not waited for.
        polls = calls.has(Trait.POLLS) & ((calls.exit_code == NONE) | changes(self.answer))
        sleeps = calls.has(Trait.WAITS) | (calls.pause >= REAL_PAUSE_MS) | ((calls.pause > 0) & ~self.failed)
        sleeps[self._attempts_after_a_pause()] = False
        sleeps |= calls.has(Trait.MAY_BLOCK) & (calls.result_time - calls.time >= REAL_PAUSE_MS)
        waits: Mask = (sleeps | polls | calls.has(Trait.ASKS_PERSON)) & accepted
        # The look that follows a bare pause is the second half of a poll.
        follows_pause = shifted(sleeps & accepted & (self._is_silent | polls)) & ~changes(calls.session)
        waits |= follows_pause & (calls.writes == 0)
        return waits

    def _attempts_after_a_pause(self) -> Ints:
        """Commands that fail whatever their short sleep was meant to wait for."""
        calls = self.calls
        rows = np.flatnonzero((calls.pause > 0) & (self.failed | calls.has(Trait.SAYS_FAILED)))
        is_check = calls.has(Trait.CHECKS)[rows] & (calls.pause[rows] < PAUSE_BEFORE_A_CHECK_MS)
        is_hasty = (calls.pause[rows] < REAL_PAUSE_MS) & (occurrences(self.answer[rows]) > MOST_HASTY_POLLS)
        attempts: Ints = rows[is_check | is_hasty]
        return attempts

    def _bookkeeping(self) -> Mask:
        """Plans and goals, unless the same one comes again with no work between."""
        is_bookkeeping: Mask = self.calls.has(Trait.BOOKKEEPING) & (self.calls.is_error == 0)
        rows = np.flatnonzero(is_bookkeeping)
        other_calls_so_far = rows - np.arange(len(rows))
        previous = previous_equal(combine(self.answer[rows], self.calls.turn[rows], other_calls_so_far))
        is_bookkeeping[rows[previous != NONE]] = False
        return is_bookkeeping

    def _is_programs_own(self) -> Mask:
        """Nested calls that are no sign of a loop: a program may ask twice, and one that is rerun counts itself."""
        nested: Mask = self.calls.nested == 1
        if not nested.any():
            return nested
        program = np.maximum.accumulate(np.where(nested, 0, np.arange(len(nested))))
        previous = previous_equal(self.answer)
        asked_again = (previous > program) & ~self.failed
        own: Mask = nested & (asked_again | (previous[program] != NONE))
        return own

    def has(self, traits: int) -> Mask:
        return self.calls.has(traits)[self.work]

    @cached_property
    def stretch(self) -> Ints:
        return self._stretches[self.work]

    @cached_property
    def question(self) -> Ints:
        """Equal for the same call within one stretch."""
        return combine(self.calls.key[self.work], self.stretch)

    @cached_property
    def last_asked(self) -> Ints:
        """The position at which the same call was last made, or NONE."""
        return previous_equal(self.question)

    @cached_property
    def distance(self) -> Ints:
        """How many calls ago the same answer came, or 0 for one that is new."""
        previous = previous_equal(self.answer[self.work])
        distance = np.where(previous == NONE, 0, np.arange(len(previous)) - previous)
        contexts = self.contexts[self.work]
        memory = np.where(contexts[previous] == contexts, MEMORY_CALLS, FORGETFUL_MEMORY_CALLS)
        return np.where(distance <= memory, distance, 0)

    @cached_property
    def writes_so_far(self) -> Ints:
        """How many new changes to the workspace came before each call."""
        return running_total(self.is_new_write)[:-1]

    @cached_property
    def is_new_write(self) -> Mask:
        """A command that says little may be one."""
        calls = self.calls
        writes = (calls.writes == 1) & ~self.failed
        is_brief = (calls.result_bytes <= ACKNOWLEDGEMENT_BYTES) & ~self.failed & ~calls.has(Trait.CHECKS)
        may_write = (calls.is_shell == 1) & (self._is_silent | is_brief)
        may_write &= ~calls.has(Trait.ONLY_LOOKS | Trait.DOES_NOTHING)
        is_new: Mask = (writes | may_write)[self.work] & (self.distance == 0)
        return is_new
