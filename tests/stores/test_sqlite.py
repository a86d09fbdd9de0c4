"""SQLite stores: read like any log, and never changed."""

import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from dsh_health.base.errors import HealthError
from dsh_health.queries.diagnostics import diagnostics
from dsh_health.scanning.lookup import locate
from dsh_health.stores import discover
from fixtures.writer import Session, append_sqlite, write_sqlite
from tests.support.analysis import assert_matches_ledger, by_id, content, damage_kinds, diagnose, scan_of, stored
from tests.support.cli import command, dsh_health, dsh_health_json
from tests.support.corpora import copy_of
from tests.support.paths import CORPUS, needs_corpus
from tests.support.samples import eventful, explore, healthy

both_schemas = pytest.mark.parametrize("schema", [15, 17])


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(statement)
    return path


def snapshot(folder):
    """Every name, and the bytes of all but SQLite's shared-memory index."""
    return {path.name: path.name.endswith("-shm") or path.read_bytes() for path in folder.iterdir()}


def killed_writer(folder, session, *, with_index=True):
    """A store whose rows are all still in the -wal file."""
    live = write_sqlite([], folder / "live" / "sessions.db", journal="wal")
    with closing(sqlite3.connect(live)) as database:
        append_sqlite(database, session)
        shutil.copytree(live.parent, folder / "left", ignore=None if with_index else shutil.ignore_patterns("*-shm"))
    return folder / "left"


LEFT_BEHIND = {
    "closed": lambda folder, session: write_sqlite([session], folder / "left" / "s.db", journal="wal").parent,
    "killed": killed_writer,
    "copied without its index": lambda folder, session: killed_writer(folder, session, with_index=False),
}


@both_schemas
def test_a_store_reads_like_the_logs(tmp_path, schema):
    parent = eventful("会话", 0)
    sessions = [parent, explore(parent.fork("child", subagent=True), 2).reply(), Session("empty", 0, cwd=None)]
    name = "a #1%20.db" if sys.platform == "win32" else "a #1?%20.db"  # Windows allows no ? in a name
    found = by_id(scan_of(write_sqlite(sessions, tmp_path / name, schema)))
    for session in sessions:
        assert content(found[session.id]) | {"format": "v0"} == content(diagnose(session))


@both_schemas
def test_provenance_is_decoded(tmp_path, schema):
    session = eventful(version=0)
    session.event("plugin:x", {}, sourceEventSeqs=[300, 301, 299], ignorable=1)
    found = diagnostics(locate("s1", sqlite=[write_sqlite([session], tmp_path / "s.db", schema)]))
    assert found["provenance"] == diagnostics(locate(str(stored(session))))["provenance"]
    assert sorted(seq for low, high in found["provenance"][-1]["sources"] for seq in range(low, high + 1)) == [
        299,
        300,
        301,
    ]
    assert (found["schema"], found["events"], found["unknown_types"]) == (schema, session.seq, {})


@pytest.mark.parametrize("state", LEFT_BEHIND)
def test_a_wal_store_is_read_whole_and_left_as_it_was(tmp_path, state):
    session = eventful(version=0)
    folder = LEFT_BEHIND[state](tmp_path, session)
    before = snapshot(folder)
    assert_matches_ledger(diagnose(folder), session)
    assert snapshot(folder) == before


@needs_corpus
@pytest.mark.parametrize("home", ["sqlite17", "sqlite17-wal"])
def test_dshs_own_stores_are_left_as_they_were(home):
    folder = copy_of(CORPUS / "scripted" / home)
    before = snapshot(folder)
    assert dsh_health_json("scan", "--root", folder)["sessions"]
    assert snapshot(folder) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
@pytest.mark.parametrize("state", LEFT_BEHIND)
def test_a_read_only_folder_is_read(tmp_path, state):
    folder = LEFT_BEHIND[state](tmp_path, healthy("kept", 0))
    scan = command("dsh-health", "scan", "--root", folder, "--format", "json")
    if os.geteuid() == 0:
        # Permissions bind root only once it gives up its right to override them.
        if not shutil.which("setpriv"):
            pytest.skip("root ignores permissions")
        scan = ["setpriv", "--bounding-set=-dac_override", *scan]
    for path in (*folder.iterdir(), folder):
        path.chmod(0o555)
    try:
        assert b'"kept"' in subprocess.run(scan, capture_output=True, check=True).stdout
    finally:
        folder.chmod(0o755)


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_a_store_that_is_being_written_gives_committed_states(tmp_path, journal):
    session = healthy(version=0)
    path = write_sqlite([session], tmp_path / "s.db", journal=journal)
    states = [session.tokens]

    def write():
        with closing(sqlite3.connect(path, timeout=60)) as database:
            for step in range(25):
                states.append(explore(session, 1, first=9 + step).tokens)
                append_sqlite(database, session)

    writer = threading.Thread(target=write)
    writer.start()
    # In another process: POSIX drops all of a process's locks on a file when it closes any handle to it.
    seen = [dsh_health_json("scan", "--sqlite", path)["sessions"][0]]
    while writer.is_alive():
        seen += dsh_health_json("scan", "--sqlite", path)["sessions"]
    assert all(summary["tokens"] in states and not summary["damage"] for summary in seen)
    assert_matches_ledger(diagnose(path, cache=True), session)


REOPENING_WRITER = """
import sqlite3, sys, time
for _ in range(400):
    database = sqlite3.connect(sys.argv[1], timeout=60)
    database.executescript("PRAGMA synchronous = OFF; UPDATE sessions SET revision = revision + 1")
    database.close()
    time.sleep(0.003)
"""


