"""One search in ever new spellings, which keeps finding the same."""

import re
from collections.abc import Iterator

from dsh_health._decoder import Outcome, Trait
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.loops import LOOP_POINTS, loop_fault, streaks
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.detectors.targets import is_sweep
from dsh_health.tables import NONE

REWORDED_LOOKS = Threshold("reworded_looks", 8, "Reworded looks with one answer that make a loop", least=2)
SHORTEST_ANSWER = 24  # bytes; many different questions are answered with "none" or "0"
REWORDED_SHARE = 0.6


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    calls = context.tables.calls
    chosen = calls.has(Trait.ONLY_LOOKS) & (calls.first_line == NONE) & (calls.result_bytes >= SHORTEST_ANSWER)
    chosen &= (calls.outcome == Outcome.OK.value) & ~explained(calls)
    shortest = context.limit(REWORDED_LOOKS)
    for rows in streaks(context, chosen, calls.tool, calls.target, calls.result, shortest=shortest, most_apart=2):
        subjects = [context.tables.text(number) or "" for number in calls.subject[rows].tolist()]
        if len(set(subjects)) > 1 and _is_one_question(subjects) and not is_sweep(subjects):
            first = int(rows[0])
            yield loop_fault(
                context,
                rows,
                rows[1:],
                message=defer(
                    "{count:,} variants of {call} got the same answer, from {start}.",
                    count=len(rows),
                    call=context.describe_call(first),
                    start=position(calls, first),
                ),
                advice=defer("Tell the agent that this search has nothing more to give, and where else to look."),
            )


def _is_one_question(subjects: list[str]) -> bool:
    """Whether the later ones hardly bring a word that the earlier ones lacked."""
    seen: set[str] = set()
    rewordings = 0
    for subject in subjects:
        words = set(re.findall(r"\w+", subject.lower()))
        rewordings += words <= seen
        seen |= words
    return rewordings >= REWORDED_SHARE * len(subjects)


def _example(sample: Sample) -> Sample:
    """One `grep` with its alternatives in 12 orders."""
    for first in range(len(NAMES)):
        sample.step("grep", "net.c:12: the lexer is set up here", pattern="|".join(NAMES[first:] + NAMES[:first]))
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """Searches for 12 names find nothing."""
    for name in NAMES:
        sample.step("grep", "No matches were found in this folder.", pattern=f"int {name}")
    return sample.reply()


RULE = Rule(
    kind="drift",
    meaning="{reworded_looks} looks that mostly use the same words get one answer.",
    thresholds=(REWORDED_LOOKS,),
    family="loop",
    points=LOOP_POINTS,
    precedence=Precedence.VARIED_LOOP,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
