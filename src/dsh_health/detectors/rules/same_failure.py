"""One call that keeps failing in the same words, while a counter in its output moves."""

import re
from collections.abc import Iterator

from dsh_health._decoder import Trait
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.loops import LOOP_POINTS, loop_fault, streaks
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.rules.repeat import FIX_THE_CALL
from dsh_health.detectors.sample import NAMES, Sample

SAME_FAILURES = Threshold(
    "same_failures", 6, "Failures of one call in a row, alike but for numbers, that make a loop", least=2
)


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    calls, novelty = context.tables.calls, context.novelty
    is_explained = explained(calls)
    for rows in streaks(
        context, novelty.failed & ~calls.has(Trait.EDITS), calls.key, shortest=context.limit(SAME_FAILURES)
    ):
        failures = {re.sub(r"\d+", "", context.tables.text(number) or "") for number in calls.failure[rows].tolist()}
        has_waited = novelty.is_wait[rows[0] : rows[-1]].any()
        if (
            len(failures) == 1
            and len(set(novelty.answer[rows].tolist())) > 1
            and not has_waited
            and not is_explained[rows].any()
        ):
            first = int(rows[0])
            yield loop_fault(
                context,
                rows,
                rows[1:],
                message=defer(
                    "{call} failed {times:,} times in a row, from {start}: {failure}",
                    call=context.describe_call(first),
                    times=len(rows),
                    start=position(calls, first),
                    failure=context.describe_failure(int(rows[-1])),
                ),
                advice=FIX_THE_CALL,
            )


def _example(sample: Sample) -> Sample:
    """An upload is refused 12 times, each with another ticket number."""
    for ticket in range(12):
        sample.shell("./publish.sh", f"upload refused: the token lacks a scope (ticket {ticket})", 1)
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """Each run gets further, and fails at another file."""
    for name in NAMES:
        sample.shell("./migrate --next", f"stopped at the {name}", 1)
    return sample.shell("./migrate --next", "done").reply()


RULE = Rule(
    kind="repeat",
    meaning="One call fails {same_failures} times in a row in the same words, but for their numbers.",
    thresholds=(SAME_FAILURES,),
    family="loop",
    points=LOOP_POINTS,
    precedence=Precedence.SAME_CALL,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
