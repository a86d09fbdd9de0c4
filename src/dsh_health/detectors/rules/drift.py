"""A call that changes a little each time and keeps failing the same way."""

import re
from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Trait
from dsh_health.arrays import changes, running_total, runs
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.loops import LOOP_POINTS, loop_fault, streaks
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.detectors.targets import is_absence, is_lint_verdict, is_sweep
from dsh_health.tables import Calls, Floats, Ints

DRIFT_CALLS = Threshold("drift_calls", 5, "Variants of a call that make a loop", least=2)
MOST_APART = 3  # calls; a look at the file between two tries does not end an episode
LEAST_ALIKE = 0.3
FEWEST_STEPS = 3  # calls that are made together cannot learn from each other
SIZE_NOISE = 8  # bytes by which durations and the like change a result
# Behind an exit 0, only a line that no success prints counts: not "failed=0", "error: null" or a warning.
_PLAIN_ERROR = r"""(?x)^(?:E\ +)?[\w.]*(?:Error|Exception):\ (?!0|null|None|false)|^(?:error|fatal):\ (?!0|null|none)
    |:\ (?:fatal\ )?error:\ |^make.*\]\ Error\ \d|^FAILED\ |\b[1-9]\d*\ failed\b"""


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    calls, novelty = context.tables.calls, context.novelty
    # A silent exit is how grep and test answer "no".
    is_try = (calls.last_words != 0) & ~explained(calls)
    hidden = np.flatnonzero(is_try & ~novelty.failed)
    is_try[hidden] = context.tables.where(calls.failure[hidden], lambda line: bool(re.search(_PLAIN_ERROR, line)))
    # A change to the workspace between two tries makes the second a fair one.
    version = np.zeros(len(calls), np.int64)
    version[novelty.work] = running_total(novelty.is_new_write & ~is_try[novelty.work])[:-1]
    alike, shortest = (version, calls.tool, calls.target, calls.last_words), context.limit(DRIFT_CALLS)
    for tries in streaks(context, is_try, *alike, shortest=shortest, most_apart=MOST_APART):
        for rows in runs(tries, np.append(True, _likeness(calls, tries) < LEAST_ALIKE), shortest):
            if not _is_probing(context, rows):
                yield _describe(context, rows)


def _is_probing(context: Context, rows: Ints) -> bool:
    """Whether each failure was an answer to a question of its own."""
    tables, calls, first = context.tables, context.tables.calls, int(rows[0])
    failure, traits = tables.text(int(calls.failure[first])) or "", int(calls.traits[first])
    if changes(calls.request[rows]).sum() < FEWEST_STEPS and not calls.nested[first]:
        return True
    if not traits & Trait.RUNS:
        return False
    # The last line of a report is its summary, and says little about the rest.
    is_report = traits & Trait.CHECKS and np.ptp(calls.result_bytes[rows]) > SIZE_NOISE
    is_count = traits & Trait.COMPARES and failure == "0"  # as from `grep -c`
    subjects = [tables.text(number) or "" for number in calls.subject[rows].tolist()]
    finds_nothing = (is_absence(failure) or "://" in subjects[0]) and is_sweep(subjects)
    return bool(is_report or is_count or finds_nothing or is_lint_verdict(failure))


def _likeness(calls: Calls, rows: Ints) -> Floats:
    """Of each call's subject and the next one's: the share of shingles in common, estimated from their sketches."""
    buckets = np.stack([calls.sketch_low[rows], calls.sketch_high[rows]], axis=1).view(np.uint8)
    used = (buckets[1:] | buckets[:-1]) != 0
    likeness: Floats = (((buckets[1:] == buckets[:-1]) & used).sum(axis=1) + 1e-9) / (used.sum(axis=1) + 1e-9)
    return likeness


def _describe(context: Context, rows: Ints) -> Fault:
    first, last = int(rows[0]), int(rows[-1])
    call, failure = context.describe_call(first), context.describe_failure(last)
    start = position(context.tables.calls, first)
    if changes(context.tables.calls.key[rows])[1:].any():
        message = defer(
            "{count:,} variants of {call} failed the same way, from {start}: {failure}",
            count=len(rows),
            call=call,
            start=start,
            failure=failure,
        )
    else:
        message = defer(
            "{call} failed the same way {times:,} times, from {start}: {failure}",
            call=call,
            times=len(rows),
            start=start,
            failure=failure,
        )
    return loop_fault(
        context,
        rows,
        rows[1:],
        message=message,
        advice=defer(
            "The cause is not in what the agent keeps changing. Have it read the error and look at the file "
            "or the tool's help before the next try."
        ),
    )


def _example(sample: Sample) -> Sample:
    """`make install` gains one option after another, and never finds the compiler."""
    for count in range(len(NAMES)):
        sample.shell("make install" + "".join(f" --with-{name}" for name in NAMES[:count]), "cc: not found", 2)
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """`grep` finds none of 12 names."""
    for name in NAMES:
        sample.shell(f"grep -rn {name} src", "", 1)
    return sample.reply()


RULE = Rule(
    kind="drift",
    meaning=(
        "{drift_calls} similar calls of one tool on one target fail the same way, at most 3 calls apart, with no "
        "change to the workspace between. A plain error counts even if a pipe hides its exit code. "
        "Probing a linter, or different addresses that are absent, does not count."
    ),
    thresholds=(DRIFT_CALLS,),
    family="loop",
    points=LOOP_POINTS,
    precedence=Precedence.VARIED_LOOP,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
