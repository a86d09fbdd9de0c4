"""Tokens and cost of every request and call in a batch. NaN is an unknown price."""

import math
from functools import lru_cache

import numpy as np

from dsh_health._decoder import Purpose
from dsh_health.arrays import changes
from dsh_health.base.settings import Rates, Settings
from dsh_health.pricing import HOUR_MS, Price, billing_of, price_of
from dsh_health.tables import NONE, Floats, Ints, Mask, Tables

_UNKNOWN = Price(Rates(math.nan, math.nan, math.nan, math.nan))


@lru_cache(maxsize=1 << 15)
def _hourly_terms(
    provider: str, model: str, settings: Settings, hour: int
) -> tuple[tuple[float, ...], tuple[tuple[int, Rates], ...]]:
    price = price_of(provider, model, settings, hour * HOUR_MS) or _UNKNOWN
    is_billed = (price is not _UNKNOWN and any(price.rates)) or billing_of(provider, model, settings) not in (
        "flat",
        "local",
    )
    return (*price.rates, price.peak_factor, price.is_estimated, is_billed), price.tiers


class Bill:
    def __init__(self, tables: Tables, settings: Settings) -> None:
        requests, calls = tables.requests, tables.calls
        self.echoed: Ints = requests.cache_write * (requests.cache_write == requests.input)
        """Some providers report the input again as a cache write. It is neither sent twice nor billed twice."""
        written = requests.cache_write - self.echoed
        self.prompt_tokens: Ints = requests.input + requests.cache_read + written
        self.request_tokens: Ints = self.prompt_tokens + self.echoed + requests.output

        terms = self._terms(tables, settings)
        on_input, self.read_price, on_write, self.output_price = terms[:4] / 1e6
        self.peak_factor: Floats = terms[4]
        self.is_estimated: Mask = (terms[5] == 1) & (self.request_tokens > 0)
        self.is_billed: Mask = terms[6] == 1
        """False on a local server and on a flat plan."""
        self.uncached_cost: Floats = requests.input * on_input + written * on_write
        self.request_cost: Floats = (
            self.uncached_cost + requests.cache_read * self.read_price + requests.output * self.output_price
        )
        was_refused = (requests.purpose == Purpose.FAILED_ATTEMPT.value) & (requests.streamed == 0)
        self.is_unmetered: Mask = (requests.has_usage == 0) & ~was_refused & self.is_billed
        self.request_cost[(requests.has_usage == 0) & (requests.purpose != Purpose.FAILED_ATTEMPT.value)] = math.nan

        # The calls of one reply share its request. A nested call cost no request.
        self.payer: Ints = np.where(calls.nested == 0, calls.request, NONE)
        sharers = np.bincount(self.payer + 1)[self.payer + 1]
        self.call_tokens: Ints = np.append(self.request_tokens, 0)[self.payer] // sharers
        self.call_cost: Floats = np.append(self.request_cost, 0)[self.payer] / sharers
        self.is_priced = tables.count(requests.session, ~np.isnan(self.request_cost)) > 0
        self.call_cost[~self.is_priced[calls.session]] = math.nan

    def _terms(self, tables: Tables, settings: Settings) -> Floats:
        """A row for each term and a column for each request, looked up once for each run on one route in one hour."""
        requests = tables.requests
        hour = requests.time // HOUR_MS
        is_new = changes(hour) | changes(requests.model) | changes(requests.provider)
        starts = np.flatnonzero(is_new)
        providers, models = requests.provider[starts], requests.model[starts]
        names = tables.names(providers) | tables.names(models)
        runs = zip(providers.tolist(), models.tolist(), hour[starts].tolist(), strict=True)
        found = [_hourly_terms(names[provider], names[model], settings, at) for provider, model, at in runs]
        lengths = np.diff(starts, append=len(requests))
        terms = np.array([terms for terms, _ in found], np.float64).reshape(-1, 7).T.repeat(lengths, axis=1)
        for run, (_, tiers) in enumerate(found):
            for size, rates in tiers:
                rows = slice(starts[run], starts[run] + lengths[run])
                terms[:4, rows][:, self.prompt_tokens[rows] >= size] = np.array(rates)[:, None]
        return terms
