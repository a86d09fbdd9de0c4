"""What a watch tells: as lines, as JSON objects, and as a live table."""

from collections.abc import Sequence
from datetime import UTC, datetime

from dsh_health.base.language import say
from dsh_health.base.numbers import duration
from dsh_health.formats import safe
from dsh_health.formats.document import Block, Cell, Column, Item, Paragraph, Span, Table
from dsh_health.live.announcements import Alarm
from dsh_health.live.watch import Event, Failure, Removed, Status, Update
from dsh_health.summary import Summary, is_alarm
from dsh_health.views import phrases
from dsh_health.views.cost_phrases import cost_text, is_estimated
from dsh_health.views.report_view import finding_item, whereabouts

_STATE_FIELDS = ("score", "turns", "steps", "tool_calls", "tool_errors", "tokens", "cost", "partial", "open_turn")


def event_object(event: Event, at_ms: int) -> dict[str, object]:
    match event:
        case Alarm(session, finding, escalated):
            return _object("alarm", at_ms, session) | {"score": session["score"], "escalated": escalated, **finding}
        case Update(Status(session, state, decoded_bytes)):
            figures = {name: value for name, value in session.items() if name in _STATE_FIELDS}
            alarms = sum(map(is_alarm, session["findings"]))
            progress = {"state": state, "alarms": alarms, **figures, "decoded_bytes": decoded_bytes}
            return _object("state", at_ms, session) | progress
        case Removed(session):
            return _object("removed", at_ms, session)
        case Failure(log):
            return {"event": "unreadable", "time": _iso(at_ms), **log}


def final_object(status: Status, at_ms: int) -> dict[str, object]:
    return {"event": "final", "time": _iso(at_ms), "state": status.state, **status.session}


def _object(name: str, at_ms: int, session: Summary) -> dict[str, object]:
    return {"event": name, "time": _iso(at_ms), "id": session["id"], "path": session["path"], "title": session["title"]}


def _iso(at_ms: int) -> str:
    return f"{datetime.fromtimestamp(at_ms // 1000, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _clock(at_ms: int) -> str:
    return f"{datetime.fromtimestamp(at_ms // 1000):%H:%M:%S}"


def event_line(event: Event, at_ms: int, currency: str) -> str:
    """One line however long, for `grep` and log files."""
    match event:
        case Alarm(session, finding):
            told = f"{phrases.severity_label(finding).text} {finding['kind']}: {finding['message']}"
            where = whereabouts(finding, currency, estimated=is_estimated(session))
            subject, text = session["id"], phrases.dotted(told, _escalation(event), where, finding["advice"])
        case Update(status):
            session = status.session
            score = say("score {score}", score=session["score"])
            steps = say("{steps:step(s)}", steps=session["steps"])
            subject = session["id"]
            text = phrases.dotted(score, _state(status, at_ms).text, steps, cost_text(session))
        case Removed(session):
            subject, text = session["id"], say("its log was removed")
        case Failure(log):
            subject, text = log["path"], say("unreadable: ") + log["error"]
    return safe.terminal(f"{_clock(at_ms)} {subject} {text}")


def alarm_blocks(alarm: Alarm, at_ms: int, currency: str) -> list[Block]:
    item = finding_item(alarm.finding, currency, estimated=is_estimated(alarm.session), with_advice=True)
    session = alarm.session
    id = phrases.short_ids([session["id"]])[session["id"]]
    whose = phrases.dotted(_clock(at_ms), id, session["title"], _escalation(alarm))
    return [Item(item.label, [Span(whose, "dim"), *item.lines])]


def _escalation(alarm: Alarm) -> str | None:
    return say("was a warning") if alarm.escalated else None


def live_view(statuses: Sequence[Status], logs: int, at_ms: int, most_rows: int) -> list[Block]:
    active_first = sorted(statuses, key=lambda status: status.state == "idle")[:most_rows]
    ids = phrases.short_ids(status.session["id"] for status in statuses)
    columns = [
        Column(say("Score"), right=True),
        Column(say("Session"), shrink_to=16),
        Column(say("Title"), shrink_to=10, optional=True),
        Column(say("State"), shrink_to=22),
        Column(say("Alarms"), shrink_to=14),
        Column(say("Steps"), right=True, optional=True),
        Column(say("Cost"), right=True),
    ]
    rows: list[list[Cell]] = [
        [
            phrases.score_cell(session["score"]),
            ids[session["id"]],
            session["title"] or "",
            _state(status, at_ms),
            phrases.alarms_cell(session),
            f"{session['steps']:,}",
            cost_text(session),
        ]
        for status, session in ((status, status.session) for status in active_first)
    ]
    shown = say("{count:,} of {logs:session(s)} shown", count=len(rows), logs=logs)
    footer = Paragraph([Span(phrases.dotted(_clock(at_ms), shown, say("Ctrl-C stops")), "dim")])
    return [Table(columns, rows), footer] if rows else [footer]


def _state(status: Status, at_ms: int) -> Span:
    turn = status.session["open_turn"]
    if turn is None:
        return Span(say("idle"), "dim")
    if status.state == "silent":
        silence = duration(at_ms - turn["silent_since_ms"])
        return Span(say("silent for {silence}", silence=silence), "yellow")
    return Span(phrases.waiting_for(turn))
