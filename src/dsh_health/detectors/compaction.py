"""Compactions that failed or never ended."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import CompactionStatus
from dsh_health.arrays import by_session, changes
from dsh_health.base.clock import span
from dsh_health.base.language import counted, say
from dsh_health.detectors.context import Context
from dsh_health.detectors.score import Fault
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
        message = say(
            f"{len(rows):,} of {counted(total, 'compaction')} failed",
            f"{total:,} 次上下文压缩中有 {len(rows):,} 次失败",
        )
        if streak > 1:
            message += say(f", {streak:,} in a row", f"，其中连续 {streak:,} 次")
        if abandoned := int(is_abandoned[rows].sum()):
            message += say(
                f"; {abandoned:,} never ended while the log went on", f"；{abandoned:,} 次没有结束而日志仍在继续"
            )
        if len(ended):
            error = tables.excerpt(int(compactions.error[ended[-1]]), 120)
            message += say(f"; {lost} lost. Last error: {error}", f"；损失 {lost}。最后的错误：{error}")
        else:
            message += say(".", "。")
        is_frequent = 4 * len(rows) >= total if len(rows) >= MANY_FAILURES else 2 * len(rows) > max(2, total)
        is_alarm = abandoned or streak >= context.thresholds.compaction_failures or is_frequent
        yield context.fault(
            "compaction-failure",
            "critical" if streak >= CRITICAL_STREAK else "warning" if is_alarm else "info",
            compactions,
            rows,
            message=message,
            advice=say(
                "Carry on in a new session with a summary of your own. Then check the compaction model's limits and "
                "errors: DSH tries again before every step, and each try is billed.",
                "在新会话中用你自己写的摘要继续。"
                "然后检查压缩所用模型的上限和报错：DSH 每一步之前都会重试，而每次重试都要计费。",
            ),
            share=len(rows) / total,
        )
