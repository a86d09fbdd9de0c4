"""Stretches of calls that keep getting answers that the model already has."""

from typing import Literal, NamedTuple

import numpy as np

from dsh_health.arrays import changes, commonest, runs, within_dense_runs
from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Threshold
from dsh_health.tables import Ints

REPEAT_CALLS = Threshold("repeat_calls", 3, "Equal calls in a row that make a loop", least=2)
STALE_CALLS = Threshold("stale_calls", 4, "Stale calls within `stale_window` that make an episode", least=2)
STALE_WINDOW = Threshold("stale_window", 8, "Calls", least=2)
SPARSE_STALE_CALLS = Threshold("sparse_stale_calls", 5, "Stale calls within `sparse_stale_window` that make an episode")
SPARSE_STALE_WINDOW = Threshold("sparse_stale_window", 24, "Calls")
EPISODE_THRESHOLDS = (STALE_CALLS, STALE_WINDOW, SPARSE_STALE_CALLS, SPARSE_STALE_WINDOW)
REGULAR_SHARE = 0.6  # of an episode's old answers must come at one distance for it to have a period


class Episode(NamedTuple):
    shape: Literal["one call", "cycle", "irregular"]
    period: int
    rows: Ints  # of calls, first tries included
    stale: Ints  # positions in `Novelty.work`
    commonest: int  # a row of the call that came most often
    times: int


def episodes(context: Context) -> list[Episode]:
    novelty, repeats, fewest = context.novelty, context.limit(REPEAT_CALLS) - 1, context.limit(STALE_CALLS)
    window, sparse_window = max(context.limit(STALE_WINDOW), fewest), context.limit(SPARSE_STALE_WINDOW)
    stale = np.flatnonzero(novelty.is_stale)
    in_a_row = stale[novelty.distance[stale] == 1]
    dense, sparse = np.zeros((2, len(novelty.work)), np.bool_)
    dense[within_dense_runs(stale, novelty.stretch, fewest, window)] = True
    dense[within_dense_runs(in_a_row, novelty.stretch, repeats, repeats)] = True
    sparse[within_dense_runs(stale, novelty.stretch, context.limit(SPARSE_STALE_CALLS), sparse_window)] = True
    looping = np.flatnonzero(dense | sparse)
    is_apart = np.diff(looping, prepend=0) > max(window, sparse_window // 2)
    found = []
    for run in runs(looping, changes(novelty.stretch[looping]) | is_apart):
        core = np.flatnonzero(dense[run])
        if len(core) >= REGULAR_SHARE * len(run):  # a stray look nearby is not where a tight loop began
            found.append(_episode(context, run[core[0] : core[-1] + 1], window))
        elif len(core) or len(run) >= fewest:
            found.append(_episode(context, run, window))
    return found


def _episode(context: Context, stale: Ints, window: int) -> Episode:
    novelty = context.novelty
    distance = novelty.distance[stale]
    most_usual, at_that_distance = commonest(distance)
    period = int(distance[most_usual]) if at_that_distance >= REGULAR_SHARE * len(stale) else 0
    if period > 1:  # a cycle's second round passes for checks after the changes of its first
        before = np.arange(max(0, stale[0] - period), stale[0])
        stale = np.append(before[np.logical_and.accumulate((novelty.distance[before] == period)[::-1])[::-1]], stale)
        distance = novelty.distance[stale]
    first_tries = (stale - distance)[distance <= max(period, window)]
    rows = novelty.work[np.sort(np.append(first_tries[first_tries < stale[0]], stale))]
    first, times = commonest(novelty.answer[rows])
    if period == 1 or times == len(rows):
        return Episode("one call", period, rows, stale, int(rows[first]), times)
    return Episode("cycle" if period else "irregular", period, rows, stale, int(rows[first]), times)
