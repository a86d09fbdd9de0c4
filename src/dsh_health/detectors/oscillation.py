"""Calls that keep getting answers that the model already has: `repeat`, `oscillation`, and `stuck` without a period."""

from collections.abc import Iterator

import numpy as np

from dsh_health.arrays import changes, commonest, runs, within_dense_runs
from dsh_health.base.language import say
from dsh_health.detectors.context import Context, position
from dsh_health.score import Fault
from dsh_health.tables import Ints

REGULAR_SHARE = 0.6  # of an episode's old answers must come at one distance for it to have a period


def detect(context: Context) -> Iterator[Fault]:
    novelty, limits = context.novelty, context.thresholds
    stale = np.flatnonzero(novelty.is_stale)
    in_a_row = stale[novelty.distance[stale] == 1]
    dense, sparse = np.zeros((2, len(novelty.work)), np.bool_)
    dense[within_dense_runs(stale, novelty.stretch, limits.stale_calls, limits.stale_window)] = True
    dense[within_dense_runs(in_a_row, novelty.stretch, limits.repeat_calls - 1, limits.repeat_calls - 1)] = True
    sparse[within_dense_runs(stale, novelty.stretch, limits.sparse_stale_calls, limits.sparse_stale_window)] = True
    looping = np.flatnonzero(dense | sparse)
    is_apart = np.diff(looping, prepend=0) > max(limits.stale_window, limits.sparse_stale_window // 2)
    for episode in runs(looping, changes(novelty.stretch[looping]) | is_apart):
        core = np.flatnonzero(dense[episode])
        if len(core) >= REGULAR_SHARE * len(episode):  # a stray look nearby is not where a tight loop began
            yield _describe(context, episode[core[0] : core[-1] + 1])
        elif len(core) or len(episode) >= limits.stale_calls:
            yield _describe(context, episode)


def _describe(context: Context, stale: Ints) -> Fault:
    novelty, calls = context.novelty, context.tables.calls
    distance = novelty.distance[stale]
    most_usual, at_that_distance = commonest(distance)
    period = int(distance[most_usual]) if at_that_distance >= REGULAR_SHARE * len(stale) else 0
    if period > 1:  # a cycle's second round passes for checks after the changes of its first
        before = np.arange(max(0, stale[0] - period), stale[0])
        stale = np.append(before[np.logical_and.accumulate((novelty.distance[before] == period)[::-1])[::-1]], stale)
        distance = novelty.distance[stale]
    first_tries = (stale - distance)[distance <= max(period, context.thresholds.stale_window)]
    rows, wasted = novelty.work[np.sort(np.append(first_tries[first_tries < stale[0]], stale))], novelty.work[stale]
    first, times = commonest(novelty.answer[rows])
    row, start = int(rows[first]), position(calls, int(rows[0]))
    call = context.describe_call(row)
    if period == 1 or times == len(rows):
        kind, (message, advice) = "repeat", _repeat(context, row, times, start)
    elif period:
        kind = "oscillation"
        cycle = " → ".join(context.tell_calls_apart(rows[: min(period, 3)].tolist())) + " → …" * (period > 3)
        message = say(
            "A cycle of {period} calls ran about {rounds} times with the same results, from {start}: {cycle}",
            period=period,
            rounds=_rounds(stale, period),
            start=start,
            cycle=cycle,
        )
        advice = say(
            "Stop the turn and tell the agent that these steps lead back to the same state. Pick one way for "
            "it, or have it state a new hypothesis before it acts again."
        )
    else:
        kind, span = "stuck", int(stale[-1] - stale[0]) + 1
        message = say(
            "{count:,} of {span:,} calls only fetched what the agent already had, from {start}; most often "
            "{call}, {times:,} times.",
            count=len(stale),
            span=span,
            start=start,
            call=call,
            times=times,
        )
        advice = say(
            "Ask the agent to write down what it knows and what is still missing, then give it the missing "
            "fact or narrow the task."
        )
    return context.loop(kind, rows, wasted, message=message, advice=advice)


def _rounds(stale: Ints, period: int) -> int:
    return 1 + round((int(stale[-1] - stale[0]) + 1) / period)


def _repeat(context: Context, row: int, times: int, start: str) -> tuple[str, str]:
    call = context.describe_call(row)
    if not context.novelty.failed[row]:
        return (
            say("{call} ran {times:,} times with the same result, from {start}.", call=call, times=times, start=start),
            say(
                "Tell the agent that it already has this result and what to do with it. If it is waiting for a "
                "change, have it sleep between checks."
            ),
        )
    failure = context.describe_failure(row)
    return (
        say(
            "{call} failed the same way {times:,} times, from {start}: {failure}",
            call=call,
            times=times,
            start=start,
            failure=failure,
        ),
        say(
            "Run the call yourself and fix what it needs, or tell the agent another way. To prevent it, add "
            "to AGENTS.md: after the same failure twice, change the approach or ask."
        ),
    )
