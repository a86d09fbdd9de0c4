"""Which session started which. Ids are not unique, so place and time also decide who is a parent."""

import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dsh_health.summary import Summary


class Kin(NamedTuple):
    id: str
    parent: str | None
    path: str
    created_ms: int | None

    @classmethod
    def of(cls, session: Summary) -> "Kin":
        return cls(session["id"], session["parent"], session["path"], session["created_ms"])


def children_of(sessions: Sequence[Kin]) -> dict[int, list[int]]:
    """From a parent's position to those of its children, the oldest first."""
    wanted = {session.parent for session in sessions if session.parent}

    def began(position: int) -> int:
        return sessions[position].created_ms or 0

    # Each folder above a possible parent knows it, so that a child finds the nearest without comparing with all.
    nearby: dict[tuple[str, str], list[int]] = {}
    possible = [position for position, session in enumerate(sessions) if session.id in wanted]
    for position in sorted(possible, key=lambda position: (began(position), -position)):
        for place in _places(sessions[position].path):
            nearby.setdefault((sessions[position].id, place), []).append(position)

    children: dict[int, list[int]] = {}
    for child in sorted((position for position, session in enumerate(sessions) if session.parent), key=began):
        for place in _places(sessions[child].path):
            if not (others := nearby.get((sessions[child].parent or "", place))):
                continue
            # The last to begin before the child, or else the last of all. Of two, one is not the child itself.
            end = bisect_right(others, began(child), key=began)
            if latest := [other for other in (*others[-2:], *others[max(0, end - 2) : end]) if other != child]:
                children.setdefault(latest[-1], []).append(child)
                break
    return children


def _places(path: str) -> Iterator[str]:
    while (folder := os.path.dirname(path)) != path:
        yield path
        path = folder
    yield ""


def descend(top: int, children: dict[int, list[int]], taken: set[int]) -> list[int]:
    """`top` and its descendants, parents before their children. `taken` grows, so that a circle ends."""
    tree, waiting = [], [top]
    while waiting:
        if (position := waiting.pop()) not in taken:
            taken.add(position)
            tree.append(position)
            waiting += reversed(children.get(position, ()))
    return tree


def trees(sessions: Sequence[Summary], *, forks: bool = True) -> list[list[Summary]]:
    """Every session once, behind the one at the top of its tree. Without `forks`, only subagents join their parent."""
    children = children_of([Kin.of(s) if forks or s["subagent"] else Kin.of(s)._replace(parent=None) for s in sessions])
    has_parent = {child for siblings in children.values() for child in siblings}
    taken: set[int] = set()
    tops_first = sorted(range(len(sessions)), key=has_parent.__contains__)
    return [[sessions[position] for position in tree] for top in tops_first if (tree := descend(top, children, taken))]
