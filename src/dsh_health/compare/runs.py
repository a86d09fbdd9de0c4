"""The unit of comparison: a session with its subagents, which are no samples of their own."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from dsh_health.base.clock import now_ms
from dsh_health.base.settings import Settings
from dsh_health.compare.outcomes import ReportedRun
from dsh_health.compare.result import Fingerprint
from dsh_health.pricing import Rates, price_of
from dsh_health.queries.conversations import conversations
from dsh_health.summary import LOOP_KINDS, Summary, Tokens, is_alarm, total_tokens

Family = list[Summary]  # a session, then its subagents at any depth


def families(sessions: Sequence[Summary]) -> list[Family]:
    return [conversation.members for conversation in conversations(sorted(sessions, key=began))]


def began(session: Summary) -> int:
    return session["created_ms"] or 0


class Tariff:
    """Prices every request as if it were made off-peak at one moment, by default the present."""

    def __init__(self, settings: Settings, at_ms: int | None = None) -> None:
        at_ms = now_ms() if at_ms is None else at_ms
        self._price_of = cache(partial(price_of, settings=settings._replace(tariff_ms=at_ms), at_ms=at_ms))
        self.unpriced: set[str] = set()
        self.is_estimated = False  # some price so far was a list price that the provider may not charge

    def cost(self, family: Family) -> float | None:
        """None if any of its tokens have no price: a part of a cost would pass for a saving."""
        total = 0.0
        for usage in (usage for session in family for usage in session["usage"]):
            if not total_tokens(tokens := usage["tokens"]):
                continue
            found = self._price_of(usage["provider"], usage["model"])
            if found is None:
                self.unpriced.add(usage["model"])
                return None
            self.is_estimated |= found.is_estimated
            total += price(tokens, found.rates) - usage["echoed"] * found.rates.cache_write / 1e6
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


class Selection(NamedTuple):
    """The sessions of one side."""

    label: str
    runs: Sequence[Family]
    setup: Fingerprint | None = None  # when all of its runs are known to share one
    folder: Path | None = None  # when that is how they were chosen; its real path


class Run(NamedTuple):
    sessions: Family  # empty when the log is lost and only the outcome is known
    case: str | None = None
    passed: bool | None = None
    violated: Mapping[str, bool] = {}  # by the id of each rule about behaviour that was checked on it
    reported: ReportedRun | None = None  # by a benchmark
