"""The views of a scan, each imported when it is asked for. What one cannot hold goes to stderr."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from dsh_health.base.language import say
from dsh_health.cli.health.scanning import note_unreadable
from dsh_health.cli.plumbing import note
from dsh_health.queries.totals import totals
from dsh_health.summary import YELLOW_FROM

if TYPE_CHECKING:
    from dsh_health.formats.document import Block
    from dsh_health.formats.html import Page
    from dsh_health.formats.junit import Suite
    from dsh_health.formats.spreadsheet import Sheet
    from dsh_health.formats.writers import Views
    from dsh_health.views.listing import Listing

_SCHEMA = 1
_Row = TypeVar("_Row")


def scan_views(listing: Listing, fail_under: int | None) -> Views:
    scan, group_by, benchmark = listing.scan, listing.group_by, listing.benchmark

    def limited(rows: list[_Row]) -> list[_Row]:
        if listing.limit and (hidden := len(rows) - listing.limit) > 0:
            note(say("--limit left out {hidden:more row(s)}.", hidden=hidden))
        return rows[: listing.limit]

    def note_outcomes() -> None:
        for text in benchmark.outcomes["notes"] if benchmark else ():
            note(text)

    def document() -> list[Block]:
        from dsh_health.views.scan_view import scan_view

        return scan_view(listing)

    def data() -> object:
        fields = {"schema": _SCHEMA, "sessions": limited(scan.sessions), "unreadable": scan.unreadable}
        fields["totals"] = totals(scan.sessions, listing.currency)
        if benchmark:
            fields["outcomes"] = benchmark.outcomes
        return fields | ({"group_by": group_by, "groups": listing.groups} if group_by else {})

    def sheet() -> Sheet:
        from dsh_health.views.sheets import group_sheet, run_sheet, session_sheet

        note_unreadable(scan.unreadable)
        note_outcomes()
        if group_by:
            return group_sheet(group_by, limited(listing.groups))
        return run_sheet(limited(scan.sessions), benchmark) if benchmark else session_sheet(limited(scan.sessions))

    def page() -> Page:
        from dsh_health.views.scan_page import scan_page

        note_unreadable(scan.unreadable)
        return scan_page(listing)

    def suite() -> Suite:
        from dsh_health.formats.junit import Suite
        from dsh_health.views.session_suite import session_suite

        judged = [] if benchmark and fail_under is None else scan.sessions
        name, cases = session_suite(judged, scan.unreadable, YELLOW_FROM if fail_under is None else fail_under)
        if benchmark:
            from dsh_health.views.benchmark_view import benchmark_cases

            note_outcomes()
            cases = [*benchmark_cases(benchmark), *cases]
        return Suite(name, cases)

    return {"document": document, "data": data, "sheet": sheet, "page": page, "suite": suite}
