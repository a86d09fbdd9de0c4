"""Each session's tokens and cost, split into causes that add up to them."""

from typing import NamedTuple

import numpy as np

from dsh_health._decoder import PartKind, Purpose
from dsh_health._split import CarriedParts, Share
from dsh_health.arrays import running_total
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
_OF_SHARE = {
    Share.OUTPUT: "replies",
    Share.MISSED: "cache-misses",
    Share.RESENT: "compactions",
    Share.LOOPING: "retries",
    Share.BOOKKEEPING: "bookkeeping",
    Share.UNEXPLAINED: "other",
}
_KIND_CAUSES: Ints = np.array([CAUSE[_OF_KIND[kind]] for kind in PartKind], np.int8)
_SHARE_CAUSES = [CAUSE[_OF_SHARE[share]] for share in Share]
TOKEN_GRAIN, COST_GRAIN = 2.0**-30, 2.0**-50


class Tariff(NamedTuple):
    """One measure, tokens or cost."""

    full: Floats  # of each prompt: the rate for an uncached token
    read: Floats  # and for a cached one
    output: Floats  # of each request: the rate for an output token
    whole: Floats  # and what it came to
    grain: float  # a power of two, below any amount that matters


class Split(NamedTuple):
    by_session: Floats  # a column for each of CAUSES
    injected: Floats  # of each part in `injections`: what it adds to that cause
    gross: Floats  # of each part, what doing without it would save: also its share of misses and loops, and writing it


class Causes:
    """A request that loops or only keeps the books goes to that cause whole, less what the cache missed in it."""

    def __init__(self, tables: Tables, bill: Bill, prompts: Prompts, is_wasted: Mask, is_bookkeeping: Mask) -> None:
        self._tables, self._prompts = tables, prompts
        is_reply, session_ends = tables.parts.kind == PartKind.REPLY_PART.value, tables.bounds(prompts.session)[1:]
        self.carried = CarriedParts(tables.parts, is_reply, prompts, running_total(prompts.has_prompt), session_ends)
        self.of_parts: Ints = _part_causes(tables)
        self.injections: Ints = np.flatnonzero(self.of_parts == CAUSE["injections"])

        def calls_of(payer: Ints) -> Ints:
            return np.bincount(payer + 1, minlength=len(tables.requests) + 1)[1:][prompts.rows]

        calls = calls_of(bill.payer)
        self._looping = ratio(calls_of(bill.payer[is_wasted]), calls)
        self._bookkeeping = (calls_of(bill.payer[is_bookkeeping]) == np.maximum(calls, 1)) * (1 - self._looping)

        ones, sent = np.broadcast_to(1.0, len(tables.requests)), (bill.request_tokens - bill.echoed).astype(np.float64)
        self.tokens = self._split(Tariff(ones, ones, ones, sent, TOKEN_GRAIN))
        self.tokens.by_session[:, CAUSE["echo"]] = tables.count(tables.requests.session, bill.echoed)
        output_price, cost = np.fmax(bill.output_price, 0), np.fmax(bill.request_cost, 0)
        self.cost = self._split(Tariff(prompts.full_price, prompts.read_price, output_price, cost, COST_GRAIN))

    def _split(self, tariff: Tariff) -> Split:
        requests = self._tables.requests
        shares, of_parts, injected, gross = self.carried.split(
            tariff, self._looping, self._bookkeeping, self.of_parts, CAUSE["injections"]
        )
        totals = of_parts[:, : len(CAUSES)].copy()
        totals[:, _SHARE_CAUSES] += shares
        others = np.flatnonzero(~self._prompts.has_prompt)
        np.add.at(totals, (requests.session[others], _request_causes(requests.purpose[others])), tariff.whole[others])
        return Split(totals, injected, gross)


def _part_causes(tables: Tables) -> Ints:
    causes: Ints = _KIND_CAUSES.take(tables.parts.kind)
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
