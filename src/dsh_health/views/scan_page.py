"""A scan as a page. The sessions travel as data, and the page draws only the rows in view."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from dsh_health.base.language import say
from dsh_health.base.numbers import compact, money
from dsh_health.formats.html import Page
from dsh_health.queries.totals import Group, Grouping, amount, groups, totals
from dsh_health.summary import Scan, Summary, band, total_tokens
from dsh_health.views import phrases, report_view, scan_view
from dsh_health.views.scan_tables import group_cost, group_table

_MOST_DAYS = 90
_COSTLIEST = 8


class Bar(NamedTuple):
    label: str
    value: float
    figure: str
    tip: str
    colour: str = "accent"


def scan_page(
    scan: Scan, listed: Sequence[Summary], group_by: Grouping | None, grouped: Sequence[Group], currency: str
) -> Page:
    sums = totals(scan.sessions, currency)
    values = {
        "totals": sums,
        "tokens": phrases.tokens_cell(sums["tokens"], sums["partial_sessions"] > 0),
        "cost": group_cost(sums),
        "band_name": phrases.band_name,
        "caveats": [*scan_view.caveats(sums), *scan.notes],
        "scores": _score_bars(scan.sessions),
        "days": _day_bars(groups(scan.sessions, "day", currency), currency),
        "faults": scan_view.fault_table(sums, currency, _COSTLIEST),
        "tools": scan_view.tool_table(sums, currency, _COSTLIEST),
        "groups": group_table(group_by, grouped, scan.sessions) if group_by else None,
        "unreadable": scan_view.unreadable_section(scan.unreadable),
        "rows": [_row(session, currency) for session in listed],
    }
    return Page("scan.html", values)


def _score_bars(sessions: Sequence[Summary]) -> list[Bar]:
    counts = Counter(min(session["score"] // 10, 9) * 10 for session in sessions)
    bars = []
    for low in range(0, 100, 10):
        label, count = f"{low}-{100 if low == 90 else low + 9}", counts[low]
        tip = f"{label}: " + say("{count:session(s)}", count=count)
        bars.append(Bar(label, count, compact(count), tip, band(low)))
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
        figure = group_cost(group) if group else money(0, currency)
        bars.append(Bar(key[5:], max(amount(group["cost"]), 0) if group else 0, figure, f"{key}: {figure}"))
    return bars


def _row(session: Summary, currency: str) -> list[object]:
    """In the order that scan.js unpacks."""
    details = [
        [f["severity"], f["kind"], f["message"], phrases.dotted(report_view.whereabouts(f, currency), f["advice"])]
        for f in session["findings"]
    ]
    details += [["info", loss["kind"], loss["message"], ""] for loss in session["damage"]]
    return [
        session["score"],
        band(session["score"]),
        session["id"],
        "↳ " * session["subagent"] + (session["title"] or ""),
        session["cwd"] or "",
        ", ".join(session["models"]),
        phrases.alarm_kinds(session),
        session["updated_at"] or "",
        session["steps"],
        total_tokens(session["tokens"]),
        phrases.tokens_cell(session["tokens"], session["partial"]),
        amount(session["cost"]),
        phrases.session_cost(session),
        phrases.location(session["path"], session["member"]),
        details,
    ]
