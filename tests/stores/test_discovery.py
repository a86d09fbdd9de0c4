"""Logs are found in any layout, under any name, and as people pass them around."""

import json
import os
import shutil
import sys

import pytest

from dsh_health.base.errors import HealthError
from dsh_health.base.settings import Settings
from dsh_health.scanning.lookup import locate
from dsh_health.scanning.scan import scan
from dsh_health.stores import discover
from fixtures.writer import DAY, START, compress, frames, lines, plain, write_log, write_sqlite, write_zip
from tests.support.analysis import assert_matches_ledger, by_id, content, diagnose, scan_of, stored
from tests.support.corpora import copy_of
from tests.support.paths import CORPUS, needs_corpus
from tests.support.samples import eventful, explore, healthy

BOM = b"\xef\xbb\xbf"
PASSED_AROUND = {
    "crlf": lambda log: log.replace(b"\n", b"\r\n"),
    "bom": lambda log: BOM + log,
    "blank lines": lambda log: b"\n" + log.replace(b"\n", b"\n\n \t\r\n"),
    "no final newline": lambda log: log[:-1],
    "sorted keys": lambda log: b"".join(
        json.dumps(json.loads(row), sort_keys=True).encode() + b"\n" for row in log[:-1].split(b"\n")
    ),
    "indented": lambda log: (
        BOM + b"".join(json.dumps(json.loads(row), indent=2).encode() + b"\n" for row in log[:-1].split(b"\n"))
    ),
    "all of Notepad": lambda log: BOM + log[:-1].replace(b"\n", b"\r\n\r\n"),
}


@pytest.mark.parametrize("version", [0, 4])
@pytest.mark.parametrize("encode", [bytes, compress], ids=["plain", "zstd"])
@pytest.mark.parametrize("change", PASSED_AROUND)
def test_a_log_that_was_passed_around_reads_like_the_clean_one(version, encode, change):
    session = eventful(version=version)
    folder = stored(encode(PASSED_AROUND[change](plain(session))), "copy.jsonl").parent
    assert content(diagnose(folder), is_respelled=True) == content(diagnose(session), is_respelled=True)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_log_turned_into_a_json_array_says_how_to_turn_it_back(indent):
    session = healthy()
    path = stored(json.dumps([session.header, *session.rows], indent=indent).encode(), "copy.json")
    assert ["jq -c" in log["error"] for log in scan_of(path.parent).unreadable] == [True]


def test_a_compressed_file_with_no_session_is_not_passed_over_in_silence(tmp_path):
    (tmp_path / "run.zstd").write_bytes(b"".join(frames(healthy())[1:]))
    assert ["run.zstd" in note for note in scan_of(tmp_path).notes] == [True]


def test_skippable_frames_from_other_compressors_pass():
    session = eventful()
    skippable = b"\x50\x2a\x4d\x18\x04\0\0\0size"
    assert_matches_ledger(diagnose(b"".join(skippable + frame for frame in frames(session))), session)


@pytest.mark.parametrize("name", ["session.v4.jsonl.zst", "session.jsonl", "会话 (1).jsonl.zstd", "notes.txt", "log"])
@pytest.mark.parametrize("encode", [bytes, compress], ids=["plain", "zstd"])
def test_a_named_log_may_have_any_name(name, encode):
    session = healthy()
    summary = diagnose(stored(encode(plain(session)), name))
    assert_matches_ledger(summary, session)
    assert summary["format"] == "v4"


def test_one_scan_mixes_every_kind_in_any_layout(tmp_path):
    write_log(healthy("home"), tmp_path / ".dsh" / "sessions")
    write_log(healthy("deep", 3, cwd=None), tmp_path / "a" / "b" / "c", "plain")
    write_zip(healthy("zipped"), tmp_path / "mail" / "dsh-session-zipped.zip")
    write_sqlite([healthy("row", 0)], tmp_path / "no-extension")
    (tmp_path / "one.jsonl").write_bytes(plain(healthy("one")))
    (tmp_path / "two.jsonl.zst").write_bytes(compress(plain(healthy("two"))))
    found = scan_of(tmp_path)
    assert (sorted(by_id(found)), found.unreadable) == (["deep", "home", "one", "row", "two", "zipped"], [])


