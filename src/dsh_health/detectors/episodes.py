"""Stretches of calls that keep getting answers that the model already has."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from dsh_health.arrays import changes, commonest, runs, within_dense_runs
from dsh_health.detectors.context import Context
from dsh_health.detectors.novelty import MEMORY_CALLS, Novelty
from dsh_health.detectors.rule import Threshold
from dsh_health.detectors.staleness import stale_calls
from dsh_health.tables import Ints, Mask

REPEAT_CALLS = Threshold("repeat_calls", 3, "Equal calls in a row that make a loop", least=2)
STALE_CALLS = Threshold("stale_calls", 4, "Stale calls within `stale_window` that make an episode", least=2)
STALE_WINDOW = Threshold("stale_window", 8, "Calls", least=2)
SPARSE_STALE_CALLS = Threshold("sparse_stale_calls", 5, "Stale calls within `sparse_stale_window` that make an episode")
SPARSE_STALE_WINDOW = Threshold("sparse_stale_window", 24, "Calls")
EPISODE_THRESHOLDS = (STALE_CALLS, STALE_WINDOW, SPARSE_STALE_CALLS, SPARSE_STALE_WINDOW)
REGULAR_SHARE = 0.6  # of an episode's stale calls must be one call, or in one cycle, for it to have that shape
PERIODS_TRIED = 3


class Episode(NamedTuple):
    shape: Literal["one call", "cycle", "irregular"]
    rows: Ints  # of calls: each run of the one call, the cycle's whole rounds, or the stale calls
    wasted: Ints  # those that brought nothing
    period: int = 0


def episodes(context: Context) -> list[Episode]:
    novelty, is_stale = context.novelty, stale_calls(context)
    found = list(_dense_runs(context, is_stale))
    # An episode may reach out to its first tries and last repeats, but not into its neighbours.
    ends = [*(int(run[0]) for run in found[1:]), len(novelty.work)]
    described, start = [], 0
    for run, end in zip(found, ends, strict=False):
        reach = range(start, end)
        episode = _cycle(novelty, run, reach) or _one_call(novelty, run, is_stale, reach)
        described.append(episode or Episode("irregular", novelty.work[run], novelty.work[run]))
        start = int(max(run[-1], novelty.work.searchsorted(described[-1].rows[-1]))) + 1
    return described


def _dense_runs(context: Context, is_stale: Mask) -> Iterator[Ints]:
    novelty, repeats, fewest = context.novelty, context.limit(REPEAT_CALLS) - 1, context.limit(STALE_CALLS)
    window, sparse_window = max(context.limit(STALE_WINDOW), fewest), context.limit(SPARSE_STALE_WINDOW)
    stale = np.flatnonzero(is_stale)
    is_streak, is_dense, is_sparse = np.zeros((3, len(novelty.work)), np.bool_)
    is_streak[within_dense_runs(stale[novelty.distance[stale] == 1], novelty.stretch, repeats, repeats)] = True
    is_dense[within_dense_runs(stale, novelty.stretch, fewest, window)] = True
    is_sparse[within_dense_runs(stale, novelty.stretch, context.limit(SPARSE_STALE_CALLS), sparse_window)] = True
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


def _one_call(novelty: Novelty, run: Ints, is_stale: Mask, reach: range) -> Episode | None:
    answers = novelty.answer[novelty.work[run]]
    usual, times = commonest(answers)
    if times < REGULAR_SHARE * len(run):
        return None
    first, last = int(run[usual]), int(run[answers == answers[usual]][-1])
    while first in reach and (is_stale[first] or novelty.distance[first] == 1):
        first -= int(novelty.distance[first])
    while last + 1 in reach and novelty.distance[last + 1] == 1:
        last += 1
    span = novelty.work[first : last + 1]
    rows = span[0] + np.flatnonzero(novelty.answer[span[0] : span[-1] + 1] == answers[usual])  # also as a wait
    return Episode("one call", rows, span[(novelty.answer[span] == answers[usual]) & is_stale[first : last + 1]])


def _cycle(novelty: Novelty, run: Ints, reach: range) -> Episode | None:
    """Among the calls whose answers recur, so that something new in between does not hide it."""
    first, end = int(run[0]), int(run[-1]) + 1
    recurring = set(novelty.answer[novelty.work[first:end][novelty.distance[first:end] > 0]].tolist())
    if len(recurring) == 1:
        return None
    while end in reach and novelty.distance[end : end + 2].any():  # one odd answer does not end a cycle
        end += 1
    near = novelty.work[max(reach.start, first - MEMORY_CALLS) : end]
    rows = near[[answer in recurring for answer in novelty.answer[near].tolist()]]
    answers = novelty.answer[rows].tolist()
    rounds = {period: _whole_rounds(answers, period) for period in _likely_periods(answers)}
    period = max(rounds, key=lambda period: len(rounds[period]), default=0)
    cycle = rows[rounds.get(period, [])]
    if len({*cycle.tolist()} & {*novelty.work[run].tolist()}) < REGULAR_SHARE * len(run):
        return None
    return Episode("cycle", cycle, cycle[period:], period)


def _likely_periods(answers: list[int]) -> list[int]:
    """The commonest gaps between equal answers, the shortest first."""
    last_at: dict[int, int] = {}
    gaps = []
    for at, answer in enumerate(answers):
        gaps.append(at - last_at.get(answer, at))
        last_at[answer] = at
    return sorted(gap for gap, _ in Counter(gap for gap in gaps if 1 < gap <= MEMORY_CALLS).most_common(PERIODS_TRIED))


def _whole_rounds(answers: list[int], period: int) -> list[int]:
    """The positions of each round of the cycle that goes on unbroken for longest, if any comes twice in a row."""
    echoes = "".join("=" if answer == later else " " for answer, later in zip(answers, answers[period:], strict=False))
    longest = max(echoes.split(), key=len, default="")
    cycle = answers[(first := echoes.index(longest)) : first + period]
    positions: list[int] = []
    if len(longest) >= period and len(set(cycle)) > 1:
        for at, answer in enumerate(answers):
            if answer == cycle[0] and (not positions or at > positions[-1]) and answers[at : at + period] == cycle:
                positions += range(at, at + period)
    return positions
