"""What every view of a scan starts from."""

from collections.abc import Sequence
from typing import NamedTuple

from dsh_health.queries.totals import Group, Grouping
from dsh_health.summary import Scan


class Listing(NamedTuple):
    """A scan, and how the user asked to see it."""

    scan: Scan  # its sessions are in the order of `sort`, as are the groups
    group_by: Grouping | None
    groups: list[Group]
    sort: str | None
    limit: int | None
    currency: str
    store_arguments: Sequence[str]
