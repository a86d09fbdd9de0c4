"""What a provider charged for a model at a given time."""

from datetime import UTC, datetime
from typing import NamedTuple

from dsh_health.base.settings import ANY, Billing, Rates, Settings
from dsh_health.pricing import deepseek, names

__all__ = ["HOUR_MS", "Price", "Rates", "billing_of", "price_of"]

HOUR_MS = 3_600_000  # prices change only on the hour
_NOTHING = Rates(0, 0, 0, 0)


class Price(NamedTuple):
    rates: Rates
    is_estimated: bool = False  # it is neither the provider's own nor the user's
    peak_factor: float = 1  # already in the rates
    tiers: tuple[tuple[int, Rates], ...] = ()  # other rates, for prompts from these sizes up


def billing_of(provider: str, model: str, settings: Settings) -> Billing | None:
    """What the settings say, or else what the names do."""
    stated = next((billing for name, billing in settings.billing if name.lower() == provider.lower()), None)
    return stated or ("local" if names.is_local(provider, model) else None)


def price_of(provider: str, model: str, settings: Settings, at_ms: int) -> Price | None:
    """None when the price is unknown. The user's own prices come first, and have no peak hours."""
    billing = billing_of(provider, model, settings)
    rates = _users_rates(provider, model, settings) or (_NOTHING if billing == "flat" else None)
    if rates := rates or _users_rates(ANY, model, settings):
        return Price(rates)
    at_ms = at_ms if settings.tariff_ms is None else settings.tariff_ms
    if billing == "local" or at_ms < 0 or not model:
        return None
    if names.is_free(model):
        return Price(_NOTHING, is_estimated=True)
    moment = datetime.fromtimestamp(at_ms // 1000, UTC)
    if price := _list_price(provider, model, settings, moment):
        return price._replace(is_estimated=price.is_estimated if billing is None else billing == "reseller")
    if settings.currency == "CNY" and settings.yuan_per_dollar:
        price = _list_price(provider, model, settings._replace(currency="USD"), moment)
        return price and _times(price, settings.yuan_per_dollar)._replace(is_estimated=True)
    return None


def _users_rates(provider: str, model: str, settings: Settings) -> Rates | None:
    own = [p for p in settings.prices if p.provider.lower() == provider.lower() and p.currency == settings.currency]
    if not own:
        return None
    by_name = {names.bare(price.model): price.rates for price in own} | {price.model: price.rates for price in own}
    return next((by_name[name] for name in (model, *names.spellings(model), ANY) if name in by_name), None)


def _list_price(provider: str, model: str, settings: Settings, moment: datetime) -> Price | None:
    if tariffs := deepseek.tariffs_of(model):
        rates, factor = (
            deepseek.off_peak_rates(tariffs, moment, settings.currency),
            deepseek.peak_factor(moment, settings),
        )
        return rates and _times(Price(rates, not deepseek.is_deepseek(provider), factor), factor)
    if settings.currency != "USD":
        return None
    from dsh_health.pricing import listed

    listings = listed.find(provider, model)
    if tiers := listed.tiers(listings, moment):
        return Price(tiers[0][1], not listings[0].is_own, tiers=tuple(tiers[1:]))
    return None


def _times(price: Price, factor: float) -> Price:
    def scaled(rates: Rates) -> Rates:
        return Rates(*(rate * factor for rate in rates))

    return price._replace(rates=scaled(price.rates), tiers=tuple((size, scaled(r)) for size, r in price.tiers))
