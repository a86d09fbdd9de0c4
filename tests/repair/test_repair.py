"""What a repair keeps and says, and how it treats a store."""

import json
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import dsh_health
from dsh_health.base.errors import HealthError
from fixtures.writer import bash, frames, plain, write_log, write_sqlite, write_zip
from tests.repair import damage
from tests.support.analysis import assert_matches_ledger, diagnose, scan_of
from tests.support.cli import dsh_health as run
from tests.support.cli import dsh_health_json
from tests.support.samples import VERSIONS, eventful, healthy

STORE = Path("sessions")


def log_of(session):
    return damage.Log([session.header, *session.rows], session.id)


def with_plugin_event(version=4):
    session = healthy(version=version)
    session.event("notes/saved", {"note": "记住 \ud83d"})
    return write_log(session.prompt("More.").reply(), STORE).absolute()


def repaired_rows(path):
    result = dsh_health.repair(path, out="out")
    return result, damage.rows_of(result["written_to"])


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("version", VERSIONS)
def test_a_sound_log_is_left_alone_also_with_a_torn_tail(version):
    path = write_log(eventful(version=version), STORE)
    for data in (path.read_bytes(), path.read_bytes()[:-9]):
        path.write_bytes(data)
        result = dsh_health.repair(path, apply=True)
        assert (result["action"], result["dsh_refuses"], files(STORE)) == ("none", None, {path: data})
        assert diagnose(path)["dsh_refuses"] is None


@pytest.mark.parametrize("version", VERSIONS)
def test_a_plugins_event_is_named_and_kept_and_the_score_stays(version):
    path = with_plugin_event(version)
    summary = diagnose(path)
    assert ("`notes/saved`" in summary["dsh_refuses"], summary["score"]) == (True, 100)
    result, rows = repaired_rows(path)
    assert (result["dsh_refuses"], result["lost"], rows[0]["version"]) == (summary["dsh_refuses"], [], version)
    ((before, after),) = [pair for pair in zip(damage.rows_of(path), rows, strict=True) if not same_event(*pair)]
    if version >= 3:
        assert after == before | {"ignorable": True}
    else:
        assert json.loads(after["data"]["stderrSummary"]) == {"setAside": before}


def same_event(one, other):
    """Ranges of seqs may be spelt out."""
    return one | {"sourceEventSeqs": None} == other | {"sourceEventSeqs": None}


@pytest.mark.parametrize(("version", "source"), [(0, {"kind": "memory"}), (4, {"kind": "plugin", "plugin": "memory"})])
def test_a_plugins_source_is_named_and_its_message_stays(version, source):
    log = log_of(healthy(version=version))
    message = {"id": "m", "role": "user", "content": [{"type": "text", "text": "Recall."}], "source": source}
    log.insert(len(log.rows) - 1, "user/message", message, surfaceOp="append")
    path = log.write(STORE)
    assert "`memory`" in diagnose(path)["dsh_refuses"]
    mended = repaired_rows(path)[1][-2]["data"]
    assert (mended["content"], "memory" in json.dumps(mended["source"])) == (message["content"], True)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    "harm", [damage.careless_provider, damage.second_writer, damage.junk_line, damage.event_written_twice]
)
def test_damage_that_took_nothing_costs_nothing(version, harm):
    session = eventful(version=version)
    log = log_of(session)
    if harm is damage.event_written_twice:
        log.rows[30:30] = log.rows[10:20]
    else:
        harm(log, random.Random(1))
    summary = diagnose(Path(dsh_health.repair(log.write(STORE), out="out")["written_to"]))
    assert_matches_ledger(summary, session)
    assert (summary["damage"], summary["dsh_refuses"]) == ([], None)


def test_a_field_that_an_old_format_forbids_is_kept_in_a_record():
    session = healthy(version=0).prompt("Recall.", "memory", shelf="recipes").reply()
    result, rows = repaired_rows(write_log(session, STORE))
    assert all("The plugin `memory`" in each["dsh_refuses"] for each in (result, diagnose(session)))
    assert {row["type"] for row in rows if "recipes" in json.dumps(row)} == {"hook/result"}


