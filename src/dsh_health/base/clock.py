"""The present time, which `$DSH_HEALTH_NOW` can set."""

import os
import time

from dsh_health.base.errors import HealthError
from dsh_health.base.language import Message, defer, say, word


def now_ms() -> int:
    text = os.environ.get("DSH_HEALTH_NOW")
    if not text:
        return time.time_ns() // 1_000_000
    from datetime import datetime

    try:
        return round(datetime.fromisoformat(text).timestamp() * 1000)
    except ValueError:
        example = "2026-10-01T08:00:00Z"
        raise HealthError(
            say("$DSH_HEALTH_NOW is {text!r}, not a time like {example}.", text=text, example=example)
        ) from None


def span(milliseconds: int) -> str:
    return word(deferred_span(milliseconds))


def deferred_span(milliseconds: int) -> Message:
    """A length of time, in the largest unit that gives at least two."""
    if (days := milliseconds / 86_400_000) >= 2:
        return defer("{days:,.0f} days", days=days)
    if (hours := milliseconds / 3_600_000) >= 2:
        return defer("{hours:.0f} h", hours=hours)
    if (minutes := milliseconds / 60_000) >= 2:
        return defer("{minutes:.0f} min", minutes=minutes)
    seconds = f"{max(0, milliseconds) / 1000:.{milliseconds < 10_000:d}f}"
    return defer("{seconds} s", seconds=seconds)
