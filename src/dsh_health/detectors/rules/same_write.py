"""One write again and again, though the file and so the result change each time."""

from collections.abc import Iterator

from dsh_health._decoder import Trait
from dsh_health.arrays import changes
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.loops import LOOP_POINTS, loop_fault, streaks
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample

SAME_WRITES = Threshold("same_writes", 4, "Equal writes in a row that make a loop", least=2)


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    calls = context.tables.calls
    is_explained, shortest, is_edit = explained(calls), context.limit(SAME_WRITES), calls.has(Trait.EDITS)
    # A command may write a script and run it, which is fair after each other change. A file tool does nothing else.
    is_command, waits_so_far = calls.has(Trait.RUNS), context.novelty.is_wait.cumsum()
    commands = streaks(context, is_edit & is_command, calls.key, waits_so_far, shortest=shortest)
    edits = streaks(context, is_edit & ~is_command, calls.key, waits_so_far, shortest=shortest, most_apart=2)
    for rows in commands + edits:
        if not is_explained[rows].any() and changes(context.novelty.answer[rows])[1:].any():
            first = int(rows[0])
            yield loop_fault(
                context,
                rows,
                rows[1:],
                message=defer(
                    "{call} tried the same change {times:,} times, from {start}.",
                    call=context.describe_call(first),
                    times=len(rows),
                    start=position(calls, first),
                ),
                advice=defer(
                    "Look at the file, which may now hold the change several times. Restore it, and have the "
                    "agent read "
                    "it before the next edit."
                ),
            )


def _example(sample: Sample) -> Sample:
    """One insertion nine times, while the file grows."""
    for lines in range(120, 129):
        sample.step("edit", f"It now has {lines} lines.", file_path="cart.c", old_string="}", new_string="}}")
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """The same edit in 12 files."""
    for name in NAMES:
        sample.edit(f"{name}.c", "int", "long")
    return sample.reply()


RULE = Rule(
    kind="repeat",
    meaning=(
        "The same write comes {same_writes} times in a row while its result changes. Between two uses of a file tool "
        "there may be one other call."
    ),
    thresholds=(SAME_WRITES,),
    family="loop",
    points=LOOP_POINTS,
    precedence=Precedence.SAME_CALL,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
