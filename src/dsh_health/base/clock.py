"""The present time, which `$DSH_HEALTH_NOW` can set."""

import os
import time

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say


def now_ms() -> int:
    text = os.environ.get("DSH_HEALTH_NOW")
    if not text:
        return time.time_ns() // 1_000_000
    from datetime import datetime

    try:
        return round(datetime.fromisoformat(text).timestamp() * 1000)
    except ValueError:
        example = "2026-10-01T08:00:00Z"
        english = f"$DSH_HEALTH_NOW is {text!r}, not a time like {example}."
        raise HealthError(say(english, f"$DSH_HEALTH_NOW 的值是 {text!r}，应为 {example} 这样的时间。")) from None


def span(milliseconds: int) -> str:
    """A length of time, in the largest unit that gives at least two."""
    for unit_ms, english, chinese in ((86_400_000, "days", "天"), (3_600_000, "h", "小时"), (60_000, "min", "分钟")):
        if milliseconds >= 2 * unit_ms:
            return f"{round(milliseconds / unit_ms):,} {say(english, chinese)}"
    return f"{max(0, milliseconds) / 1000:.{milliseconds < 10_000:d}f} {say('s', '秒')}"
