"""Diagnosing every log that was found."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, cast

from dsh_health.base import clock
from dsh_health.base.errors import HealthError
from dsh_health.base.language import say, speaking
from dsh_health.base.settings import Settings
from dsh_health.detectors.wording import worded
from dsh_health.diagnose.overdue import as_of
from dsh_health.scanning.cache import SummaryCache, settle
from dsh_health.scanning.copies import without_copies
from dsh_health.stores import Discovery, Log
from dsh_health.summary import Diagnosed, Scan, Summary, Unreadable

if TYPE_CHECKING:
    from dsh_health.stores.decoding import Decoded

RunBatches = Callable[[list[list[Log]], Settings], Iterable[list[Diagnosed]]]
"""Gives what `batch.summarise` does for each batch, in order, wherever it likes."""

REMOTE_THREADS = 32  # batches for a cluster are cut as for this many cores


def scan(
    found: Discovery,
    settings: Settings,
    *,
    cache: bool = True,
    max_scan: int | None = None,
    threads: int | None = None,
    now_ms: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    run_batches: RunBatches | None = None,
    runs_are_over: bool = False,
) -> Scan:
    """`progress` is told how many of how many logs are done. If `runs_are_over`, an open turn is a dead one."""
    with speaking(settings.language):
        logs = found.logs[:max_scan]
        stored = SummaryCache(found.searched, settings) if cache else None
        results: dict[Log, Diagnosed] = cast("dict[Log, Diagnosed]", stored.look_up(logs) if stored else {})
        unsettled: set[Log] = set()
        if missing := [log for log in logs if log not in results] if len(results) < len(logs) else []:
            unsettled = settle(missing) if stored else set()
            for batch in _diagnosed(missing, settings, threads, run_batches):
                results |= batch
                if progress:
                    progress(len(results), len(logs))
        if stored:
            stored.store(
                {log: results[log] for log in missing if "error" not in results[log] and log not in unsettled},
                found.logs,
            )
        scanned = assemble(results.values(), settings, now_ms, runs_are_over=runs_are_over)
        notes = [*found.notes, *scanned.notes]
        if left_out := len(found.logs) - len(logs):
            notes.append(
                say(
                    "Left out the {left_out:least recently modified log(s)}, past the limit of {count:,}.",
                    left_out=left_out,
                    count=len(logs),
                )
            )
        return Scan(scanned.sessions, [*found.unreadable, *scanned.unreadable], notes)


def remembered(log: Log, settings: Settings) -> Summary | None:
    """From the cache alone."""
    found = SummaryCache([log.path], settings).look_up([log])
    return only_session(assemble(found.values(), settings)) if found else None


def assemble(
    results: Iterable[Diagnosed], settings: Settings, now_ms: int | None = None, *, runs_are_over: bool = False
) -> Scan:
    """Each session once, as of now, and in an order that owes nothing to threads or the cache."""
    now_ms = clock.now_ms() if now_ms is None else now_ms
    summaries: list[Summary] = []
    unreadable: list[Unreadable] = []
    for result in results:
        (unreadable if "error" in result else summaries).append(result)  # type: ignore[arg-type]
    sessions, notes = without_copies(summaries, settings)
    return Scan(
        [worded(as_of(summary, now_ms, runs_are_over=runs_are_over)) for summary in sessions],
        sorted(unreadable, key=lambda u: u["path"]),
        notes,
    )


def only_session(of_one_log: Scan) -> Summary:
    if of_one_log.unreadable:
        raise HealthError(f"{of_one_log.unreadable[0]['path']}: {of_one_log.unreadable[0]['error']}")
    return {**of_one_log.sessions[0]}


def _diagnosed(
    logs: list[Log], settings: Settings, threads: int | None, run_batches: RunBatches | None
) -> Iterator[dict[Log, Diagnosed]]:
    from dsh_health.scanning.threads import finishing, into_batches

    if run_batches:
        batches = into_batches(logs, REMOTE_THREADS)
        for batch, results in zip(batches, run_batches(batches, settings), strict=True):
            yield dict(zip(batch, results, strict=True))
        return

    def finish(decoded: "Decoded") -> dict[Log, Diagnosed]:
        from dsh_health.diagnose.batch import diagnose

        return diagnose(decoded, settings).results

    with finishing(logs, finish, threads) as finished:
        import_module("dsh_health.diagnose.batch")  # numpy loads while the first batches are decoded
        yield from finished
