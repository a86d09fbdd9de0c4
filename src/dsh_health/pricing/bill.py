"""Tokens and cost of every request and call in a batch. NaN is an unknown price."""

import math
from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from dsh_health._decoder import Purpose
from dsh_health.arrays import changes
from dsh_health.base.settings import Rates, Settings
from dsh_health.pricing import HOUR_MS, Price, billing_of, price_of
from dsh_health.tables import NONE, Floats, Ints, Mask, Tables

_Scalar = TypeVar("_Scalar", bound=np.generic)
_UNKNOWN = Price(Rates(math.nan, math.nan, math.nan, math.nan))


class _Terms(NamedTuple):
    price: Price
    is_billed: bool


@lru_cache(maxsize=1 << 15)
def _hourly_terms(provider: str, model: str, settings: Settings, hour: int) -> _Terms:
    price = price_of(provider, model, settings, hour * HOUR_MS) or _UNKNOWN
    has_rates = price is not _UNKNOWN and any(price.rates)
    return _Terms(price, has_rates or billing_of(provider, model, settings) not in ("flat", "local"))


class _Tariffs:
    """The terms of each request, looked up once for each run of them on one route in one hour."""

    def __init__(self, tables: Tables, settings: Settings, prompt_tokens: Ints) -> None:
        requests = tables.requests
        hour = requests.time // HOUR_MS
        starts = np.flatnonzero(changes(hour) | changes(requests.model) | changes(requests.provider))
        providers, models = requests.provider[starts], requests.model[starts]
        names = tables.names(providers) | tables.names(models)
        runs = zip(providers.tolist(), models.tolist(), hour[starts].tolist(), strict=True)
        self._terms = [_hourly_terms(names[provider], names[model], settings, at) for provider, model, at in runs]
        self._lengths = np.diff(starts, append=len(requests))
        self._tiers = [
            (starts[run] + np.flatnonzero(prompt_tokens[starts[run] :][: self._lengths[run]] >= size), rates)
            for run, terms in enumerate(self._terms)
            for size, rates in terms.price.tiers
        ]

    def each(self, read: Callable[[_Terms], object], kind: type[_Scalar]) -> NDArray[_Scalar]:
        return np.array(list(map(read, self._terms)), kind).repeat(self._lengths)

    def rate(self, name: str) -> Floats:
        """For one token of this kind."""
        per_million = self.each(attrgetter(f"price.rates.{name}"), np.float64)
        for rows, rates in self._tiers:
            per_million[rows] = getattr(rates, name)
        per_million /= 1e6
        return per_million


class Bill:
    def __init__(self, tables: Tables, settings: Settings) -> None:
        requests, calls = tables.requests, tables.calls
        self.echoed: Ints = requests.cache_write * (requests.cache_write == requests.input)
        """Some providers report the input again as a cache write. It is neither sent twice nor billed twice."""
        written = requests.cache_write - self.echoed
        self.prompt_tokens: Ints = requests.input + requests.cache_read + written
        self.request_tokens: Ints = self.prompt_tokens + self.echoed + requests.output

        tariffs = _Tariffs(tables, settings, self.prompt_tokens)
        self.read_price, self.output_price = tariffs.rate("cache_read"), tariffs.rate("output")
        self.peak_factor: Floats = tariffs.each(lambda terms: terms.price.peak_factor, np.float64)
        self.is_estimated: Mask = tariffs.each(lambda terms: terms.price.is_estimated, np.bool_) & (
            self.request_tokens > 0
        )
        self.is_billed: Mask = tariffs.each(lambda terms: terms.is_billed, np.bool_)
        """False on a local server and on a flat plan."""
        self.uncached_cost: Floats = requests.input * tariffs.rate("input") + written * tariffs.rate("cache_write")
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
