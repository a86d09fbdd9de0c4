"""From faults to a score. Points follow the share of the work that a fault took, never the session's length."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dsh_health.base.language import say
from dsh_health.summary import LOOP_KINDS, Adjustment, Finding, is_alarm

MOST_RECOVERED = 5
FURTHER_EPISODE = 2  # in place of the fixed points, which a family of faults costs once

# Fixed points, and points for a fault that takes the whole session. One loop leaves at most 100 - 26 + 5 = 79, and one
# that takes half of the calls at most 100 - 26 - 22 + 5 = 57.
POINTS = {
    "loop": (26, 44),
    "turn-error": (15, 30),
    "interrupted": (15, 0),
    "llm-retries": (10, 10),
    "tool-errors": (12, 20),
    "timeout": (10, 20),
    "token-cost": (12, 16),
    "compaction-failure": (15, 15),
}
_SEVERITIES = ("critical", "warning", "info")


class Fault(NamedTuple):
    session: int  # a row of the sessions table
    finding: Finding
    share: float  # of the session's work, from 0 to 1
    last_seq: int


def by_severity(finding: Finding) -> tuple[int, list[int]]:
    return _SEVERITIES.index(finding["severity"]), finding["evidence"]


def score_of(adjustments: Iterable[Adjustment]) -> int:
    return max(0, min(100, 100 + sum(adjustment["points"] for adjustment in adjustments)))


def adjustments_for(faults: list[Fault], progress_seq: int) -> list[Adjustment]:
    """`progress_seq` is the last sign of progress in a session that ended well; a fault before it was overcome."""
    alarms = [fault for fault in faults if is_alarm(fault.finding)]
    adjustments = list(_penalties(alarms))
    lost = -sum(adjustment["points"] for adjustment in adjustments)
    overcome = -sum(a["points"] for a, fault in zip(adjustments, alarms, strict=True) if fault.last_seq < progress_seq)
    if earned := overcome and min(round(MOST_RECOVERED * overcome / lost), overcome // 4):
        reason = say("recovered: new work followed, and the last turn completed")
        adjustments.append({"points": earned, "reason": reason})
    return adjustments


def _penalties(alarms: list[Fault]) -> Iterator[Adjustment]:
    charged: set[str] = set()
    for _, finding, share, _ in alarms:
        kind = finding["kind"]
        family = "loop" if kind in LOOP_KINDS or kind == "degenerate-text" else kind
        fixed, for_all = POINTS[family]
        fixed = FURTHER_EPISODE if family in charged else fixed
        charged.add(family)
        reason = say("{kind} from seq {evidence}", kind=kind, evidence=finding["evidence"][0])
        if scaled := round(for_all * share):
            reason += say(
                ": {fixed} fixed + {scaled} for its {share:.0%} share", fixed=fixed, scaled=scaled, share=share
            )
        yield {"points": -fixed - scaled, "reason": reason}
