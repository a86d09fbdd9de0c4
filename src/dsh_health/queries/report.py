"""One session in depth, with its descendants."""

import json
import re

from dsh_health._decoder import KEEP_RECORDS
from dsh_health.base.settings import Settings
from dsh_health.queries.totals import tree_total
from dsh_health.scanning.family import Kin, children_of, descend
from dsh_health.scanning.lookup import Located
from dsh_health.scanning.scan import only_session, scan
from dsh_health.stores import Discovery, Log
from dsh_health.stores.decoding import decode
from dsh_health.stores.headers import Header
from dsh_health.summary import Report, Scan, Summary


def report(
    located: Located, settings: Settings, *, now_ms: int | None = None, runs_are_over: bool = False, cache: bool = False
) -> Report:
    found, cache = Discovery([located.log], [], [located.log.path]), cache and located.log.is_large
    summary = only_session(scan(found, settings, cache=cache, now_ms=now_ms, runs_are_over=runs_are_over))
    return with_descendants(summary, located, settings, now_ms)


def with_descendants(summary: Summary, located: Located, settings: Settings, now_ms: int | None = None) -> Report:
    others = scan(Discovery(descendant_logs(located, summary), [], []), settings, cache=False, now_ms=now_ms)
    return report_on(summary, others, settings.currency)


def report_on(summary: Summary, others: Scan, currency: str) -> Report:
    """`others` are its descendants, in any order."""
    family = [summary, *(Summary(**s) | {"parent": s["parent"] or summary["id"]} for s in others.sessions)]
    subagents = [family[member] for member in descend(0, children_of([Kin.of(s) for s in family]), set())[1:]]
    return {
        **summary,
        "subagents": subagents,
        "tree": {**tree_total([summary, *subagents], currency), "unreadable": others.unreadable},
    }


def descendant_logs(located: Located, summary: Summary) -> list[Log]:
    """With their copies. A child of a copy of the session is its child too."""
    headers = _with_lost_parents(located)
    children = children_of([Kin(h.id, h.parent, h.log.path, h.created_ms) for h in headers])
    session = summary["id"], summary["created_ms"]
    tops = [position for position, header in enumerate(headers) if (header.id, header.created_ms) == session]
    members: set[int] = set()
    for top in tops:
        descend(top, children, members)
    return [headers[member].log for member in sorted(members.difference(tops))]


def _with_lost_parents(located: Located) -> list[Header]:
    """A log that has lost its header is a child if the session names its id as that of a subagent."""
    headers = located.neighbours
    own = next((header for header in headers if header.log == located.log), None)
    if own is None or all(header.created_ms is not None for header in headers):
        return headers
    columns = decode([located.log], keep=KEEP_RECORDS).columns
    records = "\n".join(columns.text(data) or "" for data in columns.column("records", "data"))
    named = {
        json.loads(text)
        for text in re.findall(r'"childId":\s*("(?:[^"\\\x00-\x1f]|\\["\\/]|\\u[0-9a-f]{4})*")', records)
    }
    return [h._replace(parent=own.id) if h.created_ms is None and h.id in named else h for h in headers]
