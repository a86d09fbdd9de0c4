"""Reads of ever other ranges of a file, whose lines the model already has."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Trait
from dsh_health.arrays import runs
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.loops import LOOP_POINTS, loop_fault, streaks
from dsh_health.detectors.novelty import MEMORY_CALLS
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.sample import Sample
from dsh_health.tables import NONE, Calls, Ints

KNOWN_READS = Threshold("known_reads", 8, "Reads of known lines of one file that make a loop", least=2)
MOST_APART = 2  # calls
UNCUT_BYTES = 50_000  # a longer result may have been cut short, so that it holds fewer lines than were asked for


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    calls, novelty = context.tables.calls, context.novelty
    is_read = (calls.first_line != NONE) & ~novelty.failed
    shortest, is_explained = context.limit(KNOWN_READS), explained(calls)
    # After anything but a look, or a wait, the file may be another one.
    version = (~calls.has(Trait.ONLY_LOOKS | Trait.BOOKKEEPING) | novelty.is_wait).cumsum()
    for reads in streaks(
        context, is_read, calls.target, version, novelty.contexts, shortest=shortest + 1, most_apart=MEMORY_CALLS
    ):
        known = np.array(list(_reads_of_known_lines(calls, reads)), np.int64)
        for rows in runs(known, np.diff(known, prepend=-MOST_APART - 1) > MOST_APART, shortest):
            if not is_explained[rows].any():
                first = int(rows[0])
                yield loop_fault(
                    context,
                    rows,
                    rows,
                    message=defer(
                        "{call} ran {times:,} times for lines that the agent had already read, from {start}.",
                        call=context.describe_call(first),
                        times=len(rows),
                        start=position(calls, first),
                    ),
                    advice=defer(
                        "Ask the agent what it is looking for in this file, and tell it, or where else to look."
                    ),
                )


def _reads_of_known_lines(calls: Calls, reads: Ints) -> Iterator[int]:
    recent: deque[tuple[int, int]] = deque(maxlen=MEMORY_CALLS)
    columns = (calls.first_line, calls.last_line, calls.result_bytes)
    for row, first, last, size in zip(reads.tolist(), *(column[reads].tolist() for column in columns), strict=True):
        end, reach = last + 1, first
        for known_first, known_end in sorted(recent):
            if known_first <= reach:
                reach = max(reach, known_end)
        if reach >= end:
            yield row
        elif size < UNCUT_BYTES:
            recent.append((first, end))


def _example(sample: Sample) -> Sample:
    """A file is read whole, and then in 12 shifted ranges."""
    sample.step("read", "all 40 lines", file_path="core.c")
    for first in range(10, 22):
        sample.step("read", f"15 lines from {first}", file_path="core.c", offset=first, limit=15)
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """A long file is read in pages that overlap."""
    for first in range(1, 1200, 90):
        sample.step("read", f"100 lines from {first}", file_path="core.c", offset=first, limit=100)
    return sample.reply()


RULE = Rule(
    kind="stuck",
    meaning="{known_reads} reads of one unchanged file, close together, bring no new line.",
    thresholds=(KNOWN_READS,),
    family="loop",
    points=LOOP_POINTS,
    precedence=Precedence.VARIED_LOOP,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
