"""Recovery: what can be read is read, and every loss is stated."""

import json

import pytest

from dsh_health.queries.diagnostics import diagnostics
from dsh_health.scanning.lookup import locate
from fixtures.writer import Session, Usage, compress, frames, line, lines, one_frame, plain, read, write_log
from tests.support.analysis import alarms, assert_matches_ledger, damage_kinds, diagnose, scan_of, stored
from tests.support.cli import dsh_health
from tests.support.samples import explore, healthy, looping

both_layouts = pytest.mark.parametrize("version", [0, 4])


def seq_range(rows):
    first, last = rows[0], rows[-1]
    return [first.get("seq", first.get("seq0")), last.get("seq") or last["seq0"] + len(last["data"]["dt"])]


def lost(summary):
    return [damage["lost_seqs"] for damage in summary["damage"] if damage["lost_seqs"]]


@both_layouts
@pytest.mark.parametrize("pieces", [frames, lines])
@pytest.mark.parametrize("kept", [1, 3, 9, 30])
def test_a_torn_tail_keeps_the_rest_and_the_score(version, pieces, kept):
    session = healthy(version=version)
    whole = b"".join(pieces(session))
    session.title("The write that was cut short")
    summary = diagnose(whole + pieces(session)[-1][:kept])
    assert_matches_ledger(summary, session)
    assert [(damage["kind"], damage["offset"]) for damage in summary["damage"]] == [("torn-tail", len(whole))]
    assert summary["score"] == 100


@both_layouts
@pytest.mark.parametrize(
    "junk", [b"\xff", b"junk" * 50, b"\0" * 4096, b"\x28\xb5\x2f\xfd", b"\x28\xb5\x2f\xfd\x04\x58\xf9\xff\x0f"], ids=len
)
def test_junk_between_frames_is_stepped_over(version, junk):
    session = healthy(version=version)
    before, after = b"".join(frames(session)[:5]), b"".join(frames(session)[5:])
    summary = diagnose(before + junk + after)
    assert_matches_ledger(summary, session)
    assert [(damage["kind"], damage["offset"]) for damage in summary["damage"]] == [("corrupt-frame", len(before))]
    assert lost(summary) == []


@both_layouts
@pytest.mark.parametrize(
    "junk", [b"not json\n", b"\0" * 512 + b"\n", b"\0" * 512, b'{"type":"tool/ca\n', b"[1]\n"], ids=len
)
def test_junk_between_lines_is_stepped_over(version, junk):
    session = healthy(version=version)
    at = next(at for at, row in enumerate(lines(session)) if row.startswith(b'{"type":"assistant/message"'))
    before, after = b"".join(lines(session)[:at]), b"".join(lines(session)[at:])
    summary = diagnose(before + junk + after)
    assert_matches_ledger(summary, session)
    assert [damage["offset"] for damage in summary["damage"]] == [len(before)]


@both_layouts
@pytest.mark.parametrize("spoil", [lambda frame: frame[:-1] + bytes([frame[-1] ^ 1]), lambda frame: frame[:20]])
def test_a_spoilt_frame_is_reported_with_its_offset_and_seqs(version, spoil):
    session = healthy(version=version)
    at = next(at for at, batch in enumerate(session.batches) if any(row["type"] == "tool/call" for row in batch))
    pieces = frames(session)
    pieces[at + 1] = spoil(pieces[at + 1])
    summary = diagnose(b"".join(pieces))
    assert summary["damage"][0]["offset"] == len(b"".join(pieces[: at + 1]))
    assert lost(summary) == [seq_range(session.batches[at])]
    assert (summary["partial"], summary["tool_calls"], alarms(summary)) == (True, session.tool_calls - 1, [])


def test_one_huge_frame_that_fails_its_checksum_is_kept_as_unverified():
    session = Session().run(*(read(f"{n}.log", f"entry {n} " * 300_000) for n in range(8))).reply()
    log = one_frame(session)
    summary = diagnose(log[:-1] + bytes([log[-1] ^ 1]))
    assert_matches_ledger(summary, session)
    assert "unverified" in damage_kinds(summary)


