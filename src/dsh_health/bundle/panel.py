"""The Health panel: the list of conversations, and the report on one session."""

import os
from collections import Counter
from collections.abc import Iterable

from dsh_health.base.clock import now_ms
from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.numbers import age
from dsh_health.bundle.blocks import Json, PageBlock, as_json, text_json
from dsh_health.bundle.findings import own_findings, subagent_alarms
from dsh_health.bundle.protocol import Request
from dsh_health.bundle.sessions import followed, scan_all, settings_in
from dsh_health.formats.document import Block, Cell, Heading, Paragraph, Span, span
from dsh_health.queries.conversations import Conversation, alarms, conversation_of
from dsh_health.queries.report import report_on
from dsh_health.scanning.scan import assemble
from dsh_health.summary import Summary, is_alarm
from dsh_health.views import phrases, refusals, report_view, spending, subagents
from dsh_health.views.cost_phrases import cost_notes
from dsh_health.views.listing import Listing
from dsh_health.views.next_steps import Commands
from dsh_health.views.scan_tables import score_cell
from dsh_health.views.scan_view import ranked

_MOST_UNFOLDED = 3  # of a conversation's subagents
_SORTS = ("score", "time", "cost", "tokens")


def report(request: Request) -> Json:
    session = followed(request.text("session"))
    now = session.now(request)
    summary, currency = now.summary(), now.settings.currency
    others = assemble((member.outcome for member in session.descendants(request, forks=True)), now.settings)
    whole = report_on(summary, others, currency)
    conversation = conversation_of(whole)
    remarks = [finding for finding in summary["findings"] if not is_alarm(finding)]
    findings = {
        say("What went wrong"): own_findings(summary, alarms(summary), currency),
        say("Alarms in subagents"): subagent_alarms(conversation.subagents),
        say("Worth knowing"): own_findings(summary, remarks, currency),
    }
    title, overview, *_ = report_view.report_view(whole, currency)
    blocks: list[PageBlock] = [
        title,
        overview,
        *(block for name, items in findings.items() if items for block in (Heading(name), *items)),
        *phrases.damage_section(summary["damage"]),
        *(block for section in report_view.figures(whole, currency) for block in section),
        Paragraph([Span(phrases.location(summary["path"], summary["member"]), "code")]),
    ]
    return {"session": summary, "blocks": as_json(blocks)}


def sessions(request: Request) -> Json:
    """`limit` counts conversations. Each is followed by its subagents."""
    if (sort := request.text("sort", "time")) not in _SORTS:
        raise HealthError(say("sort must be one of {names}.", names=", ".join(_SORTS)))
    scan, currency = scan_all(request), settings_in(None).currency
    every = ranked(Listing(scan, None, [], sort, None, currency, ()))
    names = folder_names(filter(None, (conversation.session["cwd"] for conversation in every)))
    folder, words = request.text("folder", ""), request.text("search", "").casefold().split()
    kept = [
        conversation
        for conversation in every
        if (not folder or conversation.session["cwd"] == folder)
        and (not request.text("alarmed", "") or conversation.has_alarm)
        and _mentions(conversation, words)
    ]
    shown = kept[: request.count("limit", len(kept))]
    alarmed = sum(conversation.has_alarm for conversation in kept)
    tally = say("{count:conversation(s)}, {alarmed:,} with an alarm", count=len(kept), alarmed=alarmed)
    troubles: list[Block] = [
        Paragraph(refusals.misplaced_lines(scan.sessions, Commands())),
        *phrases.unreadable_items(scan.unreadable),
    ]
    remarks = [*cost_notes([member for one in shown for member in one.members]), *scan.notes]
    return {
        "sessions": [row for conversation in shown for row in _rows(conversation, names, currency)],
        "total": len(scan.sessions),
        "hasMore": len(kept) > len(shown),
        "tally": tally if kept else say("No session matches.") if every else say("No sessions yet."),
        "folders": sorted(names.items(), key=lambda pair: pair[1].casefold()),
        "unreadable": scan.unreadable,
        "notes": scan.notes,
        "troubles": as_json(block for block in troubles if block != Paragraph([])),
        "remarks": as_json([Paragraph(remarks)]),
    }


def folder_names(folders: Iterable[str]) -> dict[str, str]:
    """Each folder by its name, with as many of its parents as tell it from the others."""
    names: dict[str, str] = {}
    parts = {folder: folder.replace("\\", "/").rstrip("/").split("/") for folder in set(folders)}
    for depth in range(1, max(map(len, parts.values()), default=0) + 1):
        tails = {folder: os.sep.join(path[-depth:]) for folder, path in parts.items()}
        uses = Counter(tails.values())
        names = {folder: tail for folder, tail in tails.items() if tail and uses[tail] == 1} | names
    return {folder: names.get(folder, folder) for folder in parts}


def _mentions(conversation: Conversation, words: list[str]) -> bool:
    def texts(session: Summary) -> Iterable[str | None]:
        return session["id"], session["title"], session["label"], session["cwd"], *phrases.alarm_kinds(session)

    said = "\n".join(text or "" for member in conversation.members for text in texts(member)) if words else ""
    return all(word in said.casefold() for word in words)


def _rows(conversation: Conversation, names: dict[str, str], currency: str) -> list[Json]:
    """The worst subagents come first, and a few of those with an alarm are always in view."""
    top = conversation.session
    below = sorted(conversation.subagents, key=lambda session: (session["score"], not alarms(session)))
    unfolded = sum(bool(alarms(session)) for session in below[:_MOST_UNFOLDED])
    rows = [_row(conversation, names.get(top["cwd"] or ""), currency)]
    for at, session in enumerate(below):
        rows.append(_row(Conversation(session), None, currency) | {"under": top["id"], "folded": at >= unfolded})
    if folded := len(below) - unfolded:
        label = say("{count:more subagent(s)}", count=folded) if unfolded else say("{count:subagent(s)}", count=folded)
        rows[unfolded]["unfolds"] = {"id": top["id"], "label": label}
    return rows


def _row(conversation: Conversation, workspace: str | None, currency: str) -> Json:
    session, updated = conversation.session, conversation.updated_ms
    own_currency = session["cost"]["currency"] if session["cost"] else currency
    tokens, cost = spending.of_sessions(conversation.members, own_currency)
    facts: list[Cell] = [
        subagents.alarms_cell(conversation),
        Span(say("the log is damaged") if session["partial"] else "", "yellow"),
        Span(say("DSH will not open it") if session["dsh_refuses"] else "", "yellow"),
        workspace or "",
        say("subagent") if session["subagent"] and workspace else say("fork") if _is_fork(session) else "",
        "" if tokens == "0" else say("{tokens} tokens", tokens=tokens),
        "" if cost == "-" else cost,
    ]
    dotted = [piece for fact in facts if span(fact).text for piece in (" · ", fact)][1:]
    return {
        "id": session["id"],
        "title": session["title"],
        "subagent": session["subagent"],
        "score": session["score"],
        "alarms": len(alarms(session)),
        "updatedAt": session["updated_at"],
        "mark": text_json(score_cell(conversation)),
        "name": text_json(phrases.title(session) or Span(session["id"], "dim")),
        "facts": text_json(dotted),
        "age": "" if updated is None else age(now_ms() - updated),
    }


def _is_fork(session: Summary) -> bool:
    return bool(session["parent"]) and not session["subagent"]
