"""One call that keeps getting one result."""

from collections.abc import Iterator

from dsh_health.base.language import Message, defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.episodes import EPISODE_THRESHOLDS, REPEAT_CALLS, episodes
from dsh_health.detectors.loops import LOOP_POINTS, loop_fault
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule
from dsh_health.detectors.sample import Sample

FIX_THE_CALL = defer(
    "Run the call yourself and fix what it needs, or tell the agent another way. To prevent it, add "
    "to AGENTS.md: after the same failure twice, change the approach or ask."
)


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    for episode in context.shared(episodes):
        if episode.shape == "one call":
            first = int(episode.rows[0])
            message, advice = _words(context, first, len(episode.rows), position(context.tables.calls, first))
            yield loop_fault(context, episode.rows, episode.wasted, message=message, advice=advice)


def _words(context: Context, row: int, times: int, start: Message) -> tuple[Message, Message]:
    call = context.describe_call(row)
    if not context.novelty.failed[row]:
        return (
            defer(
                "{call} ran {times:,} times with the same result, from {start}.", call=call, times=times, start=start
            ),
            defer(
                "Tell the agent that it already has this result and what to do with it. If it is waiting for a "
                "change, have it sleep between checks."
            ),
        )
    failure = context.describe_failure(row)
    return (
        defer(
            "{call} failed the same way {times:,} times, from {start}: {failure}",
            call=call,
            times=times,
            start=start,
            failure=failure,
        ),
        FIX_THE_CALL,
    )


def _example(sample: Sample) -> Sample:
    """`make` fails the same way 12 times."""
    for _ in range(12):
        sample.shell("make", "cc: not found", 2)
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """`sleep 30; tail build.log` until the build ends."""
    for _ in range(12):
        sample.shell("sleep 30; tail build.log", "Linking", seconds=30)
    return sample.reply()


RULE = Rule(
    kind="repeat",
    meaning="One call gets one result {repeat_calls} times in a row, or makes up an episode.",
    thresholds=(REPEAT_CALLS, *EPISODE_THRESHOLDS),
    family="loop",
    points=LOOP_POINTS,
    precedence=Precedence.EXACT_LOOP,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
