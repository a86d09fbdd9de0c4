"""DeepSeek's dated tariffs. They are data, in prices.toml."""

import os
import tomllib
from datetime import datetime
from functools import cache
from typing import Any

from dsh_health.base.settings import Rates, Settings
from dsh_health.pricing.names import plain, spellings

Tariffs = list[dict[str, Any]]


@cache
def _table() -> dict[str, Any]:
    with open(os.path.join(os.path.dirname(__file__), "prices.toml"), "rb") as file:
        return tomllib.load(file)


def is_deepseek(provider: str) -> bool:
    return provider in _table()["providers"]


@cache
def tariffs_of(model: str) -> Tariffs | None:
    known = {plain(name): family["tariff"] for family in _table()["family"] for name in family["models"]}
    return next((known[name] for name in spellings(model) if name in known), None)


def off_peak_rates(tariffs: Tariffs, moment: datetime, currency: str) -> Rates | None:
    price = next(tariff for tariff in reversed(tariffs) if tariff.get("from", moment) <= moment).get(currency)
    # DeepSeek bills a write to its cache as a miss.
    return price and Rates(price["input"], price["cache_read"], price["input"], price["output"])


def peak_factor(moment: datetime, settings: Settings) -> float:
    """In peak hours the date is the same in UTC and in Beijing."""
    peak, day = _table()["peak"], moment.date()
    is_peak = (
        settings.tariff_ms is None
        and moment >= peak["from"]
        and moment.hour in peak["hours_utc"]
        and not (day.weekday() >= 5 and day >= peak["weekends_off_peak_from"])
        and day not in peak["holidays"]
        and day.isoformat() not in settings.holidays
    )
    return peak["factor"] if is_peak else 1
