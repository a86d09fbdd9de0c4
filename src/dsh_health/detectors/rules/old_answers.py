"""Calls that come back in no fixed order, and bring nothing new."""

from collections.abc import Iterator

from dsh_health.arrays import commonest
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.episodes import EPISODE_THRESHOLDS, Episode, episodes
from dsh_health.detectors.loops import LOOP_POINTS, loop_fault
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule
from dsh_health.detectors.sample import NAMES, Sample


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    for episode in context.shared(episodes):
        if episode.shape == "irregular":
            yield _fault(context, episode)


def _fault(context: Context, episode: Episode) -> Fault:
    rows = episode.rows
    usual, times = commonest(context.tables.calls.key[rows])
    message = defer(
        "{count:,} of {span:,} calls from {start} repeated an earlier call and got the same result; {call} makes "
        "{times:,} of them.",
        count=len(rows),
        span=rows[-1] - rows[0] + 1,
        start=position(context.tables.calls, int(rows[0])),
        call=context.describe_call(int(rows[usual])),
        times=times,
    )
    advice = defer(
        "Ask the agent to write down what it knows and what is still missing, then give it the missing "
        "fact or narrow the task."
    )
    return loop_fault(context, rows, episode.wasted, message=message, advice=advice)


def _example(sample: Sample) -> Sample:
    """Six files are read six times each, in any order."""
    for digit in "012345203154410523351402524031130425":
        name = NAMES[int(digit)]
        sample.shell(f"cat {name}.c", f"int {name}(void);")
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """The same files are read again for the person's next question."""
    return sample.work().reply().prompt("And the headers?").work().reply()


RULE = Rule(
    kind="stuck",
    meaning="An episode has no period.",
    thresholds=EPISODE_THRESHOLDS,
    family="loop",
    points=LOOP_POINTS,
    precedence=Precedence.EXACT_LOOP,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