def test_renamed_logs_beside_a_generation_are_not_stale(tmp_path):
    folder = write_log(healthy("first"), tmp_path).parent
    (folder / "session.v4 (1).jsonl").write_bytes(plain(healthy("second")))
    assert sorted(by_id(scan_of(tmp_path))) == ["first", "second"]


def test_what_is_not_a_log_is_left_alone(tmp_path):
    log = write_log(healthy(), tmp_path)
    for name in (f"{log.name}.0123456789ab.tmp", "session.migration.x.jsonl.zstd.tmp"):
        (log.parent / name).write_bytes(b"".join(frames(healthy(name))))
    (log.parent / "session.lock").touch()
    (tmp_path / "README.md").write_text("# Runs")
    (tmp_path / "results.jsonl").write_text('{"task": "a", "passed": true}\n')
    assert diagnose(tmp_path)["id"] == "s1"


@pytest.mark.skipif(sys.platform == "win32", reason="needs pipes and links")
def test_pipes_and_links_neither_hang_nor_double(tmp_path):
    root = tmp_path / "root"
    write_log(healthy("near"), root)
    write_log(healthy("far"), tmp_path / "elsewhere")
    os.mkfifo(root / "pipe.jsonl")
    (root / "circle").symlink_to(root)
    (root / "moved").symlink_to(tmp_path / "elsewhere")
    assert sorted(summary["id"] for summary in scan_of(root).sessions) == ["far", "near"]


LOST_RUNS = {
    "run-2": lambda path: path.symlink_to("gone"),
    "model-4.1": lambda path: path.symlink_to("gone"),
    "run.jsonl": lambda path: path.symlink_to("gone"),
    "session.v4.jsonl.zstd": lambda path: path.symlink_to("gone"),
    "circle": lambda path: path.symlink_to(path),
    "session.jsonl": lambda path: os.mkfifo(path),
    "session.v3.jsonl.zstd": lambda path: path.touch(),
}


@pytest.mark.skipif(sys.platform == "win32", reason="needs pipes and links")
@pytest.mark.parametrize("name", LOST_RUNS)
def test_a_run_that_cannot_be_reached_is_named(tmp_path, name):
    write_log(healthy(), tmp_path / "run-1")
    for harmless in ("README.md", "node_modules", "session.lock"):
        (tmp_path / harmless).symlink_to("gone")
    LOST_RUNS[name](tmp_path / name)
    found = scan_of(tmp_path)
    assert (len(found.sessions), [log["path"] for log in found.unreadable]) == (1, [str(tmp_path / name)])


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() == 0, reason="needs permissions that bind")
@pytest.mark.parametrize("mode", [0o000, 0o400], ids=["closed", "listed but not entered"])
def test_a_folder_without_permission_is_named(tmp_path, mode):
    folder = write_log(healthy(), tmp_path).parent
    folder.chmod(mode)
    found = discover([tmp_path])
    folder.chmod(0o700)
    assert [log["path"].startswith(str(folder)) for log in found.unreadable] == [True]


@pytest.mark.parametrize("folder", ["AppData/Roaming", "Library/Application Support"])
def test_an_empty_home_gives_way_to_the_desktop_apps(tmp_path, monkeypatch, folder):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("APPDATA", str(tmp_path / "AppData/Roaming"))
    desktop = write_log(healthy(), tmp_path / folder / "dsh-desktop/harness/sessions")
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "chosen"))
    assert (discover().logs, ["dsh-desktop" in note for note in discover().notes]) == ([], [True])
    monkeypatch.delenv("DSH_HOME")
    assert [log.path for log in discover().logs] == [str(desktop)]
    own = write_log(healthy(), tmp_path / ".dsh/sessions")
    assert ([log.path for log in discover().logs], discover().notes) == ([str(own)], [])


