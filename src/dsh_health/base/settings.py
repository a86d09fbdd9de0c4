"""What a user can set in `dsh-health.toml`. The defaults need no tuning."""

from pathlib import Path
from typing import NamedTuple

from dsh_health.base.language import Language

CONFIG_NAME = "dsh-health.toml"
CURRENCIES = ("USD", "CNY")


class Thresholds(NamedTuple):
    """docs/detectors.md explains each of these."""

    repeat_calls: int = 3
    stale_calls: int = 4
    stale_window: int = 8
    sparse_stale_calls: int = 5
    sparse_stale_window: int = 24
    drift_calls: int = 5
    idle_rounds: int = 4
    long_wait_minutes: int = 30
    degenerate_bytes: int = 1000
    tool_errors: int = 4
    tool_error_rate: float = 0.4
    timeout_rate: float = 0.3
    retries: int = 5
    retry_rate: float = 0.25
    cache_miss_tokens: int = 30_000
    cache_miss_rate: float = 0.5
    compaction_failures: int = 2
    silence_minutes: int = 30


class Rates(NamedTuple):
    """Per million tokens."""

    input: float
    cache_read: float
    cache_write: float
    output: float


class Settings(NamedTuple):
    language: Language = "en"
    currency: str = "USD"
    tariff_ms: int | None = None  # price every request off-peak, by the tariff in force at this Unix time
    thresholds: Thresholds = Thresholds()
    ignored_tools: tuple[str, ...] = ()  # names or glob patterns
    prices: tuple[tuple[str, str, Rates], ...] = ()  # the user's own: model, currency, rates
    holidays: tuple[str, ...] = ()  # more days without peak hours, as YYYY-MM-DD


def nearest_config(folder: Path) -> Path | None:
    candidates = (above / CONFIG_NAME for above in (folder, *folder.parents))
    return next((candidate for candidate in candidates if candidate.is_file()), None)


def load_settings(path: Path | None = None, *, language: Language = "en", currency: str | None = None) -> Settings:
    """With no `path`, the nearest dsh-health.toml from the working directory upward counts, if there is one."""
    if path is None:
        path = nearest_config(Path.cwd())
    settings = Settings(language)
    if path is not None:
        from dsh_health.base.settings_file import read_settings

        settings = read_settings(path, settings)
    return settings._replace(currency=currency.upper()) if currency else settings
