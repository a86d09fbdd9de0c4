"""One session in depth, with its descendants."""

from dsh_health.base.settings import Settings
from dsh_health.live.follow import Follower
from dsh_health.queries.totals import tree_total
from dsh_health.scanning.family import Kin, children_of, descend
from dsh_health.scanning.lookup import Located
from dsh_health.scanning.scan import only_session, scan
from dsh_health.stores import Discovery, Log
from dsh_health.summary import Report, Scan, Summary


def report(located: Located, settings: Settings, *, now_ms: int | None = None, up_to_seq: int | None = None) -> Report:
    if up_to_seq is None:
        summary = only_session(_diagnosed([located.log], settings, now_ms))
    else:
        follower = Follower(settings)
        follower.update(located.log)
        summary = follower.summary(now_ms=now_ms, up_to_seq=up_to_seq)
    return with_descendants(summary, located, settings, now_ms)


def with_descendants(summary: Summary, located: Located, settings: Settings, now_ms: int | None = None) -> Report:
    others = _diagnosed(_descendant_logs(located, summary), settings, now_ms)
    family = [summary, *others.sessions]
    subagents = [family[member] for member in descend(0, children_of([Kin.of(s) for s in family]), set())[1:]]
    return {
        **summary,
        "subagents": subagents,
        "tree": {**tree_total([summary, *subagents], settings.currency), "unreadable": others.unreadable},
    }


def _diagnosed(logs: list[Log], settings: Settings, now_ms: int | None) -> Scan:
    return scan(Discovery(logs, [], []), settings, cache=False, now_ms=now_ms)


def _descendant_logs(located: Located, summary: Summary) -> list[Log]:
    """With their copies. A child of a copy of the session is its child too."""
    headers = located.neighbours
    children = children_of([Kin(h.id, h.parent, h.log.path, h.created_ms) for h in headers])
    session = summary["id"], summary["created_ms"]
    tops = [position for position, header in enumerate(headers) if (header.id, header.created_ms) == session]
    members: set[int] = set()
    for top in tops:
        descend(top, children, members)
    return [headers[member].log for member in sorted(members.difference(tops))]
