"""Reading and checking `dsh-health.toml`."""

import math
import tomllib
from collections.abc import Collection
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn, get_args

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.settings import ANY, CURRENCIES, Billing, OwnPrice, Rates, Settings
from dsh_health.base.thresholds import LEAST

_MOST = 10**9
_KEYS = ("currency", "yuan_per_dollar", "ignored_tools", "holidays", "thresholds", "prices", "providers")


def read_settings(path: Path, defaults: Settings) -> Settings:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _check_keys("", document, _KEYS)
        currency = _currency("currency", document.get("currency", defaults.currency))
        prices, billing = _prices("prices", document, ANY, currency), []
        for name, entry in _table("providers", document.get("providers", {})).items():
            key = f'providers."{name}"'
            _check_keys(f"{key}.", _table(key, entry), ("billing", "prices"))
            prices += _prices(f"{key}.prices", entry, name, currency)
            billing += [(name, _billing(f"{key}.billing", entry["billing"]))] if "billing" in entry else []
        return defaults._replace(
            currency=currency,
            ignored_tools=tuple(_list("ignored_tools", document.get("ignored_tools", []), str, '["my_tool"]')),
            holidays=tuple(map(str, _list("holidays", document.get("holidays", []), date, "[2031-01-01]"))),
            thresholds=_thresholds(document.get("thresholds", {})),
            prices=tuple(prices),
            billing=tuple(billing),
            yuan_per_dollar=_exchange_rate(document.get("yuan_per_dollar")),
        )
    except OSError as error:
        raise HealthError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise HealthError(say("{path}: save it as UTF-8", path=path)) from error
    except (tomllib.TOMLDecodeError, HealthError) as error:
        raise HealthError(f"{path}: {error}") from error


def _expected(key: str, expected: str) -> NoReturn:
    raise HealthError(say("`{key}` must be {expected}", key=key, expected=expected))


def _table(key: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        _expected(key, say("a table"))
    return value


def _list(key: str, value: object, item_type: type, example: str) -> list[Any]:
    if not isinstance(value, list) or any(type(item) is not item_type for item in value):
        _expected(key, say("a list like {example}", example=example))
    return value


def _check_keys(prefix: str, table: dict[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            hint = ", ".join(get_close_matches(key, known, 1) or known)
            raise HealthError(say("unknown key `{prefix}{key}`; try {hint}", prefix=prefix, key=key, hint=hint))


def _currency(key: str, value: object) -> str:
    if not isinstance(value, str) or value.upper() not in CURRENCIES:
        _expected(key, say('"USD" or "CNY"'))
    return value.upper()


def _thresholds(value: object) -> tuple[tuple[str, float], ...]:
    table = _table("thresholds", value)
    _check_keys("thresholds.", table, LEAST)
    for name, number in table.items():
        if (least := LEAST[name]) is None:
            if type(number) not in (int, float) or not 0 < number <= 1:
                _expected(f"thresholds.{name}", say("above 0 and at most 1"))
        elif type(number) is not int or not least <= number <= _MOST:
            _expected(f"thresholds.{name}", say("a whole number from {least} to {most:,}", least=least, most=_MOST))
    return tuple(sorted(table.items()))


def _billing(key: str, value: Billing) -> Billing:
    if value not in get_args(Billing):
        _expected(key, say("one of {choices}", choices=", ".join(f'"{each}"' for each in get_args(Billing))))
    return value


def _exchange_rate(value: float | None) -> float | None:
    if value is not None and (type(value) not in (int, float) or not 0 < value < math.inf):
        _expected("yuan_per_dollar", say("a number above 0"))
    return value


def _prices(key: str, owner: dict[str, Any], provider: str, currency: str) -> list[OwnPrice]:
    entries = _table(key, owner.get("prices", {})).items()
    return [OwnPrice(provider, model, *_price(f'{key}."{model}"', entry, currency)) for model, entry in entries]


def _price(key: str, value: object, default_currency: str) -> tuple[str, Rates]:
    entry = _table(key, value)
    if any(isinstance(inner, dict) for inner in entry.values()):
        _expected(
            key,
            say('a table of numbers; quote a name that has a dot: [prices."gpt-4.1"]'),
        )
    _check_keys(f"{key}.", entry, (*Rates._fields, "currency"))
    rates = {"cache_read": entry.get("input"), "cache_write": entry.get("input"), **entry}
    for name in ("input", "output", "cache_read", "cache_write"):
        if type(rates.get(name)) not in (int, float) or not 0 <= rates[name] < math.inf:
            _expected(f"{key}.{name}", say("a price per million tokens"))
    currency = _currency(f"{key}.currency", entry.get("currency", default_currency))
    return currency, Rates(*(float(rates[name]) for name in Rates._fields))
