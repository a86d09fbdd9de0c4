"""One large file, read by several threads."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import pairwise

from dsh_health._decoder import LogReader, Refused, StopFlag
from dsh_health.stores.decoding import LOG_FAILURES, Decoded, Keep, decode, decode_reader
from dsh_health.stores.log import ZSTD_MAGIC, Log

# Small parts are joined while later ones are still being read, and then give their memory to those.
PART_BYTES = 2 << 20
SEARCHED_BYTES = 64 << 10


def decode_in_parts(log: Log, threads: int, keep: Keep, stop: StopFlag) -> Decoded:
    try:
        return decode_reader(log, _read_in_parts(log, threads, keep, stop))
    except LOG_FAILURES as error:
        return decode([])._replace(failures={log: error})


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
            if reader.settled_offset == start:
                reader.join(part)
    finally:
        pool.shutdown(cancel_futures=True)
    reader.read_file(log.path)
    return reader


def _read_part(log: Log, keep: Keep, stop: StopFlag, start: int, end: int) -> LogReader:
    part = LogReader(keep, stop)
    part.skip_to(start)
    with suppress(Refused):  # if the guess was right, the main reader meets the same refusal
        part.read_file(log.path, end)
    return part


def _guess_boundaries(log: Log) -> list[int]:
    starts = []
    with open(log.path, "rb") as file:
        is_plain = file.read(4) != ZSTD_MAGIC
        for offset in range(PART_BYTES, log.size, PART_BYTES):
            file.seek(offset)
            found = file.read(SEARCHED_BYTES).find(b"\n" if is_plain else ZSTD_MAGIC)
            if found >= 0:
                starts.append(offset + found + is_plain)
    return starts
