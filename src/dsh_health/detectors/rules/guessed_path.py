"""Reads that guess at where one file is."""

from collections.abc import Iterator

from dsh_health._decoder import Outcome
from dsh_health.arrays import changes
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.loops import LOOP_POINTS, loop_fault, streaks
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule
from dsh_health.detectors.rules.drift import DRIFT_CALLS, FEWEST_STEPS, MOST_APART
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.detectors.targets import guesses_at_one_name
from dsh_health.tables import NONE


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    calls = context.tables.calls
    misses = (calls.first_line != NONE) & (calls.outcome == Outcome.ERROR_RESULT.value) & ~explained(calls)
    shortest = context.limit(DRIFT_CALLS)
    for reads in streaks(context, misses, calls.tool, calls.code, shortest=shortest, most_apart=MOST_APART):
        rows = reads[
            guesses_at_one_name([context.tables.text(number) or "" for number in calls.subject[reads].tolist()])
        ]
        if len(set(calls.target[rows].tolist())) >= shortest and changes(calls.request[rows]).sum() >= FEWEST_STEPS:
            first = int(rows[0])
            yield loop_fault(
                context,
                rows,
                rows[1:],
                message=defer(
                    "{count:,} guesses at one file's path failed, from {start}, such as {call}.",
                    count=len(rows),
                    start=position(calls, first),
                    call=context.describe_call(first),
                ),
                advice=defer(
                    "Describe the project's layout in AGENTS.md, and have the agent list a folder before it "
                    "guesses a path."
                ),
            )


def _example(sample: Sample) -> Sample:
    """`config.c` is sought in 12 folders."""
    for name in NAMES:
        sample.step("read", f"{name}/config.c: not found", error="FS_NOT_FOUND", file_path=f"{name}/config.c")
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """Five different files are missing, in a session that goes well."""
    for name in NAMES[:5]:
        sample.step("read", f"{name}.h: not found", error="FS_NOT_FOUND", file_path=f"{name}.h")
    return sample.work().reply()


RULE = Rule(
    kind="drift",
    meaning="{drift_calls} reads fail to find one file name in other folders or spellings.",
    thresholds=(DRIFT_CALLS,),
    family="loop",
    points=LOOP_POINTS,
    precedence=Precedence.VARIED_LOOP,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
