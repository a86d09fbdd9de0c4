"""The one part of a diagnosis that depends on the present time. It is applied after the cache."""

from typing import Any

from dsh_health.score import PROVISIONAL, score_of
from dsh_health.summary import OpenTurn, Summary


def is_overdue(turn: OpenTurn, now_ms: int) -> bool:
    return now_ms - turn["silent_since_ms"] > turn["patience_ms"]


def as_of(summary: Summary, now_ms: int, *, runs_are_over: bool = False) -> Summary:
    """What was found about an open last turn counts once that is overdue, or at once if no run can still be going."""
    turn = summary["open_turn"]
    if turn is None:
        return summary
    is_dead = runs_are_over or is_overdue(turn, now_ms)

    def settled(items: list[Any]) -> list[Any]:
        kept = [item for item in items if is_dead or PROVISIONAL not in item]
        return [{field: value for field, value in item.items() if field != PROVISIONAL} for item in kept]

    adjustments = settled(summary["adjustments"])
    return summary | {
        "findings": settled(summary["findings"]),
        "adjustments": adjustments,
        "score": score_of(adjustments),
    }
