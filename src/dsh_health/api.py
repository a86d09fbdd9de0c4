"""The Python API: diagnoses as `pyarrow` tables, ready for DuckDB, Polars and pandas."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from dsh_health.base.errors import HealthError
from dsh_health.base.language import Language, speaking
from dsh_health.base.settings import Settings, load_settings
from dsh_health.queries import report as reporting
from dsh_health.scanning import scan as scanning
from dsh_health.scanning.cluster import on_cluster
from dsh_health.scanning.lookup import locate
from dsh_health.stores import discover
from dsh_health.summary import Report
from dsh_health.views.arrow import LogTables, ScanTables, log_tables, scan_tables

if TYPE_CHECKING:
    from distributed import Client

__all__ = ["HealthError", "LogTables", "ScanTables", "load", "report", "scan"]

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]
Currency = Literal["USD", "CNY"]


def scan(
    root: Paths = (),
    *,
    sqlite: Paths = (),
    config: StrPath | None = None,
    currency: Currency | None = None,
    language: Language = "en",
    cache: bool = True,
    max_scan: int | None = None,
    scheduler: "str | Client | None" = None,
) -> ScanTables:
    """Diagnose every session under `root` and in `sqlite`; with neither, in DSH's own sessions folder.

    `scheduler` is a Dask scheduler's address or a `distributed.Client`, whose workers see the same paths.
    """
    if max_scan is not None and max_scan < 1:
        raise ValueError(f"max_scan must be at least 1, not {max_scan}")
    with speaking(language):
        settings = _settings(config, currency, language)
        run_batches = None if scheduler is None else on_cluster(scheduler)
        found = discover(_paths(root), _paths(sqlite))
        return scan_tables(scanning.scan(found, settings, cache=cache, max_scan=max_scan, run_batches=run_batches))


def load(
    root: Paths = (),
    *,
    sqlite: Paths = (),
    config: StrPath | None = None,
    currency: Currency | None = None,
    language: Language = "en",
) -> LogTables:
    """What `scan` gives, and a row for every call, request and compaction. It reads each log, without the cache."""
    from dsh_health.queries.details import detail_tables  # it loads pyarrow.compute, which `scan` does not need

    with speaking(language):
        settings = _settings(config, currency, language)
        found = discover(_paths(root), _paths(sqlite))
        return log_tables(detail_tables(found.logs, settings), found)


def report(
    session: StrPath,
    root: Paths = (),
    *,
    sqlite: Paths = (),
    config: StrPath | None = None,
    currency: Currency | None = None,
    language: Language = "en",
) -> Report:
    """One session as `dsh-health report --format json` gives it. `session` is an id, a prefix, "latest" or a path."""
    with speaking(language):
        settings = _settings(config, currency, language)
        return reporting.report(locate(os.fspath(session), _paths(root), _paths(sqlite)), settings)


def _paths(given: Paths) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def _settings(config: StrPath | None, currency: Currency | None, language: Language) -> Settings:
    if language not in ("en", "zh"):
        raise ValueError(f"language must be 'en' or 'zh', not {language!r}")
    if currency not in (None, "USD", "CNY"):
        raise ValueError(f"currency must be 'USD' or 'CNY', not {currency!r}")
    path = None if config is None else Path(os.path.expanduser(config))
    return load_settings(path, language=language, currency=currency)
