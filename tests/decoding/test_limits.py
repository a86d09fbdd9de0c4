"""Input far beyond real use is refused for that one log, quickly and by name."""

import json
import random
import struct
import sys
import zipfile

import pytest
import zstandard

from fixtures.writer import Call, Session, bash, compress, frames, line, one_frame, plain, write_log
from tests.support.analysis import assert_matches_ledger, damage_kinds, diagnose, scan_of
from tests.support.cli import dsh_health
from tests.support.samples import healthy

BLOCK = 128 * 1024


def run_of(byte, size):
    """A zstd frame of `size` copies of `byte`, as run-length blocks."""
    block, last = (struct.pack("<I", BLOCK << 3 | 2 | is_last)[:3] + byte for is_last in (0, 1))
    return zstandard.FRAME_HEADER + b"\x00\x58" + block * (size // BLOCK - 1) + last


def with_window(frame, power):
    return frame[:5] + bytes([power - 10 << 3]) + frame[6:]


def refusal(root, path):
    """Why the log at `path` was refused, while a session beside it was reported."""
    write_log(healthy("neighbour"), root)
    found = scan_of(root)
    assert [summary["id"] for summary in found.sessions] == ["neighbour"]
    (unreadable,) = found.unreadable
    assert unreadable["path"].startswith(str(path))
    return unreadable["error"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
@pytest.mark.parametrize("cap", ["RLIMIT_DATA", "RLIMIT_AS"])
def test_a_line_of_ten_gigabytes_is_refused_under_a_cap_of_one(tmp_path, cap):
    import resource

    write_log(healthy("neighbour"), tmp_path)
    bomb = write_log(Session("bomb"), tmp_path)
    bomb.write_bytes(bomb.read_bytes() + run_of(b"a", 10 * 2**30))
    assert bomb.stat().st_size < 400_000

    def limit():
        resource.setrlimit(getattr(resource, cap), (2**30, 2**30))

    done = dsh_health("scan", "--root", tmp_path, "--format", "json", preexec_fn=limit)
    found = json.loads(done.stdout)
    assert [summary["id"] for summary in found["sessions"]] == ["neighbour"]
    assert [(log["path"], "line" in log["error"]) for log in found["unreadable"]] == [(str(bomb), True)]


def test_a_line_of_forty_megabytes_is_ordinary():
    session = Session().run(bash("cat dump", "some text " * 4_000_000, exit=1)).reply()
    summary = diagnose(session)
    assert_matches_ledger(summary, session)
    assert summary["nonzero_exits"] == 1


def test_a_vast_window_is_refused(tmp_path):
    path = tmp_path / "window.jsonl.zstd"
    log = one_frame(Session().run(bash("cat dump", "some text " * 1_000_000)))
    path.write_bytes(with_window(log, 31))
    assert "window" in refusal(tmp_path, path)


def test_small_frames_need_no_window():
    session = healthy()
    assert_matches_ledger(diagnose(b"".join(with_window(frame, 31) for frame in frames(session))), session)


def test_damage_that_asks_for_a_window_costs_a_large_log_one_frame():
    session = Session().run(bash("cat noise", random.Random(1).randbytes(600_000).hex())).reply()
    header, *events = frames(session)
    summary = diagnose(with_window(header, 37) + b"".join(events))
    assert (summary["tokens"], sorted(damage_kinds(summary))) == (session.tokens, ["corrupt-frame", "no-header"])


@pytest.mark.parametrize(("row", "copies"), [(b"\n" * 2**20, 10_000), (None, 600)], ids=["lines", "kept text"])
def test_a_log_that_expands_without_end_is_refused(tmp_path, row, copies):
    path = tmp_path / "bomb.jsonl.zstd"
    path.write_bytes(compress(row or line(Session("bomb", cwd="a" * 2**20).header)) * copies)
    assert "expands" in refusal(tmp_path, path)


def test_a_log_recompressed_with_a_long_window_is_read():
    session = healthy()
    parameters = zstandard.ZstdCompressionParameters.from_level(1, window_log=27, write_content_size=0)
    stream = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    assert_matches_ledger(diagnose(stream.compress(plain(session)) + stream.flush()), session)


@pytest.mark.parametrize("place", ["arguments", "nested", "meta"])
def test_bottomless_nesting_never_crashes(tmp_path, place):
    pit = "[" * 500_000 + "]" * 500_000
    inner = Call("grep", {"x": "PIT"}, "ok")
    call = {
        "arguments": Call("grep", '{"x":' + pit + "}", "ok"),
        "nested": Call("run_code", {}, "ok", nested=(inner,)),
        "meta": Call("grep", {}, "ok", meta={"x": "PIT"}),
    }[place]
    session = Session().run(*[call] * 5).reply()
    (tmp_path / "deep.jsonl").write_bytes(plain(session).replace(b'"PIT"', pit.encode()))
    found = scan_of(tmp_path)
    is_read = [summary["tokens"] for summary in found.sessions] == [session.tokens]
    assert is_read or "nest" in found.unreadable[0]["error"]


def test_an_archive_that_expands_without_end_is_refused(tmp_path):
    path = tmp_path / "bomb.zip"
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("session.v4.jsonl", "w") as entry,
    ):
        entry.write(line(Session("bomb").header))
        for _ in range(40):
            entry.write(b"a" * 2**24)
    assert refusal(tmp_path, path)
