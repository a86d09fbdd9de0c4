"""A stretch of a large log, found by bisection. Frames and lines are independent, and seqs and turns rise."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from dsh_health._decoder import DamageKind, LogReader, Sieve, positions
from dsh_health.stores.decoding import Columns, decode_reader
from dsh_health.stores.log import Log

STRIDE = 256 << 10  # stored bytes between the places that are probed
PROBE_BYTES = (16 << 10, STRIDE, 16 * STRIDE)  # a longer one is tried when a long line or frame hides every event
LOOK_AHEAD = 1.3  # each probe for a rewind lies this much further on than the one before


class Place(NamedTuple):
    seq: int
    turn: int


class Stretch(NamedTuple):
    field: Literal["seq", "turn"]
    first: int
    last: int


class Window(NamedTuple):
    """The passages of a log from `first_seq` on. Before it, only the start of the log was read, for its header."""

    columns: Columns
    first_seq: int = 0
    reaches_end: bool = True


def window_around(log: Log, stretch: Stretch, margin: int) -> Window | None:
    """`stretch`, and at least `margin` strides on either side. None if only a whole reading can tell."""
    strides = range(math.ceil(log.size / STRIDE))
    field = Place._fields.index(stretch.field)

    @cache
    def places_at(stride: int) -> list[Place]:
        return _probe(log, stride * STRIDE, PROBE_BYTES)

    def first_stride_from(value: int) -> int:
        # Where a probe finds nothing, it is safe to start earlier.
        return bisect_left(strides, True, key=lambda stride: all(p[field] >= value for p in places_at(stride)[:1]))

    start = max(0, first_stride_from(stretch.first) - 1 - margin)
    while start and not places_at(start):
        start -= 1
    reader = LogReader(Sieve())
    if start:
        reader.read_file(log.path, PROBE_BYTES[0])
        reader.skip_to(start * STRIDE)
    end = max(start + 1, first_stride_from(stretch.last + 1))
    while True:
        reader.read_file(log.path, (end + margin) * STRIDE)
        read = positions(reader)
        if end >= len(strides) or (read and read[1][field] > stretch.last):
            break
        end += end - start
    # A writer that went back to a seq of this stretch made it a dead branch, however much later it did so.
    ahead = {round(LOOK_AHEAD**power) for power in range(int(math.log(len(strides) + 1, LOOK_AHEAD)) + 2)}
    later = [places_at(end + distance)[:1] for distance in sorted({0, *ahead}) if end + distance < len(strides) - 2]
    later.append(_probe(log, max(0, len(strides) - 2) * STRIDE, [log.size]))
    seqs = [place.seq for places in later for place in places]
    columns = decode_reader(log, reader).columns
    if seqs != sorted(seqs) or DamageKind.SEQ_REWIND in columns.column("damage", "kind"):
        return None
    return Window(columns, places_at(start)[0].seq if start else 0, end + margin >= len(strides))


def _probe(log: Log, offset: int, sizes: Sequence[int]) -> list[Place]:
    """The first and last place read. The frame or line that `offset` cuts is skipped like any damage."""
    reader = LogReader()
    reader.skip_to(offset)
    for size in sizes:
        reader.read_file(log.path, offset + size)
        if read := positions(reader):
            return [Place(*place) for place in read]
    return []
