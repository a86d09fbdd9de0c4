"""Which old answers are stale: all, but for those that one of the exemptions below explains.

Positions are those of `Novelty.work`. In each trace, the exempt call is marked with a star.
"""

import re

import numpy as np

from dsh_health._decoder import Trait
from dsh_health.arrays import changes, combine, is_among, occurrences, previous_equal, running_total
from dsh_health.detectors.context import Context
from dsh_health.detectors.novelty import ACKNOWLEDGEMENT_BYTES, REAL_PAUSE_MS, Novelty
from dsh_health.detectors.targets import is_lint_verdict
from dsh_health.tables import NONE, Ints, Mask

LOOKS_IN_A_POLL = 4  # after a pause, the log, the process and the like
MOST_QUICK_LOOKS = 6  # repeats, before the answer changes by itself
MOST_PRESSES = 24
_PRESSING_TOOL = r"(?i)(?<![a-z])(?:click|press|tap|swipe|scroll|key|keys|step|next|undo)(?![a-z])"


def stale_calls(context: Context) -> Mask:
    answers = _Answers(context.novelty)
    is_stale = np.zeros(len(answers.is_news), np.bool_)
    if not len(answers.old):
        return is_stale
    confirms = (_follows_a_change(answers) & ~_keeps_falling_back(answers)) | _passes_after_news(answers)
    is_stale[answers.old[~(confirms | _follows_a_wait(answers) | _prepares_something_new(answers))]] = True
    is_stale[_looks_until_it_changes(answers)] = False
    is_stale[_presses_that_took_effect(context, answers)] = False
    is_stale[_lints_beside_good_work(context, answers)] = False
    return is_stale


class _Answers:
    """What the exemptions share. Those that return a mask return one over `old`."""

    def __init__(self, novelty: Novelty) -> None:
        calls, work = novelty.calls, novelty.work
        finds_nothing = calls.has(Trait.COMPARES) & (calls.is_silent == 1) & (calls.exit_code == 1)
        self.novelty = novelty
        self.is_good: Mask = (~novelty.failed | finds_nothing)[work]
        self.is_news: Mask = self.is_good & (novelty.distance == 0)
        self.has_moved: Mask = self.is_news & (novelty.last_asked != NONE)  # an old question has a new answer
        self.old: Ints = np.flatnonzero(novelty.distance)
        self.heard: Ints = self.old - novelty.distance[self.old]  # where each old answer came before
        self.rows: Ints = work[self.old]
        self.says_passed: Mask = (calls.is_shell[self.rows] == 1) & (calls.says_passed[self.rows] == 1)


def _follows_a_change(answers: _Answers) -> Mask:
    """A success confirms that a new change broke nothing, or goes with progress elsewhere.

    make        → (no output)
    edit b.c    → updated
    make *      → (no output)
    """
    moves_so_far = answers.novelty.writes_so_far + running_total(answers.has_moved)[:-1]
    follows: Mask = (moves_so_far[answers.old] > moves_so_far[answers.heard]) & answers.is_good[answers.old]
    return follows


def _keeps_falling_back(answers: _Answers) -> Mask:
    """No exemption after all: a script that exits 0 whatever it finds, which edits move off an answer and back twice.

    edit; python repro.py → got 0
    edit; python repro.py → got 4
    edit; python repro.py → got 0
    """
    novelty, old, calls = answers.novelty, answers.old, answers.novelty.calls
    is_doubtful = (calls.is_shell[answers.rows] == 1) & (calls.is_silent[answers.rows] == 0) & ~answers.says_passed
    asked, question = novelty.last_asked[old], novelty.question[old]
    relapses = question[is_doubtful & (asked != answers.heard) & answers.is_good[asked]]
    was_edited = novelty.writes_so_far[old] > novelty.writes_so_far[answers.heard]
    falls_back: Mask = is_doubtful & was_edited & is_among(question, relapses[occurrences(relapses) > 1])
    return falls_back


def _passes_after_news(answers: _Answers) -> Mask:
    """Any command may have been an edit, so a check that says it passed needs only something new before it.

    pytest           → 40 passed
    python patch.py  → patched
    pytest *         → 40 passed
    """
    news_so_far = running_total(answers.is_news)
    passes: Mask = answers.says_passed & (news_so_far[answers.old] > news_so_far[answers.heard + 1])
    return passes