def test_a_writer_that_keeps_opening_and_closing_the_store_hides_nothing(tmp_path):
    session = healthy(version=0)
    path = write_sqlite([session], tmp_path / "s.db", journal="wal")
    with subprocess.Popen([sys.executable, "-c", REOPENING_WRITER, path]) as writer:
        while writer.poll() is None:
            assert_matches_ledger(diagnose(tmp_path), session)
    assert writer.returncode == 0


def test_rows_that_reach_only_the_wal_are_not_hidden_by_the_cache(tmp_path):
    session = healthy(version=0)
    path = write_sqlite([session], tmp_path / "s.db", journal="wal")
    with closing(sqlite3.connect(path)) as database:
        for step in range(3):
            append_sqlite(database, explore(session, 1, first=9 + step))
            assert_matches_ledger(dsh_health_json("scan", "--sqlite", path)["sessions"][0], session)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("PRAGMA user_version = 19", "19"),
        ("PRAGMA user_version = 20", "20"),
        ("PRAGMA application_id = 0x44534851; PRAGMA user_version = 8", "index"),
        ("PRAGMA application_id = 0x44535043; PRAGMA user_version = 3", "segment"),
        ("PRAGMA application_id = 0; PRAGMA user_version = 0", "not"),
    ],
)
def test_another_database_is_refused_by_name(tmp_path, change, named):
    path = execute(write_sqlite([healthy(version=0)], tmp_path / "other.db"), change)
    with pytest.raises(HealthError, match=rf"other\.db: .*{named}"):
        discover(sqlite=[path])


def test_a_folder_named_as_a_store_is_refused(tmp_path):
    with pytest.raises(HealthError, match=f"{tmp_path.name}: a folder"):
        discover(sqlite=[tmp_path])


def test_a_store_that_lost_its_first_bytes_is_named(tmp_path):
    path = write_sqlite([healthy(version=0)], tmp_path / "store")
    path.write_bytes(bytes(16) + path.read_bytes()[16:])
    assert [log["path"] for log in scan_of(tmp_path).unreadable] == [str(path)]


def test_events_that_lost_their_session_row_are_still_counted(tmp_path):
    sessions = [healthy("a", 0), healthy("b", 0, steps=2), healthy("c", 0)]
    found = by_id(scan_of(execute(write_sqlite(sessions, tmp_path / "s.db"), "DELETE FROM sessions WHERE id = 'b'")))
    for session in sessions:
        assert_matches_ledger(found[session.id], session)
    assert [damage_kinds(found[id]) for id in "abc"] == [[], ["no-header"], []]


def test_a_store_of_another_schema_under_the_root_is_not_passed_over(tmp_path):
    path = execute(write_sqlite([healthy(version=0)], tmp_path / "s.db"), "PRAGMA user_version = 19")
    assert [log["path"] for log in scan_of(tmp_path).unreadable] == [str(path)]


@pytest.mark.parametrize("value", ["x'28b52ffd0000'", "x''", "'{\"turn\":'", "7", "CAST(x'ff00fe' AS TEXT)"])
def test_a_bad_row_costs_only_itself(tmp_path, value):
    session = healthy(version=0)
    seq = session.seqs("tool/call")[1]
    path = execute(write_sqlite([session], tmp_path / "s.db"), f"UPDATE events SET data = {value} WHERE seq = {seq}")
    summary = diagnose(path)
    assert summary["tokens"] == session.tokens
    assert summary["damage"]


@pytest.mark.parametrize("damage", ["a zeroed page", "a wrong key"])
def test_rows_behind_damage_to_the_file_are_read(tmp_path, damage):
    session = explore(Session("abcd", 0), 60).reply()
    path = write_sqlite([session], tmp_path / "s.db")
    with closing(sqlite3.connect(path)) as database:
        (size,) = database.execute("PRAGMA page_size").fetchone()
    data = bytearray(path.read_bytes())
    leaf = 13 if damage == "a zeroed page" else 10  # of a table, or of an index
    pages = [at for at in range(0, len(data), size) if data[at] == leaf and data.count(b"abcd", at, at + size) > 5]
    at = pages[len(pages) // 2]
    if damage == "a zeroed page":
        data[at : at + size] = bytes(size)
    else:
        data[data.index(b"abcd", at + size // 2) + 3] += 1
    path.write_bytes(data)
    summary = by_id(scan_of(path))["abcd"]
    assert (summary["tool_calls"] > 55, summary["open_turn"]) == (True, None)
    assert summary["partial"] or summary["events"] == session.seq


@pytest.mark.parametrize("varints", ["80", "ff" * 40, "ff" * 9 + "7f01", "0103"])
def test_bad_varints_cost_no_event(tmp_path, varints):
    session = healthy(version=0)
    path = write_sqlite([session], tmp_path / "s.db")
    execute(path, f"UPDATE events SET source_event_seqs = x'{varints}' WHERE source_event_seqs IS NOT NULL")
    assert_matches_ledger(diagnose(path), session)
    assert diagnostics(locate("s1", sqlite=[path]))["events"] == session.seq


def test_verify_covers_a_store(tmp_path):
    path = write_sqlite([healthy(version=0)], tmp_path / "s.db")
    assert dsh_health("verify", "--sqlite", path).returncode == 0
    path.write_bytes(path.read_bytes()[:5000])
    assert dsh_health("verify", "--sqlite", path).returncode == 1


def test_a_copy_without_its_wal_is_not_taken_for_an_empty_store_in_silence(tmp_path):
    path = write_sqlite([], tmp_path / "s.db", journal="wal")
    assert "copy its -wal file too" in dsh_health("scan", "--root", tmp_path).stderr
    assert "copy its -wal file too" in dsh_health("scan", "--sqlite", path).stderr
