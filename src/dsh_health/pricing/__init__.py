"""What a model charged at a given time. The prices are data, in prices.toml."""

import os
import tomllib
from datetime import UTC, datetime
from functools import cache
from typing import Any

from dsh_health.base.settings import Rates, Settings

__all__ = ["HOUR_MS", "Rates", "rates_for"]

HOUR_MS = 3_600_000  # prices change only on the hour


@cache
def _table() -> dict[str, Any]:
    with open(os.path.join(os.path.dirname(__file__), "prices.toml"), "rb") as file:
        return tomllib.load(file)


def rates_for(model: str, settings: Settings, at_ms: int) -> Rates | None:
    """None when the price is unknown. The user's own prices come first, and have no peak hours."""
    for name, currency, rates in settings.prices:
        if name == model and currency == settings.currency:
            return rates
    at_ms = at_ms if settings.tariff_ms is None else settings.tariff_ms
    tariffs = next((family["tariff"] for family in _table()["family"] if model in family["models"]), None)
    if tariffs is None or at_ms < 0:
        return None
    moment = datetime.fromtimestamp(at_ms // 1000, UTC)
    price = next(tariff for tariff in reversed(tariffs) if tariff.get("from", moment) <= moment).get(settings.currency)
    if price is None:
        return None
    factor = _table()["peak"]["factor"] if settings.tariff_ms is None and _is_peak(moment, settings) else 1
    # DeepSeek bills a write to its cache as a miss.
    return Rates(*(price[bucket] * factor for bucket in ("input", "cache_read", "input", "output")))


def _is_peak(moment: datetime, settings: Settings) -> bool:
    """In peak hours the date is the same in UTC and in Beijing."""
    peak, day = _table()["peak"], moment.date()
    return (
        moment >= peak["from"]
        and moment.hour in peak["hours_utc"]
        and not (day.weekday() >= 5 and day >= peak["weekends_off_peak_from"])
        and day not in peak["holidays"]
        and day.isoformat() not in settings.holidays
    )
