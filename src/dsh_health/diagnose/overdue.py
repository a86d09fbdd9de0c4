"""The one part of a diagnosis that depends on the present time. It is applied after the cache."""

from dsh_health.base.clock import span
from dsh_health.base.language import say
from dsh_health.score import Points, RuledFinding, adjustments_for, by_severity, score_of
from dsh_health.summary import Finding, OpenTurn, Summary


def is_overdue(turn: OpenTurn, now_ms: int) -> bool:
    return turn["patience_ms"] is not None and now_ms - turn["silent_since_ms"] > turn["patience_ms"]


def as_of(summary: Summary, now_ms: int) -> Summary:
    """With an `interrupted` finding when the last turn is open and has been silent for too long."""
    turn = summary["open_turn"]
    if turn is None or not is_overdue(turn, now_ms):
        return summary
    finding = _interrupted(turn)
    adjustments = [
        *summary["adjustments"],
        *adjustments_for([RuledFinding(finding, "interrupted", Points(15), 0)], progress_seq=0),
    ]
    findings = sorted([*summary["findings"], finding], key=by_severity)
    return summary | {"findings": findings, "adjustments": adjustments, "score": score_of(adjustments)}


def _interrupted(turn: OpenTurn) -> Finding:
    awaited = {
        "retry": say("a retry"),
        "compaction": say("a compaction"),
        "model": say("the model"),
    }.get(turn["waiting_for"], say("`{tool}`", tool=turn["tool"]))
    patience = span(turn["patience_ms"] or 0)
    return {
        "kind": "interrupted",
        "severity": "warning",
        "message": say(
            "The last turn never ended: the log stops while waiting for {awaited}, and has been silent for "
            "over {patience}.",
            awaited=awaited,
            patience=patience,
        ),
        "advice": say(
            "If DSH is still running, cancel the turn. If not, open the session again, which repairs it, and "
            "check whether the last call took effect."
        ),
        "evidence": [turn["seq"]],
        "turn": turn["turn"],
        "step": turn["step"],
        "wasted_tokens": 0,
        "wasted_cost": 0.0,
    }
