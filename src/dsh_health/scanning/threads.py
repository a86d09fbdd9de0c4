"""Decoding many logs on all cores. Each thread also finishes its batch, while that is still in its cache."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import copy_context
from itertools import groupby
from typing import TypeVar

from dsh_health._decoder import StopFlag
from dsh_health.base.cores import usable_cores
from dsh_health.stores import Log
from dsh_health.stores.decoding import Decoded, Keep, decode

# Each batch costs some milliseconds of array calls, so batches start large and shrink until all threads end together.
MOST_BYTES = 40 << 20
FEWEST_BYTES = 4 << 20
BYTES_PER_LOG = 8 << 10  # opening a log costs about as much as decoding this
SPLIT_FROM_BYTES = 4 << 20
REUSED_BYTES = 30 << 20

_Finished = TypeVar("_Finished")


def into_batches(logs: list[Log], threads: int) -> list[list[Log]]:
    """The largest files first. The sessions of one archive or database stay together."""
    members = sorted((log for log in logs if log.kind != "file"), key=lambda log: log.path)
    ordered = members + sorted((log for log in logs if log.kind == "file"), key=lambda log: -log.size)
    remaining = sum(log.size for log in logs) + BYTES_PER_LOG * len(logs)
    batches: list[list[Log]] = []
    for _, of_one_kind in groupby(ordered, lambda log: log.kind):
        room = 0
        for log in of_one_kind:
            if room <= 0:
                batches.append([])
                room = max(FEWEST_BYTES, min(MOST_BYTES, 2 * remaining // (3 * threads)))
            batches[-1].append(log)
            room -= log.size + BYTES_PER_LOG
            remaining -= log.size + BYTES_PER_LOG
    return batches


def decoding(logs: list[Log], threads: int | None = None, keep: Keep = 0) -> AbstractContextManager[Iterator[Decoded]]:
    return finishing(logs, lambda decoded: decoded, threads, keep)


@contextmanager
def finishing(
    logs: list[Log], finish: Callable[[Decoded], _Finished], threads: int | None = None, keep: Keep = 0
) -> Iterator[Iterator[_Finished]]:
    """Decoding starts at once, and stops when the block ends, as on Ctrl-C."""
    threads = threads or usable_cores()
    batches, total = into_batches(logs, threads), sum(log.size for log in logs)
    # Rows come from SQLite under the GIL, and its locks cost less in a process that has only one thread.
    if (total < FEWEST_BYTES and len(batches) <= 1) or all(log.kind == "sqlite" for log in logs):
        yield (finish(decode(batch, keep=keep)) for batch in batches)
        return
    from concurrent.futures import ThreadPoolExecutor

    stop = StopFlag()
    if total > MOST_BYTES and len(batches) > 1:
        bytes(REUSED_BYTES)  # having freed this, glibc keeps smaller blocks for the next batch, and saves page faults

    def work(batch: list[Log]) -> _Finished:
        first = batch[0]
        # A file that is most of the work would leave the other cores idle.
        if len(batch) == 1 and first.kind == "file" and first.size >= max(SPLIT_FROM_BYTES, total // (2 * threads)):
            from dsh_health.stores.parts import decode_in_parts

            return finish(decode_in_parts(first, threads, keep, stop))
        return finish(decode(batch, keep=keep, stop=stop))

    pool = ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(copy_context().run, work, batch) for batch in batches][::-1]
        yield (futures.pop().result() for _ in batches)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
