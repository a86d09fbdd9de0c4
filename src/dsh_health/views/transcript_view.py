"""A transcript for reading, with each finding in front of the first event that shows it."""

import time
from bisect import bisect_left
from contextlib import suppress
from typing import NamedTuple

from dsh_health.base.language import say
from dsh_health.formats.document import Block, Heading, Item, Paragraph, Quotation, Span, Style
from dsh_health.formats.html import Page
from dsh_health.queries.transcript import Transcript, folds_of
from dsh_health.stores.passages import Passage
from dsh_health.summary import Finding, is_alarm
from dsh_health.views import phrases
from dsh_health.views.report_view import finding_item


class Entry(NamedTuple):
    """An event, and what stands in front of it."""

    event: Passage
    turn: str  # a heading, where a turn begins
    remarks: list[str]
    findings: list[Finding]
    marks: list[Span]  # the kinds of finding that cite it


def transcript_view(transcript: Transcript, currency: str) -> list[Block]:
    entries, unplaced = _entries(transcript)
    blocks: list[Block] = [
        Heading(transcript["title"] or transcript["id"], level=1),
        Paragraph([Span(_identity(transcript), "dim"), *(Span(note, "yellow") for note in _notes(transcript))]),
        *(_item(finding, transcript, currency) for finding in unplaced),
    ]
    for entry in entries:
        event = entry.event
        blocks += [Paragraph([Span(f"── {entry.turn} ──", "bold")])] if entry.turn else []
        blocks += [Paragraph([Span(remark, "yellow") for remark in entry.remarks])] if entry.remarks else []
        blocks += [_item(finding, transcript, currency) for finding in entry.findings]
        marks = [piece for mark in entry.marks for piece in ("  ", mark._replace(text=f"◀ {mark.text}"))]
        style: Style = "dim" if event["kind"] in ("reasoning", "notice") else "plain"
        blocks += [
            Heading([_label(event), Span(f"  {_place(event)}", "dim"), *marks], level=3),
            Quotation([Span(line, style) for line in _lines(event["text"])]),
        ]
    return blocks


def transcript_page(transcript: Transcript, currency: str, *, full: bool) -> Page:
    entries, unplaced = _entries(transcript)
    values = {
        "title": transcript["title"] or transcript["id"],
        "identity": _identity(transcript),
        "notes": _notes(transcript),
        "entries": entries,
        "unplaced": unplaced,
        "item": lambda finding: _item(finding, transcript, currency),
        "label": _label,
        "place": _place,
        "lines": _lines,
        "folds": folds_of if full else lambda text: (text, "", ""),
    }
    return Page("transcript.html", values)


def _entries(transcript: Transcript) -> tuple[list[Entry], list[Finding]]:
    """Also the findings that cite no event."""
    entries: list[Entry] = []
    turn, inherited = None, False
    for event in transcript["events"]:
        entry = Entry(event, "" if event["turn"] == turn else phrases.place(event["turn"], None), [], [], [])
        if event["inherited"] != inherited:
            entry.remarks.append(
                say("The fork's own events begin here.") if inherited else say("Inherited from the parent session:")
            )
        turn, inherited = event["turn"], event["inherited"]
        entries.append(entry)
    if not entries:
        return [], transcript["findings"]
    seqs = [entry.event["seq"] for entry in entries]

    def entry_from(seq: int) -> Entry:
        return entries[min(bisect_left(seqs, seq), len(entries) - 1)]

    for first, last in transcript["gaps"]:
        entry_from(last).remarks.append(say("Damage: seq {seqs} is lost.", seqs=phrases.seq_range(first, last)))
    for finding in transcript["findings"]:
        if evidence := finding["evidence"]:
            entry_from(next((seq for seq in evidence if seq >= seqs[0]), 0)).findings.append(finding)
        mark = Span(finding["kind"], phrases.severity_label(finding).style)
        for seq in evidence:
            if (entry := entry_from(seq)).event["seq"] == seq and mark not in entry.marks:
                entry.marks.append(mark)
    return entries, [finding for finding in transcript["findings"] if not finding["evidence"]]


def _item(finding: Finding, transcript: Transcript, currency: str) -> Item:
    cost = transcript["cost"]
    return finding_item(finding, currency, estimated=bool(cost and cost["estimated"]), with_advice=True)


def _identity(transcript: Transcript) -> str:
    alarms, folded = sum(map(is_alarm, transcript["findings"])), transcript["folded"]
    return phrases.dotted(
        transcript["id"] if transcript["title"] else None,
        transcript["cwd"],
        _local_time(transcript["events"][0], "%Y-%m-%d") if transcript["events"] else None,
        say("{alarms:alarm(s)} marked", alarms=alarms) if alarms else None,
        say("{count:long text(s)} folded; --full shows all", count=folded) if folded else None,
    )


def _notes(transcript: Transcript) -> list[str]:
    return transcript["notes"] + ([] if transcript["events"] else [say("Nothing is said in this session.")])


def _label(event: Passage) -> Span:
    tool = event["tool"] or say("a tool")
    match event["kind"]:
        case "prompt":
            return Span(say("Prompt"), "green")
        case "notice":
            return Span(say("Notice from {producer}", producer=event["producer"] or "DSH"), "dim")
        case "reasoning":
            return Span(say("Reasoning"), "dim")
        case "reply":
            return Span(say("Reply"), "bold")
        case "call":
            return Span("↳ " * event["nested"] + say("Call {tool}", tool=tool), "bold")
        case "result" if event["failed"]:
            return Span("↳ " * event["nested"] + say("Result of {tool}: failed", tool=tool), "red")
        case "result":
            return Span("↳ " * event["nested"] + say("Result of {tool}", tool=tool), "plain")
        case "summary":
            return Span(say("Summary of a compaction"), "bold")
        case "failure":
            return Span(say("Failed request"), "red")
        case "end":
            return Span(say("The turn ended early"), "yellow")


def _place(event: Passage) -> str:
    return phrases.dotted(f"seq {event['seq']}", phrases.place(None, event["step"]), _local_time(event, "%H:%M:%S"))


def _local_time(event: Passage, format: str) -> str | None:
    with suppress(OverflowError, OSError, ValueError):  # a log's clock may be outside what this system can localise
        return time.strftime(format, time.localtime(event["time_ms"] // 1000)) if event["time_ms"] else None
    return None


def _lines(text: str) -> list[str]:
    return [line.removesuffix("\r").expandtabs(4) for line in text.removesuffix("\n").split("\n")]
