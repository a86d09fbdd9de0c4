"""Failed calls, grouped by cause across sessions. It needs only their summaries."""

from typing import TypedDict

from dsh_health.queries.errors_causes import Cause, advice_for, causes_of, name_of
from dsh_health.summary import Cost, Failure, Scan, Summary, Unreadable


class Example(TypedDict):
    id: str
    path: str
    member: str | None
    seq: int  # of the result


class RecurringError(TypedDict):
    """A call that names several missing things counts under each, with all of its cost."""

    cause: str
    kind: str  # command, python-module, node-module or other
    sessions: int
    calls: int
    tokens: int  # these calls' share of the requests that made them
    cost: Cost | None
    unpriced_calls: int
    advice: str
    example: Example  # from the most recently updated session


class Errors(TypedDict):
    schema: int
    errors: list[RecurringError]  # in the most sessions first
    sessions: int  # that were looked at
    unexplained_calls: int  # they failed without a word
    unreadable: list[Unreadable]


def recurring_errors(scan: Scan, currency: str) -> Errors:
    seen: dict[Cause, list[tuple[Summary, Failure]]] = {}
    unexplained = 0
    for session in scan.sessions:
        for failure in session["failures"]:
            causes = causes_of(failure)
            unexplained += 0 if causes or failure["said"] is None else failure["calls"]
            for cause in causes:
                seen.setdefault(cause, []).append((session, failure))
    grouped = [_recurring(cause, occurrences, currency) for cause, occurrences in seen.items()]
    grouped.sort(key=lambda error: (-error["sessions"], -error["calls"], error["cause"]))
    return {
        "schema": 1,
        "errors": grouped,
        "sessions": len(scan.sessions),
        "unexplained_calls": unexplained,
        "unreadable": scan.unreadable,
    }


def _recurring(cause: Cause, occurrences: list[tuple[Summary, Failure]], currency: str) -> RecurringError:
    session, example = occurrences[0]
    failures = [failure for _, failure in occurrences]
    costs = [failure["cost"] for failure in failures if failure["cost"] is not None]
    estimated = any(session["cost"] and session["cost"]["estimated"] for session, _ in occurrences)
    return {
        "cause": name_of(cause, {failure["said"] for failure in failures}),
        "kind": cause.kind,
        "sessions": len({id(session) for session, _ in occurrences}),
        "calls": sum(failure["calls"] for failure in failures),
        "tokens": sum(failure["tokens"] for failure in failures),
        "cost": {"amount": round(sum(costs), 9), "currency": currency, "estimated": estimated} if costs else None,
        "unpriced_calls": sum(failure["calls"] for failure in failures if failure["cost"] is None),
        "advice": advice_for(cause),
        "example": {"id": session["id"], "path": session["path"], "member": session["member"], "seq": example["seq"]},
    }
