"""One large file, read by several threads."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import pairwise

from dsh_health._decoder import Batch, LogReader, Refused, StopFlag
from dsh_health.base.cores import results_in_order
from dsh_health.stores.decoding import LOG_FAILURES, Columns, Decoded, Keep, decode, decode_reader
from dsh_health.stores.log import ZSTD_MAGIC, Log

# Small parts are joined while later ones are still being read, and then give their memory to those.
PART_BYTES = 1 << 20
SEARCHED_BYTES = 64 << 10


def decode_in_parts(log: Log, threads: int, keep: Keep, stop: StopFlag) -> Decoded:
    try:
        if keep == 0 and (batch := _resolved_as_read(log, threads, stop)):
            return Decoded(Columns(batch), [log], {})
        return decode_reader(log, _read_in_parts(log, threads, keep, stop))
    except LOG_FAILURES as error:
        return decode([])._replace(failures={log: error})


def _resolved_as_read(log: Log, threads: int, stop: StopFlag) -> Batch | None:
    """None for a log that is forked, damaged, rewound or in one frame."""
    starts, batch = [0, *_guess_boundaries(log)], Batch()
    if len(starts) < 2:
        return None
    ends = [*starts[1:], sys.maxsize]

    def parts() -> Iterator[tuple[LogReader, bool]]:
        reading = (pool.submit(_read_part, log, 0, stop, *stretch) for stretch in zip(starts, ends, strict=True))
        for part, end in zip(results_in_order(reading, threads + 1), ends, strict=True):
            if part is None or end not in (part.settled_offset, sys.maxsize):
                return
            yield part, end == sys.maxsize

    pool = ThreadPoolExecutor(threads)
    try:
        return batch if batch.add_parts(parts()) else None
    finally:
        pool.shutdown(cancel_futures=True)


def _read_in_parts(log: Log, threads: int, keep: Keep, stop: StopFlag) -> LogReader:
    """Later parts start at guessed boundaries, and count only if the reading before them ends exactly there.

    So the events are always those that one thread would find.
    """
    reader = LogReader(keep, stop)
    starts = _guess_boundaries(log) if threads > 1 else []
    pool = ThreadPoolExecutor(threads)
    try:
        parts = pool.map(partial(_read_part, log, keep, stop), starts, [*starts[1:], log.size])
        for previous, start in pairwise([0, *starts]):
            if reader.settled_offset < start:
                reader.read_file(log.path, start)
            if reader.settled_offset <= previous or not reader.is_line_based:
                break  # lines and frames do not end together, so each try would read from the same place again
            part = next(parts)
            if part and reader.settled_offset == start:
                reader.join(part)
    finally:
        pool.shutdown(cancel_futures=True)
    reader.read_file(log.path)
    return reader


def _read_part(log: Log, keep: Keep, stop: StopFlag, start: int, end: int) -> LogReader | None:
    part = LogReader(keep, stop)
    part.skip_to(start)
    with suppress(Refused):  # if the guess was right, the main reader meets the same refusal
        part.read_file(log.path, end)
        return part
    return None


def _guess_boundaries(log: Log) -> list[int]:
    starts = []
    with open(log.path, "rb") as file:
        is_plain = file.read(4) != ZSTD_MAGIC
        for offset in range(PART_BYTES, log.size, PART_BYTES):
            file.seek(offset)
            found = file.read(SEARCHED_BYTES).find(b"\n" if is_plain else ZSTD_MAGIC)
            if found >= 0:
                starts.append(offset + found + is_plain)
    return sorted(set(starts) - {log.size})
