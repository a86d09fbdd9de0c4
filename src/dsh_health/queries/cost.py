"""The bill explained, from summaries alone: its routes, its causes, the dearest things, and what would save most."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from operator import itemgetter
from typing import TypedDict

from dsh_health.base.language import say
from dsh_health.base.settings import Settings
from dsh_health.queries.totals import Cause, causes, sum_known, tree_total
from dsh_health.scanning.scan import only_session, scan
from dsh_health.stores import Discovery, Log
from dsh_health.summary import (
    LONG_RESULT_TOKENS,
    MOST_THINGS,
    PluginProfile,
    Scan,
    Summary,
    Thing,
    Tree,
    Unreadable,
    Usage,
    total_tokens,
)

MOST_SAVINGS = 4
SMALLEST_SAVING = 0.01  # of the bill


class Route(TypedDict):
    provider: str
    model: str
    requests: int
    tokens: int
    cost: float | None
    estimated: bool
    unmetered: int


class Injector(TypedDict):
    plugin: str
    tokens: int
    cost: float | None


class LocatedThing(Thing):
    id: str
    path: str
    estimated: bool


class Saving(TypedDict):
    """Savings overlap, so they do not add up."""

    kind: str
    advice: str
    tokens: int  # that would not have been sent; 0 for a change that only lowers their price
    cost: float | None


class Explanation(Tree):
    schema: int
    unpriced_models: list[str]
    partial_sessions: int
    routes: list[Route]  # each list has the costliest first
    causes: list[Cause]
    injections: list[Injector]
    largest: list[LocatedThing]
    savings: list[Saving]
    unreadable: list[Unreadable]


def of_one_log(log: Log, settings: Settings) -> Scan:
    """Its own requests, as in a scan, with more of its dearest things."""
    found = scan(Discovery([log], [], []), settings._replace(dearest=MOST_THINGS), cache=False)
    return found._replace(sessions=[only_session(found)])


def explain(found: Scan, currency: str) -> Explanation:
    sessions = found.sessions
    total, by_cause, injections = tree_total(sessions, currency), causes(sessions), _injections(sessions)
    if total["cost"] and total["cost"]["amount"]:
        least = SMALLEST_SAVING * total["cost"]["amount"]
        savings = [each for each in _savings(sessions, by_cause, injections) if (each["cost"] or 0) >= least]
    else:
        least = max(1, SMALLEST_SAVING * total_tokens(total["tokens"]))
        savings = [each for each in _savings(sessions, by_cause, injections) if each["tokens"] >= least]
    return {
        "schema": 1,
        **total,
        "unpriced_models": sorted({model for session in sessions for model in session["unpriced_models"]}),
        "partial_sessions": sum(map(itemgetter("partial"), sessions)),
        "routes": _routes(sessions),
        "causes": by_cause,
        "injections": injections,
        "largest": _largest(sessions),
        "savings": nlargest(MOST_SAVINGS, savings, key=_dearness),
        "unreadable": found.unreadable,
    }


def _dearness(item: Route | Injector | Thing | Saving) -> tuple[float, int]:
    return item["cost"] or 0, item["tokens"]


def _routes(sessions: Sequence[Summary]) -> list[Route]:
    usages: defaultdict[tuple[str, str], list[Usage]] = defaultdict(list)
    for session in sessions:
        for usage in session["usage"]:
            usages[usage["provider"], usage["model"]].append(usage)
    routes = (
        Route(
            provider=provider,
            model=model,
            requests=sum(map(itemgetter("requests"), found)),
            tokens=sum(map(total_tokens, map(itemgetter("tokens"), found))),
            cost=sum_known(map(itemgetter("cost"), found)),
            estimated=any(map(itemgetter("estimated"), found)),
            unmetered=sum(map(itemgetter("unmetered"), found)),
        )
        for (provider, model), found in usages.items()
    )
    return sorted(routes, key=_dearness, reverse=True)


def _injections(sessions: Sequence[Summary]) -> list[Injector]:
    profiles: defaultdict[str, list[PluginProfile]] = defaultdict(list)
    for session in sessions:
        for plugin in session["plugins"]:
            if plugin["tokens"]:
                profiles[plugin["name"]].append(plugin)
    injectors = (
        Injector(plugin=name, tokens=sum(p["tokens"] for p in found), cost=sum_known(p["cost"] for p in found))
        for name, found in profiles.items()
    )
    return sorted(injectors, key=_dearness, reverse=True)


def _largest(sessions: Sequence[Summary]) -> list[LocatedThing]:
    """Only sessions whose dearest thing is among the dearest can have any other there."""
    owners = nlargest(MOST_THINGS, filter(itemgetter("dearest"), sessions), key=lambda s: _dearness(s["dearest"][0]))
    things: list[LocatedThing] = [
        {"id": s["id"], "path": s["path"], **thing, "estimated": bool(s["cost"] and s["cost"]["estimated"])}
        for s in owners
        for thing in s["dearest"]
    ]
    return nlargest(MOST_THINGS, things, key=_dearness)


def _savings(sessions: Sequence[Summary], by_cause: list[Cause], injections: list[Injector]) -> Iterator[Saving]:
    is_priced = any(cause["cost"] for cause in by_cause)
    for kind, field, advice in (
        (
            "peak-hours",
            "peak_surcharge",
            say("Work outside DeepSeek's peak hours: 01:00-04:00 and 06:00-10:00 UTC on Chinese working days."),
        ),
        ("cache-misses", "miss_surcharge", say("Stop the cache misses. `report` says what came before them.")),
        (
            "long-results",
            "long_result_surcharge",
            say(
                "Keep each tool result under {tokens:,} tokens: ask in AGENTS.md for `head`, filters and line ranges.",
                tokens=LONG_RESULT_TOKENS,
            ),
        ),
    ):
        if is_priced:
            yield Saving(kind=kind, advice=advice, tokens=0, cost=round(sum(map(itemgetter(field), sessions)), 9))
    avoidable = {
        "retries": (1, say("Stop loops and retries early. `watch` announces them as they begin.")),
        "bookkeeping": (
            1,
            say("Ask the agent to update to-dos and goals together with other calls, not in steps alone."),
        ),
        "tool-schemas": (0.5, say("Halve the tool schemas: turn off tools and MCP servers that you do not use.")),
        "instructions": (0.5, say("Halve the instructions in AGENTS.md.")),
        "skills": (0.5, say("Halve the skills that are offered and loaded.")),
    }
    for cause in by_cause:
        if cause["kind"] in avoidable:
            share, advice = avoidable[cause["kind"]]
            cost = cause["cost"] and round(cause["cost"] * share, 9)
            yield Saving(kind=cause["kind"], advice=advice, tokens=round(cause["tokens"] * share), cost=cost)
    for injector in injections[:1]:
        advice = say("Do without the messages that `{plugin}` injects.", plugin=injector["plugin"])
        yield Saving(kind="injections", advice=advice, tokens=injector["tokens"], cost=injector["cost"])
