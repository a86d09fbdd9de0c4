"""A scan as a page. The conversations travel as data, and the page draws only the rows in view."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from dsh_health.base.language import say
from dsh_health.base.numbers import compact, money, size
from dsh_health.formats.document import Block, Span, Text
from dsh_health.formats.html import MOST_BYTES, Page, Room, marked_up
from dsh_health.queries.conversations import Conversation, alike_subagents
from dsh_health.queries.totals import Group, amount, groups, totals
from dsh_health.summary import band, total_tokens
from dsh_health.views import phrases, refusals, report_view, scan_tables, scan_view, spending, subagents
from dsh_health.views.cost_phrases import is_estimated
from dsh_health.views.listing import Listing
from dsh_health.views.next_steps import Commands

_MOST_DAYS = 90
_COSTLIEST = 8
_MOST_LISTED = 200  # of groups, and of unreadable logs
_MOST_CASES = 1000
_MOST_DETAILS = 12  # of a row's findings, subagents and damage


class Bar(NamedTuple):
    label: str
    value: float
    figure: str
    tip: str
    colour: str = "accent"


def scan_page(listing: Listing) -> Page:
    scan, currency = listing.scan, listing.currency
    found, commands = scan_view.ranked(listing), scan_view.commands_for(listing)
    sums = totals(scan.sessions, currency)
    tokens, cost = spending.of_group(sums, lacks_logs=bool(scan.unreadable))
    rows = _rows(found[: listing.limit], commands, currency)
    unreadable = phrases.unreadable_items(scan.unreadable[:_MOST_LISTED]) + phrases.left_out(
        len(scan.unreadable) - _MOST_LISTED
    )
    sections = [
        phrases.section(say("Unreadable logs"), unreadable),
        scan_view.subagent_section(found),
        scan_view.longest_section(found, commands),
    ]
    values = {
        "conversations": len(found),
        "sessions": len(scan.sessions),
        "standings": [
            (phrases.band_name(standing), count, phrases.STANDING_STYLES[standing] if count else "dim")
            for standing, count in scan_view.standings(found).items()
            if count or standing in ("red", "yellow", "green")
        ],
        "tokens": tokens,
        "cost": cost,
        "caveats": [
            *refusals.misplaced_lines(scan.sessions, commands),
            *refusals.scan_lines(scan.sessions, commands),
            *spending.caveats(scan.sessions),
            *scan.notes,
        ],
        "next_step": scan_view.next_step(found, commands),
        "sections": list(filter(None, sections)),
        "scores": _score_bars(found),
        "days": _day_bars(groups(scan.sessions, "day", currency), currency),
        "spent": spending.tables(sums, _COSTLIEST),
        "kinds": [fault["kind"] for fault in sums["faults"]],
        "benchmark": scan_view.benchmark_sections(listing, commands, _MOST_CASES),
        "groups": _groups(listing),
        "left_out": _left_out(len(found), len(found[: listing.limit]), len(rows)),
        "rows": rows,
    }
    return Page("scan.html", values)


def _groups(listing: Listing) -> list[Block]:
    if not listing.group_by or not listing.groups:
        return []
    table = scan_tables.group_table(listing.group_by, listing.groups[:_MOST_LISTED], listing.scan.sessions)
    return [table, *phrases.left_out(len(listing.groups) - _MOST_LISTED)]


def _left_out(found: int, asked: int, kept: int) -> list[str]:
    lines = []
    if asked < found:
        lines.append(say("--limit left out {hidden:more row(s)}.", hidden=found - asked))
    if kept < asked:
        text = say(
            "To stay under {size}, this page leaves out {count:row(s)}, those without an alarm first. Narrow the "
            "scan with --since or --project, or use --format csv.",
            size=size(MOST_BYTES),
            count=asked - kept,
        )
        lines.append(text)
    return [*lines, say("The totals and charts count every session.")] if lines else []


def _score_bars(found: Sequence[Conversation]) -> list[Bar]:
    counts = Counter(min(c.session["score"] // 10, 9) * 10 for c in found if not c.is_empty)
    bars = []
    for low in range(0, 100, 10):
        tip = f"{low}-{100 if low == 90 else low + 9}: " + say("{count:conversation(s)}", count=counts[low])
        bars.append(Bar(f"{low}+", counts[low], compact(counts[low]), tip, band(low)))
    return bars


def _day_bars(days: Sequence[Group], currency: str) -> list[Bar]:
    """The latest days. Quiet days between them are drawn too, unless that would push busy ones off the chart."""
    by_day = {group["key"]: group for group in days if group["key"]}
    keys = sorted(by_day)[-_MOST_DAYS:]
    if keys and (span := (date.fromisoformat(keys[-1]) - date.fromisoformat(keys[0])).days) < _MOST_DAYS:
        keys = [str(date.fromisoformat(keys[0]) + timedelta(offset)) for offset in range(span + 1)]
    bars = []
    for key in keys:
        group = by_day.get(key)
        figure = spending.of_group(group)[1] if group else money(0, currency)
        bars.append(Bar(key[5:], max(amount(group["cost"]), 0) if group else 0, figure, f"{key}: {figure}"))
    return bars if any(bar.value for bar in bars) else []


def _rows(listed: Sequence[Conversation], commands: Commands, currency: str) -> list[list[object]]:
    """As many as fit, in their order. The worst have the first claim."""
    room, rows = Room(), {}
    for position in sorted(range(len(listed)), key=lambda position: listed[position].scores):
        if not room.take(row := _row(listed[position], commands, currency)):
            break
        rows[position] = row
    return [rows[position] for position in sorted(rows)]


def _row(conversation: Conversation, commands: Commands, currency: str) -> list[object]:
    """In the order that scan.js unpacks."""
    session, members = conversation.session, conversation.members
    return [
        None if conversation.is_empty else session["score"],
        phrases.STANDING_STYLES[conversation.standing],
        session["id"],
        scan_tables.title(session),
        session["cwd"] or "",
        ", ".join(session["models"]),
        phrases.alarm_kinds(*members),
        subagents.alarms_cell(conversation),
        conversation.updated_ms,
        sum(member["steps"] for member in members),
        sum(total_tokens(member["tokens"]) for member in members),
        conversation.cost,
        *spending.of_sessions(members, currency),
        phrases.location(session["path"], session["member"]),
        list(map(marked_up, _details(conversation, commands, currency))),
    ]


def _details(conversation: Conversation, commands: Commands, currency: str) -> list[Text]:
    session = conversation.session
    where = partial(report_view.whereabouts, currency=currency, estimated=is_estimated(session))
    entries: list[list[Text]] = [
        [
            [Span(finding["kind"], phrases.severity_label(finding).style), " ", finding["message"]],
            Span(phrases.dotted(where(finding), finding["advice"]), "dim"),
        ]
        for finding in session["findings"]
    ]
    entries += map(subagents.alarm_lines, alike_subagents(conversation.subagents))
    entries += [[[Span(loss["kind"], "yellow"), " ", loss["message"]]] for loss in session["damage"]]
    lines = [line for entry in entries[:_MOST_DETAILS] for line in entry]
    if (more := len(entries) - _MOST_DETAILS) > 0:
        lines.append(Span(say("{more:,} more are in its report.", more=more), "dim"))
    lines += refusals.own_lines(session, commands)
    if count := len(conversation.subagents):
        lines.append(Span(say("Steps, tokens and cost include {count:subagent(s)}.", count=count), "dim"))
    return [*lines, commands.report(session), *commands.show_worst(conversation)]
