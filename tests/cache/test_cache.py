"""The summary cache and the threads never change an answer."""

import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import zstandard

from dsh_health.base.settings import Settings
from dsh_health.diagnose.batch import summarise
from fixtures.writer import DAY, Session, Usage, bash, frames, plain, write_log, write_sqlite, write_zip
from tests.support.analysis import assert_matches_ledger, content, diagnose, kinds, scan_of, stored
from tests.support.cli import command, dsh_health_json
from tests.support.samples import eventful, healthy, looping


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    for number in range(60):
        write_log((healthy, looping, eventful)[number % 3](f"s{number}", number % 5), root)
    write_sqlite([looping("row", 0), healthy("s0", 0)], root / "store.db")
    write_zip(eventful("zipped"), root / "export.zip")
    write_log(Session("broken"), root).write_bytes(b"\0" * 50)
    write_log(Session("torn"), root).write_bytes(b"".join(frames(eventful("torn")))[:-9])
    return root


def cache_folder():
    return Path(os.environ["DSH_HEALTH_CACHE_DIR"])


def cache_files():
    return [path for path in cache_folder().rglob("*") if path.is_file()]


def test_cold_warm_and_no_cache_agree(root):
    expected = scan_of(root)
    assert cache_files() == []
    assert scan_of(root, cache=True) == expected
    assert scan_of(root, cache=True) == expected


def test_a_warm_scan_reads_only_what_changed(tmp_path):
    def recording(batches, settings):
        read.extend(log.path for batch in batches for log in batch)
        return [summarise(batch, settings) for batch in batches]

    read = []
    write_log(healthy("old"), tmp_path)
    scan_of(tmp_path, cache=True)
    new = write_log(healthy("new"), tmp_path)
    assert len(scan_of(tmp_path, cache=True, run_batches=recording).sessions) == 2
    assert read == [str(new)]


def test_a_cached_scan_loads_neither_numpy_nor_pyarrow(tmp_path):
    write_log(looping(), tmp_path)
    scan = command("dsh-health", "scan", "--root", tmp_path, "--format", "json")
    profiled = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    cold, warm = (subprocess.run(scan, env=profiled, capture_output=True, check=True).stderr for _ in range(2))
    assert (b" numpy" in cold, b" numpy" in warm, b" pyarrow" in warm) == (True, False, False)


@pytest.mark.parametrize("threads", [2, 7])
def test_one_thread_or_many(root, threads):
    assert scan_of(root, threads=threads) == scan_of(root, threads=1)


def test_a_session_is_judged_alike_alone_and_in_a_batch(root):
    for summary in scan_of(root).sessions:
        if summary["path"].endswith(".zstd"):
            assert diagnose(Path(summary["path"]))["findings"] == summary["findings"]


@pytest.mark.parametrize("version", [0, 4])
@pytest.mark.parametrize("damaged", [False, True])
def test_one_large_log_with_one_thread_or_many(version, damaged):
    session = eventful(version=version)
    for number in range(260):
        session.step(bash(f"xxd part{number}", session.rng.randbytes(80_000).hex()))
    log = bytearray(b"".join(frames(session.run(*[bash("make", "no rule", exit=2)] * 9).reply())))
    for share in range(1, 8 * damaged):
        log[len(log) * share // 8] ^= 0x10
    path = stored(bytes(log))
    assert diagnose(path, threads=1) == diagnose(path, threads=2) == diagnose(path, threads=8)
    assert diagnose(path)["partial"] == damaged


@pytest.mark.parametrize("frame_bytes", [None, 50_001, 100 << 20])
def test_a_large_log_that_was_stored_again_with_any_frames_or_none(frame_bytes):
    session = eventful()
    for number in range(150):
        session.step(bash(f"xxd part{number}", session.rng.randbytes(80_000).hex()))
    text = plain(session.run(*[bash("cat notes", "the same notes")] * 9).reply())
    pieces = [text[at : at + frame_bytes] for at in range(0, len(text), frame_bytes)] if frame_bytes else []
    path = stored(b"".join(map(zstandard.compress, pieces)) or text)
    for threads in (1, 3):
        assert content(diagnose(path, threads=threads)) == content(diagnose(session))
    assert "repeat" in kinds(diagnose(path))


def test_a_log_that_grew_or_shrank_is_read_again(tmp_path):
    for steps in (3, 6, 2):
        session = healthy(steps=steps)
        write_log(session, tmp_path)
        assert_matches_ledger(diagnose(tmp_path, cache=True), session)


@pytest.mark.parametrize("in_place", [False, True])
def test_a_replaced_log_of_the_same_size_and_time_is_read_again(tmp_path, in_place):
    if in_place and sys.platform == "win32":
        pytest.skip("Windows has no time of last change")
    path = stored(plain(Session().reply(usage=Usage(input=111))))
    before = path.stat()
    diagnose(path, cache=True)
    other = path if in_place else tmp_path / "other"
    other.write_bytes(plain(Session().reply(usage=Usage(input=222))))
    os.utime(other, ns=(before.st_atime_ns, before.st_mtime_ns))
    other.replace(path)
    assert diagnose(path, cache=True)["tokens"]["input"] == 222


def test_settings_are_part_of_the_key(root):
    for settings in (Settings(), Settings(currency="CNY"), Settings(language="zh"), Settings(tariff_ms=0), Settings()):
        assert scan_of(root, settings=settings, cache=True) == scan_of(root, settings=settings)


def test_the_present_time_is_applied_after_the_cache():
    session = Session().run(bash("make", None))
    path = stored(session)
    for silence, expected in ((1000, []), (DAY, ["interrupted"]), (1000, [])):
        assert kinds(diagnose(path, cache=True, now_ms=session.now + silence)) == expected


SPOILERS = {
    "emptied": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "junk": lambda data: b"junk" * 999,
    "a word changed": lambda data: data.replace(b"repeat", b"rapeat"),
    "bits flipped": lambda data: bytes(byte ^ (at % 997 == 996) for at, byte in enumerate(data)),
}


@pytest.mark.parametrize("spoiler", SPOILERS)
def test_a_corrupt_cache_changes_nothing(root, spoiler):
    expected = scan_of(root, cache=True)
    assert cache_files()
    for path in cache_files():
        path.write_bytes(SPOILERS[spoiler](path.read_bytes()))
    assert scan_of(root, cache=True) == expected


def test_a_cache_that_cannot_be_written_changes_nothing(root):
    cache_folder().write_text("a file where the folder should be")
    assert scan_of(root, cache=True) == scan_of(root)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_the_cache_is_private(root):
    scan_of(root, cache=True)
    assert stat.S_IMODE(cache_folder().stat().st_mode) & 0o077 == 0


def test_processes_at_once_and_killed_ones_change_nothing(root):
    expected = dsh_health_json("scan", "--root", root, "--no-cache")
    scan = command("dsh-health", "scan", "--root", root, "--format", "json")
    doomed, *others = (subprocess.Popen(scan, stdout=subprocess.PIPE) for _ in range(4))
    while not cache_files() and others[0].poll() is None and doomed.poll() is None:
        pass
    doomed.kill()
    doomed.communicate()
    assert [json.loads(process.communicate()[0]) for process in others] == [expected] * 3
    assert dsh_health_json("scan", "--root", root) == expected