def test_the_default_root_is_dshs_own(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path))
    assert discover().logs == []
    path = write_log(healthy(), tmp_path / "sessions")
    assert [log.path for log in discover().logs] == [str(path)]


def test_a_missing_root_is_named(tmp_path):
    with pytest.raises(HealthError, match="nowhere"):
        discover([tmp_path / "nowhere"])


def test_a_log_that_vanishes_is_named(tmp_path):
    path = write_log(healthy(), tmp_path)
    found = discover([tmp_path])
    path.unlink()
    assert [log["path"] for log in scan(found, Settings()).unreadable] == [str(path)]


@pytest.mark.parametrize("longer_first", [False, True])
def test_copies_count_once_and_the_fullest_is_kept(tmp_path, longer_first):
    longer = explore(healthy(version=0), 3, first=9).reply()
    for folder, session in zip("ab", [healthy(version=0), longer][:: -1 if longer_first else 1], strict=True):
        write_log(session, tmp_path / folder)
    write_zip(healthy(version=0), tmp_path / "export.zip")
    write_sqlite([healthy(version=0)], tmp_path / "store.db")
    found = scan_of(tmp_path)
    (summary,) = found.sessions
    assert_matches_ledger(summary, longer)
    assert found.notes


def test_a_converted_copy_beats_its_stale_generation(tmp_path):
    converted = explore(healthy(version=4), 1, first=9).reply()
    write_log(healthy(version=0), tmp_path / "backup")
    write_log(converted, tmp_path / "home")
    assert_matches_ledger(diagnose(tmp_path), converted)


def test_sessions_that_only_share_an_id_are_all_kept(tmp_path):
    for run in range(3):
        write_log(healthy("task-1", created_at=START + run), tmp_path / f"run{run}")
    assert len(scan_of(tmp_path).sessions) == 3
    with pytest.raises(HealthError, match="run2"):
        locate("task-1", [tmp_path])


def test_logs_without_headers_are_not_copies_of_each_other(tmp_path):
    for steps in (2, 3):
        (tmp_path / str(steps)).mkdir()
        (tmp_path / str(steps) / "session.jsonl").write_bytes(b"".join(lines(healthy(steps=steps))[1:]))
    assert sorted(summary["tool_calls"] for summary in scan_of(tmp_path).sessions) == [2, 3]


def test_a_session_is_located_by_id_prefix_path_or_recency(tmp_path):
    ids = ["abc", "abcdef", "任务/1 😀", "xyz"]
    paths = [write_log(healthy(id, created_at=START + at * DAY), tmp_path) for at, id in enumerate(ids)]
    for at, path in enumerate(paths):
        os.utime(path, (START / 1000 + at * 86_400,) * 2)
    moved = shutil.move(paths[1], tmp_path / "renamed.jsonl.zstd")
    wanted = {"abc": paths[0], "abcd": moved, "任务/": paths[2], "latest": paths[3], str(paths[0]): paths[0]}
    assert {name: locate(name, [tmp_path]).log.path for name in wanted} == {n: str(p) for n, p in wanted.items()}
    with pytest.raises(HealthError, match="abcdef"):
        locate("ab", [tmp_path])
    with pytest.raises(HealthError, match=tmp_path.name):
        locate("unknown", [tmp_path])


def test_max_scan_says_what_it_left_out(tmp_path):
    for number in range(5):
        write_log(healthy(f"s{number}"), tmp_path)
    found = scan_of(tmp_path, max_scan=2)
    assert (len(found.sessions), bool(found.notes)) == (2, True)


@needs_corpus
def test_the_whole_scripted_corpus_is_one_scan():
    found = scan_of(copy_of(CORPUS / "scripted"))
    assert (len(found.sessions), found.unreadable) == (207, [])
