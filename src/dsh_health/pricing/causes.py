"""Each session's tokens and cost, split into causes that add up to them."""

from typing import NamedTuple

import numpy as np

from dsh_health._decoder import PartKind, Purpose
from dsh_health.pricing.bill import Bill
from dsh_health.pricing.prompts import Prompts, ratio
from dsh_health.summary import CAUSES
from dsh_health.tables import NONE, Floats, Ints, Mask, Tables

CAUSE = {name: number for number, name in enumerate(CAUSES)}
_OF_KIND = {
    PartKind.REPLY_PART: "replies",
    PartKind.RESULT_PART: "tool-results",
    PartKind.MESSAGE_PART: "injections",
    PartKind.SYSTEM_PART: "system-text",
    PartKind.TOOLS_PART: "tool-schemas",
}
_OF_PRODUCER = {
    "user": "prompts",
    "user-question-reply": "prompts",
    "agent-instructions": "instructions",
    "skill-catalog": "skills",
    "skill-invocation": "skills",
    "compact": "compactions",
    "compact-checkpoint": "compactions",
}
_KIND_CAUSES = np.array([CAUSE[_OF_KIND[kind]] for kind in PartKind])
TOKEN_GRAIN, COST_GRAIN = 2.0**-30, 2.0**-50


class Split(NamedTuple):
    """One measure, tokens or cost."""

    by_session: Floats  # a column for each of CAUSES
    net: Floats  # of each carried part: what it adds to its cause
    gross: Floats  # the same with its share of cache misses, loops and bookkeeping: what leaving it out would save


class Causes:
    """A request that loops or only keeps the books goes to that cause whole, less what the cache missed in it."""

    def __init__(self, tables: Tables, bill: Bill, prompts: Prompts, is_wasted: Mask, is_bookkeeping: Mask) -> None:
        self._tables, self._prompts = tables, prompts
        parts = prompts.parts
        self.part_session: Ints = tables.parts.session[parts.rows]
        self.of_parts: Ints = _part_causes(tables)

        def calls_of(chosen: Mask | None) -> Ints:
            payer = bill.payer if chosen is None else bill.payer[chosen]
            return np.bincount(payer + 1, minlength=len(tables.requests) + 1)[prompts.rows + 1]

        calls = calls_of(None)
        self._looping = ratio(calls_of(is_wasted), calls)
        self._bookkeeping = (calls_of(is_bookkeeping) == np.maximum(calls, 1)) * (1 - self._looping)
        # After a compaction, what is new in the prompt was never in the cache.
        self._resent = np.minimum(prompts.unserved, (prompts.uncached - parts.new_size).clip(min=0))
        self._resent *= prompts.follows_compaction
        self._new = np.minimum(parts.new_size, prompts.size - prompts.missed - self._resent)

        ones, output_price = np.ones(len(prompts.rows)), np.fmax(bill.output_price[prompts.rows], 0)
        self.tokens = self._split(ones, ones, ones, bill.request_tokens - bill.echoed, TOKEN_GRAIN)
        self.tokens.by_session[:, CAUSE["echo"]] = tables.count(tables.requests.session, bill.echoed)
        cost = np.fmax(bill.request_cost, 0)
        self.cost = self._split(prompts.full_price, prompts.read_price, output_price, cost, COST_GRAIN)

    def _split(self, full: Floats, read: Floats, output: Floats, whole: Ints | Floats, grain: float) -> Split:
        """At these rates for an uncached, a cached and an output token. `whole` is what each request came to."""
        prompts, parts, requests = self._prompts, self._prompts.parts, self._tables.requests
        again = prompts.missed + self._resent
        new_uncached = np.minimum(self._new, prompts.uncached - again)
        new = new_uncached * full + (self._new - new_uncached) * read
        old = prompts.uncached * full + (prompts.size - prompts.uncached) * read - new
        per_new = ratio(new, parts.new_size)
        # Where the prompt is larger than its known parts, the rest stays unexplained.
        old_size = np.maximum(prompts.size - self._new, parts.old_size)
        per_old = ratio(old - again * full, old_size)
        own = 1 - self._looping - self._bookkeeping
        net = parts.total(per_new * own, per_old * own, grain)

        sessions = len(self._tables.sessions)
        cell = self.part_session * len(CAUSES) + self.of_parts[parts.rows]
        totals = np.bincount(cell, net, sessions * len(CAUSES)).astype(np.float64).reshape(sessions, len(CAUSES))
        rest = whole[prompts.rows] - again * full
        for cause, amounts in {
            "replies": requests.output[prompts.rows] * output * own,
            "cache-misses": prompts.missed * full,
            "compactions": self._resent * full,
            "retries": rest * self._looping,
            "bookkeeping": rest * self._bookkeeping,
            "other": per_old * (old_size - parts.old_size) * own,
        }.items():
            totals[:, CAUSE[cause]] += np.bincount(prompts.session, amounts, sessions)
        others = np.delete(np.arange(len(requests)), prompts.rows)
        np.add.at(totals, (requests.session[others], _request_causes(requests.purpose[others])), whole[others])
        return Split(totals, net, parts.total(per_new, ratio(old, old_size), grain))


def _part_causes(tables: Tables) -> Ints:
    causes: Ints = _KIND_CAUSES[tables.parts.kind]
    messages = np.flatnonzero(tables.parts.producer != NONE)
    producers = tables.parts.producer[messages]
    for number, name in tables.names(producers).items():
        if name in _OF_PRODUCER:
            causes[messages[producers == number]] = CAUSE[_OF_PRODUCER[name]]
    return causes


def _request_causes(purpose: Ints) -> Ints:
    """Of requests that are not split into parts. An answered one is among them only if its prompt is empty."""
    unanswered = np.where(purpose == Purpose.SUMMARISED.value, CAUSE["compactions"], CAUSE["retries"])
    return np.where(purpose == Purpose.ANSWERED.value, CAUSE["replies"], unanswered)


def rounded(shares: Floats, totals: Ints | Floats, decimals: int) -> Floats:
    """Each row's largest share takes up what rounding leaves of the row's total."""
    shares = shares.round(decimals).clip(min=0)
    shares[np.arange(len(shares)), shares.argmax(axis=1)] += totals - shares.sum(axis=1)
    return shares.round(decimals)
