"""Which calls taught the model nothing. A loop is repetition without progress, so results count, not only arguments."""

from functools import cached_property

import numpy as np

from dsh_health._decoder import Outcome
from dsh_health.arrays import changes, combine, previous_equal, running_total, shifted
from dsh_health.tables import NONE, Ints, Mask, Tables

BOOKKEEPING_TOOLS = frozenset({"todo_write", "get_goal", "update_goal", "create_goal", "working_directory", "present"})
ASKING_TOOLS = frozenset({"ask_user_question", "exit_plan_mode"})
POLLING_TOOLS = frozenset(
    {"job_output", "job_list", "task_output", "task_list", "terminal_read", "terminal_list"}
    | {"list_agents", "wait_agent", "team_task_list"}
)
REAL_PAUSE_MS = 5000  # a shorter sleep inside a failing command is part of the attempt, not a wait
LOOKS_IN_A_POLL = 4  # after a pause, the log, the process and the like
MEMORY_CALLS = 40  # looking something up again after this many calls is fair
FORGETFUL_MEMORY_CALLS = 8  # the same, once a summary or a prune may have taken the first answer away


class Novelty:
    def __init__(self, tables: Tables, judged: Mask) -> None:
        calls = self._calls = tables.calls
        self._contexts = np.append(tables.requests.context, 0)[calls.request]
        self.failed: Mask = calls.outcome > Outcome.OK.value
        self.answer: Ints = combine(calls.key, calls.result, calls.outcome, calls.session, calls.prompt)
        """Equal when the same call got the same result, and no person has spoken in between."""

        self._is_silent = (calls.is_silent == 1) & ~self.failed
        self.asks_person: Mask = tables.among(calls.tool, ASKING_TOOLS)

        accepted = calls.is_error == 0  # a poll that the tool rejects is no wait
        is_bookkeeping = tables.among(calls.tool, BOOKKEEPING_TOOLS) & accepted
        is_bookkeeping[self._repeats_with_no_work_between(np.flatnonzero(is_bookkeeping))] = False
        polls = tables.among(calls.tool, POLLING_TOOLS)
        polls &= (calls.exit_code == NONE) | changes(self.answer)  # a job that has ended is not waited for
        sleeps = (calls.waits == 1) | (calls.pause >= REAL_PAUSE_MS) | ((calls.pause > 0) & ~self.failed)
        sleeps |= (calls.may_block == 1) & (calls.result_time - calls.time >= REAL_PAUSE_MS)
        waits = (sleeps | polls | self.asks_person) & accepted
        # The look that follows a bare pause is the second half of a poll.
        waits |= shifted(sleeps & accepted & (self._is_silent | polls)) & ~changes(calls.session) & (calls.writes == 0)
        self.is_wait: Mask = judged & waits
        self.is_bookkeeping: Mask = judged & is_bookkeeping
        self.work: Ints = np.flatnonzero(judged & ~waits & ~is_bookkeeping & ~self._is_programs_own(calls.nested == 1))
        """The rows of the calls that are meant to get somewhere. Positions below are positions in this."""
        self.work_calls: Ints = tables.count(calls.session[self.work])

    def _repeats_with_no_work_between(self, rows: Ints) -> Ints:
        other_calls_so_far = rows - np.arange(len(rows))
        previous = previous_equal(combine(self.answer[rows], self._calls.turn[rows], other_calls_so_far))
        repeats: Ints = rows[previous != NONE]
        return repeats

    def _is_programs_own(self, nested: Mask) -> Mask:
        """Nested calls that are no sign of a loop: a program may ask twice, and one that is rerun counts itself."""
        if not nested.any():
            return nested
        program = np.maximum.accumulate(np.where(nested, 0, np.arange(len(nested))))
        previous = previous_equal(self.answer)
        asked_again = (previous > program) & ~self.failed
        own: Mask = nested & (asked_again | (previous[program] != NONE))
        return own

    @cached_property
    def distance(self) -> Ints:
        """How many calls ago the same answer came, or 0 for one that is new."""
        previous = previous_equal(self.answer[self.work])
        distance = np.where(previous == NONE, 0, np.arange(len(previous)) - previous)
        contexts = self._contexts[self.work]
        memory = np.where(contexts[previous] == contexts, MEMORY_CALLS, FORGETFUL_MEMORY_CALLS)
        return np.where(distance <= memory, distance, 0)

    @cached_property
    def writes_so_far(self) -> Ints:
        """How many new changes to the workspace came before each call. A command that succeeds in silence is one."""
        acts = ((self._calls.writes == 1) & ~self.failed) | ((self._calls.is_shell == 1) & self._is_silent)
        return running_total(acts[self.work] & (self.distance == 0))[:-1]

    @cached_property
    def is_stale(self) -> Mask:
        """An answer that the model already had, unless it ends a poll or confirms that a change broke nothing."""
        calls = self._calls
        says_no = (calls.compares == 1) & (calls.is_silent == 1) & (calls.exit_code == 1)  # grep finds nothing
        is_old, failed = self.distance > 0, (self.failed & ~says_no)[self.work]
        question = combine(calls.key[self.work], self.stretch)
        last_asked = previous_equal(question)
        moves_so_far = self.writes_so_far + running_total((last_asked != NONE) & ~is_old & ~failed)[:-1]
        last_heard = np.arange(len(is_old)) - self.distance
        confirms = (moves_so_far > moves_so_far[last_heard]) & ~failed
        # Any command may have been an edit, so a check that says it passed needs only something new before it.
        news_so_far = running_total(~is_old & ~failed)
        is_check = ((calls.is_shell == 1) & (calls.says_passed == 1))[self.work]
        confirms |= is_check & (news_so_far[:-1] > news_so_far[last_heard + 1])
        # A script that exits 0 whatever it finds confirms nothing if edits keep moving it away from an answer and back.
        is_doubtful = ((calls.is_shell == 1) & (calls.is_silent == 0))[self.work] & ~is_check
        relapses = question[is_old & is_doubtful & (last_asked != last_heard) & ~failed[last_asked]]
        wavering = np.sort(relapses[previous_equal(relapses) != NONE])
        if len(wavering):
            wavers = wavering[wavering.searchsorted(question).clip(max=len(wavering) - 1)] == question
            confirms &= ~(wavers & is_doubtful & (self.writes_so_far > self.writes_so_far[last_heard]))
        is_stale: Mask = is_old & ~confirms
        is_stale[self._looks_after_a_wait(np.flatnonzero(is_stale & (self.distance <= LOOKS_IN_A_POLL)))] = False
        return is_stale

    def _looks_after_a_wait(self, positions: Ints) -> Ints:
        """Those for which, since they were last asked, time has passed or a poll had news, and nothing was written."""
        calls, waits = self._calls, np.flatnonzero(self.is_wait)
        took_time = np.maximum(calls.pause[waits], calls.result_time[waits] - calls.time[waits]) >= REAL_PAUSE_MS
        had_news = (calls.is_shell[waits] == 0) & (previous_equal(self.answer[waits]) == NONE)
        waits, writes = waits[took_time | had_news], np.flatnonzero(calls.writes)
        before, now = self.work[positions - self.distance[positions]], self.work[positions]
        has_waited = waits.searchsorted(now) > waits.searchsorted(before)
        looks: Ints = positions[has_waited & (writes.searchsorted(now) == writes.searchsorted(before))]
        return looks

    @cached_property
    def stretch(self) -> Ints:
        """Equal for the calls between two prompts of one session."""
        return self._calls.session[self.work] << 32 | self._calls.prompt[self.work]
