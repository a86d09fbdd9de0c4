"""The mistakes that a reader of DSH logs can make in finding and decoding them."""

import json
import sqlite3
from contextlib import closing

import pytest

from dsh_health.queries.diagnostics import diagnostics
from dsh_health.scanning.lookup import locate
from fixtures.writer import (
    Call,
    Session,
    bash,
    failed,
    frames,
    one_frame,
    plain,
    run_code,
    write_log,
    write_sqlite,
)
from tests.support.analysis import (
    alarms,
    assert_matches_ledger,
    content,
    damage_kinds,
    diagnose,
    scan_of,
    stored,
)
from tests.support.samples import VERSIONS, eventful, explore, healthy

every_version = pytest.mark.parametrize("version", VERSIONS)


@every_version
@pytest.mark.parametrize("encoding", ["zstd", "plain"])
def test_01_every_file_name_is_found(tmp_path, version, encoding):
    session = eventful(version=version)
    write_log(session, tmp_path, encoding)
    summary = diagnose(tmp_path)
    assert_matches_ledger(summary, session)
    assert (summary["format"], summary["damage"], summary["partial"]) == (f"v{version}", [], False)


def test_02_only_the_numerically_highest_generation_is_read(tmp_path):
    for version in (0, 3, 4, 9, 10):
        newest = healthy(version=version, steps=version + 1)
        write_log(newest, tmp_path)
    assert_matches_ledger(diagnose(tmp_path), newest)


def test_03_many_frames_and_one_huge_frame_read_alike():
    session = Session().run(*(bash(f"cat part{n}", f"line {n}\n" * 150_000) for n in range(6))).reply()
    assert_matches_ledger(diagnose(session), session)
    assert content(diagnose(one_frame(session))) == content(diagnose(session))


def test_04_a_cut_tail_is_not_corruption():
    log = b"".join(frames(healthy()))
    assert damage_kinds(diagnose(log[:-3])) == ["torn-tail"]
    assert "torn-tail" not in damage_kinds(diagnose(log[:-1] + bytes([log[-1] ^ 1])))


def test_05_a_packed_row_is_many_events():
    child = explore(healthy("parent", 0).fork("child"), 3, first=9).reply()
    assert content(diagnose(plain(child))) == content(diagnose(plain(child, packed=False)))
    assert diagnose(child)["events"] == child.seq - child.header["seedLength"]


@pytest.mark.parametrize("ranges", [False, True])
def test_06_source_seqs_may_be_ranges(ranges):
    session = healthy(version=0, ranges=ranges)
    message = session.seqs("assistant/message")[0]
    provenance = diagnostics(locate(str(stored(session))))["provenance"]
    first = {
        "seq": message,
        "type": "assistant/message",
        "sources": [[session.seqs("assistant/chunk")[0], message - 1]],
    }
    assert first in provenance


def test_06_a_vast_range_is_never_expanded():
    session = healthy()
    session.event("plugin:x", {}, sourceEventSeqs=[[0, 2**53]], ignorable=True)
    assert diagnostics(locate(str(stored(session))))["events"] == session.seq


@pytest.mark.parametrize("text", ["a\u2028b\u2029c\x85d\x0b\x0c", "half \ud83d of \ude00", "x" * 3_000_000], ids=len)
def test_07_separators_surrogates_and_long_lines(text):
    session = Session().prompt(text).title(text).run(*[failed("read", {"file_path": text}, text)] * 6).reply()
    summary = diagnose(session)
    assert_matches_ledger(summary, session)
    assert summary["damage"] == []
    assert "repeat" in alarms(summary)
    assert json.dumps(summary, ensure_ascii=False).encode()


@every_version
def test_08_nested_objects_reuse_key_names(version):
    decoy = {"type": "turn/end", "seq": 1, "isError": True, "usage": {"inputTokens": 7}, "surfaceOp": {"op": "replace"}}
    decoy |= {"error": {"code": "TOOL_TIMEOUT"}, "name": "x", "data": {"inherited": True}}
    session = Session(version=version, tools=[decoy]).run(Call("inspect", decoy, json.dumps(decoy), meta=decoy))
    summary = diagnose(session.run(run_code("x", Call("inspect", decoy, "ok"))).reply(json.dumps(decoy)))
    assert_matches_ledger(summary, session)
    assert (summary["tool_errors"], summary["timeouts"], summary["findings"], summary["damage"]) == (0, 0, [], [])


@every_version
def test_09_unknown_types_kinds_and_fields_pass(version):
    session = Session(version=version, flavour={"new": [1]}).prompt().inject("new-plugin", "hello", form="new-form")
    session.event("new/type", {"usage": {"inputTokens": 9}}, novelty=[{}])
    session.run(failed("read", {"file_path": "a"}, "no", "NEW_CODE")).step(text="ok", finish="new-finish").end(
        "new-end"
    )
    summary = diagnose(session)
    assert_matches_ledger(summary, session)
    assert (summary["damage"], alarms(summary)) == ([], [])


def test_10_the_search_index_is_not_a_store(tmp_path):
    index = write_sqlite([healthy("indexed", 0)], tmp_path / "index.db")
    with closing(sqlite3.connect(index)) as database:
        database.execute("PRAGMA application_id = 0x44534851")
    write_sqlite([healthy("stored", 0)], tmp_path / "store.db")
    assert diagnose(tmp_path)["id"] == "stored"


def test_a_later_version_is_read_as_v4_with_a_note():
    session = eventful(version=5)
    summary = diagnose(session)
    assert_matches_ledger(summary, session)
    assert any("v4" in note for note in summary["notes"])


def test_a_header_alone_is_a_session():
    summary = diagnose(Session())
    assert (summary["score"], summary["events"], summary["damage"]) == (100, 0, [])


def test_a_damaged_newest_generation_has_no_fallback(tmp_path):
    write_log(healthy(version=3), tmp_path)
    newest = write_log(healthy(version=4), tmp_path)
    newest.write_bytes(b"\0" * 99)
    found = scan_of(tmp_path)
    assert (found.sessions, [log["path"] for log in found.unreadable]) == ([], [str(newest)])