def test_a_cut_in_one_huge_frame_keeps_its_whole_blocks():
    session = explore(Session(), 900).reply()
    log = one_frame(session)
    summary = diagnose(log[: len(log) * 3 // 4])
    assert 400 < summary["tool_calls"] < 900
    assert "torn-tail" in damage_kinds(summary)


@both_layouts
@pytest.mark.parametrize(("start", "end"), [(0, 5), (12, 19)])
def test_missing_events_are_reported_as_a_range(version, start, end):
    session = healthy(version=version)
    summary = diagnose(b"".join(map(line, [session.header, *session.rows[:start], *session.rows[end:]])))
    assert (damage_kinds(summary), lost(summary)) == (["seq-gap"], [seq_range(session.rows[start:end])])
    assert (summary["partial"], summary["events"] > 20) == (True, True)


@both_layouts
def test_a_log_without_its_header_is_still_read(version):
    session = healthy(version=version)
    summary = diagnose(b"".join(frames(session)[1:]))
    assert (summary["tokens"], damage_kinds(summary)) == (session.tokens, ["no-header"])


@both_layouts
@pytest.mark.parametrize("copies", [1, 7])
def test_when_seq_steps_back_the_later_branch_is_the_live_one(version, copies):
    trunk = len(healthy(version=version).rows)
    dead = healthy(version=version).run(read("x", None), usage=Usage(input=10**6)).compact(error="no").title("Dead")
    live = explore(healthy(version=version), 2, first=9).reply()
    rows = [live.header, *live.rows[:trunk], *dead.rows[trunk:] * copies, *live.rows[trunk:]]
    summary = diagnose(b"".join(map(line, rows)))
    live.requests += dead.requests[len(healthy(version=version).requests) :]
    assert_matches_ledger(summary, live)
    assert set(damage_kinds(summary)) == {"seq-rewind"}
    assert (summary["tool_errors"], summary["compaction"]["failed"]) == (0, 0)
    assert [found["kind"] for found in summary["findings"]] == [found["kind"] for found in diagnose(live)["findings"]]
    assert summary["title"] == "Tidy the modules"


@both_layouts
def test_a_log_joined_to_itself_counts_once(version):
    session = healthy(version=version)
    assert_matches_ledger(diagnose(plain(session) * 2), session)


def test_a_plugins_own_event_is_skipped_and_counted():
    session = healthy()
    session.event("acme/ping", {})
    session.event("acme/ping", {})
    session.event("plugin:acme", {}, ignorable=True)
    path = stored(session)
    assert diagnose(path)["damage"] == []
    assert diagnostics(locate(str(path)))["unknown_types"] == {"acme/ping": 2}
    assert "refuse" in dsh_health("diag", path).stdout


@pytest.mark.parametrize(
    ("kind", "field", "value"),
    [
        ("assistant/message", "usage", "lots"),
        ("assistant/message", "usage", {"inputTokens": "9"}),
        ("assistant/message", "usage", {"inputTokens": -5}),
        ("assistant/message", "usage", {"inputTokens": 10**30}),
        ("assistant/message", "message", []),
        ("tool/call", "name", 7),
        ("tool/call", "arguments", 7),
        ("tool/result", "message", "text"),
        ("session/title", "title", ["a"]),
        ("turn/end", "reason", 3),
        ("step/start", "step", "one"),
    ],
)
def test_a_field_of_the_wrong_type_is_absent_and_noted(kind, field, value):
    session = healthy()
    next(row for row in session.rows if row["type"] == kind)["data"][field] = value
    summary = diagnose(session)
    assert damage_kinds(summary) == ["bad-field"]
    assert (summary["events"], summary["tool_calls"]) == (session.seq, session.tool_calls)
    assert 0 < summary["tokens"]["input"] <= session.tokens["input"]


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


@both_layouts
@pytest.mark.parametrize("wrong", [None, True, -1, 2**63 - 1, 1e300, "", [], {}], ids=repr)
def test_no_value_in_any_field_breaks_a_scan(tmp_path, version, wrong):
    session = Session(version=version).title("t").fail().run(read("a", None)).compact().prune().run(read("b"))
    rows = json.loads(json.dumps([session.header, *session.rows]))
    for number, (holder, key) in enumerate(list(places(rows))):
        rows[0]["id"], right = f"s{number}", holder[key]
        holder[key] = wrong
        (tmp_path / f"{number}.jsonl").write_bytes(b"".join(map(line, rows)))
        holder[key] = right
    found = scan_of(tmp_path)
    assert len(found.sessions) > 0.98 * number
    assert json.dumps(list(map(dict, found.sessions)), allow_nan=False)


@pytest.mark.parametrize("log", [b"\0" * 300, b"\x28\xb5\x2f\xfd\x04", compress(b"hello\n"), b"hello\n", b""], ids=len)
def test_an_unreadable_log_is_named_and_the_rest_reported(tmp_path, log):
    for number in range(5):
        write_log(healthy(f"s{number}"), tmp_path)
    broken = write_log(looping("broken"), tmp_path)
    broken.write_bytes(log)
    found = scan_of(tmp_path)
    assert (len(found.sessions), [log["path"] for log in found.unreadable]) == (5, [str(broken)])


def test_commands_name_an_unreadable_log(tmp_path):
    write_log(healthy(), tmp_path)
    broken = write_log(looping("broken"), tmp_path)
    broken.write_bytes(b"\0" * 300)
    for command, code in ((["scan"], 0), (["scan", "--fail-under", 60], 1), (["report", broken], 1)):
        done = dsh_health(*command, "--root", tmp_path, env={"COLUMNS": 400})
        assert (done.returncode, "broken" in done.stdout + done.stderr) == (code, True)


def test_the_text_report_shows_a_loss():
    pieces = frames(healthy())
    offset = len(b"".join(pieces[:5]))
    text = dsh_health("report", stored(b"".join([*pieces[:5], b"\0" * 40, *pieces[6:]]))).stdout
    assert str(offset) in text.replace(",", "")
    assert "partial" in text.lower()
