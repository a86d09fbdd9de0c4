"""The ways into the decoder. Each target turns any bytes into one kind of input, and has seeds of its own."""

import io
import json
from contextlib import suppress

import zstandard

from dsh_health import _decoder as decoder
from fixtures.writer import Call, Session, Usage, bash, compress, edit, line, lines, read, run_code
from fixtures.writer.encoding import batches, dumps
from fixtures.writer.stores import sqlite_columns

KEEP_ALL = decoder.KEEP_ARGUMENTS | decoder.KEEP_RECORDS | decoder.KEEP_STRUCTURE
HEADER = line(Session(version=0).header)
FRAME_END, ROW_END, FIELD_END = b"\x1d", b"\x1e", b"\x1f"


def write_anew(path, data):
    """Truncating a file makes ext4 flush it, which takes longer than decoding the input."""
    path.unlink(missing_ok=True)
    path.write_bytes(data)


def _finish(reader):
    batch = decoder.Batch(KEEP_ALL)
    batch.add(reader)
    return batch.finish()


def _read(data, reader=None):
    reader = reader or decoder.LogReader(KEEP_ALL if len(data) % 2 else 0)
    reader.read_stream(io.BytesIO(data), len(data))
    return reader


def stored_bytes(data, scratch):
    """Plain lines, or frames whose headers and blocks are what is mutated."""
    write_anew(scratch, data)
    batch = decoder.Batch(KEEP_ALL if len(data) % 2 else 0)
    batch.add_files([str(scratch)] * 2)
    batch.finish()


def words(data, scratch):
    """The texts of events, all of them or those that pass a search's sieve."""
    sieve = decoder.Sieve([b"a: b", b"e"] if len(data) % 2 else [], range(9) if len(data) % 5 == 0 else None)
    _finish(_read(data, decoder.LogReader(sieve)))


def framed_text(data, scratch):
    """Frames that verify, so that mutated text reaches the scanner in pieces."""
    _finish(_read(b"".join(map(compress, data.split(FRAME_END)))))


def appends(data, scratch):
    """A reader that resumes, as it does on a live log."""
    reader = _read(data[: len(data) // 3])
    _finish(_read(data[: len(data) * 2 // 3], reader))
    _finish(_read(data, reader))


def parts(data, scratch):
    """Two readers that share a log, as threads do."""
    write_anew(scratch, data)
    first, second = decoder.LogReader(KEEP_ALL), decoder.LogReader(KEEP_ALL)
    first.read_file(str(scratch), len(data) // 2)
    second.skip_to(first.settled_offset)
    second.read_file(str(scratch))
    first.join(second)
    first.read_file(str(scratch))
    _finish(first)


def _value(field):
    """A column of any storage class."""
    if field.startswith(b"zstd:"):
        return zstandard.compress(field[5:])
    with suppress(ValueError):
        return max(-(2**63), min(2**63 - 1, int(field)))
    return field or None


def _read_rows(rows):
    reader = decoder.LogReader(KEEP_ALL)
    reader.read_rows(HEADER, rows)
    _finish(reader)


def sqlite_rows(data, scratch):
    rows = [[*map(_value, row.split(FIELD_END)), *[None] * 7][:7] for row in data.split(ROW_END)]
    _read_rows((*row, int(str(row[6]).startswith("b'["))) for row in rows)


def varints(data, scratch):
    _read_rows([(seq, b"assistant/message", 1, b"{}", None, None, data, 0) for seq in (0, 2**31)])


def _sessions(version):
    def new():
        return Session(version=version, tools=[], batch=4, ranges=True).prompt("修 \ud800 😀")

    volatile = "2026-10-14T12:00:01.5Z pid 77 at 0x7f3a9c01 in 1.25s, 耗时 3 秒 /tmp/tmpab12_x9z \x1b[31m1m 2s"
    volatile += " sshd[4411]: localhost:43211"
    yield new().run(bash("sleep 5; make -j2 'é'", volatile, exit=2), bash("x", timeout_ms=5)).reply()
    yield new().fail(usage=Usage(1, 2, 3, 4)).step(edit("a", "b", "c"), usage_in="stream").prune().compact()
    yield new().run(run_code("go()", read("a", None), Call("t", {"a": [1.5e3, None, {"b": True}]}))).title("t")
    yield new().run(bash("rm x", None, approval="pending")).fork("f").inject("goal", "On", round=1).begin_step()
    yield new().step(reasoning="Let me check again. " * 70).compact(error="no").fail(fatal=True).resume()


def _past_crashes():
    # Unescaping a string inside arguments, themselves just unescaped, copied a block onto itself.
    yield Session(tools=[]).run(Call("edit", {"a": "b\n"}, "ok"))


def _row_text(row):
    seq, kind, time, data, sources, surface, ignorable = sqlite_columns(row, 17)
    data = b"zstd:" * (seq % 3 == 0) + dumps(row["data"])
    fields = (seq, kind, time, data, surface, ignorable, sources)
    return FIELD_END.join(f if isinstance(f, bytes) else b"" if f is None else str(f).encode() for f in fields)


def seeds():
    """Pairs of a target's name and an input."""
    for session in (*_sessions(0), *_sessions(4), *_past_crashes()):
        text, frames = lines(session), b"".join(map(compress, batches(session)))
        yield from (("lines", text[0] + row) for row in text[1:] if b'"seq0"' not in row)
        yield from (("words", text[0] + row) for row in text[1:] if b'"content"' in row or b'"arguments"' in row)
        yield from (("packed", text[0] + row) for row in text[1:] if b'"seq0"' in row or b"sourceEventSeqs" in row)
        yield from (("lines", b"".join(text)), ("frames", frames), ("frames", compress(b"".join(text))))
        yield from ((target, log) for target in ("appends", "parts") for log in (b"".join(text), frames))
        yield "lines", "".join(json.dumps(row, indent=2) + "\n" for row in (session.header, *session.rows[:4])).encode()
        yield "framed-text", FRAME_END.join(batches(session))
        yield "rows", ROW_END.join(map(_row_text, session.rows))
    yield from (("varints", bytes.fromhex(digits)) for digits in ("ac020203", "00020202", "ffffffffffffffff7f01"))


TARGETS = {
    "lines": stored_bytes,
    "packed": stored_bytes,
    "frames": stored_bytes,
    "words": words,
    "framed-text": framed_text,
    "appends": appends,
    "parts": parts,
    "rows": sqlite_rows,
    "varints": varints,
}


def run_target(name, data, scratch):
    with suppress(decoder.Refused):
        TARGETS[name](data, scratch)
