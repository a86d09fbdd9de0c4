"""What every view of a scan starts from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from dsh_health.queries.totals import Group, Grouping
from dsh_health.summary import Scan

if TYPE_CHECKING:
    from dsh_health.compare.benchmark import Benchmark

GroupBy = Grouping | Literal["case"]


class Listing(NamedTuple):
    """A scan, and how the user asked to see it."""

    scan: Scan  # its sessions are in the order of `sort`, as are the groups
    group_by: GroupBy | None
    groups: list[Group]
    sort: str | None
    limit: int | None
    currency: str
    store_arguments: Sequence[str]
    benchmark: Benchmark | None = None
