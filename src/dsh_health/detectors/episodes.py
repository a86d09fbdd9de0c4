"""Stretches of calls that keep getting answers that the model already has."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dsh_health.arrays import changes, commonest, previous_equal, runs, within_dense_runs
from dsh_health.detectors.context import Context
from dsh_health.detectors.novelty import MEMORY_CALLS, Novelty
from dsh_health.detectors.rule import Threshold
from dsh_health.detectors.staleness import stale_positions
from dsh_health.tables import NONE, Ints

REPEAT_CALLS = Threshold("repeat_calls", 3, "Equal calls in a row that make a loop", least=2)
STALE_CALLS = Threshold("stale_calls", 4, "Stale calls within `stale_window` that make an episode", least=2)
STALE_WINDOW = Threshold("stale_window", 8, "Calls", least=2)
SPARSE_STALE_CALLS = Threshold("sparse_stale_calls", 5, "Stale calls within `sparse_stale_window` that make an episode")
SPARSE_STALE_WINDOW = Threshold("sparse_stale_window", 24, "Calls")
EPISODE_THRESHOLDS = (STALE_CALLS, STALE_WINDOW, SPARSE_STALE_CALLS, SPARSE_STALE_WINDOW)
REGULAR_SHARE = 0.6  # of an episode's stale calls must be one call, or in one cycle, for it to have that shape
MOST_PERIODS_TRIED = 3


class Episode(NamedTuple):
    shape: Literal["one call", "cycle", "irregular"]
    rows: Ints  # of calls: each run of the one call, the cycle's whole rounds, or the stale calls
    wasted: Ints  # those that brought nothing
    period: int = 0


def episodes(context: Context) -> list[Episode]:
    novelty, stale = context.novelty, stale_positions(context)
    found = list(_dense_runs(context, stale))
    # An episode may reach out to its first tries and last repeats, but not into its neighbours.
    ends = [*(int(run[0]) for run in found[1:]), len(novelty.work)]
    described, start = [], 0
    for run, end in zip(found, ends, strict=False):
        episode = _cycle(novelty, run, max(start, int(run[0]) - MEMORY_CALLS))
        episode = episode or _one_call(novelty, run, stale, range(start, end))
        described.append(episode or Episode("irregular", novelty.work[run], novelty.work[run]))
        start = int(run[-1]) + 1
    return described


def _dense_runs(context: Context, stale: Ints) -> Iterator[Ints]:
    novelty, repeats, fewest = context.novelty, context.limit(REPEAT_CALLS) - 1, context.limit(STALE_CALLS)
    window, sparse_window = max(context.limit(STALE_WINDOW), fewest), context.limit(SPARSE_STALE_WINDOW)
    is_streak, is_dense, is_sparse, is_stale = np.zeros((4, len(novelty.work)), np.bool_)
    is_streak[within_dense_runs(stale[novelty.distance[stale] == 1], novelty.stretch, repeats, repeats)] = True
    is_dense[within_dense_runs(stale, novelty.stretch, fewest, window)] = True
    is_sparse[within_dense_runs(stale, novelty.stretch, context.limit(SPARSE_STALE_CALLS), sparse_window)] = True
    is_stale[stale] = True
    is_dense |= is_streak
    looping = np.flatnonzero(is_dense | is_sparse)
    is_apart = np.diff(looping, prepend=0) > max(window, sparse_window // 2)
    for run in runs(looping, changes(novelty.stretch[looping]) | is_apart):
        # Doing a few things once more, to check them or to prove a fix both ways, is no loop.
        is_third_time = is_stale[run - novelty.distance[run]]
        if len(run) < 2 * fewest and not (is_third_time | (novelty.distance[run] == 1)).any():
            continue
        core = np.flatnonzero(is_dense[run])
        if len(core) >= REGULAR_SHARE * len(run):  # a stray look nearby is not where a tight loop began
            yield run[core[0] : core[-1] + 1]
        elif len(core) or len(run) >= fewest:
            yield run


def _one_call(novelty: Novelty, run: Ints, stale: Ints, reach: range) -> Episode | None:
    answers = novelty.answer[novelty.work[run]]
    usual, times = commonest(answers)
    if times < REGULAR_SHARE * len(run):
        return None
    own = run[answers == answers[usual]]
    first, last = int(own[0] - novelty.distance[own[0]]), int(own[-1])
    while first in reach and (novelty.distance[first] == 1 or stale[stale.searchsorted(first)] == first):
        first -= int(novelty.distance[first])
    while last + 1 in reach and novelty.distance[last + 1] == 1:
        last += 1
    rows = novelty.work[first : last + 1]
    rows = rows[novelty.answer[rows] == answers[usual]]
    return Episode(
        "one call", rows, np.intersect1d(rows, novelty.work[stale[slice(*stale.searchsorted([first, last + 1]))]])
    )


def _cycle(novelty: Novelty, run: Ints, start: int) -> Episode | None:
    """Among the calls whose answers recur, so that something new in between does not hide it."""
    after = run[-1] + 1 + np.logical_and.accumulate(novelty.distance[run[-1] + 1 : run[-1] + MEMORY_CALLS] > 0).sum()
    rows, stale = novelty.work[start:after], novelty.work[run]
    old = novelty.work[run[0] : run[-1] + 1][novelty.distance[run[0] : run[-1] + 1] > 0]
    rows = rows[np.isin(novelty.answer[rows], novelty.answer[old])]
    answers, previous = novelty.answer[rows], previous_equal(novelty.answer[rows])
    gaps = np.bincount((np.arange(len(rows)) - previous)[previous != NONE])[: MEMORY_CALLS + 1]
    best, best_period = rows[:0], 0
    for period in sorted(np.argsort(-gaps, kind="stable")[:MOST_PERIODS_TRIED].tolist()):
        if period > 1 and len(rounds := rows[_whole_rounds(answers, period)]) > len(best):
            best, best_period = rounds, period
    if np.isin(stale, best).sum() < REGULAR_SHARE * len(stale):
        return None
    return Episode("cycle", best, best[best_period:], best_period)


def _whole_rounds(answers: Ints, period: int) -> Ints:
    """The positions of each round of the cycle that goes on unbroken for longest, if any comes twice in a row."""
    echoes = np.flatnonzero(answers[period:] == answers[:-period])
    longest = max(runs(echoes, changes(echoes - np.arange(len(echoes))), period), key=len, default=None)
    if longest is None or len(set((cycle := answers[longest[0] : longest[0] + period]).tolist())) == 1:
        return echoes[:0]
    starts: list[int] = []
    for start in np.flatnonzero((sliding_window_view(answers, period) == cycle).all(axis=1)).tolist():
        if not starts or start >= starts[-1] + period:
            starts.append(start)
    return np.add.outer(starts, np.arange(period)).ravel()
