"""The views of a scan, each imported when it is asked for. What one cannot hold goes to stderr."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from dsh_health.base.language import say
from dsh_health.cli.health.scanning import note_unreadable
from dsh_health.cli.plumbing import note
from dsh_health.queries.totals import totals

if TYPE_CHECKING:
    from dsh_health.formats.document import Block
    from dsh_health.formats.html import Page
    from dsh_health.formats.junit import Suite
    from dsh_health.formats.spreadsheet import Sheet
    from dsh_health.formats.writers import Views
    from dsh_health.views.listing import Listing

_SCHEMA = 1
_Row = TypeVar("_Row")


def scan_views(listing: Listing, threshold: int) -> Views:
    scan, group_by = listing.scan, listing.group_by

    def limited(rows: list[_Row]) -> list[_Row]:
        if listing.limit and (hidden := len(rows) - listing.limit) > 0:
            note(say("--limit left out {hidden:more row(s)}.", hidden=hidden))
        return rows[: listing.limit]

    def document() -> list[Block]:
        from dsh_health.views.scan_view import scan_view

        return scan_view(listing)

    def data() -> object:
        fields = {"schema": _SCHEMA, "sessions": limited(scan.sessions), "unreadable": scan.unreadable}
        fields["totals"] = totals(scan.sessions, listing.currency)
        return fields | ({"group_by": group_by, "groups": listing.groups} if group_by else {})

    def sheet() -> Sheet:
        from dsh_health.views.sheets import group_sheet, session_sheet

        note_unreadable(scan.unreadable)
        return group_sheet(group_by, limited(listing.groups)) if group_by else session_sheet(limited(scan.sessions))

    def page() -> Page:
        from dsh_health.views.scan_page import scan_page

        note_unreadable(scan.unreadable)
        return scan_page(listing)

    def suite() -> Suite:
        from dsh_health.views.session_suite import session_suite

        return session_suite(scan.sessions, scan.unreadable, threshold)

    return {"document": document, "data": data, "sheet": sheet, "page": page, "suite": suite}
