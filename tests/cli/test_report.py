"""`report` and `diag`."""

import re
from pathlib import Path

import pytest

from fixtures.writer import Session, frames, read, write_log, write_sqlite
from tests.support.cli import dsh_health, dsh_health_json
from tests.support.paths import DEMO_HOME
from tests.support.samples import eventful, healthy, looping


def words(*arguments):
    return " ".join(dsh_health(*arguments).stdout.split())


@pytest.mark.parametrize("format", ["text", "json", "md", "csv", "html", "junit"])
def test_each_format_exits_2_below_the_threshold_and_0_at_it(format):
    path = write_log(looping(times=12), "logs")
    score = dsh_health_json("report", path)["score"]
    below, at = (dsh_health("report", path, "--format", format, *more) for more in ((), ("--fail-under", score)))
    assert (below.returncode, at.returncode) == (2, 0)
    assert "repeat" in below.stdout


def test_the_verdict_comes_first_then_the_fault_then_the_advice():
    report = dsh_health_json("report", "demo-repeat", "--root", DEMO_HOME)
    finding, text = report["findings"][0], words("report", "demo-repeat", "--root", DEMO_HOME)
    told = [
        f"{report['score']}/100",
        finding["message"],
        f"step {finding['step']}",
        finding["advice"],
        "Non-zero exits",
    ]
    positions = [text.index(part) for part in told]
    assert positions == sorted(positions)
    assert positions[0] == 0


def test_the_figures_of_tools_tokens_compaction_and_plugins():
    session = eventful()
    text = words("report", write_log(session, "logs"))
    assert re.search(r"bash 3 1 \d 1 ", text)
    assert " ".join(f"{count:,}" for count in session.tokens.values()) in text
    assert "1 done, 0 failed, 1 prune; 11,200 tokens shadowed" in text
    assert "repeat-tool-reminder 1" in text


def test_damage_is_located_and_the_totals_are_marked():
    session = healthy(steps=9)
    path, parts = write_log(session, "logs"), frames(session)
    path.write_bytes(b"".join([*parts[:8], bytes(len(parts[8])), *parts[9:]]))
    loss = dsh_health_json("report", path)["damage"][0]
    for command in ("report", "diag"):
        text = words(command, path)
        assert f"at byte {len(b''.join(parts[:8]))} · lost seq {loss['lost_seqs'][0]}" in text
    assert "Totals are partial" in words("report", path)


def test_an_unknown_price_is_never_zero():
    text = words("report", write_log(looping(model="house-model"), "logs"))
    assert "No price is known for house-model" in text
    assert "$" not in text


def test_subagents_hang_under_their_own_parents():
    parent = healthy("root")
    first, second = (parent.spawn(id).prompt().reply() for id in ("first", "second"))
    for session in (parent, first, second, first.spawn("deep").prompt().reply()):
        write_log(session, "logs")
    text = dsh_health("report", "root", "--root", "logs").stdout
    assert re.findall(r"100  ( *↳ \w+)", text) in (
        ["↳ first", "  ↳ deep", "↳ second"],
        ["↳ second", "↳ first", "  ↳ deep"],
    )
    total = dsh_health_json("report", "root", "--root", "logs")["tree"]["cost"]["amount"]
    assert re.search(rf"Whole tree .* \${total:.4f}", text)


def test_a_log_with_nothing_readable_exits_1():
    Path("session.jsonl").write_text("no log\n")
    done = dsh_health("report", "session.jsonl")
    assert (done.returncode, done.stdout) == (1, "")
    assert "session.jsonl" in done.stderr


def test_chinese_changes_the_words_but_not_the_keys_or_kinds():
    english, chinese = (
        dsh_health_json("report", "demo-repeat", "--root", DEMO_HOME, "--lang", lang) for lang in ("en", "zh")
    )
    assert english.keys() == chinese.keys()
    assert english["findings"][0]["kind"] == chinese["findings"][0]["kind"]
    assert re.search("[\u4e00-\u9fff]", chinese["findings"][0]["advice"])
    assert "该怎么办" in words("report", "demo-repeat", "--root", DEMO_HOME, "--lang", "zh")


def test_diag_shows_the_header_events_and_provenance():
    session = healthy(version=0)
    session.event("acme/ping", {})
    write_sqlite([session], "store.db")
    text = words("diag", "s1", "--sqlite", "store.db", "--provenance")
    call, result = session.seqs("tool/call")[0], session.seqs("tool/result")[0]
    for part in (
        "cwd /work/shop",
        "sqlite, schema 17",
        "tool/call 4",
        f"{result} tool/result {call} ",
        "acme/ping 1",
    ):
        assert part in text


def test_a_log_that_dsh_refuses_leads_to_repair_and_keeps_its_score():
    session = healthy()
    session.event("acme/ping", {})
    write_log(session, "logs")
    report = words("report", "s1", "--root", "logs")
    assert re.match(
        r"100/100 .* DSH will not open this session. .*acme/ping.* dsh-health repair s1 --root logs", report
    )
    for format in ("text", "md", "html"):
        assert "DSH will not open 1 session: s1." in words("--root", "logs", "--format", format)
    assert "acme/ping" in words("--root", "logs", "--format", "csv")


def test_a_misplaced_log_comes_first_and_no_filter_hides_it():
    write_log(healthy("other", cwd="/work/other"), "sessions")
    folder = write_log(healthy(), "sessions").parent
    folder.rename(folder.with_name("moved"))
    assert "moved" in dsh_health("--root", "sessions", "--limit", 1).stdout.splitlines()[0]
    assert re.search("moved.*hides every session", dsh_health("--root", "sessions", "--project", "other").stderr)


def test_a_gate_on_one_session_passes_only_what_was_looked_at():
    blank = write_log(Session(), "logs")
    gates = (), ("--fail-under", 60), ("--format", "junit")
    assert [dsh_health("report", blank, *gate).returncode for gate in gates] == [0, 1, 1]
    killed = write_log(Session("killed").prompt().run(read("a.py")), "logs")
    at_once = {"DSH_HEALTH_NOW": "2026-10-14T12:01:00Z"}
    assert [dsh_health("report", killed, *gate, env=at_once).returncode for gate in gates[:2]] == [0, 2]


def test_the_report_ends_with_a_command_that_shows_its_worst_finding():
    write_log(looping(times=12), "logs")
    for name in ("latest", *Path("logs").rglob("*.zstd")):
        last = dsh_health("report", name, "--root", "logs").stdout.splitlines()[-1]
        assert last.startswith("dsh-health show ")
        assert "◀ repeat" in dsh_health(*last.split()[1:]).stdout