def test_calls_that_shared_an_id_keep_their_own_results():
    log = log_of(healthy().prompt().step(bash("echo one", "one"), bash("echo two", "two")).reply())
    damage.careless_provider(log, random.Random(1))
    rows = repaired_rows(log.write(STORE))[1]
    commands = {row["data"]["callId"]: row["data"]["arguments"] for row in rows if row["type"] == "tool/call"}
    last = [row["data"]["message"] for row in rows if row["type"] == "tool/result"][-2:]
    assert [f"echo {each['content'][0]['text']}" in commands[each["toolCallId"]] for each in last] == [True, True]


@pytest.mark.parametrize("version", [0, 4])
def test_a_gap_is_marked_and_no_output_is_made_up(version):
    session = healthy(version=version)
    log, lost = log_of(session), session.seqs("tool/result")[1]
    log.rows = [row for row in log.rows if row.get("seq") != lost]
    result, rows = repaired_rows(log.write(STORE))
    assert result["lost"] == [f"1 event from seq {lost} on, missing from the log already."]
    assert [f"Seqs {lost} to {lost}" in json.dumps(row) for row in rows].count(True) == 1
    errors = [row["data"].get("error", {}).get("code") for row in rows if row["type"] == "tool/result"]
    assert errors == [None, "TOOL_OUTCOME_UNKNOWN", None, None]


def test_events_out_of_order_are_sorted_and_a_dead_branch_is_named():
    session = healthy()
    log = log_of(session)
    log.rows[10:14] = [*log.rows[12:14], *log.rows[10:12]]
    log.rows[20:20] = [row | {"time": 7} for row in log.rows[20:23]]
    result, rows = repaired_rows(log.write(STORE))
    assert rows[1:] == session.rows
    assert ["dead branch at seqs 20 to 22" in loss for loss in result["lost"]] == [True]


def test_events_that_dsh_takes_for_a_torn_tail_are_saved():
    session = healthy(steps=8)
    parts = frames(session)
    parts[3] = parts[3][:6] + b"\xf4\xff\x0f" + parts[3][9:]  # a block that seems to reach past the end of the file
    path = log_of(session).write(STORE, b"".join(parts))
    assert (diagnose(path)["dsh_refuses"], "torn tail" in dsh_health_json("diag", path)["notes"][-1]) == (None, True)
    assert repaired_rows(path)[1][-1]["data"] == session.rows[-1]["data"]


def test_junk_that_hides_the_last_end_of_a_turn_is_a_torn_tail_to_dsh():
    session = healthy()
    log = damage.Log([session.header, *session.rows], "s1", is_plain=True)
    log.rows.insert(-1, bytes(40))
    path = log.write(STORE)
    assert (diagnose(path)["dsh_refuses"], dsh_health.repair(path)["dsh_refuses"]) == (None, None)


def test_the_shapes_of_the_earliest_releases_are_no_problem():
    log = log_of(healthy(version=0))
    damage.earliest_shapes(log, None)
    assert dsh_health.repair(log.write(STORE))["dsh_refuses"] is None


def test_a_lost_header_is_made_from_a_neighbour_or_refused():
    session = healthy("任务/1", cwd="/work/my-shop")
    path = log_of(session).write(STORE, b"".join(frames(session)[1:]))
    with pytest.raises(HealthError, match=r"cannot be repaired.*working directory"):
        dsh_health.repair(path)
    write_log(healthy("other", cwd="/work/my-shop"), STORE)
    header = repaired_rows(path)[1][0]
    assert (header["id"], header["cwd"]) == ("任务/1", "/work/my-shop")


def test_what_cannot_be_repaired_is_refused_with_the_reason():
    log = log_of(healthy())
    log.header["version"] = 5
    write_sqlite([healthy("row", 0)], "store.db")
    Path("empty.jsonl").touch()
    for session, reason in {log.write("v5"): "newer", "store.db": "SQLite", "empty.jsonl": "empty"}.items():
        with pytest.raises(HealthError, match=reason):
            dsh_health.repair(session, out="out")
    assert not Path("out").exists()


def test_an_export_goes_back_into_a_store():
    session = healthy("任务 1", cwd="C:\\项目\\shop")
    write_zip(session, "export.zip")
    with pytest.raises(HealthError, match="--out"):
        dsh_health.repair("export.zip", apply=True)
    written = dsh_health.repair("export.zip", out="out")["written_to"]
    assert written == str(write_log(session, Path("out").absolute()))


