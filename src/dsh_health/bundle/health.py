"""What the card, the badge and the Health panel show. Each answer comes from the log, so nothing counts twice."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress

from dsh_health.base.language import say
from dsh_health.bundle.blocks import as_json
from dsh_health.bundle.protocol import NotFoundError, Request
from dsh_health.bundle.sessions import followed, scan_all
from dsh_health.formats.document import Block, Paragraph, Span
from dsh_health.live.growing_log import GrowingLog
from dsh_health.queries.totals import tree_total
from dsh_health.summary import LOOP_KINDS, Finding, Report, ReportedTree, Summary, band, is_alarm
from dsh_health.views import phrases
from dsh_health.views.cost_phrases import cost_text, is_estimated
from dsh_health.views.report_view import finding_item, report_view

# A loop is over once the agent has taken more steps than this that are no part of it.
_STEPS_AFTER_A_LOOP = 3


def _alarms(session: Summary) -> list[Finding]:
    return list(filter(is_alarm, session["findings"]))


def _standing(session: Summary) -> dict[str, object]:
    colour = band(session["score"])
    return {"score": session["score"], "band": colour, "bandName": phrases.band_name(colour)}


def _card(request: Request, session_id: str | None = None) -> dict[str, object]:
    """The score at the end of a turn, and what that turn added."""
    session = followed(session_id or request.text("session"))
    with session.reading(request) as log:
        after = log.summary(up_to_seq=request.count("to"))
        before = log.summary(up_to_seq=max(0, _first_seq(request, log, after) - 1))
    if not after["turns"] and after["parent"] and not session_id:
        with suppress(NotFoundError):  # a fork shows the turns that it inherits, under their old seqs
            return _card(request, after["parent"])
    known = [(alarm["kind"], alarm["evidence"]) for alarm in _alarms(before)]
    alarms = [alarm for alarm in _alarms(after) if (alarm["kind"], alarm["evidence"]) not in known]
    earlier = len(_alarms(after)) - len(alarms)
    counts = {plugin["name"]: plugin["events"] for plugin in before["plugins"]}
    added = ((plugin["name"], plugin["events"] - counts.get(plugin["name"], 0)) for plugin in after["plugins"])
    plugins = [f"{name} ×{events:,}" for name, events in added if events > 0]
    activity = say("plugins: ") + phrases.listed(plugins) if plugins else None
    blocks: list[Block] = [
        finding_item(alarm, session.settings.currency, estimated=is_estimated(after), with_advice=True)
        for alarm in alarms
    ]
    if alarms and activity:
        blocks.append(Paragraph([Span(activity, "dim")]))
    damaged = say("the log is damaged") if after["partial"] else None
    line = phrases.dotted(_tally(len(alarms), earlier), damaged, None if alarms else activity)
    return {**_standing(after), "alarms": alarms, "line": line, "blocks": as_json(blocks)}


def _first_seq(request: Request, log: GrowingLog, after: Summary) -> int:
    """The browser knows where a turn starts only if it has loaded that much of the history."""
    if "from" in request.params:
        return request.count("from")
    return bisect_left(range(request.count("to")), after["turns"], key=lambda seq: log.summary(up_to_seq=seq)["turns"])


def _tally(new: int, earlier: int) -> str:
    if not new and not earlier:
        return say("no alarms")
    now = say("{new:alarm(s)} in this turn", new=new)
    before = say("{earlier:,} earlier", earlier=earlier) if earlier else None
    return phrases.dotted(now if new else say("no new alarms"), before)


def _status(request: Request) -> dict[str, object]:
    with followed(request.text("session")).reading(request) as log:
        now = log.summary()
        return {**_standing(now), "alarms": len(_alarms(now)), "loop": _running_loop(log, now)}


def _running_loop(log: GrowingLog, now: Summary) -> Finding | None:
    loops = [alarm for alarm in _alarms(now) if alarm["kind"] in LOOP_KINDS and alarm["evidence"]]
    if not loops or not now["open_turn"]:
        return None
    latest = max(loops, key=lambda loop: loop["evidence"][-1])
    then = log.summary(up_to_seq=latest["evidence"][-1])
    return latest if then["turns"] == now["turns"] and now["steps"] - then["steps"] <= _STEPS_AFTER_A_LOOP else None


def _report(request: Request) -> dict[str, object]:
    session = followed(request.text("session"))
    with session.reading(request) as log:
        now = log.summary()
    # Subagents have rows of their own in the list below.
    alone: ReportedTree = {**tree_total([now], session.settings.currency), "unreadable": []}
    blocks = report_view(Report(**now, subagents=[], tree=alone), session.settings.currency)
    return {"session": now, "blocks": as_json(blocks)}


def _sessions(request: Request) -> dict[str, object]:
    result = scan_all(request)
    rows = [
        {
            **_standing(session),
            "id": session["id"],
            "title": session["title"],
            "subagent": session["subagent"],
            "alarms": len(_alarms(session)),
            "kinds": phrases.alarm_kinds(session),
            "tokens": phrases.tokens_cell(session["tokens"], session["partial"]),
            "cost": cost_text(session),
            "updatedAt": session["updated_at"],
        }
        for session in result.sessions[: request.count("limit", len(result.sessions))]
    ]
    return {"sessions": rows, "total": len(result.sessions), "unreadable": result.unreadable, "notes": result.notes}


METHODS: dict[str, Callable[[Request], object]] = {
    "card": _card,
    "status": _status,
    "report": _report,
    "sessions": _sessions,
}
