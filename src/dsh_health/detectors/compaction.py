"""Compactions that failed or never ended."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import CompactionStatus
from dsh_health.arrays import by_session, changes
from dsh_health.base.clock import span
from dsh_health.base.language import say
from dsh_health.detectors.context import Context
from dsh_health.score import Fault
from dsh_health.tables import NONE

CRITICAL_STREAK = 5
MANY_FAILURES = 4  # from here on a quarter of all is an alarm; below, it takes most


def detect(context: Context) -> Iterator[Fault]:
    tables, compactions = context.tables, context.tables.compactions
    status = compactions.status
    is_abandoned = status == CompactionStatus.ABANDONED.value
    failed = is_abandoned | (status == CompactionStatus.COMPACTION_FAILED.value)
    succeeded = status == CompactionStatus.COMPACTED.value
    attempts, successes_so_far = tables.count(compactions.session, failed | succeeded), succeeded.cumsum()
    for rows in by_session(compactions.session, failed):
        total = int(attempts[compactions.session[rows[0]]])
        streak = int(np.diff(np.flatnonzero(changes(successes_so_far[rows])), append=len(rows)).max())
        # An abandoned one may have a crash and a pause inside, so its time says nothing.
        ended = rows[~is_abandoned[rows] & (compactions.time[rows] != NONE)]
        lost = span(int((compactions.end_time[ended] - compactions.time[ended]).clip(min=0).sum()))
        message = say("{count:,} of {total:compaction(s)} failed", count=len(rows), total=total)
        if streak > 1:
            message += say(", {streak:,} in a row", streak=streak)
        if abandoned := int(is_abandoned[rows].sum()):
            message += say("; {abandoned:,} never ended while the log went on", abandoned=abandoned)
        if len(ended):
            error = tables.excerpt(int(compactions.error[ended[-1]]), 120)
            message += say("; {lost} lost. Last error: {error}", lost=lost, error=error)
        else:
            message += say(".")
        is_frequent = 4 * len(rows) >= total if len(rows) >= MANY_FAILURES else 2 * len(rows) > max(2, total)
        is_alarm = abandoned or streak >= context.thresholds.compaction_failures or is_frequent
        yield context.fault(
            "compaction-failure",
            "critical" if streak >= CRITICAL_STREAK else "warning" if is_alarm else "info",
            compactions,
            rows,
            message=message,
            advice=say(
                "Carry on in a new session with a summary of your own. Then check the compaction model's limits "
                "and errors: DSH tries again before every step, and each try is billed."
            ),
            share=len(rows) / total,
        )