def test_out_overwrites_nothing_and_stays_out_of_the_logs_own_store():
    path = with_plugin_event()
    before = files(STORE)
    for folder in (STORE, path.parent, path.parent.parent):
        with pytest.raises(HealthError):
            dsh_health.repair(path, out=folder)
    taken = write_log(healthy(), "other")
    with pytest.raises(HealthError, match="already"):
        dsh_health.repair(path, out="other")
    assert (files(STORE), list(files("other"))) == (before, [taken])


def test_explain_apply_and_undo_from_the_command_line():
    path = with_plugin_event()
    path.chmod(0o600)
    before = files(STORE)
    explained = run("repair", "s1", "--root", STORE)
    assert (explained.returncode, files(STORE)) == (0, before)
    assert all(part in explained.stdout for part in ("notes/saved", "ignorable", "Nothing was written", "--apply"))
    assert "dsh-health repair" in run("diag", path).stdout
    applied = dsh_health_json("repair", path, "--apply")
    assert Path(applied["original"]).read_bytes() == before[path.relative_to(Path.cwd())]
    assert (list(files(STORE)), diagnose(path)["dsh_refuses"]) == (list(before), None)
    assert sys.platform == "win32" or path.stat().st_mode & 0o777 == 0o600
    assert (run("repair", path, "--undo").returncode, files(STORE)) == (0, before)
    assert "nothing to undo" in run("repair", path, "--undo").stderr
    assert run("repair", path, "--apply", "--undo").returncode != 0


def test_undo_refuses_after_dsh_has_converted_the_log():
    path = with_plugin_event(version=0)
    dsh_health.repair(path, apply=True)
    converted = write_log(healthy(version=4), STORE)
    for log in (path, converted):
        with pytest.raises(HealthError, match="gone on"):
            dsh_health.repair(log, undo=True)


@pytest.mark.parametrize(
    "place",
    [
        "--work-shop--/copy/session.v4.jsonl.zstd",
        "shop/s1/session.v4.jsonl.zstd",
        "--work-shop--/s1/session.v3.jsonl.zstd",
        "--work-shop--/s1.jsonl.zstd",
    ],
)
def test_a_misplaced_log_is_moved_and_moved_back_but_never_over_another(place):
    right, wrong = write_log(healthy(), STORE), STORE / place
    os.renames(right, wrong)
    before = files(STORE)
    assert "hides every session" in diagnose(wrong)["dsh_refuses"]
    dsh_health.repair(wrong, apply=True)
    assert files(STORE) == {right: before[wrong]}
    dsh_health.repair(right, undo=True)
    assert files(STORE) == before
    write_log(healthy(), STORE)
    with pytest.raises(HealthError, match=r"another is there|gone on"):
        dsh_health.repair(wrong, apply=True)


def test_a_scan_warns_of_a_plain_log_among_compressed_ones():
    session = healthy()
    write_log(session, STORE).with_suffix("").write_bytes(plain(session))
    assert any("hides every session" in note for note in scan_of(STORE).notes)


KILLED_AT = """
import os, signal, sys, dsh_health.repairing.repair
from dsh_health.scanning.lookup import locate
located, left = locate(sys.argv[1]), int(sys.argv[2])

def count(frame, event, function):
    global left
    if event == "c_return" and function.__name__ in ("mkdir", "open", "write", "fsync", "replace", "rename", "unlink"):
        left -= 1
        if left == 0:
            os.kill(os.getpid(), signal.SIGKILL)

sys.setprofile(count)
dsh_health.repairing.repair.repair(located, apply=True)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_kill_after_any_operation_of_apply_leaves_one_whole_log_and_a_way_back():
    path = with_plugin_event()
    old = path.read_bytes()
    new, seen = Path(dsh_health.repair(path, out="out")["written_to"]).read_bytes(), set()
    for operations in range(1, 200):
        status = subprocess.run([sys.executable, "-c", KILLED_AT, path, str(operations)], env=os.environ).returncode
        if status == 0:
            break
        assert (status, [log["path"] for log in scan_of(STORE).sessions]) == (-signal.SIGKILL, [str(path)])
        seen.add(path.read_bytes())
        if path.read_bytes() == new:
            dsh_health.repair(path, undo=True)
        assert path.read_bytes() == old
    assert (status, seen, path.read_bytes()) == (0, {old, new}, new)
