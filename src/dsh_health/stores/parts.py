"""One large file, read by several threads."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from dsh_health._decoder import LogReader, Refused, StopFlag
from dsh_health.stores.decoding import LOG_FAILURES, Decoded, decode, decode_reader
from dsh_health.stores.log import ZSTD_MAGIC, Log

SMALLEST_PART = 2 << 20
SEARCHED_BYTES = 256 << 10


def decode_in_parts(log: Log, threads: int, keep: int, stop: StopFlag) -> Decoded:
    try:
        return decode_reader(log, _read_in_parts(log, threads, keep, stop))
    except LOG_FAILURES as error:
        return decode([])._replace(failures={log: error})


def _read_in_parts(log: Log, threads: int, keep: int, stop: StopFlag) -> LogReader:
    """Later parts start at guessed boundaries, and count only if the reading before them ends exactly there.

    So the events are always those that one thread would find.
    """
    reader = LogReader(keep, stop)
    starts = _guess_boundaries(log, min(threads, log.size // SMALLEST_PART))
    if starts:
        ends = [*starts[1:], log.size]
        with ThreadPoolExecutor(len(starts)) as pool:
            spans = zip(starts, ends, strict=True)
            parts = [pool.submit(_read_part, log, start, end, keep, stop) for start, end in spans]
            for start, part in zip(starts, parts, strict=True):
                reader.read_file(log.path, start)
                if reader.settled_offset == start and reader.is_line_based:
                    reader.join(part.result())
    reader.read_file(log.path)
    return reader


def _read_part(log: Log, start: int, end: int, keep: int, stop: StopFlag) -> LogReader:
    part = LogReader(keep, stop)
    part.skip_to(start)
    with suppress(Refused):  # if the guess was right, the main reader meets the same refusal
        part.read_file(log.path, end)
    return part


def _guess_boundaries(log: Log, parts: int) -> list[int]:
    starts = []
    with open(log.path, "rb") as file:
        is_plain = file.read(4) != ZSTD_MAGIC
        for part in range(1, parts):
            offset = file.seek(log.size * part // parts)
            found = file.read(SEARCHED_BYTES).find(b"\n" if is_plain else ZSTD_MAGIC)
            if found >= 0:
                starts.append(offset + found + is_plain)
    return starts
