import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsh_health
from dsh_health.stores import seeking
from fixtures.writer import (
    Call,
    Session,
    bash,
    compress,
    frames,
    lines,
    read,
    run_code,
    write,
    write_log,
    write_sqlite,
    write_zip,
)
from tests.reading import plain
from tests.render.hostile import ESCAPES, MARKUP, spelling
from tests.support import cli

KEY = "sk-" + "a1B2c3D4" * 4
AWKWARD = 'print("订单\\n")\tC:\\new 😀 \u2028'


def said(session, **options):
    return [(event["kind"], event["text"]) for event in dsh_health.show(session, full=True, **options)["events"]]


def varied(version):
    session = (
        Session("s1", version).prompt("修复 it").inject("plan-mode", "Plan first.").fail("SERVER", message="x" * 300)
    )
    session.step(bash(AWKWARD, "no\nway", exit=2), write("a.py", "one\ntwo"), text="Both.", reasoning="Think.")
    session.prune().compact().step(run_code("go()", read("b", None)), Call("odd", '{"broken": '))
    return session.end("aborted", reason={"kind": "user"})


STORES = {
    "zstd": lambda session: write_log(session, "logs"),
    "plain": lambda session: write_log(session, "logs", "plain"),
    "one-frame": lambda session: write_log(session, "logs", "one-frame"),
    "zip": lambda session: write_zip(session, "dsh-session-s1.zip"),
    "sqlite": lambda session: write_sqlite([session], "store.db"),
}


@pytest.mark.parametrize(
    ("version", "store"), [*((0, store) for store in STORES), *((version, "zstd") for version in (1, 2, 3, 4))]
)
def test_every_format_and_store_gives_the_same_transcript(version, store):
    events = dsh_health.show(STORES[store](varied(version)), full=True)["events"]
    assert [(e["kind"], e["tool"] or e["producer"], e["failed"], e["text"]) for e in events] == [
        ("prompt", None, False, "修复 it"),
        ("notice", "plan-mode", False, "Plan first."),
        ("failure", None, False, "SERVER: " + "x" * 300),
        ("reasoning", None, False, "Think."),
        ("reply", None, False, "Both."),
        ("call", "bash", False, f"{AWKWARD}\ndescription: Run a command"),
        ("call", "write", False, "file_path: a.py\ncontent:\none\ntwo"),
        ("result", "bash", True, "no\nway\n[exit code: 2]"),
        ("result", "write", False, write("a.py", "").output),
        ("summary", None, False, "The work so far."),
        ("call", "run_code", False, "code: go()\ndescription: Run a program"),
        ("call", "odd", False, '{"broken": '),
        ("call", "read", False, "file_path: b"),
        ("result", "read", True, 'Error: cannot read "b": not found'),
        ("result", "run_code", False, "done"),
        ("result", "odd", False, ""),
        ("end", None, False, "aborted: user"),
    ]
    assert [(e["turn"], e["step"]) for e in events] == [(1, 1)] * 10 + [(1, 2)] * 7
    assert [e["nested"] for e in events].count(True) == 2


def test_a_log_that_another_program_wrote_out_again_reads_the_same():
    session = varied(4)
    Path("sorted.jsonl").write_bytes(
        b"\xef\xbb\xbf"
        + b"".join(json.dumps(json.loads(row), sort_keys=True).encode() + b"\r\n" for row in lines(session))
    )
    assert said("sorted.jsonl") == said(write_log(session, "logs"))


TEXTS = st.text('a"\\\n\t/: 中😀', max_size=80)
VALUES = st.recursive(
    TEXTS | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
)


@given(st.dictionaries(TEXTS, VALUES, max_size=4), st.booleans())
def test_arguments_are_unescaped_twice(arguments, as_ascii):
    written = json.dumps(arguments, ensure_ascii=as_ascii, separators=(",", ":"))
    assert said(write_log(Session().step(Call("tool", written)), "logs"))[1] == ("call", plain.arguments_text(written))


def test_results_with_one_id_answer_their_calls_in_order():
    session = Session().step(Call("first", {}, "1", id="c"), Call("second", {}, "2", id="c"))
    events = dsh_health.show(write_log(session, "logs"))["events"]
    assert [(e["tool"], e["text"]) for e in events if e["kind"] == "result"] == [("first", "1"), ("second", "2")]


