"""Sums over many sessions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Literal, NotRequired, TypedDict

from dsh_health._rows import pick, total, totals_by
from dsh_health.scanning.family import trees
from dsh_health.summary import (
    CAUSES,
    Cost,
    Finding,
    Summary,
    Tokens,
    Tree,
    Usage,
    band,
    is_alarm,
    total_tokens,
)

Grouping = Literal["project", "provider", "model", "day", "tree"]


class Fault(TypedDict):
    """The alarms of one kind."""

    kind: str
    sessions: int
    wasted_tokens: int
    wasted_cost: float | None


class ToolTotal(TypedDict):
    name: str
    calls: int
    errors: int
    tokens: int
    cost: float | None


class Cause(TypedDict):
    kind: str
    tokens: int
    cost: float | None


class Totals(TypedDict):
    sessions: int
    bands: dict[str, int]  # sessions by the colour of their score
    tokens: Tokens
    cost: Cost | None
    unpriced_sessions: int  # some or all of their tokens are missing from `cost`
    unpriced_models: list[str]
    unmetered_requests: int
    providers: list[str]
    partial_sessions: int
    faults: list[Fault]  # the costliest first, as are the causes and the tools
    causes: list[Cause]
    tools: list[ToolTotal]


class Group(TypedDict):
    key: str | None
    path: NotRequired[str]  # of a tree's root, whose id may not be unique
    runs: NotRequired[int]  # these two, of a benchmark's case
    passed: NotRequired[int]
    sessions: int
    alarmed_sessions: int
    lowest_score: int | None  # None for a case with no log
    updated_at: str | None
    tokens: Tokens
    cost: Cost | None
    unpriced_sessions: int
    unmetered_requests: int
    partial_sessions: int


def tree_total(sessions: Sequence[Summary], currency: str) -> Tree:
    unpriced = sum(bool(session["unpriced_models"]) for session in sessions)
    return {
        "sessions": len(sessions),
        "tokens": _sum_tokens(sessions),
        "cost": _cost(pick(sessions, "cost", "amount"), currency, any(pick(sessions, "cost", "estimated")), unpriced),
        "unpriced_sessions": unpriced,
        "unmetered_requests": total(sessions, "unmetered_requests"),
    }


def totals(sessions: Sequence[Summary], currency: str) -> Totals:
    scores = Counter(pick(sessions, "score"))
    return {
        **tree_total(sessions, currency),
        "bands": {
            c: sum(count for score, count in scores.items() if band(score) == c) for c in ("green", "yellow", "red")
        },
        "unpriced_models": sorted(set(pick(sessions, "unpriced_models"))),
        "partial_sessions": total(sessions, "partial"),
        "providers": sorted(set(pick(sessions, "providers"))),
        "faults": _faults(sessions),
        "causes": causes(sessions),
        "tools": _tools(sessions),
    }


def causes(sessions: Sequence[Summary]) -> list[Cause]:
    """Those that took any tokens, the costliest first."""
    tokens, costs = totals_by(CAUSES, sessions, "cause_tokens"), totals_by(CAUSES, sessions, "cause_costs")
    is_unknown = not any(costs.values()) and pick(sessions, "unpriced_models")
    found = [
        Cause(kind=kind, tokens=tokens[kind] or 0, cost=None if is_unknown else costs[kind] or 0.0) for kind in CAUSES
    ]
    spent = [cause for cause in found if cause["tokens"] or cause["cost"]]
    return sorted(spent, key=lambda cause: (cause["cost"] or 0, cause["tokens"]), reverse=True)


def groups(sessions: Sequence[Summary], by: Grouping, currency: str) -> list[Group]:
    """Days, the latest first; other groups, the costliest first. A session counts for each route and day it used."""
    if by == "tree":
        found = [_tree_group(tree, currency) for tree in trees(sessions)]
    else:
        found = [_group(key, members, currency) for key, members in _split(sessions, by).items()]
    if by == "day":
        return sorted(found, key=lambda group: group["key"] or "", reverse=True)
    return sorted(found, key=lambda group: (amount(group["cost"]), total_tokens(group["tokens"])), reverse=True)


def amount(cost: Cost | None) -> float:
    """For ranking: an unknown cost comes below every known one."""
    return cost["amount"] if cost else -1


_Members = list[tuple[Summary, list[Usage]]]


def _tree_group(tree: list[Summary], currency: str) -> Group:
    return group_of(tree[0]["id"], tree, currency) | {"path": tree[0]["path"]}


def group_of(key: str | None, sessions: Sequence[Summary], currency: str) -> Group:
    return _group(key, [(session, session["usage"]) for session in sessions], currency)


def _split(
    sessions: Sequence[Summary], by: Literal["project", "provider", "model", "day"]
) -> dict[str | None, _Members]:
    members: defaultdict[str | None, _Members] = defaultdict(list)
    for session in sessions:
        shares: defaultdict[str | None, list[Usage]] = defaultdict(list)
        if by == "project":
            shares[session["cwd"]] = session["usage"]
        else:
            for usage in session["usage"]:
                shares[usage[by]].append(usage)
        idle = (session["created_at"] or "")[:10] if by == "day" else ""
        for key, share in (shares or {idle or None: []}).items():
            members[key].append((session, share))
    return members


def _group(key: str | None, members: _Members, currency: str) -> Group:
    sessions = [session for session, _ in members]
    usages = [usage for _, share in members for usage in share]
    unpriced = sum(any(lacks_price(usage, session) for usage in share) for session, share in members)
    return {
        "key": key,
        "sessions": len(sessions),
        "alarmed_sessions": sum(any(map(is_alarm, session["findings"])) for session in sessions),
        "lowest_score": min((session["score"] for session in sessions), default=None),
        "updated_at": max((session["updated_at"] or "" for session in sessions), default="") or None,
        "tokens": _sum_tokens(usages),
        "cost": _cost(map(itemgetter("cost"), usages), currency, any(map(itemgetter("estimated"), usages)), unpriced),
        "unpriced_sessions": unpriced,
        "unmetered_requests": sum(_unmetered(session, share) for session, share in members),
        "partial_sessions": sum(session["partial"] for session in sessions),
    }


def lacks_price(usage: Usage, session: Summary) -> bool:
    """One model may have a price through one provider and none through another."""
    if usage["model"] not in session["unpriced_models"]:
        return False
    alike = (other for other in session["usage"] if other["model"] == usage["model"])
    return usage["cost"] is None or all(other["cost"] is not None for other in alike)


def _unmetered(session: Summary, share: list[Usage]) -> int:
    """Searches, titles and failed compactions name no route, so they go with the session's first."""
    own = sum(map(itemgetter("unmetered"), share))
    if share[:1] != session["usage"][:1]:
        return own
    return own + session["unmetered_requests"] - sum(map(itemgetter("unmetered"), session["usage"]))


