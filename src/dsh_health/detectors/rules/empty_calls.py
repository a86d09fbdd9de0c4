"""Calls that do nothing, made in place of the one that the model keeps announcing."""

from collections.abc import Iterator

from dsh_health._decoder import Trait
from dsh_health.arrays import changes
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.loops import LOOP_POINTS, loop_fault, streaks
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample

EMPTY_CALLS = Threshold("empty_calls", 6, "Steps in a row that only echo, which make a loop", least=2)


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    calls = context.tables.calls
    shortest = context.limit(EMPTY_CALLS)
    for rows in streaks(context, calls.has(Trait.DOES_NOTHING) & ~explained(calls), shortest=shortest):
        if changes(calls.request[rows]).sum() >= shortest:
            first = int(rows[0])
            yield loop_fault(
                context,
                rows,
                rows,
                message=defer(
                    "{count:,} commands in a row did nothing but print their own words, from {start}, such as {call}.",
                    count=len(rows),
                    start=position(calls, first),
                    call=context.describe_call(first),
                ),
                advice=defer(
                    "Stop the turn and name the tool that the agent should call. Check that this profile has it."
                ),
            )


def _example(sample: Sample) -> Sample:
    """`echo probe1`, `echo probe2`, and so on."""
    for count in range(12):
        sample.shell(f"echo probe{count}", f"probe{count}")
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """`echo` writes 12 files."""
    for name in NAMES:
        sample.shell(f"echo {name} > {name}.txt")
    return sample.reply()


RULE = Rule(
    kind="stuck",
    meaning="{empty_calls} steps in a row run nothing but `echo` or the like.",
    thresholds=(EMPTY_CALLS,),
    family="loop",
    points=LOOP_POINTS,
    precedence=Precedence.VARIED_LOOP,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
