"""What the rules about loops share."""

import numpy as np

from dsh_health.arrays import changes, combine, grouping_order, runs
from dsh_health.base.language import Message
from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Fault
from dsh_health.score import Points
from dsh_health.tables import Ints, Mask

# One loop leaves at most 100 - 26 + 5 = 79, and one that takes half of the calls at most 100 - 26 - 22 + 5 = 57.
LOOP_POINTS = Points(26, 44, "working calls")


def loop_fault(context: Context, rows: Ints, wasted: Ints, *, message: Message, advice: Message) -> Fault:
    """A loop over the calls `rows`, of which `wasted` brought nothing."""
    calls = context.tables.calls
    share = len(rows) / max(1, int(context.novelty.work_calls[calls.session[rows[0]]]))
    is_critical = len(wasted) >= 8 or (share >= 0.5 and len(wasted) >= 4)
    return Fault(
        "critical" if is_critical else "warning",
        calls,
        rows,
        message,
        advice,
        share,
        context.call_waste(wasted),
        needless=wasted,
    )


def streaks(context: Context, chosen: Mask, *alike: Ints, shortest: int, most_apart: int = 1) -> list[Ints]:
    """Rows of `chosen` calls that agree in the columns `alike`, within one stretch and close together."""
    novelty = context.novelty
    positions = np.flatnonzero(chosen[novelty.work])
    if len(positions) < shortest:
        return []
    rows = novelty.work[positions]
    group = combine(novelty.stretch[positions], *(column[rows] for column in alike))
    order = grouping_order(group)
    starts = changes(group[order]) | (np.diff(positions[order], prepend=0) > most_apart)
    return sorted(runs(rows[order], starts, shortest), key=lambda rows: rows[0])
