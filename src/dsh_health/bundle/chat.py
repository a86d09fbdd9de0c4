"""The card after a turn and the badge in the header. Each answer comes from the logs, so nothing counts twice."""

import math
from collections.abc import Sequence

from dsh_health.base.language import say
from dsh_health.bundle.blocks import Json, as_json
from dsh_health.bundle.findings import own_findings, subagent_alarms
from dsh_health.bundle.protocol import NotFoundError, Request
from dsh_health.bundle.sessions import Followed, followed
from dsh_health.bundle.state import SessionState, is_running
from dsh_health.formats.document import Paragraph, Span
from dsh_health.queries.conversations import Conversation, alarms
from dsh_health.summary import Finding, Summary, band
from dsh_health.views import phrases


def _standing(conversation: Conversation) -> Json:
    """`band` is that of the session's own score. `tone` also heeds its subagents."""
    score, standing = conversation.session["score"], conversation.standing
    tone = phrases.STANDING_STYLES[standing]
    return {"score": score, "band": band(score), "bandName": phrases.band_name(standing), "tone": tone}


def _readable(subagents: Sequence[SessionState]) -> tuple[list[SessionState], str | None]:
    """Also a remark on the others."""
    kept = [subagent for subagent in subagents if "error" not in subagent.outcome]
    lost = len(subagents) - len(kept)
    return kept, say("{count:subagent log(s)} unreadable", count=lost) if lost else None


def card(request: Request) -> Json:
    """A fork shows the turns that it inherits under their old seqs, so their cards are those of an ancestor."""
    id, seq, seen = request.text("session"), request.count("to"), set[str]()
    while id not in seen:
        try:
            now = (session := followed(id)).now(request)
        except NotFoundError:
            if not seen:
                raise
            break
        parent = now.summary()["parent"]
        if not (parent and now.own_from > 0 and now.turn_index(seq) < 0):
            return _card(request, session, now, seq)
        seen.add(id)
        id, seq = parent, min(seq, now.own_from - 1)
    line = say("this turn comes from a session whose log is gone")
    return {"score": None, "band": None, "tone": "dim", "name": say("No score"), "alarms": [], "line": line}


def _card(request: Request, session: Followed, now: SessionState, seq: int) -> Json:
    """The score at the end of a turn, and what that turn and the subagents that worked in it added."""
    index = now.turn_index(seq)
    turn = now.turns[index] if index >= 0 else None
    after = session.at(max(seq, turn.end_seq if turn else 0))
    start = 0 if index <= 0 else end if (end := now.turns[index - 1].end_seq) >= 0 else now.turns[index].seq - 1
    before = session.at(start)
    known = [(alarm["kind"], alarm["evidence"]) for alarm in alarms(before)]
    own = [alarm for alarm in alarms(after) if (alarm["kind"], alarm["evidence"]) not in known]

    began = turn.time if turn else 0
    ended = now.turns[index + 1].time if index + 1 < len(now.turns) else math.inf
    subagents, unreadable = _readable(session.descendants(request, begun_by_ms=after["updated_ms"] or 0))
    so_far, in_turn = _between(subagents, -math.inf, ended), _between(subagents, began, ended)
    below = [alarm for subagent in in_turn for alarm in alarms(subagent)]

    conversation, new = Conversation(after, so_far), own + below
    earlier = sum(len(alarms(member)) for member in conversation.members) - len(new)
    activity = _plugin_activity(before, after)
    blocks = [*own_findings(after, own, now.settings.currency), *subagent_alarms(in_turn)]
    if new and activity:
        blocks.append(Paragraph([Span(activity, "dim")]))
    damaged = say("the log is damaged") if after["partial"] else None
    is_grave = band(after["score"]) == "red" or any(alarm["severity"] == "critical" for alarm in new)
    return _standing(conversation) | {
        "name": say("Health {score}", score=after["score"]),
        "frame": ("red" if is_grave else "yellow") if new else None,
        "alarms": own,
        "subagentAlarms": below,
        "line": phrases.dotted(_tally(own, below, earlier), damaged, unreadable, None if new else activity),
        "blocks": as_json(blocks),
        # A subagent may work on after the turn that started it, and its log may not even be there yet.
        "mayChange": ended == math.inf or any(map(is_running, in_turn)),
    }


def _between(subagents: Sequence[SessionState], began: float, ended: float) -> list[Summary]:
    """Those that began a turn in this time, each with the alarms of those turns alone."""

    def narrowed(subagent: SessionState) -> Summary:
        summary = subagent.summary()
        return summary | {"findings": [alarm for alarm in alarms(summary) if began <= subagent.time_of(alarm) < ended]}

    return [narrowed(subagent) for subagent in subagents if any(began <= turn.time < ended for turn in subagent.turns)]


def _plugin_activity(before: Summary, after: Summary) -> str | None:
    counts = {plugin["name"]: plugin["events"] for plugin in before["plugins"]}
    added = ((plugin["name"], plugin["events"] - counts.get(plugin["name"], 0)) for plugin in after["plugins"])
    plugins = [f"{name} ×{events:,}" for name, events in added if events > 0]
    return say("plugins: {names}", names=phrases.listed(plugins)) if plugins else None


def _tally(own: Sequence[Finding], below: Sequence[Finding], earlier: int) -> str:
    if not (own or below or earlier):
        return say("no alarms")
    return phrases.dotted(
        say("{new:alarm(s)} in this turn", new=len(own)) if own else None if below else say("no new alarms"),
        say("{count:alarm(s)} in subagents", count=len(below)) if below else None,
        say("{earlier:,} earlier", earlier=earlier) if earlier else None,
    )


def status(request: Request) -> Json:
    session = followed(request.text("session"))
    now = session.now(request)
    subagents, unreadable = _readable(session.descendants(request))
    conversation = Conversation(now.summary(), [subagent.summary() for subagent in subagents])
    score, below = conversation.session["score"], sum(len(alarms(member)) for member in conversation.subagents)
    own_loop = now.running_loop()
    pairs = zip(conversation.subagents, subagents, strict=True)
    loops = {summary["id"]: loop for summary, state in pairs if is_running(summary) and (loop := state.running_loop())}
    name = say("Health {score}", score="–" if conversation.is_empty else score)
    return _standing(conversation) | {
        "name": phrases.dotted(name, say("{count:subagent alarm(s)}", count=below) if below else None),
        "hint": phrases.dotted(phrases.band_name(conversation.standing), unreadable),
        "alarms": len(alarms(conversation.session)),
        "subagentAlarms": below,
        "loop": own_loop or next(iter(loops.values()), None),
        "loopName": say("Looping · {score}", score=score) if own_loop else say("A subagent is looping"),
        "loopingSubagents": list(loops),
        "subagentsRun": any(map(is_running, conversation.subagents)),
    }
