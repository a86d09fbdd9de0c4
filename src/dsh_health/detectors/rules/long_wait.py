"""A long wait in which nothing changes."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Trait
from dsh_health.arrays import changes, runs
from dsh_health.base.clock import deferred_span
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.rule import Explained, Fault, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample

LONG_WAIT_MINUTES = Threshold("long_wait_minutes", 30, "Polling with no change that is worth a remark")
FEWEST_POLLS = 5


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    calls = context.tables.calls
    waits = np.flatnonzero(context.novelty.is_wait & ~calls.has(Trait.ASKS_PERSON))
    starts = changes(context.novelty.answer[waits]) | (np.diff(waits, prepend=0) > 2)
    for rows in runs(waits, starts, FEWEST_POLLS):
        waited = int(calls.result_time[rows[-1]] - calls.time[rows[0]])
        if waited >= context.limit(LONG_WAIT_MINUTES) * 60_000:
            call, start = context.describe_call(int(rows[0])), position(calls, int(rows[0]))
            yield Fault(
                "info",
                calls,
                rows,
                message=defer(
                    "{call} polled {count:,} times over {waited} and saw no change, from {start}.",
                    call=call,
                    count=len(rows),
                    waited=deferred_span(waited),
                    start=start,
                ),
                advice=defer("Check that the job is alive. Each poll costs a request, so longer waits are cheaper."),
                waste=context.call_waste(rows[1:]),
            )


def _example(sample: Sample) -> Sample:
    """A log shows the same line for an hour."""
    for _ in range(12):
        sample.shell("sleep 300; tail build.log", "Linking", seconds=300)
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """The log moves on."""
    for name in NAMES:
        sample.shell("sleep 300; tail build.log", f"Compiling {name}", seconds=300)
    return sample.reply()


RULE = Rule(
    kind="stuck",
    meaning="Polling sees no change for {long_wait_minutes} minutes.",
    thresholds=(LONG_WAIT_MINUTES,),
    points=None,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
