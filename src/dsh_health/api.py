"""The Python API: diagnoses as `pyarrow` tables, ready for DuckDB, Polars and pandas."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from dsh_health.base.configuration import load_settings
from dsh_health.base.errors import HealthError
from dsh_health.base.language import Language, speaking
from dsh_health.base.settings import Settings
from dsh_health.queries import report as reporting
from dsh_health.queries.cost import Explanation, explain, of_one_log
from dsh_health.queries.errors import Errors, recurring_errors
from dsh_health.queries.grep import Query, Search, kinds_in, search
from dsh_health.queries.grep_pattern import Pattern
from dsh_health.queries.transcript import Transcript, stretch_of, transcript
from dsh_health.scanning import scan as scanning
from dsh_health.scanning.cluster import on_cluster
from dsh_health.scanning.lookup import Located, locate
from dsh_health.stores import Discovery, discover
from dsh_health.summary import Report
from dsh_health.views.arrow import LogTables, ScanTables, benchmark_tables, log_tables, scan_tables

if TYPE_CHECKING:
    from distributed import Client

    from dsh_health.repairing.repair import Repair

__all__ = [
    "HealthError",
    "LogTables",
    "ScanTables",
    "cost",
    "errors",
    "grep",
    "load",
    "repair",
    "report",
    "scan",
    "show",
]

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
    outcomes: StrPath | None = None,
) -> ScanTables:
    """Diagnose every session under `root` and in `sqlite`; with neither, in DSH's own sessions folder.

    `scheduler` is a Dask scheduler's address or a `distributed.Client`, whose workers see the same paths.
    `outcomes` is a benchmark's table of results, or a Harbor job folder, which is also the default `root`.
    """
    if max_scan is not None and max_scan < 1:
        raise ValueError(f"max_scan must be at least 1, not {max_scan}")
    if max_scan is not None and outcomes is not None:
        raise ValueError("give max_scan or outcomes, not both")
    with speaking(language):
        settings = _settings(config, currency, language)
        run_batches = None if scheduler is None else on_cluster(scheduler)
        source = None if outcomes is None else Path(os.path.expanduser(outcomes))
        roots, databases = _paths(root), _paths(sqlite)
        found = discover([source] if source and source.is_dir() and not (roots or databases) else roots, databases)
        scanned = scanning.scan(
            found, settings, cache=cache, max_scan=max_scan, run_batches=run_batches, runs_are_over=source is not None
        )
        if source is None:
            return scan_tables(scanned)
        from dsh_health.compare.benchmark import benchmark_of

        return benchmark_tables(scanned, benchmark_of(source, scanned.sessions, scanned, settings.currency))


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
        found = _discover(root, sqlite)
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
        return reporting.report(_locate(session, root, sqlite), settings)


def show(
    session: StrPath,
    root: Paths = (),
    *,
    seq: int | tuple[int, int] | None = None,
    turn: int | None = None,
    context: int = 0,
    full: bool = False,
    sqlite: Paths = (),
    config: StrPath | None = None,
    currency: Currency | None = None,
    language: Language = "en",
) -> Transcript:
    """A session's events, as `dsh-health show --format json` gives them. `seq` may be (first, last)."""
    if seq is not None and turn is not None:
        raise ValueError("give seq or turn, not both")
    seqs = (seq, seq) if isinstance(seq, int) else seq
    if context < 0 or (seqs and not 0 <= seqs[0] <= seqs[1]):
        raise ValueError("seq and context must not be negative, and a range must rise")
    with speaking(language):
        log = _locate(session, root, sqlite).log
        return transcript(
            log, _settings(config, currency, language), stretch_of(seqs, turn), context=context, full=full
        )


def grep(
    pattern: str,
    root: Paths = (),
    *,
    fixed: bool = False,
    ignore_case: bool = False,
    within: str | Iterable[str] = (),
    first_only: bool = False,
    sqlite: Paths = (),
    language: Language = "en",
) -> Search:
    """Matching lines, as `dsh-health grep --format json` gives them. `within` is `--in`, and `first_only` `-l`."""
    with speaking(language):
        kinds = kinds_in([within] if isinstance(within, str) else within)
        query = Query(Pattern(pattern, fixed=fixed, ignore_case=ignore_case), kinds, first_only)
        return search(_discover(root, sqlite), query, _settings(None, None, language))


def errors(
    root: Paths = (),
    *,
    sqlite: Paths = (),
    config: StrPath | None = None,
    currency: Currency | None = None,
    language: Language = "en",
    cache: bool = True,
) -> Errors:
    """Failed calls grouped by cause, as `dsh-health errors --format json` gives them."""
    with speaking(language):
        settings = _settings(config, currency, language)
        scanned = scanning.scan(_discover(root, sqlite), settings, cache=cache)
        return recurring_errors(scanned, settings.currency)


def cost(
    session: StrPath | None = None,
    root: Paths = (),
    *,
    sqlite: Paths = (),
    config: StrPath | None = None,
    currency: Currency | None = None,
    language: Language = "en",
    cache: bool = True,
) -> Explanation:
    """The bill of one session, or of all, as `dsh-health cost --format json` gives it."""
    with speaking(language):
        settings = _settings(config, currency, language)
        if session is None:
            scanned = scanning.scan(_discover(root, sqlite), settings, cache=cache)
        else:
            scanned = of_one_log(_locate(session, root, sqlite).log, settings)
        return explain(scanned, settings.currency)


def repair(
    session: StrPath,
    root: Paths = (),
    *,
    out: StrPath | None = None,
    apply: bool = False,
    undo: bool = False,
    language: Language = "en",
) -> "Repair":
    """What `dsh-health repair --format json` gives. Without `out`, `apply` or `undo`, it only explains."""
    from dsh_health.repairing import repair as repairing

    if (out is not None) + apply + undo > 1:
        raise ValueError("give only one of out, apply and undo")
    with speaking(language):
        folder = None if out is None else Path(os.path.expanduser(out))
        return repairing.repair(_locate(session, root), out=folder, apply=apply, undo=undo)


def _discover(root: Paths, sqlite: Paths) -> Discovery:
    return discover(_paths(root), _paths(sqlite))


def _locate(session: StrPath, root: Paths, sqlite: Paths = ()) -> Located:
    return locate(os.fspath(session), _paths(root), _paths(sqlite))


def _paths(given: Paths) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def _settings(config: StrPath | None, currency: Currency | None, language: Language) -> Settings:
    if language not in ("en", "zh"):
        raise ValueError(f"language must be 'en' or 'zh', not {language!r}")
    if currency not in (None, "USD", "CNY"):
        raise ValueError(f"currency must be 'USD' or 'CNY', not {currency!r}")
    path = None if config is None else Path(os.path.expanduser(config))
    return load_settings(path, language=language, currency=currency)