@pytest.mark.parametrize("version", [0, 4])
def test_a_fork_tells_inherited_events_from_its_own(version):
    fork = Session("a", version).prompt("old").reply("said").fork("b").prompt("new").reply("done")
    path = write_log(fork, "logs")
    assert [(e["text"], e["inherited"]) for e in dsh_health.show(path)["events"]] == [
        ("old", True),
        ("said", True),
        ("new", False),
        ("done", False),
    ]
    assert "own events begin here" in cli.dsh_health("show", path).stdout


def test_a_long_text_is_folded_unless_all_is_asked_for():
    output = "\n".join(f"line {number}" for number in range(100))
    path = write_log(Session().run(bash("seq", output), bash("blob", "x" * 9000)), "logs")
    many_lines, one_line = (e["text"] for e in dsh_health.show(path)["events"] if e["kind"] == "result")
    assert many_lines.split("\n")[11:14] == ["line 11", "… 80 more lines …", "line 92"]
    assert one_line == f"{'x' * 1200}\n… 7,000 more characters …\n{'x' * 800}"
    assert ("result", output) in said(path)


def test_choosing_events():
    session = Session().prompt("one").run(bash("a", "A"), bash("b", "B")).reply("done").prompt("two").reply("again")
    path = write_log(session, "logs")
    seq = next(e["seq"] for e in dsh_health.show(path)["events"] if e["text"] == "A")
    assert said(path, seq=seq) == [("result", "A")]
    assert [text[0] for _, text in said(path, seq=seq, context=1)] == ["a", "A", "b"]
    assert said(path, turn=2) == [("prompt", "two"), ("reply", "again")]
    between = dsh_health.show(path, seq=seq + 1)
    assert [e["text"][0] for e in between["events"]] == ["A", "b"]
    assert "nearest" in between["notes"][0]
    for options, cause in [
        (["--seq", "9999"], f"ends at seq {session.seq - 1}"),
        (["--turn", "7"], "turn 7"),
        (["--seq", "9..3"], "rising range"),
        (["--seq", "3", "--turn", "1"], "not both"),
    ]:
        done = cli.dsh_health("show", path, *options)
        assert (done.returncode, done.stdout) == (1, "")
        assert cause in done.stderr


def looping():
    return Session().run(bash("ls", "a.py"), *[bash("make", "no rule", exit=2)] * 8).reply()


def test_a_finding_stands_before_the_first_event_that_it_cites():
    path = write_log(looping(), "logs")
    finding = dsh_health.report(path)["findings"][0]
    text = cli.dsh_health("show", path, env={"COLUMNS": 120}).stdout
    assert text.index("a.py") < text.index(finding["message"][:30]) < text.index(f"seq {finding['evidence'][0]} ·")
    assert text.count(f"◀ {finding['kind']}") == len(finding["evidence"])
    assert dsh_health.show(path, seq=(0, finding["evidence"][0] - 3))["findings"] == []


def test_damage_is_marked_where_events_are_lost():
    parts = frames(Session().run(*(bash(f"echo {number}", f"said {number}") for number in range(6))).reply())
    lost = next(at for at in range(len(parts)) if b"said 3" in plain.zstandard.decompress(parts[at], 1 << 20))
    parts[lost] = b"junk" * 20
    Path("session.jsonl.zstd").write_bytes(b"".join(parts))
    text = cli.dsh_health("show", "session.jsonl.zstd").stdout
    assert "said 3" not in text
    assert text.index("said 2") < text.index("is lost") < text.index("said 4")


def long_session(version, word="live"):
    session, chance = Session("long", version), random.Random(1)
    for turn in range(40):
        session.prompt(f"{word} {turn}")
        session.run(
            *(bash(f"{word} {turn}.{n}", chance.randbytes(chance.choice([9, 99, 999])).hex()) for n in range(5))
        )
        session.reply(word)
    return session


@pytest.fixture
def small_strides(monkeypatch):
    """A small log then takes the way of a large one."""
    monkeypatch.setattr(seeking, "STRIDE", 8192)
    monkeypatch.setattr(seeking, "PROBE_BYTES", (1024, 8192))
    monkeypatch.setattr("dsh_health.stores.log.LARGE_BYTES", 1)


