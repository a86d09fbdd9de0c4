import random
import shutil
from pathlib import Path

import pytest
import re2
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import dsh_health
from dsh_health.queries import grep_pattern
from fixtures.writer import (
    DAY,
    START,
    Call,
    Session,
    bash,
    compress,
    frames,
    lines,
    write,
    write_log,
    write_sqlite,
    write_zip,
)
from tests.render.hostile import ESCAPES, spelling
from tests.support import cli


def found(pattern, root="logs", **options):
    return [(m["id"], m["kind"], m["text"]) for m in dsh_health.grep(pattern, root, **options)["matches"]]


@pytest.mark.parametrize("version", [0, 3, 4])
def test_each_text_is_searched_once(version):
    parent = Session("parent", version).prompt("needle asked").inject("plan-mode", "needle told")
    parent.step(bash("echo needle", "a\nneedle\r\nb"), text="needle said", reasoning="needle thought").prune().reply()
    path = write_log(parent, "logs")
    write_log(parent.fork("fork").prompt("needle again").reply(), "logs")
    write_zip(parent, "logs/dsh-session-parent.zip")
    shutil.copy(path, "logs/copy.jsonl.zstd")
    assert found("needle") == [
        ("fork", "prompt", "needle again"),
        ("parent", "prompt", "needle asked"),
        ("parent", "notice", "needle told"),
        ("parent", "reasoning", "needle thought"),
        ("parent", "reply", "needle said"),
        ("parent", "call", "echo needle"),
        ("parent", "result", "needle"),
    ]
    assert [kind for _, kind, _ in found("needle", within="replies,results")] == ["reasoning", "reply", "result"]
    assert [id for id, _, _ in found("needle", first_only=True)] == ["fork", "parent"]


def test_it_searches_unescaped_text_in_every_store():
    def session(id):
        return Session(id, 0).run(write("a.py", 'x = 1\nprint("订单\\n", É)')).reply()

    write_log(session("file"), "logs", "one-frame")
    write_zip(session("zip"), "logs/dsh-session-zip.zip")
    store = write_sqlite([session("row")], "store.db")
    for pattern, options in [
        ('print("订单\\n"', {"fixed": True}),
        (r'^print\("\p{Han}+', {}),
        (r"\APRINT.*é\)\z", {"ignore_case": True}),
    ]:
        assert sorted(id for id, _, _ in found(pattern, sqlite=store, **options)) == ["file", "row", "zip"]
    assert found(r"1\sprint") == found("PRINT") == []


@pytest.mark.parametrize(
    ("written", "pattern"),
    [
        (r'{"path": "src\/\u0063art.py"}', "src/cart.py"),
        (r'{"q": "\u8ba2\u5355"}', "订单"),
        ('{"file_path":"a.py"}', "path: a.py"),
        ('{"q":"name"}', " name"),
        (r'{"q": "a\t\"b\""}', 'a\t"b"'),
        (r'{"q": "\\"}', "\\"),
    ],
)
def test_no_way_of_spelling_a_text_in_json_hides_it(written, pattern):
    write_log(Session().step(Call("tool", written)), "logs")
    assert [kind for _, kind, _ in found(pattern, fixed=True)] == ["call"]


def test_a_dead_branch_is_not_searched():
    dead, live = (lines(Session().run(bash(word)).reply()) for word in ("dead", "live"))
    Path("session.jsonl.zstd").write_bytes(b"".join(map(compress, dead + live[4:])))
    assert found("dead|live", "session.jsonl.zstd") == [("s1", "call", "live")]


ATOMS = (
    r"a b ab K é É 中 . \. \d \x61 \141 [ab] [^a] []|(] [[:alpha:]] \pL \b ^ $ \Qa|\E "
    r"{ {,2} , (?i) ( (?: (?P<n> ) ) | * + ? *? {0} {2} {0,1} {01}"
)
LINES = ["".join(random.Random(n).choices("aabbAkKéÉ中.1|({,2} ", k=n % 7)) for n in range(400)]


@pytest.fixture(scope="module")
def many_lines(tmp_path_factory):
    session = Session()
    for line in LINES:
        session.prompt(line)
    return write_log(session.reply(""), tmp_path_factory.mktemp("lines"))


@settings(max_examples=300)
@given(st.lists(st.sampled_from(ATOMS.split()), max_size=7).map("".join), st.booleans())
def test_the_sieve_never_hides_a_match(many_lines, pattern, ignore_case):
    options = re2.Options()
    options.log_errors, options.case_sensitive = False, not ignore_case
    try:
        regex = re2.compile(pattern, options)
    except re2.error:
        assume(False)
    expected = [line for line in LINES if regex.search(line.encode())]
    assert [text for _, _, text in found(pattern, many_lines, ignore_case=ignore_case)] == expected


