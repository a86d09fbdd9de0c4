"""The unit of comparison: a session with its subagents, which are no samples of their own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import takewhile
from operator import eq
from pathlib import PurePath
from typing import NamedTuple

from dsh_health.pricing import Rates, rates_for
from dsh_health.settings import Settings
from dsh_health.summary import LOOP_KINDS, Summary, Tokens, is_alarm, total_tokens

Family = list[Summary]  # a session, then its subagents at any depth


def families(sessions: Sequence[Summary]) -> list[Family]:
    """Each subagent joins the session that started it. Those whose parent is missing stay with their siblings."""
    by_id = defaultdict(list)
    for session in sessions:
        by_id[session["id"]].append(session)
    grouped: dict[object, Family] = defaultdict(list)
    for session in sorted(sessions, key=lambda session: (session["subagent"], session["created_at"] or "")):
        top, seen = session, {id(session)}
        while top["subagent"] and (parents := [p for p in by_id.get(top["parent"] or "", ()) if id(p) not in seen]):
            top = _likeliest_parent(top, parents)
            seen.add(id(top))
        grouped[top["parent"] if top["subagent"] and top["parent"] else id(top)].append(session)
    return list(grouped.values())


def _likeliest_parent(child: Summary, candidates: Iterable[Summary]) -> Summary:
    """Ids are not unique, so take the one stored nearest, and of those the last that began before the child."""

    def closeness(parent: Summary) -> tuple[int, bool, str]:
        shared = sum(takewhile(bool, map(eq, PurePath(parent["path"]).parts, PurePath(child["path"]).parts)))
        began = parent["created_at"] or ""
        return shared, began <= (child["created_at"] or ""), began

    return max(candidates, key=closeness)


class Tariff:
    """Prices every request as if it were made off-peak at one moment, by default the present."""

    def __init__(self, settings: Settings, at: str | None = None) -> None:
        self.at = at
        self._at_ms = round((datetime.fromisoformat(at) if at else datetime.now()).timestamp() * 1000)
        self._settings = settings._replace(tariff_ms=self._at_ms)
        self.unpriced: set[str] = set()

    def cost(self, family: Family) -> float | None:
        """None if any of its tokens have no price: a part of a cost would pass for a saving."""
        total = 0.0
        for usage in (usage for session in family for usage in session["usage"] if total_tokens(usage["tokens"])):
            rates = rates_for(usage["model"], self._settings, self._at_ms)
            if rates is None:
                self.unpriced.add(usage["model"])
                return None
            total += price(usage["tokens"], rates)
        return total


def price(tokens: Tokens, rates: Rates) -> float:
    prompt = tokens["input"] * rates.input + tokens["cache_read"] * rates.cache_read
    return (prompt + tokens["cache_write"] * rates.cache_write + tokens["output"] * rates.output) / 1e6


def has_begun(family: Family) -> bool:
    """Opening DSH's web UI leaves blank sessions, which would pass for flawless runs that cost nothing."""
    return any(session["steps"] for session in family)


def family_tokens(family: Family) -> int:
    return sum(total_tokens(session["tokens"]) for session in family)


def family_score(family: Family) -> int:
    return min(session["score"] for session in family)


def family_looped(family: Family) -> bool:
    return any(finding["kind"] in LOOP_KINDS and is_alarm(finding) for s in family for finding in s["findings"])


class Run(NamedTuple):
    sessions: Family  # empty when the log is lost and only the outcome is known
    case: str | None = None
    passed: bool | None = None
