"""The unit of comparison: a session with its subagents, which are no samples of their own."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from dsh_health.base.clock import now_ms
from dsh_health.base.settings import Settings
from dsh_health.pricing import Rates, rates_for
from dsh_health.scanning.family import trees
from dsh_health.summary import LOOP_KINDS, Summary, Tokens, is_alarm, total_tokens

Family = list[Summary]  # a session, then its subagents at any depth


def families(sessions: Sequence[Summary]) -> list[Family]:
    """Each subagent joins the session that started it. Those whose parent is missing stay with their siblings."""
    grouped: dict[int | str, Family] = defaultdict(list)
    for position, tree in enumerate(trees(sorted(sessions, key=began), forks=False)):
        missing_parent = tree[0]["parent"] if tree[0]["subagent"] else None
        grouped[missing_parent or position] += tree
    return list(grouped.values())


def began(session: Summary) -> int:
    return session["created_ms"] or 0


class Tariff:
    """Prices every request as if it were made off-peak at one moment, by default the present."""

    def __init__(self, settings: Settings, at_ms: int | None = None) -> None:
        self._at_ms = now_ms() if at_ms is None else at_ms
        self._settings = settings._replace(tariff_ms=self._at_ms)
        self.unpriced: set[str] = set()

    def cost(self, family: Family) -> float | None:
        """None if any of its tokens have no price: a part of a cost would pass for a saving."""
        total = 0.0
        for usage in (usage for session in family for usage in session["usage"] if total_tokens(usage["tokens"])):
            rates = rates_for(usage["model"], self._settings, self._at_ms, usage["provider"])
            if rates is None:
                self.unpriced.add(usage["model"])
                return None
            total += price(usage["tokens"], rates) - usage["echoed"] * rates.cache_write / 1e6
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
