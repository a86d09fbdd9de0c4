"""Tokens and cost of every request and call in a batch. NaN is an unknown price."""

import math
from functools import lru_cache

import numpy as np

from dsh_health._decoder import Purpose
from dsh_health.arrays import changes
from dsh_health.base.settings import Rates, Settings
from dsh_health.pricing import HOUR_MS, rates_for
from dsh_health.tables import NONE, Floats, Ints, Tables

_UNKNOWN = Rates(math.nan, math.nan, math.nan, math.nan)


@lru_cache(maxsize=1 << 15)
def _hourly_rates(model: str, settings: Settings, hour: int) -> Rates:
    return rates_for(model, settings, hour * HOUR_MS) or _UNKNOWN


class Bill:
    def __init__(self, tables: Tables, settings: Settings) -> None:
        requests, calls = tables.requests, tables.calls
        hour = requests.time // HOUR_MS
        is_new = changes(hour) | changes(requests.model)
        names = tables.names(requests.model)
        pairs = zip(requests.model[is_new].tolist(), hour[is_new].tolist(), strict=True)
        by_run = np.array([_hourly_rates(names[model], settings, at) for model, at in pairs]).reshape(-1, 4) / 1e6
        on_input, on_read, on_write, on_output = by_run[is_new.cumsum() - 1].T

        self.prompt_tokens: Ints = requests.input + requests.cache_read + requests.cache_write
        self.request_tokens: Ints = self.prompt_tokens + requests.output
        self.request_cost: Floats = (
            requests.input * on_input
            + requests.cache_read * on_read
            + requests.cache_write * on_write
            + requests.output * on_output
        )
        self.request_cost[(requests.has_usage == 0) & (requests.purpose != Purpose.FAILED_ATTEMPT.value)] = math.nan
        self.output_price: Floats = on_output
        self.cache_miss_price: Floats = on_input - on_read

        # The calls of one reply share its request. A nested call cost no request.
        payer = np.where(calls.nested == 0, calls.request, NONE)
        sharers = np.bincount(payer + 1)[payer + 1]
        self.call_tokens: Ints = np.append(self.request_tokens, 0)[payer] // sharers
        self.call_cost: Floats = np.append(self.request_cost, 0)[payer] / sharers
        self.is_priced = tables.count(requests.session, ~np.isnan(self.request_cost)) > 0
        self.call_cost[~self.is_priced[calls.session]] = math.nan
