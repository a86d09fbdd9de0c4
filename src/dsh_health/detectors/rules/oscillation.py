"""A cycle of calls that leads back to where it began."""

from collections.abc import Iterator

from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.episodes import EPISODE_THRESHOLDS, Episode, episodes
from dsh_health.detectors.loops import LOOP_POINTS, loop_fault
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule
from dsh_health.detectors.sample import NAMES, Sample

MOST_SHOWN = 5


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    for episode in context.shared(episodes):
        if episode.shape == "cycle":
            yield _fault(context, episode)


def _fault(context: Context, episode: Episode) -> Fault:
    rows, period = episode.rows, episode.period
    shown = context.tell_calls_apart(rows[: min(period, MOST_SHOWN)].tolist())
    message = defer(
        "A cycle of {period} calls ran {rounds:,} times with the same results, from {start}: {cycle}",
        period=period,
        rounds=len(rows) // period,
        start=position(context.tables.calls, int(rows[0])),
        cycle=" → ".join(shown + ["…"] * (period > MOST_SHOWN)),
    )
    advice = defer(
        "Stop the turn and tell the agent that these steps lead back to the same state. Pick one way for "
        "it, or have it state a new hypothesis before it acts again."
    )
    return loop_fault(context, rows, episode.wasted, message=message, advice=advice)


def _example(sample: Sample) -> Sample:
    """An edit and its reversal, again and again."""
    for _ in range(6):
        sample.edit("tax.c", "<", "<=").edit("tax.c", "<=", "<")
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """Tests that stay green after each new edit."""
    for name in NAMES:
        sample.edit(f"{name}.c", "int", "long").shell("make test", "40 passed")
    return sample.reply()


RULE = Rule(
    kind="oscillation",
    meaning="An episode has a period: A-B-A-B, edit and revert, read-edit-test.",
    thresholds=EPISODE_THRESHOLDS,
    family="loop",
    points=LOOP_POINTS,
    precedence=Precedence.EXACT_LOOP,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
