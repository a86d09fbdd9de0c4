"""Numbers as people read them."""

from dsh_health.base.language import say

_SYMBOLS = {"USD": "$", "CNY": "¥"}


def compact(number: float) -> str:
    """About three digits: 950, 52.0k, 1.24M."""
    if abs(number) < 999.5:
        return f"{number:.0f}"
    return _scaled(number / 1000, ("k", "M", "B", "T"))


def size(byte_count: int) -> str:
    return f"{byte_count} B" if byte_count < 1000 else _scaled(byte_count / 1000, (" kB", " MB", " GB", " TB"))


def _scaled(number: float, units: tuple[str, ...]) -> str:
    if abs(number) >= 999.5 and len(units) > 1:
        return _scaled(number / 1000, units[1:])
    decimals = 2 if abs(number) < 9.995 else 1 if abs(number) < 99.95 else 0
    return f"{number:.{decimals}f}{units[0]}"


def money(amount: float | None, currency: str) -> str:
    """A cost. Neither an unknown one nor a tiny one ever looks like zero."""
    if amount is None:
        return say("unknown")
    symbol = _SYMBOLS.get(currency, f"{currency} ")
    if amount < 0:
        return "-" + money(-amount, currency)
    if 0 < amount < 0.00005:
        return f"<{symbol}0.0001"
    return f"{symbol}{amount:.4f}" if 0 < amount < 0.99995 else f"{symbol}{amount:,.2f}"


def percent(part: float, whole: float) -> str:
    """A share, which reads 0% or 100% only when it is."""
    if not whole:
        return "-"
    share = part / whole
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def duration(milliseconds: float) -> str:
    """The two largest units: 4.2s, 3m 05s, 2h 10m, 3d 4h."""
    if milliseconds < 9950:
        return f"{milliseconds / 1000:.1f}" + say("s")
    minutes, seconds = divmod(round(milliseconds / 1000), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return say("{days}d {hours}h", days=days, hours=hours)
    if hours:
        return say("{hours}h {minutes:02}m", hours=hours, minutes=minutes)
    if minutes:
        return say("{minutes}m {seconds:02}s", minutes=minutes, seconds=seconds)
    return say("{seconds}s", seconds=seconds)


def age(milliseconds: float) -> str:
    """The largest unit alone: 5m, 3h, 12d."""
    minutes = int(milliseconds // 60_000)
    if minutes < 1:
        return say("now")
    if minutes < 60:
        return say("{minutes}m", minutes=minutes)
    return say("{minutes}h", minutes=minutes // 60) if minutes < 2880 else f"{minutes // 1440}" + say("d")
