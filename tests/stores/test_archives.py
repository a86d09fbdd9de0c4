"""DSH's exported ZIP archives."""

import zipfile

import pytest

from dsh_health.base.settings import Settings
from dsh_health.queries.report import report
from dsh_health.scanning.lookup import locate
from fixtures.writer import compress, plain, write_log, write_sqlite, write_zip
from tests.support.analysis import by_id, content, diagnose, scan_of
from tests.support.samples import VERSIONS, eventful, explore, healthy


def family():
    parent = healthy("parent")
    child = explore(parent.spawn("child"), 2).reply()
    return parent, child, explore(child.spawn("grandchild"), 3).reply(), explore(parent.fork("fork"), 1, 9).reply()


@pytest.mark.parametrize("version", VERSIONS)
def test_an_export_reads_like_the_log(tmp_path, version):
    session = eventful(version=version)
    assert content(diagnose(write_zip(session, tmp_path / "export.zip"))) == content(diagnose(session))


def test_descendants_are_read_and_uploads_are_not(tmp_path):
    parent, *descendants = family()
    extras = {"files/ab/abcd/session.v4.jsonl": plain(healthy("upload")), "media/1.png": b"\x89PNG"}
    path = write_zip(parent, tmp_path / "export.zip", descendants, extras)
    found = scan_of(tmp_path)
    assert {id: summary["tokens"] for id, summary in by_id(found).items()} == {s.id: s.tokens for s in family()}
    assert by_id(found)["child"]["member"] == "subagents/child/session.v4.jsonl"
    assert (found.unreadable, list(tmp_path.iterdir())) == ([], [path])


@pytest.mark.parametrize("store", ["zip", "folder"])
def test_a_parents_report_totals_its_tree(tmp_path, store):
    parent, *descendants = members = family()
    if store == "zip":
        located = locate(str(write_zip(parent, tmp_path / "export.zip", descendants)))
    else:
        for session in (*members, healthy("stranger")):
            write_log(session, tmp_path)
        located = locate("parent", [tmp_path])
    found = report(located, Settings())
    assert (found["id"], found["tokens"], found["tree"]["sessions"]) == ("parent", parent.tokens, 4)
    assert sorted(summary["id"] for summary in found["subagents"]) == ["child", "fork", "grandchild"]
    assert found["tree"]["tokens"] == {key: sum(member.tokens[key] for member in members) for key in parent.tokens}
    costs = [summary["cost"]["amount"] for summary in (found, *found["subagents"])]
    assert found["tree"]["cost"]["amount"] == pytest.approx(sum(costs), abs=1e-5)


def test_sessions_that_are_each_others_parent_end(tmp_path):
    write_log(healthy("hen", parentSession="egg"), tmp_path)
    write_log(healthy("egg", parentSession="hen"), tmp_path)
    assert report(locate("hen", [tmp_path]), Settings())["tree"]["sessions"] <= 2


def test_a_zipped_sessions_folder_is_read(tmp_path):
    for session in (healthy("a"), healthy("b", 0, steps=1), healthy("b", 4)):
        write_log(session, tmp_path / "sessions")
    with zipfile.ZipFile(tmp_path / "sessions.zip", "w") as archive:
        for path in (tmp_path / "sessions").rglob("*"):
            archive.write(path, path.relative_to(tmp_path))
    found = scan_of(tmp_path / "sessions.zip")
    assert sorted((summary["id"], summary["format"]) for summary in found.sessions) == [("a", "v4"), ("b", "v4")]


def test_a_broken_entry_costs_only_itself(tmp_path):
    path = write_zip(healthy(), tmp_path / "export.zip", extras={"subagents/x/session.v4.jsonl": b"\0" * 99})
    found = scan_of(path)
    assert (list(by_id(found)), len(found.unreadable)) == (["s1"], 1)


def test_half_a_download_is_named(tmp_path):
    path = write_zip(eventful(), tmp_path / "dsh-session-s1.zip")
    path.write_bytes(path.read_bytes()[:2000])
    assert [log["path"] for log in scan_of(tmp_path).unreadable] == [str(path)]


def test_an_entry_that_fails_its_checksum_says_so(tmp_path):
    path = tmp_path / "export.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("session.v4.jsonl", plain(healthy()))
    path.write_bytes(path.read_bytes().replace(b'"inputTokens":3', b'"inputTokens":9'))
    found = scan_of(path)
    assert found.unreadable or found.sessions[0]["damage"]


def test_logs_in_an_archive_may_have_any_name(tmp_path):
    extras = {"run.log": plain(healthy("a")), "b.zst": compress(plain(healthy("b"))), "c.zst": compress(b"notes")}
    found = scan_of(write_zip(healthy(), tmp_path / "mail.zip", extras=extras))
    assert (sorted(by_id(found)), found.unreadable) == (["a", "b", "s1"], [])


def test_stores_inside_an_archive_are_named(tmp_path):
    inner = write_zip(healthy("a"), tmp_path / "dsh-session-a.zip"), write_sqlite([healthy("b", 0)], tmp_path / "s.db")
    path = write_zip(healthy(), tmp_path / "mail.zip", extras={store.name: store.read_bytes() for store in inner})
    found = scan_of(path)
    assert list(by_id(found)) == ["s1"]
    assert [log["path"] for log in found.unreadable if "unpack" in log["error"]] == [f"{path}!{s.name}" for s in inner]


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_another_compression_method_is_named(tmp_path, method):
    with zipfile.ZipFile(tmp_path / "mail.zip", "w", method) as archive:
        archive.writestr("run.jsonl", plain(healthy()))
    assert ["Deflate" in log["error"] for log in scan_of(tmp_path).unreadable] == [True]