def _faults(sessions: Sequence[Summary]) -> list[Fault]:
    alarms: defaultdict[str, list[tuple[int, Finding]]] = defaultdict(list)
    for position, session in enumerate(sessions):
        for finding in filter(is_alarm, session["findings"]):
            alarms[finding["kind"]].append((position, finding))
    faults: list[Fault] = [
        {
            "kind": kind,
            "sessions": len({position for position, _ in found}),
            "wasted_tokens": sum(finding["wasted_tokens"] for _, finding in found),
            "wasted_cost": sum_known(finding["wasted_cost"] for _, finding in found),
        }
        for kind, found in alarms.items()
    ]
    return sorted(faults, key=lambda fault: (-(fault["wasted_cost"] or 0), -fault["wasted_tokens"], fault["kind"]))


def _tools(sessions: Sequence[Summary]) -> list[ToolTotal]:
    names = pick(sessions, "tools", "name")
    calls, errors, tokens, cost = (
        totals_by(names, sessions, "tools", of) for of in ("calls", "errors", "tokens", "cost")
    )
    tools = [
        ToolTotal(name=name, calls=calls[name], errors=errors[name], tokens=tokens[name], cost=cost[name])
        for name in calls
    ]
    return sorted(tools, key=lambda tool: (-(tool["cost"] or 0), -tool["tokens"], tool["name"]))


def _sum_tokens(parts: Sequence[Summary | Usage]) -> Tokens:
    def of(field: str) -> int:
        return total(parts, "tokens", field)

    return Tokens(input=of("input"), cache_read=of("cache_read"), cache_write=of("cache_write"), output=of("output"))


def sum_known(amounts: Iterable[float | None]) -> float | None:
    known = [amount for amount in amounts if amount is not None]
    return round(sum(known), 9) if known else None


def _cost(amounts: Iterable[float | None], currency: str, is_estimated: bool, unpriced: int) -> Cost | None:
    """Empty sessions cost nothing, but beside unpriced ones they make no total."""
    known = sum_known(amounts)
    if known is None or (unpriced and not known):
        return None
    return {"amount": known, "currency": currency, "estimated": is_estimated}
