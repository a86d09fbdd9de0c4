"""A call that changes a little each time and keeps failing the same way."""

from collections.abc import Iterator

import numpy as np

from dsh_health.arrays import changes, combine, grouping_order, runs
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.loops import LOOP_POINTS, loop_fault
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.tables import Calls, Floats, Ints

DRIFT_CALLS = Threshold("drift_calls", 5, "Variants of a call that make a loop", least=2)
MOST_APART = 3  # calls; a look at the file between two tries does not end an episode
LEAST_ALIKE = 0.3


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    calls, novelty = context.tables.calls, context.novelty
    # A silent exit is how grep and test answer "no".
    tries = np.flatnonzero((novelty.failed & (calls.last_words != 0) & ~explained(calls))[novelty.work])
    rows = novelty.work[tries]
    failure = calls.last_words[rows]
    # A change to the workspace between two tries makes the second a fair one.
    attempt = combine(
        novelty.stretch[tries], novelty.writes_so_far[tries], calls.tool[rows], calls.target[rows], failure
    )
    order = grouping_order(attempt)
    tries, rows = tries[order], rows[order]
    starts = changes(attempt[order]) | (np.diff(tries, prepend=0) > MOST_APART)
    starts[1:] |= _likeness(calls, rows) < LEAST_ALIKE
    for episode in runs(rows, starts, context.limit(DRIFT_CALLS)):
        if not (calls.compares[episode[0]] and context.describe_failure(int(episode[0])) == "0"):  # as from `grep -c`
            yield _describe(context, episode)


def _likeness(calls: Calls, rows: Ints) -> Floats:
    """Of each call's subject and the next one's: the share of shingles in common, estimated from their sketches."""
    buckets = np.stack([calls.sketch_low[rows], calls.sketch_high[rows]], axis=1).view(np.uint8)
    used = (buckets[1:] | buckets[:-1]) != 0
    likeness: Floats = (((buckets[1:] == buckets[:-1]) & used).sum(axis=1) + 1e-9) / (used.sum(axis=1) + 1e-9)
    return likeness


def _describe(context: Context, rows: Ints) -> Fault:
    first, last = int(rows[0]), int(rows[-1])
    call, failure = context.describe_call(first), context.describe_failure(last)
    start = position(context.tables.calls, first)
    return loop_fault(
        context,
        rows,
        rows[1:],
        message=defer(
            "{count:,} variants of {call} failed the same way, from {start}: {failure}",
            count=len(rows),
            call=call,
            start=start,
            failure=failure,
        ),
        advice=defer(
            "The cause is not in what the agent keeps changing. Have it read the error and look at the file "
            "or the tool's help before the next try."
        ),
    )


def _example(sample: Sample) -> Sample:
    """`make install` gains one option after another, and never finds the compiler."""
    for count in range(len(NAMES)):
        sample.shell("make install" + "".join(f" --with-{name}" for name in NAMES[:count]), "cc: not found", 2)
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """`grep` finds none of 12 names."""
    for name in NAMES:
        sample.shell(f"grep -rn {name} src", "", 1)
    return sample.reply()


RULE = Rule(
    kind="drift",
    meaning=(
        "{drift_calls} similar calls of one tool on one target fail the same way, at most 3 calls apart, with no "
        "change to the workspace between."
    ),
    thresholds=(DRIFT_CALLS,),
    family="loop",
    points=LOOP_POINTS,
    precedence=Precedence.VARIED_LOOP,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
