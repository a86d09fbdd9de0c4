"""Sessions as test cases, for a CI system."""

from collections import Counter
from collections.abc import Sequence

from dsh_health.base.language import say
from dsh_health.formats.junit import Case, Suite
from dsh_health.queries.unproven import why_unproven
from dsh_health.summary import Summary, Unreadable
from dsh_health.views import phrases


def session_suite(sessions: Sequence[Summary], unreadable: Sequence[Unreadable], threshold: int) -> Suite:
    uses = Counter(session["id"] for session in sessions)
    cases = [_case(session, threshold, shares_id=uses[session["id"]] > 1) for session in sessions]
    cases += [Case(log["path"], "unreadable", "error", log["error"]) for log in unreadable]
    return Suite("dsh-health", cases)


def _case(session: Summary, threshold: int, *, shares_id: bool) -> Case:
    """CI systems merge cases of one name, so a session that shares its id is also named by its location."""
    score, location = session["score"], phrases.location(session["path"], session["member"])
    lines = [say("Score {score}: ", score=score) + location]
    lines += [f"{f['severity']} {f['kind']}: {f['message']} → {f['advice']}" for f in session["findings"]]
    lines += [f"{loss['kind']}: {loss['message']}" for loss in session["damage"]]
    below = say("score {score} is below {threshold}", score=score, threshold=threshold)
    unproven = why_unproven(session, threshold)
    return Case(
        name=f"{session['id']} {location}" if shares_id else session["id"],
        classname=session["cwd"] or "sessions",
        outcome="error" if unproven else "failure" if score < threshold else "passed",
        message=unproven or phrases.dotted(below, ", ".join(phrases.alarm_kinds(session))),
        details="\n".join(lines),
        seconds=session["active_ms"] / 1000,
    )
