"""One session as a page: findings with their evidence, a timeline of calls, and the context's growth."""

from collections import Counter
from typing import Any

from dsh_health.base.language import say
from dsh_health.formats.document import Cell, Column, Span, Table
from dsh_health.formats.html import Page
from dsh_health.queries.conversations import conversation_of
from dsh_health.queries.details import Details
from dsh_health.summary import LOOP_KINDS, Finding, Report, band, is_alarm
from dsh_health.views import phrases, report_view

_MOST_LANES = 12
_OUTCOMES = ("ok", "pending", "cancelled", "denied", "nonzero", "timeout", "error")  # from the mildest to the worst
_TONES = {"critical": "red", "warning": "yellow", "info": "muted"}

_Columns = dict[str, list[Any]]


def report_page(report: Report, details: Details, currency: str) -> Page:
    tables = (details.calls, details.requests, details.compactions)
    calls, requests, compactions = (table.drop_columns("time").to_pydict() for table in tables)  # times convert slowly
    evidence = _evidence({seq for f in report["findings"] for seq in f["evidence"]}, calls, requests, compactions)
    sections = [phrases.damage_section(report["damage"]), *report_view.figures(report, currency)]
    tokens, cost = phrases.tokens_cell(report["tokens"], report["partial"]), phrases.session_cost(report)
    values = {
        "report": report,
        "verdict": phrases.band_name(band(report["score"])),
        "headline": report_view.headline(conversation_of(report)),
        "spending": say("Tokens: {tokens}. Cost: {cost}.", tokens=tokens, cost=cost),
        "identity": report_view.identity(report),
        "caveats": report_view.caveats(report),
        "findings": [_finding(finding, evidence, currency) for finding in report["findings"]],
        "sections": [section for section in sections if section],
        "location": phrases.location(report["path"], report["member"]),
        "data": _chart_data(report, calls, requests, compactions),
    }
    return Page("report.html", values)


def _finding(finding: Finding, evidence: dict[int, list[Cell]], currency: str) -> dict[str, object]:
    titles = say("Seq|Where|Event|Outcome|Detail").split("|")
    # For evidence that is no call, request or compaction.
    events = {"turn-error": say("end of a turn"), "interrupted": say("last event")}
    other: list[Cell] = ["", events.get(finding["kind"], say("other event")), "", ""]
    rows = [[str(seq), *evidence.get(seq, other)] for seq in finding["evidence"]]
    return {
        **finding,
        "label": phrases.severity_label(finding).text,
        "tone": _TONES[finding["severity"]],
        "where": report_view.whereabouts(finding, currency),
        "evidence": Table([Column(title, right=title == "Seq") for title in titles], rows),
    }


def _outcome_names() -> dict[str, str]:
    return {
        "ok": say("ok"),
        "pending": say("no result"),
        "cancelled": say("cancelled"),
        "denied": say("denied"),
        "nonzero": say("non-zero exit"),
        "timeout": say("timed out"),
        "error": say("error"),
        "message": say("answered"),
        "attempt": say("failed"),
        "compaction": say("summary"),
        "running": say("running"),
        "failed": say("failed"),
        "done": say("done"),
        "prune": say("pruned"),
    }


def _evidence(seqs: set[int], calls: _Columns, requests: _Columns, compactions: _Columns) -> dict[int, list[Cell]]:
    """What happened at each of `seqs`."""
    found: dict[int, list[Cell]] = {}
    names = _outcome_names()

    def rows(table: _Columns, key: str = "seq") -> list[dict[str, Any]]:
        positions = [at for at, seq in enumerate(table[key]) if seq in seqs]
        return [{name: column[at] for name, column in table.items()} for at in positions]

    def cells(row: dict[str, Any], event: str, outcome: str, *detail: str | None) -> list[Cell]:
        where = phrases.place(row["turn"], row["step"])
        return [where, event, names[outcome], Span(" → ".join(filter(None, detail)), "code")]

    for key in ("seq", "result_seq"):
        for row in rows(calls, key):
            found[row[key]] = cells(row, row["tool"] or "?", row["outcome"], row["subject"], row["failure"])
    for row in rows(requests):
        found[row["seq"]] = cells(row, say("request"), row["kind"], row["model"], row["error_code"])
    for row in rows(compactions):
        found[row["seq"]] = cells(row, say("compaction"), row["outcome"], row["error"])
    return found


def _steps(requests: _Columns) -> _Columns:
    """One entry a step: where its first request stands, and the size of its last. A summary is no step."""
    steps: _Columns = {name: [] for name in ("seq", "turn", "step", "size", "cached")}
    fields = (requests[name] for name in ("kind", "seq", "turn", "step", "input", "cache_read", "cache_write"))
    answered = True
    for kind, seq, turn, step, fresh, cached, written in zip(*fields, strict=True):
        if kind == "compaction":
            continue
        if answered or (turn, step) != (steps["turn"][-1], steps["step"][-1]):
            for column, value in zip(steps.values(), (seq, turn, step, 0, 0), strict=True):
                column.append(value)
        if cached is not None:
            steps["size"][-1], steps["cached"][-1] = fresh + cached + written, cached
        answered = kind == "message"
    return steps


def _chart_data(report: Report, calls: _Columns, requests: _Columns, compactions: _Columns) -> dict[str, object]:
    """Columns of small numbers, which keep the page light."""
    tools = [name for name, _ in Counter(calls["tool"]).most_common()]
    number_of = {name: number for number, name in enumerate(tools)}
    lanes = [name or "?" for name in tools]
    if len(lanes) > _MOST_LANES:
        lanes[_MOST_LANES - 1 :] = [say("others")]
    return {
        "tools": tools,
        "lanes": lanes,
        "outcomes": _OUTCOMES,
        "calls": {
            "seq": calls["seq"],
            "tool": [number_of[name] for name in calls["tool"]],
            "outcome": [_OUTCOMES.index(outcome) for outcome in calls["outcome"]],
        },
        "steps": _steps(requests),
        "compactions": {name: compactions[name] for name in ("seq", "outcome")},
        "findings": [
            {"kind": f["kind"], "evidence": f["evidence"], "loop": f["kind"] in LOOP_KINDS and is_alarm(f)}
            for f in report["findings"]
        ],
        "words": {
            **_outcome_names(),
            "place": say("turn {turn}, step {step}"),
            "context": say("{size} tokens, {cached} cached"),
        },
    }
