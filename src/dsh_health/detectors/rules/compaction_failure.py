"""Compactions that failed or never ended."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import CompactionStatus
from dsh_health.arrays import by_session, changes
from dsh_health.base.clock import deferred_span
from dsh_health.base.language import Message, defer
from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Explained, Fault, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.score import Points
from dsh_health.tables import NONE

COMPACTION_FAILURES = Threshold("compaction_failures", 2, "Failed compactions in a row that raise an alarm")
CRITICAL_STREAK = 5
MANY_FAILURES = 4  # from here on a quarter of all is an alarm; below, it takes most


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    tables, compactions = context.tables, context.tables.compactions
    status = compactions.status
    is_abandoned = status == CompactionStatus.ABANDONED.value
    failed = is_abandoned | (status == CompactionStatus.COMPACTION_FAILED.value)
    succeeded = status == CompactionStatus.COMPACTED.value
    attempts, successes_so_far = tables.count(compactions.session, failed | succeeded), succeeded.cumsum()
    last_success = tables.last(compactions.session, compactions.seq, succeeded)
    for rows in by_session(compactions.session, failed):
        session = compactions.session[rows[0]]
        total = int(attempts[session])
        streak = int(np.diff(np.flatnonzero(changes(successes_so_far[rows])), append=len(rows)).max())
        # An abandoned one may have a crash and a pause inside, so its time says nothing.
        ended = rows[~is_abandoned[rows] & (compactions.time[rows] != NONE)]
        lost = deferred_span(int((compactions.end_time[ended] - compactions.time[ended]).clip(min=0).sum()))
        message = [defer("{count:,} of {total:compaction(s)} failed", count=len(rows), total=total)]
        if streak > 1:
            message.append(defer(", {streak:,} in a row", streak=streak))
        if abandoned := int(is_abandoned[rows].sum()):
            message.append(defer("; {abandoned:,} never ended while the log went on", abandoned=abandoned))
        if len(ended):
            error = tables.excerpt(int(compactions.error[ended[-1]]), 120)
            message.append(defer("; {lost} lost. Last error: {error}", lost=lost, error=error))
        else:
            message.append(defer("."))
        is_frequent = 4 * len(rows) >= total if len(rows) >= MANY_FAILURES else 2 * len(rows) > max(2, total)
        is_alarm = abandoned or streak >= context.limit(COMPACTION_FAILURES) or is_frequent
        yield Fault(
            "critical" if streak >= CRITICAL_STREAK else "warning" if is_alarm else "info",
            compactions,
            rows,
            message=message,
            advice=_advice(is_alarm=bool(is_alarm), has_recovered=last_success[session] > compactions.seq[rows[-1]]),
            share=len(rows) / total,
        )


def _advice(*, is_alarm: bool, has_recovered: bool) -> Message:
    if has_recovered and not is_alarm:
        return defer("Nothing, since a later compaction worked. If it recurs, check the compaction model's limits.")
    if has_recovered or not is_alarm:
        return defer("Check the compaction model's limits and errors: each failed try takes time and is billed.")
    return defer(
        "Carry on in a new session with a summary of your own. Then check the compaction model's limits "
        "and errors: DSH tries again before every step, and each try is billed."
    )


def _compact(sample: Sample, name: str, **result: str) -> None:
    sample.event("compaction/start", compactionId=name, turn=1)
    sample.event("compaction/end", compactionId=name, turn=1, **result).shell(f"cat {name}.c", f"int {name}(void);")


def _example(sample: Sample) -> Sample:
    """A compaction fails before each of 12 steps."""
    for name in NAMES:
        _compact(sample, name, error="the summary request failed")
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """One fails, and the next works."""
    _compact(sample, "first", error="the summary request failed")
    _compact(sample, "second")
    return sample.reply()


RULE = Rule(
    kind="compaction-failure",
    meaning=(
        "{compaction_failures} compactions fail in a row, most of several fail, at least 4 and a quarter of all fail, "
        "or one never ends while the log goes on. Fewer failures are `info`."
    ),
    thresholds=(COMPACTION_FAILURES,),
    points=Points(15, 15, "compactions"),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