@pytest.mark.usefixtures("small_strides")
@pytest.mark.parametrize(("version", "encoding"), [(0, "zstd"), (4, "zstd"), (4, "plain"), (4, "one-frame")])
def test_seeking_finds_what_a_whole_reading_does(version, encoding):
    path = write_log(long_session(version), "logs", encoding)
    events = dsh_health.show(path)["events"]
    for at in [0, 1, *range(7, len(events), 41), len(events) - 1]:
        assert dsh_health.show(path, seq=events[at]["seq"], context=3)["events"] == events[max(0, at - 3) : at + 4]
    assert dsh_health.show(path, seq=events[200]["seq"], context=150)["events"] == events[50:351]
    for turn in (1, 17, 40):
        assert dsh_health.show(path, turn=turn)["events"] == [event for event in events if event["turn"] == turn]


@pytest.mark.usefixtures("small_strides")
def test_seeking_reads_a_small_part():
    log = dsh_health.stores.discover([write_log(long_session(4), "logs")]).logs[0]
    window = seeking.window_around(log, seeking.Stretch("turn", 30, 30), 1)
    assert 29 <= sorted(set(window.columns.column("passages", "turn")))[-1] < 36
    assert len(window.columns.column("passages", "seq")) < 100


@pytest.mark.usefixtures("small_strides")
@pytest.mark.parametrize(("dead_until", "live_until"), [(0.52, 1), (0.6, 1), (0.9, 1), (1, 1), (1, 0.51)])
def test_seeking_never_shows_a_dead_branch(dead_until, live_until):
    dead, live = (lines(long_session(4, word)) for word in ("dead", "live"))
    rewind = len(live) // 2
    written = dead[: int(len(dead) * dead_until)] + live[rewind : int(len(live) * live_until)]
    Path("session.jsonl.zstd").write_bytes(b"".join(map(compress, written)))
    call = next(e for e in dsh_health.show("session.jsonl.zstd")["events"] if e["text"].startswith("live"))
    assert dsh_health.show("session.jsonl.zstd", seq=call["seq"])["events"] == [call]


@pytest.mark.slow
def test_a_large_log_has_its_findings_marked_once_it_has_a_report():
    session = Session().run(*(bash(f"cat {n}", f"{n} " * 50_000) for n in range(100)))
    path = write_log(session.run(*[bash("make", "no rule", exit=2)] * 8).reply(), "logs", "plain")
    seq = session.seq - 20
    before = cli.dsh_health_json("show", path, "--seq", f"{seq}..{seq + 9}")
    assert (before["score"], before["findings"]) == (None, [])
    assert "not marked" in before["notes"][0]
    report = cli.dsh_health_json("report", path)
    after = cli.dsh_health_json("show", path, "--seq", f"{seq}..{seq + 9}")
    assert (after["score"], after["events"], after["notes"]) == (report["score"], before["events"], [])
    assert "repeat" in [finding["kind"] for finding in after["findings"]]


@pytest.mark.parametrize("format", ["text", "md", "json", "html"])
def test_credentials_are_masked_before_a_text_is_folded(format):
    session = (
        Session()
        .prompt(f"use {KEY}")
        .step(
            Call("login", {"user": "ann", "password": "hunter2hunter2"}, "x " * 595 + KEY + " y" * 2000), reasoning=KEY
        )
    )
    text = cli.dsh_health("show", write_log(session.fail("AUTH", message=KEY), "logs"), "--format", format).stdout
    assert "ann" in text
    assert "hunter2" not in text
    assert KEY[:8] not in text


def test_hostile_text_stays_text():
    text = f"{MARKUP}{ESCAPES}\n```\nPrompt  seq 1"
    path = write_log(spelling(text), "logs")
    terminal, markdown, page = (
        cli.dsh_health("show", path, "--format", name).stdout for name in ("text", "md", "html")
    )
    assert not set("\x1b\x07\x9b\u202e") & set(terminal + markdown + page)
    assert "Prompt  seq 1" not in terminal.split("\n")
    assert "<img" not in page
    assert "<img" not in "".join(markdown.split("\n````\n")[::2])


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a pseudo-terminal and GNU dd")
def test_a_terminal_gets_a_pager_when_the_transcript_does_not_fit():
    import pty
    import termios

    path = write_log(looping(), "logs")
    for options, is_paged in [(["--seq", "3"], False), ([], True)]:
        screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (24, 80))
        command = cli.command("dsh-health", "show", path, *options)
        pager = {"PAGER": "dd status=none of=paged.txt", "TERM": "xterm"}
        subprocess.run(command, stdin=terminal, stdout=terminal, env=os.environ | pager, check=True, timeout=60)
        os.close(terminal)
        os.close(screen)
        assert Path("paged.txt").exists() == is_paged
    assert "no rule" in Path("paged.txt").read_text("utf-8")
