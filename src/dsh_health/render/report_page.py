"""One session as a page: findings with their evidence, a timeline of calls, and the context's growth."""

from collections import Counter
from typing import Any

from dsh_health.analysis.details import Details
from dsh_health.language import say
from dsh_health.render import phrases, report_view
from dsh_health.render.document import Cell, Column, Span, Table
from dsh_health.render.html import page
from dsh_health.summary import LOOP_KINDS, Finding, Report, band, is_alarm

_MOST_LANES = 12
_OUTCOMES = ("ok", "pending", "cancelled", "denied", "nonzero", "timeout", "error")  # from the mildest to the worst
_TONES = {"critical": "red", "warning": "yellow", "info": "muted"}

_Columns = dict[str, list[Any]]


def report_page(report: Report, details: Details, currency: str) -> str:
    calls, requests, compactions = (t.to_pydict() for t in (details.calls, details.requests, details.compactions))
    evidence = _evidence({seq for f in report["findings"] for seq in f["evidence"]}, calls, requests, compactions)
    sections = [phrases.damage_section(report["damage"]), *report_view.figures(report, currency)]
    tokens, cost = phrases.tokens_cell(report["tokens"], report["partial"]), phrases.session_cost(report)
    return page(
        "report.html",
        report=report,
        verdict=phrases.band_name(band(report["score"])),
        headline=report_view.headline(report),
        spending=say(f"Tokens: {tokens}. Cost: {cost}.", f"Token：{tokens}。费用：{cost}。"),
        identity=report_view.identity(report),
        caveats=report_view.caveats(report),
        findings=[_finding(finding, evidence, currency) for finding in report["findings"]],
        sections=[section for section in sections if section],
        location=phrases.location(report["path"], report["member"]),
        data=_chart_data(report, calls, requests, compactions),
    )


def _finding(finding: Finding, evidence: dict[int, list[Cell]], currency: str) -> dict[str, object]:
    titles = say("Seq|Where|Event|Outcome|Detail", "Seq|位置|事件|结果|详情").split("|")
    rows = [[str(seq), *evidence.get(seq, [""] * (len(titles) - 1))] for seq in finding["evidence"]]
    return {
        **finding,
        "label": phrases.severity_label(finding).text,
        "tone": _TONES[finding["severity"]],
        "where": report_view.whereabouts(finding, currency),
        "evidence": Table([Column(title, right=title == "Seq") for title in titles], rows),
    }


def _evidence(seqs: set[int], calls: _Columns, requests: _Columns, compactions: _Columns) -> dict[int, list[Cell]]:
    """What happened at each of `seqs`."""

    def rows(table: _Columns, key: str = "seq") -> list[dict[str, Any]]:
        positions = [at for at, seq in enumerate(table[key]) if seq in seqs]
        return [{name: column[at] for name, column in table.items()} for at in positions]

    def where(row: dict[str, Any]) -> str:
        return phrases.place(row["turn"], row["step"])

    found: dict[int, list[Cell]] = {}
    for key in ("seq", "result_seq"):
        for call in rows(calls, key):
            found[call[key]] = [where(call), call["tool"], call["outcome"], Span(call["subject"] or "", "code")]
    for request in rows(requests):
        found[request["seq"]] = [where(request), say("request", "请求"), request["kind"], request["model"] or ""]
    for compaction in rows(compactions):
        found[compaction["seq"]] = [where(compaction), say("compaction", "上下文压缩"), compaction["outcome"], ""]
    return found


def _chart_data(report: Report, calls: _Columns, requests: _Columns, compactions: _Columns) -> dict[str, object]:
    """Columns of small numbers, which keep the page light."""
    tools = [name for name, _ in Counter(calls["tool"]).most_common()]
    number_of = {name: number for number, name in enumerate(tools)}
    lanes = [name or "?" for name in tools]
    if len(lanes) > _MOST_LANES:
        lanes[_MOST_LANES - 1 :] = [say("others", "其他")]
    parts = zip(requests["input"], requests["cache_read"], requests["cache_write"], strict=True)
    return {
        "tools": tools,
        "lanes": lanes,
        "outcomes": _OUTCOMES,
        "calls": {
            "seq": calls["seq"],
            "tool": [number_of[name] for name in calls["tool"]],
            "outcome": [_OUTCOMES.index(outcome) for outcome in calls["outcome"]],
        },
        "requests": {
            **{name: requests[name] for name in ("seq", "turn", "step")},
            "size": [sum(filter(None, part)) for part in parts],
            "cached": requests["cache_read"],
        },
        "compactions": {name: compactions[name] for name in ("seq", "outcome")},
        "findings": [
            {"kind": f["kind"], "evidence": f["evidence"], "loop": f["kind"] in LOOP_KINDS and is_alarm(f)}
            for f in report["findings"]
        ],
        "words": {
            "place": say("turn {turn}, step {step}", "第 {turn} 轮第 {step} 步"),
            "context": say("{size} tokens, {cached} cached", "{size} token，{cached} 命中缓存"),
        },
    }
