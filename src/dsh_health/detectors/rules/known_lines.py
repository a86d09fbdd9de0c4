"""Reads of ever other ranges of a file, whose lines the model already has."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from dsh_health._decoder import Trait
from dsh_health.arrays import runs
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.loops import LOOP_POINTS, loop_fault, streaks
from dsh_health.detectors.novelty import MEMORY_CALLS
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.sample import Sample
from dsh_health.tables import NONE, Ints

KNOWN_READS = Threshold("known_reads", 8, "Reads of known lines of one file that make a loop", least=2)
MOST_APART = 2  # calls
UNCUT_BYTES = 50_000  # a longer result may have been cut short, so that it holds fewer lines than were asked for
_PRINTS_LINES = r"""(?ix)(?P<folder>cd\ \S+\ ?(?:&&|;)\ ?)?
    (?: sed\ -n\ ["']?(?P<first>\d+),(?P<last>\d+)p["']?\ (?P<ranged>\S+)
      | (?:cat(?:\ -n)?|nl(?:\ -ba)?|get-content|gc)\ (?P<whole>[^\s*|-][^\s*|]*)
        (?:\ ?\|\ ?(?: sed\ -n\ ["']?(?P<from>\d+),(?P<to>\d+)p["']?
                     | select(?:-object)?\ -skip\ (?P<skip>\d+)\ -first\ (?P<count>\d+) ))? )"""

Read = tuple[int, int, int]  # a call's row, and its first and last line


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    calls, shortest = context.tables.calls, context.limit(KNOWN_READS)
    is_explained = explained(calls)
    for reads in _reads_by_file(context, shortest + 1):
        known = np.array(list(_reads_of_known_lines(reads, calls.result_bytes)), np.int64)
        if len(known) < shortest:
            continue
        for rows in runs(known, np.diff(known, prepend=-MOST_APART - 1) > MOST_APART, shortest):
            if not is_explained[rows].any():
                first = int(rows[0])
                yield loop_fault(
                    context,
                    rows,
                    rows,
                    message=defer(
                        "{times:,} reads such as {call} asked for lines that the agent already had, from {start}.",
                        call=context.describe_call(first),
                        times=len(rows),
                        start=position(calls, first),
                    ),
                    advice=defer(
                        "Ask the agent what it is looking for in this file, and tell it, or where else to look."
                    ),
                )


def _reads_by_file(context: Context, fewest: int) -> Iterator[Iterable[Read]]:
    calls, novelty = context.tables.calls, context.novelty
    # After anything but a look, or a wait, the file may be another one.
    version = (~calls.has(Trait.ONLY_LOOKS | Trait.BOOKKEEPING) | novelty.is_wait).cumsum()
    is_read = (calls.first_line != NONE) | (calls.has(Trait.IS_SHELL) & calls.has(Trait.READS))
    alike = calls.target, calls.is_shell, version, novelty.contexts
    for rows in streaks(context, is_read & ~novelty.failed, *alike, shortest=fewest, most_apart=MEMORY_CALLS):
        if calls.is_shell[rows[0]]:
            yield from _reads_in_commands(context, rows, fewest)
        else:
            yield zip(rows.tolist(), calls.first_line[rows].tolist(), calls.last_line[rows].tolist(), strict=True)


def _reads_in_commands(context: Context, rows: Ints, fewest: int) -> Iterable[list[Read]]:
    """A command counts once, since it may run again in another folder."""
    tables, files = context.tables, dict[tuple[str, str], list[Read]]()
    commands = dict(zip(map(tables.text, tables.calls.subject[rows[::-1]].tolist()), rows[::-1].tolist(), strict=True))
    prints_lines = re.compile(_PRINTS_LINES).fullmatch
    for command, row in commands.items():
        if found := prints_lines(command or ""):
            skipped = int(found["skip"] or 0)
            first = int(found["first"] or found["from"] or skipped + 1)
            last = int(found["last"] or found["to"] or skipped + int(found["count"] or UNCUT_BYTES))
            files.setdefault((found["folder"], found["ranged"] or found["whole"]), []).append((row, first, last))
    return [sorted(reads) for reads in files.values() if len(reads) >= fewest]


def _reads_of_known_lines(reads: Iterable[Read], sizes: Ints) -> Iterator[int]:
    recent: deque[tuple[int, int]] = deque(maxlen=MEMORY_CALLS)
    for row, first, last in reads:
        end, reach = last + 1, first
        for known_first, known_end in sorted(recent):
            if known_first <= reach:
                reach = max(reach, known_end)
        if reach >= end:
            yield row
        elif sizes[row] < UNCUT_BYTES:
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
