"""What a user can set in `dsh-health.toml`. The defaults need no tuning."""

from typing import Literal, NamedTuple

from dsh_health.base.language import Language

CURRENCIES = ("USD", "CNY")
ANY = "*"  # provider or model

Billing = Literal["flat", "local", "list-price", "reseller"]


class Rates(NamedTuple):
    """Per million tokens."""

    input: float
    cache_read: float
    cache_write: float
    output: float


class OwnPrice(NamedTuple):
    provider: str
    model: str
    currency: str
    rates: Rates


class Settings(NamedTuple):
    language: Language = "en"
    currency: str = "USD"
    tariff_ms: int | None = None  # price every request off-peak, by the tariff in force at this Unix time
    thresholds: tuple[tuple[str, float], ...] = ()  # those that the user has moved, by name
    ignored_tools: tuple[str, ...] = ()  # names or glob patterns
    prices: tuple[OwnPrice, ...] = ()
    billing: tuple[tuple[str, Billing], ...] = ()  # by provider
    yuan_per_dollar: float | None = None  # for models that have no list price in yuan
    dearest: int = 1  # how many of its dearest single things a summary names at least
    holidays: tuple[str, ...] = ()  # more days without peak hours, as YYYY-MM-DD
