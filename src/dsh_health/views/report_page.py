"""One session as a page: findings with their evidence, a timeline, and steps that open to what was said."""

from dsh_health.base.language import say
from dsh_health.formats.html import Page
from dsh_health.queries.conversations import conversation_of
from dsh_health.queries.steps import Steps
from dsh_health.stores import Log
from dsh_health.summary import Finding, Report
from dsh_health.views import phrases, report_view, spending, subagents, timeline
from dsh_health.views.cost_phrases import is_estimated
from dsh_health.views.next_steps import Commands

_MOST_FINDINGS = 100


def report_page(report: Report, steps: Steps, log: Log, currency: str, commands: Commands) -> Page:
    conversation, findings = conversation_of(report), report["findings"][:_MOST_FINDINGS]
    data, left_out = timeline.timeline(findings, steps, log)
    if more := len(report["findings"]) - len(findings):
        left_out.append(say("{more:,} milder findings are left out; --format json has all.", more=more))
    tokens, cost = spending.of_sessions([report], currency)
    sections = [phrases.damage_section(report["damage"]), *report_view.figures(report, currency)]
    values = {
        "title": phrases.title(report) or report["id"],
        "score": None if conversation.is_empty else report["score"],
        "verdict": phrases.band_name(conversation.standing),
        "style": phrases.STANDING_STYLES[conversation.standing],
        "headline": report_view.headline(conversation),
        "spending": say("Tokens: {tokens}. Cost: {cost}.", tokens=tokens, cost=cost),
        "identity": report_view.identity(report),
        "caveats": report_view.caveats(report, commands),
        "left_out": left_out,
        "findings": [_finding(finding, report, currency, commands) for finding in findings],
        "subagents": subagents.alarm_section(conversation.subagents, commands),
        "has_steps": bool(steps[0].seq or steps[0].calls),
        "sections": list(filter(None, sections)),
        "location": phrases.location(report["path"], report["member"]),
        "data": data | {"cost": report["cost"], "words": timeline.words(), "show": _show(report, commands)},
    }
    return Page("report.html", values)


def _finding(finding: Finding, report: Report, currency: str, commands: Commands) -> dict[str, object]:
    return {
        **finding,
        "label": phrases.severity_label(finding),
        "where": report_view.whereabouts(finding, currency, estimated=is_estimated(report)),
        "command": commands.show(report, finding) if finding["evidence"] else None,
    }


def _show(report: Report, commands: Commands) -> list[str]:
    """What stands before and after the seqs in the command that shows a step."""
    before, _, after = commands.on("show", report, "--seq", "0..0", "--full").text.partition("--seq 0..0 --full")
    return [f"{before}--seq ", f" --full{after}"]
