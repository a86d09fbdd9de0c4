"""A log's bytes to its rows, behind any damage too, and how DSH itself would take each of them."""

import json
import re
from collections.abc import Iterator
from enum import Enum, auto
from io import BytesIO
from typing import Any, NamedTuple, TypeGuard

from zstandard import ZstdDecompressor, ZstdError

from dsh_health.stores.log import ZSTD_MAGIC
from dsh_health.stores.opening import TORN, frame_end

Json = dict[str, Any]

SAFE_INTEGER = 2**53
_SLICE_BYTES = 4096
_MANY_LINES = 64  # a failed frame with this many is a whole history, not one write: keeping it beats losing it
_ROW_START = re.compile(r'\{\s*"type"\s*:\s*"[^"]{1,200}"\s*,\s*"(?:seq0?|version)"')
_BLANK = re.compile(r"[\s\ufeff]*")


class Zone(Enum):
    VERIFIED = auto()  # a whole frame
    TAIL = auto()  # a plain log, or a torn frame: DSH may drop a bad end of it in silence
    UNVERIFIED = auto()  # a corrupt frame
    HIDDEN = auto()  # behind what DSH takes for the end


class Found(NamedTuple):
    """A row, or junk."""

    row: Json | None
    zone: Zone
    offset: int  # of its frame; 0 in a plain log
    is_whole_line: bool = False
    size: int = 0  # of junk, without blanks
    digest: int = 0
    is_unended: bool = False  # junk that no line end follows


class _Piece(NamedTuple):
    text: bytes
    zone: Zone
    offset: int
    skipped: int = 0  # bytes of the file that gave no text


def _number(text: str) -> float | int:
    """JavaScript does not tell 1.0 from 1."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < SAFE_INTEGER else number


def _no_constant(name: str) -> None:
    raise ValueError(name)


_JSON = json.JSONDecoder(parse_float=_number, parse_constant=_no_constant)


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def to_line(row: Json) -> bytes:
    return f"{to_json(row)}\n".encode(errors="backslashreplace")  # which is JSON's escape for a lone surrogate


def is_compressed(data: bytes) -> bool:
    return ZSTD_MAGIC in data  # no UTF-8 text holds these bytes


def read_rows(data: bytes) -> Iterator[Found]:
    pending: list[bytes] = []  # the start of a line that goes on in the next frame
    junk: list[bytes] = []  # lines that are no rows, searched together since a row may be spread over them
    zone, offset = Zone.VERIFIED, 0
    for piece in _frames(data) if is_compressed(data) else [_Piece(data, Zone.TAIL, 0)]:
        if piece.zone != zone or piece.skipped:
            yield from _rows_in_junk(junk, zone, offset)
            yield from _rows_in_junk(pending, zone if zone == Zone.VERIFIED else Zone.HIDDEN, offset)
        zone, offset = piece.zone, piece.offset
        if piece.skipped:
            yield Found(None, zone, offset, size=piece.skipped)
        for line in BytesIO(piece.text):
            pending.append(line)
            if not line.endswith(b"\n"):
                continue
            whole = b"".join(pending)
            pending.clear()
            if (row := _parsed(whole)) is None:
                junk.append(whole)
            else:
                yield from _rows_in_junk(junk, zone, offset) if junk else ()
                yield Found(row, zone, offset, is_whole_line=True, digest=hash(whole))
    yield from _rows_in_junk(junk, zone, offset)
    yield from _rows_in_junk(pending, zone if zone == Zone.VERIFIED else Zone.HIDDEN, offset)


def _parsed(line: bytes) -> Json | None:
    try:
        row = _JSON.decode(line.decode(errors="replace"))
    except ValueError:
        return None
    return row if _is_row(row) else None


def _is_row(value: object) -> TypeGuard[Json]:
    return isinstance(value, dict) and isinstance(value.get("type"), str)


def _rows_in_junk(lines: list[bytes], zone: Zone, offset: int) -> Iterator[Found]:
    """Empties `lines`."""
    if not lines:
        return
    text = b"".join(lines).decode(errors="replace")
    lines.clear()
    rows, size, at = [], 0, 0
    while (at := _BLANK.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            row, end = _JSON.raw_decode(text, at)
        except ValueError:
            row = None
        if _is_row(row) and row.keys() & {"seq", "seq0", "version"}:
            rows.append(Found(row, zone, offset, digest=hash(to_line(row))))
        else:
            end = following.start() if (following := _ROW_START.search(text, at + 1)) else len(text)
            size += len(text[at:end].rstrip())
        at = end
    yield Found(None, zone, offset, size=size, is_unended=not text.endswith("\n"))
    yield from rows


def _frames(data: bytes) -> Iterator[_Piece]:
    decompressor, view = ZstdDecompressor(), memoryview(data)

    def verified(start: int) -> tuple[bytes, int] | None:
        """A frame's text and its end."""
        if (end := frame_end(data, start)) < 0:
            return None
        try:
            return decompressor.decompressobj().decompress(view[start:end]), end
        except ZstdError:
            return None

    offset, zone = 0, Zone.VERIFIED
    while offset < len(data):
        if frame := verified(offset):
            yield _Piece(frame[0], zone, offset)
            offset = frame[1]
            continue
        following = offset
        while (following := data.find(ZSTD_MAGIC, following + 1)) >= 0 and verified(following) is None:
            pass
        following = len(data) if following < 0 else following
        is_torn = frame_end(data, offset) == TORN
        text, has_failed = _readable_start(decompressor, view[offset : None if is_torn else following])
        if is_torn and not has_failed:
            yield _Piece(text, Zone.TAIL if zone == Zone.VERIFIED else zone, offset)
            yield _Piece(b"", Zone.HIDDEN, offset, 0 if text else following - offset)
        else:
            text = text if text.count(b"\n") >= _MANY_LINES else b""
            yield _Piece(text, Zone.HIDDEN if is_torn else Zone.UNVERIFIED, offset, following - offset)
        offset, zone = following, Zone.HIDDEN


def _readable_start(decompressor: ZstdDecompressor, frame: memoryview) -> tuple[bytes, bool]:
    """What a frame gives before it ends or fails, and whether it failed. Its checksum is fed last, and alone."""
    stream, parts = decompressor.decompressobj(), []
    body = frame[:-4]
    try:
        for part in (*(body[at : at + _SLICE_BYTES] for at in range(0, len(body), _SLICE_BYTES)), frame[-4:]):
            parts.append(stream.decompress(part))
    except ZstdError:
        return b"".join(parts), True
    return b"".join(parts), False