def _follows_a_wait(answers: _Answers) -> Mask:
    """Since the same look a moment ago, time has passed or a poll had news, and nothing was written.

    tail log    → Linking
    job_output  → (no new output), after 30 s
    tail log *  → Linking
    """
    novelty, calls = answers.novelty, answers.novelty.calls
    waits, writes = np.flatnonzero(novelty.is_wait), np.flatnonzero(calls.writes)
    took_time = np.maximum(calls.pause[waits], calls.result_time[waits] - calls.time[waits]) >= REAL_PAUSE_MS
    had_news = (calls.is_shell[waits] == 0) & (previous_equal(novelty.answer[waits]) == NONE)
    waits, before, now = waits[took_time | had_news], novelty.work[answers.heard], answers.rows
    has_waited = waits.searchsorted(now) > waits.searchsorted(before)
    is_unchanged = writes.searchsorted(now) == writes.searchsorted(before)
    follows: Mask = has_waited & is_unchanged & (answers.old - answers.heard <= LOOKS_IN_A_POLL)
    return follows


def _prepares_something_new(answers: _Answers) -> Mask:
    """A command that only sets the stage may do so for each new question.

    git stash; pytest a; git stash pop
    git stash *     → Saved working directory
    pytest b        → 1 failed
    """
    novelty, old = answers.novelty, answers.old
    sets_stage = (novelty.has(Trait.CHANGES) & ~novelty.has(Trait.EDITS | Trait.CHECKS) & answers.is_good)[old]
    is_new_question = np.append((novelty.last_asked == NONE) & ~changes(novelty.stretch), False)
    prepares: Mask = sets_stage & is_new_question[old + 1] & (old - answers.heard > 1)
    return prepares


def _looks_until_it_changes(answers: _Answers) -> Ints:
    """A few quick looks were a wait, if the answer then changes with nothing done in between.

    docker ps   → starting
    docker ps * → starting
    docker ps   → healthy
    """
    novelty = answers.novelty
    acts_so_far = running_total(~novelty.has(Trait.ONLY_LOOKS))
    later, looks = np.flatnonzero(answers.has_moved & ~novelty.has(Trait.EDITS)), []
    for _ in range(MOST_QUICK_LOOKS):
        earlier = novelty.last_asked[later]
        is_idle = (acts_so_far[later] == acts_so_far[earlier + 1]) & (later - earlier <= LOOKS_IN_A_POLL)
        looks.append(later := earlier[is_idle & (novelty.distance[earlier] > 0)])
    return np.concatenate(looks)


def _presses_that_took_effect(context: Context, answers: _Answers) -> Ints:
    """An action that is only acknowledged shows its effect in the next look.

    snapshot; click Next → January; clicked
    click Next *         → clicked
    snapshot             → March
    """
    novelty, calls = answers.novelty, answers.novelty.calls
    acts = ~calls.has(Trait.ONLY_LOOKS | Trait.DOES_NOTHING | Trait.CHECKS | Trait.EDITS | Trait.BOOKKEEPING)[
        answers.rows
    ]
    is_brief = answers.is_good[answers.old] & (calls.result_bytes[answers.rows] <= ACKNOWLEDGEMENT_BYTES)
    presses = answers.old[acts & is_brief & (answers.old - answers.heard == 1)]
    after_streaks = presses[~is_among(presses + 1, presses)] + 1
    streak = after_streaks.searchsorted(presses)
    look, first_press = after_streaks[streak], presses[changes(streak)][streak] - 1
    shown = np.minimum(look, len(novelty.work) - 1)  # a press itself, at the very end, is no news
    is_named = context.tables.where(
        calls.tool[novelty.work[presses]], lambda tool: bool(re.search(_PRESSING_TOOL, tool))
    )
    has_moved = answers.has_moved[shown] & (novelty.last_asked[shown] == first_press - 1)
    took_effect = has_moved | (is_named & answers.is_news[shown])
    effective: Ints = presses[
        took_effect & (novelty.stretch[shown] == novelty.stretch[presses]) & (look - first_press <= MOST_PRESSES)
    ]
    return effective


def _lints_beside_good_work(context: Context, answers: _Answers) -> Ints:
    """A linter keeps its old complaint, while the work goes on in other files and passes its own check.

    edit b.py; pytest; ruff     → 40 passed; Found 1 error.
    edit c.py; pytest; ruff *   → 40 passed; Found 1 error.
    """
    novelty, calls = answers.novelty, answers.novelty.calls
    complains = np.flatnonzero(~answers.is_good[answers.old] & calls.has(Trait.CHECKS)[answers.rows])
    complains = complains[context.tables.where(calls.failure[answers.rows[complains]], is_lint_verdict)]
    now, before = answers.old[complains], answers.heard[complains]
    if not len(now):
        return now
    edits = np.flatnonzero(novelty.has(Trait.EDITS) & answers.is_good)
    new_files = edits[previous_equal(combine(novelty.stretch[edits], calls.target[novelty.work[edits]])) == NONE]
    passes = np.flatnonzero(novelty.has(Trait.CHECKS) & (calls.says_passed[novelty.work] == 1))
    went_on, passed = (each.searchsorted(now) > each.searchsorted(before) for each in (new_files, passes))
    exempt: Ints = now[went_on & passed]
    return exempt
