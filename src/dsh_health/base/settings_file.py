"""Reading and checking `dsh-health.toml`."""

import math
import tomllib
from collections.abc import Collection
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.settings import CURRENCIES, Rates, Settings, Thresholds

_LEAST = {"repeat_calls": 2, "stale_calls": 2, "stale_window": 2, "drift_calls": 2}
_MOST = 10**9


def read_settings(path: Path, defaults: Settings) -> Settings:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _check_keys("", document, ("currency", "ignored_tools", "holidays", "thresholds", "prices"))
        currency = _currency("currency", document.get("currency", defaults.currency))
        prices = _table("prices", document.get("prices", {}))
        return defaults._replace(
            currency=currency,
            ignored_tools=tuple(_list("ignored_tools", document.get("ignored_tools", []), str, '["my_tool"]')),
            holidays=tuple(map(str, _list("holidays", document.get("holidays", []), date, "[2031-01-01]"))),
            thresholds=_thresholds(document.get("thresholds", {})),
            prices=tuple(_price(model, entry, currency) for model, entry in prices.items()),
        )
    except OSError as error:
        raise HealthError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise HealthError(say(f"{path}: save it as UTF-8", f"{path}：请另存为 UTF-8")) from error
    except (tomllib.TOMLDecodeError, HealthError) as error:
        raise HealthError(f"{path}: {error}") from error


def _expected(key: str, english: str, chinese: str) -> NoReturn:
    raise HealthError(say(f"`{key}` must be {english}", f"`{key}` 必须是{chinese}"))


def _table(key: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        _expected(key, "a table", "一个表")
    return value


def _list(key: str, value: object, item_type: type, example: str) -> list[Any]:
    if not isinstance(value, list) or any(type(item) is not item_type for item in value):
        _expected(key, f"a list like {example}", f"形如 {example} 的列表")
    return value


def _check_keys(prefix: str, table: dict[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            hint = ", ".join(get_close_matches(key, known, 1) or known)
            raise HealthError(
                say(f"unknown key `{prefix}{key}`; try {hint}", f"未知的键 `{prefix}{key}`；可用：{hint}")
            )


def _currency(key: str, value: object) -> str:
    if not isinstance(value, str) or value.upper() not in CURRENCIES:
        _expected(key, '"USD" or "CNY"', ' "USD" 或 "CNY"')
    return value.upper()


def _thresholds(value: object) -> Thresholds:
    table = _table("thresholds", value)
    _check_keys("thresholds.", table, Thresholds._fields)
    for name, number in table.items():
        least = _LEAST.get(name, 1)
        if name.endswith("_rate"):
            if type(number) not in (int, float) or not 0 < number <= 1:
                _expected(f"thresholds.{name}", "above 0 and at most 1", "大于 0 且不超过 1 的数")
        elif type(number) is not int or not least <= number <= _MOST:
            _expected(
                f"thresholds.{name}", f"a whole number from {least} to {_MOST:,}", f" {least} 到 {_MOST:,} 的整数"
            )
    thresholds = Thresholds(**table)
    return thresholds._replace(stale_window=max(thresholds.stale_window, thresholds.stale_calls))


def _price(model: str, value: object, default_currency: str) -> tuple[str, str, Rates]:
    key = f'prices."{model}"'
    entry = _table(key, value)
    if any(isinstance(inner, dict) for inner in entry.values()):
        _expected(
            key,
            'a table of numbers; quote a name that has a dot: [prices."gpt-4.1"]',
            '数字表；带点的名称要加引号：[prices."gpt-4.1"]',
        )
    _check_keys(f"{key}.", entry, (*Rates._fields, "currency"))
    rates = {"cache_read": entry.get("input"), "cache_write": entry.get("input"), **entry}
    for name in ("input", "output", "cache_read", "cache_write"):
        if type(rates.get(name)) not in (int, float) or not 0 <= rates[name] < math.inf:
            _expected(f"{key}.{name}", "a price per million tokens", "每百万 token 的价格")
    currency = _currency(f"{key}.currency", entry.get("currency", default_currency))
    return model, currency, Rates(*(float(rates[name]) for name in Rates._fields))