@pytest.mark.parametrize(
    ("pattern", "needles"),
    [
        (r"\w+: (command )?not found", [b"not found"]),
        (r"cat(alog)?|(dog|wolf)s+", [b"cat", b"dog", b"wolf"]),
        (r"src/cart\.py", [b"src/cart.py"]),
        (r"word|\d+", []),
    ],
)
def test_the_sieve_gets_the_words_that_a_match_needs(pattern, needles):
    assert grep_pattern.Pattern(pattern).needles == needles


@pytest.mark.parametrize(
    "pattern",
    ["(a+)+$", "(a|aa)*c", "(.*a){30}c", "a" * 200 + "c" + "a" * 200, "(" * 900 + "c" + ")" * 900],
    ids=range(5),
)
def test_a_pattern_that_would_make_backtracking_hang_is_answered(pattern):
    write_log(Session().run(bash("x", "a" * 1_000_000 + "b")).reply(""), "logs")
    assert found(pattern, within="results") == []


@pytest.mark.slow
@pytest.mark.parametrize("width", [5000, 20_000_000])
def test_a_pattern_that_defeats_the_automaton_is_stopped(width):
    text = random.Random(1).randbytes(20_000_000).translate(b"ab" * 128).decode()
    output = "\n".join(text[at : at + width] for at in range(0, len(text), width))
    write_log(Session().run(bash("x", output)).reply(), "logs", "plain")
    done = cli.dsh_health("grep", r"a.{900}\d", "--root", "logs")
    assert (done.returncode, done.stdout) == (1, "")
    assert "too slow" in done.stderr


def test_a_credential_can_be_found_and_is_never_shown():
    key, body = "sk-" + "a1B2c3D4" * 4, "c2hvcnQgdGFpbA=="
    pem = f"-----BEGIN PRIVATE KEY-----\nMIIE\n{body}\n-----END PRIVATE KEY-----"
    write_log(Session().run(bash("env", f"{'x ' * 400}{key} {'y ' * 400}\n{pem}\nafter tail")).reply(), "logs")
    for pattern in (key[10:20], "c2hv", "x sk-a1", "y y"):
        for format in ("text", "json", "md"):
            done = cli.dsh_health("grep", pattern, "--root", "logs", "--format", format, env={"FORCE_COLOR": 1})
            assert done.returncode == 0
            assert not any(part in done.stdout + done.stderr for part in ("a1B2", "c3D4", "c2hv", "sk-a"))
    assert found("after") == [("s1", "result", "after tail")]


def test_the_command():
    write_log(Session("old", created_at=START - 30 * DAY).prompt("the cart").reply(), "logs")
    write_log(Session("new", cwd="/work/blog").prompt(f"{'x' * 500} cart {'y' * 500}").reply("Cart"), "logs")

    def grep(*arguments):
        done = cli.dsh_health("grep", *arguments, "--root", "logs")
        return done.returncode, done.stdout.splitlines()

    assert grep("cart") == (0, [f"new:3:prompt:…{'x' * 79} cart {'y' * 215}…", "old:3:prompt:the cart"])
    assert grep("-il", "CART") == (0, ["new", "old"])
    assert grep("-l", "cart", "--project", "blog") == grep("-l", "cart", "--since", "2026-10-10") == (0, ["new"])
    assert grep("cart", "--in", "calls,results") == grep("-F", "c.rt") == (1, [])
    assert grep("nothing", "--format", "json")[0] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["(a"], "missing ): (a"),
        ([r"(a)\1"], "RE2"),
        (["a\nb"], "line break"),
        ([r"\pL{900}"], "too large"),
        (["a", "--in", "tools"], "'tools' is none of"),
        (["a"], "No sessions found"),
    ],
)
def test_a_search_that_cannot_be_made_says_why(arguments, cause):
    done = cli.dsh_health("grep", *arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


def test_what_could_not_be_searched_is_named():
    parts = frames(Session("hurt").run(bash("a"), bash("b"), bash("needle")).reply())
    parts[4] = b"junk" * 9
    write_log(Session("hurt"), "logs").write_bytes(b"".join(parts))
    write_log(Session("empty"), "logs").write_bytes(b"")
    done = cli.dsh_health("grep", "-l", "needle", "--root", "logs")
    assert (done.returncode, done.stdout) == (0, "hurt\n")
    assert "such as hurt" in done.stderr
    assert "the file is empty" in done.stderr


def test_a_terminal_gets_no_control_characters():
    write_log(spelling(ESCAPES), "logs")
    text = cli.dsh_health("grep", "owned", "--root", "logs").stdout
    assert "owned" in text
    assert not set("\x1b\x07\x9b\u202e") & set(text)
