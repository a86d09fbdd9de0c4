"""Limits as people type them. Each function raises ValueError with the forms that it takes."""

import re

from dsh_health.base.language import say

_NUMBER = r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d{1,15}(?:_\d{3})*)(?:\.\d+)?|\.\d+"
_SECONDS = {
    **dict.fromkeys(("", "s", "sec", "second", "seconds", "秒"), 1),
    **dict.fromkeys(("m", "min", "minute", "minutes", "分", "分钟"), 60),
    **dict.fromkeys(("h", "hour", "hours", "小时"), 3600),
}
_COUNTS = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "万": 10**4}


def scaled(value: object, units: dict[str, int]) -> float:
    """A number with one of `units` after it, or 0 if it is anything else."""
    found = re.fullmatch(rf"({_NUMBER})\s*(\D*)", str(value).strip().lower())
    return float(found[1].replace(",", "")) * units.get(found[2], 0) if found else 0


def parse_seconds(value: object) -> float:
    if seconds := scaled(value, _SECONDS):
        return seconds
    raise ValueError(say("{value!r} is not a time such as 90s, 10m or 1.5h", value=value))


def parse_count(value: object) -> int:
    count = scaled(value, _COUNTS)
    if count >= 1 and abs(count - round(count)) < 1e-6:
        return round(count)
    raise ValueError(say("{value!r} is not a count such as 500k or 2M", value=value))
