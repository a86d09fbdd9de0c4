"""From findings to a score. Points follow the share of the work that a fault took, never the session's length."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar, cast

from dsh_health.base.language import Message, defer
from dsh_health.summary import Adjustment, Finding, is_alarm

MOST_RECOVERED = 5
FURTHER_EPISODE = 2  # in place of the fixed points, which a family of faults costs once
PROVISIONAL = "provisional"  # a field that `overdue.as_of` takes away, with or without the item that has it

_Item = TypeVar("_Item", Finding, Adjustment)
_SEVERITIES = ("critical", "warning", "info")


class Points(NamedTuple):
    fixed: int
    for_whole: int = 0  # more, for a fault that takes the whole session
    share_of: str = ""  # for the docs
    is_mended_by_work: bool = True  # new work after the fault shows that it was overcome


class RuledFinding(NamedTuple):
    """A finding, with what its rule says about its cost."""

    finding: Finding
    family: str
    points: Points | None
    share: float  # of the session's work, from 0 to 1


def provisional(item: _Item) -> _Item:
    return cast(_Item, {**item, PROVISIONAL: True})


def by_severity(finding: Finding) -> tuple[int, list[int]]:
    return _SEVERITIES.index(finding["severity"]), finding["evidence"]


def score_of(adjustments: Iterable[Adjustment]) -> int:
    return max(0, min(100, 100 + sum(adjustment["points"] for adjustment in adjustments)))


def adjustments_for(findings: list[RuledFinding], progress_seq: int) -> list[Adjustment]:
    """`progress_seq` is the last sign of progress in a session that ended well; alarms before it were overcome."""
    alarms = [ruled for ruled in findings if is_alarm(ruled.finding)]
    alarms.sort(key=lambda alarm: PROVISIONAL in alarm.finding)  # so that the others cost the same without them
    adjustments = list(_penalties(alarms))
    lost = -sum(adjustment["points"] for adjustment in adjustments)
    is_overcome = all(
        points and points.is_mended_by_work and finding["evidence"][-1] < progress_seq
        for finding, _, points, _ in alarms
    )
    if is_overcome and (earned := min(MOST_RECOVERED, lost // 4)):
        adjustments.append(_adjustment(earned, defer("recovered: new work followed, and the last turn completed")))
    return adjustments


def _penalties(alarms: list[RuledFinding]) -> Iterator[Adjustment]:
    charged: set[str] = set()
    for finding, family, points, share in alarms:
        assert points, "a rule that raises alarms declares points"
        fixed = FURTHER_EPISODE if family in charged else points.fixed
        charged.add(family)
        reason = [defer("{kind} from seq {evidence}", kind=finding["kind"], evidence=finding["evidence"][0])]
        if scaled := round(points.for_whole * share):
            reason.append(
                defer(": {fixed} fixed + {scaled} for its {share:.0%} share", fixed=fixed, scaled=scaled, share=share)
            )
        penalty = _adjustment(-fixed - scaled, reason)
        yield provisional(penalty) if PROVISIONAL in finding else penalty


def _adjustment(points: int, reason: Message) -> Adjustment:
    return {"points": points, "reason": cast(str, reason)}  # text, once it is worded
