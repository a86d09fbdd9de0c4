"""The views of a scan, each imported when it is asked for. What one cannot hold goes to stderr."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, TypeVar

from dsh_health.base.language import say
from dsh_health.cli.health.scanning import note_unreadable
from dsh_health.cli.plumbing import note
from dsh_health.queries.totals import Group, Grouping, totals
from dsh_health.summary import Scan

if TYPE_CHECKING:
    from dsh_health.formats.document import Block
    from dsh_health.formats.html import Page
    from dsh_health.formats.junit import Suite
    from dsh_health.formats.spreadsheet import Sheet

_SCHEMA = 1
_Row = TypeVar("_Row")


class ScanViews(NamedTuple):
    scan: Scan
    group_by: Grouping | None
    groups: list[Group]
    sort: str | None
    limit: int | None
    currency: str
    store_arguments: list[str]

    def document(self) -> list[Block]:
        from dsh_health.views.scan_view import scan_view

        return scan_view(self.scan, totals(self.scan.sessions, self.currency), *self[1:])

    def data(self) -> object:
        data = {"schema": _SCHEMA, "sessions": self._limited(self.scan.sessions), "unreadable": self.scan.unreadable}
        data["totals"] = totals(self.scan.sessions, self.currency)
        return data | ({"group_by": self.group_by, "groups": self.groups} if self.group_by else {})

    def sheet(self) -> Sheet:
        from dsh_health.views.sheets import group_sheet, session_sheet

        note_unreadable(self.scan.unreadable)
        if self.group_by:
            return group_sheet(self.group_by, self._limited(self.groups))
        return session_sheet(self._limited(self.scan.sessions))

    def page(self) -> Page:
        from dsh_health.views.scan_page import scan_page

        note_unreadable(self.scan.unreadable)
        return scan_page(self.scan, self._limited(self.scan.sessions), self.group_by, self.groups, self.currency)

    def suite(self, threshold: int) -> Suite:
        from dsh_health.views.gate import sessions_as_junit

        return sessions_as_junit(self.scan.sessions, self.scan.unreadable, threshold)

    def _limited(self, rows: list[_Row]) -> list[_Row]:
        if self.limit and (hidden := len(rows) - self.limit) > 0:
            note(say("--limit left out {hidden:more row(s)}.", hidden=hidden))
        return rows[: self.limit]
