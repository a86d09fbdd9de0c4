"""Findings as the page shows them: each opens to the events that it cites."""

from collections.abc import Sequence

from dsh_health.base.language import say
from dsh_health.bundle.blocks import Evidenced, Folded, Json, PageBlock, as_json
from dsh_health.bundle.protocol import Request
from dsh_health.bundle.sessions import followed
from dsh_health.formats.document import Block, Item, Paragraph, Span
from dsh_health.queries.conversations import AlikeSubagents, alike_subagents
from dsh_health.queries.transcript import fold, stretch_of, transcript
from dsh_health.stores.log import log_of
from dsh_health.summary import Finding, Summary
from dsh_health.views import phrases
from dsh_health.views.cost_phrases import is_estimated
from dsh_health.views.next_steps import Commands, seqs_to_show
from dsh_health.views.report_view import finding_item
from dsh_health.views.subagents import alarm_lines
from dsh_health.views.transcript_view import transcript_view

_MOST_UNFOLDED = 5
_EVENTS_AROUND = 1
_ASIDE_SIZE = 240, 4  # characters and lines, so that what is cited is in view


def own_findings(session: Summary, findings: Sequence[Finding], currency: str) -> list[PageBlock]:
    def shown(finding: Finding) -> PageBlock:
        item = finding_item(finding, currency, estimated=is_estimated(session), with_advice=True)
        return _evidenced(item, session, finding)

    return _folding(list(map(shown, findings)))


def subagent_alarms(subagents: Sequence[Summary]) -> list[PageBlock]:
    """One item for those that fail alike."""

    def shown(group: AlikeSubagents) -> PageBlock:
        item = Item(phrases.severity_label(group.example), [*alarm_lines(group), f"→ {group.example['advice']}"])
        return _evidenced(item, group.sessions[0], group.example)

    return _folding(list(map(shown, alike_subagents(subagents))))


def _evidenced(item: Item, session: Summary, finding: Finding) -> PageBlock:
    return Evidenced(item, session["id"], seqs_to_show(finding)) if finding["evidence"] else item


def _folding(items: list[PageBlock]) -> list[PageBlock]:
    rest = items[_MOST_UNFOLDED:]
    return [*items[:_MOST_UNFOLDED], Folded(say("{count:more finding(s)}", count=len(rest)), rest)] if rest else items


def evidence(request: Request) -> Json:
    """What `show` prints for these seqs, without the findings, which the page already shows."""
    now = followed(request.text("session")).now(request)
    session, seqs = now.summary(), (request.count("from"), request.count("to"))
    stretch = stretch_of(seqs, None)
    events = transcript(log_of(session), now.settings, stretch, context=_EVENTS_AROUND, full=True, summary=session)
    events["events"] = [e for e in events["events"] if e["kind"] != "notice" or seqs[0] <= e["seq"] <= seqs[1]]
    for event in events["events"]:
        is_aside = event["kind"] == "notice" or event["seq"] < seqs[0]
        event["text"] = fold(event["text"], *_ASIDE_SIZE) if is_aside else fold(event["text"])
    _title, _identity, *rest = transcript_view(events, now.settings.currency)
    command = Commands().on("show", session, "--seq", "{}..{}".format(*seqs), "--full")
    blocks: list[Block] = [
        *(Paragraph([Span(note, "yellow")]) for note in events["notes"]),
        *(block for block in rest if not isinstance(block, Item)),
        Paragraph([Span(say("Whole texts, in a terminal:"), "dim"), command]),
    ]
    return {"blocks": as_json(blocks)}
