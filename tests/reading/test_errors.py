import csv
import shlex

import pytest

import dsh_health
from fixtures.writer import Call, Session, bash, failed, read, write_log
from tests.render.hostile import ESCAPES, FORMULA, MARKUP, spelling
from tests.support import cli


def errors_of(*calls):
    write_log(Session().run(*calls).reply(), "logs")
    return dsh_health.errors("logs", cache=False)["errors"]


@pytest.mark.parametrize("exit", [0, 127])
@pytest.mark.parametrize(
    ("line", "cause", "advice"),
    [
        ("/bin/sh: 1: xxd: not found", "xxd: not found", "Install xxd."),
        ("bash: line 3: ps: command not found\r", "ps: not found", "procps"),
        ("zsh:1: command not found: jq", "jq: not found", "Install jq."),
        ("bash: tree：未找到命令", "tree: not found", "Install tree."),
        ("rg : The term 'rg' is not recognized as the name of a cmdlet", "rg: not found", "ripgrep"),
        ("'make' is not recognized as an internal or external command,", "make: not found", "Install make."),
        ("make : 无法将“make”项识别为 cmdlet、函数、脚本文件或可运行程序的名称。", "make: not found", "Install make."),
        ("./t.sh: 4: [[: not found", "[[: not found", "not in bash"),
        ("sh: 1: ./build.sh: not found", "./build.sh: not found", "layout"),
        ("sh: 9: EOF: not found", "EOF: not found", "here-document"),
        ("ModuleNotFoundError: No module named 'PIL'", "No module named 'PIL'", "Pillow"),
        ("no yaml No module named 'yaml'", "No module named 'yaml'", "PyYAML"),
        ("/usr/bin/python3: No module named pytest", "No module named 'pytest'", "Install pytest"),
        ("Error: Cannot find module 'left-pad'", "Cannot find module 'left-pad'", "Install left-pad"),
    ],
)
def test_something_missing_is_seen_whatever_follows_it(line, cause, advice, exit):
    (error,) = errors_of(bash("run; echo ---", f"before\n{line}\nafter\n---", exit=exit))
    assert error["cause"] == cause
    assert advice in error["advice"]


def test_a_call_counts_under_each_thing_that_it_misses():
    errors = errors_of(
        bash("file a; xxd a; xxd b", "sh: 1: file: not found\nsh: 1: xxd: not found\nsh: 2: xxd: not found")
    )
    assert [(error["cause"], error["calls"]) for error in errors] == [("file: not found", 1), ("xxd: not found", 1)]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("FileNotFoundError: [Errno 2] No such file or directory: 'a'", "layout"),
        ("Error: getaddrinfo ENOTFOUND example.org", "network"),
        ("a.c:3:10: fatal error: png.h: No such file or directory", "header"),
        ("sh: 1: Bad substitution", "not in bash"),
        ("bash: syntax error: unexpected end of file", "Read the example"),
    ],
)
def test_the_advice_fits_the_line(line, advice):
    assert advice in errors_of(bash("run", line, exit=2))[0]["advice"]


def test_what_is_no_failure():
    assert not errors_of(
        read("notes.txt", "sh: 1: xxd: not found"),
        bash("grep -c x a.txt", "0", exit=1),
        bash("curl -s example", "error: page: not found"),
        bash("make", "0 errors"),
    )


@pytest.mark.parametrize(
    "line",
    [
        "Usage: tool [OPTIONS] FILE",
        "Try 'ls --help' for more information.",
        "  -v, --verbose  say more",
        "Prints the sum of its arguments on stdout.",
        "-rw-r--r-- 1 root root 266761 Aug 9 00:00 a.png",
        "> CFLAGS= -O2 -Wno-error",
        "Only in /tmp/a: b",
        "511: float fv;",
        "extra: {'a'}",
        "N= 20 digits= 4",
        "the rest:",
        "x86_64-linux-gnu",
        "error here ---^",
    ],
)
def test_mere_output_is_no_cause(line):
    assert errors_of(bash("run", line, exit=2)) == []
    assert dsh_health.errors("logs", cache=False)["unexplained_calls"] == 1


@pytest.mark.parametrize(
    "line",
    ["Aborted", "Segmentation fault", "Error in f(x) :", "Access denied for this user.", "3: bad token", "连接失败"],
)
def test_a_terse_complaint_is_a_cause(line):
    assert [error["cause"] for error in errors_of(bash("run", line, exit=2))] == [line]


def test_the_file_or_text_that_was_sought_is_no_part_of_a_cause():
    lines = [f"ls: cannot access '{name}': No such file or directory" for name in ("a", "/b/*.so")]
    lines += [f"ERROR: No replacement was performed, old_str `{text}" for text in ("x = 1", "def f():")]
    assert {error["cause"]: error["calls"] for error in errors_of(*(bash("x", line, exit=2) for line in lines))} == {
        "ls: cannot access '…': No such file or directory": 2,
        "ERROR: No replacement was performed, old_str `…`": 2,
    }


def test_lines_that_differ_in_paths_and_numbers_have_one_cause():
    errors = errors_of(
        bash("cat /a/b", "cat: /a/b: Permission denied", exit=1),
        bash("cat c/d", "cat: c/d.txt: Permission denied", exit=1),
        bash("python a", "IndexError: index 7 is out of bounds", exit=1),
        bash("python b", "IndexError: index 12 is out of bounds", exit=1),
        bash("python c", "KeyError: 404", exit=1),
        read("a.py", None),
        read("b.py", None),
        bash("make", "compiling a", timeout_ms=5000),
        bash("make all", "compiling b", timeout_ms=9000),
    )
    assert {error["cause"]: error["calls"] for error in errors} == {
        "cat: …: Permission denied": 2,
        "IndexError: index N is out of bounds": 2,
        "KeyError: 404": 1,
        'FS_NOT_FOUND: cannot read "…": not found': 2,
        "The call timed out": 2,
    }


def test_the_widest_comes_first_with_its_cost_and_a_command_that_shows_it():
    missing = bash("xxd a | head", "sh: 1: xxd: not found")
    for id in ("a", "b"):
        write_log(Session(id).run(missing).reply(), "logs")
    write_log(
        Session("c").run(*[failed("edit", {}, "read it first", "FS_NOT_OBSERVED")] * 5, bash("./run", exit=3)), "logs"
    )
    result = cli.dsh_health_json("errors", "--root", "logs")
    assert result == cli.dsh_health_json("errors", "--root", "logs") == dsh_health.errors("logs", cache=False)
    widest, other = result["errors"]
    assert [(error["sessions"], error["calls"]) for error in (widest, other)] == [(2, 2), (1, 5)]
    assert result["unexplained_calls"] == 1
    assert widest["cost"]["amount"] == pytest.approx(2 * dsh_health.report("a", "logs")["tools"][0]["cost"])
    text = cli.dsh_health("errors", "--root", "logs", "--limit", 1).stdout
    assert "xxd: not found · 2 sessions" in text
    assert "1 more cause" in text
    command = next(line for line in text.splitlines() if "dsh-health show" in line)
    assert "sh: 1: xxd: not found" in cli.dsh_health(*shlex.split(command)[1:]).stdout
    assert cli.dsh_health_json("errors", "--root", "logs", "--project", "elsewhere")["errors"] == []


def test_credentials_and_hostile_text():
    key = "sk-" + "a1B2c3D4" * 4
    write_log(
        Session("keys").run(bash("x", f"Error: bad key {key}", exit=1), Call("t", {}, "x " * 110 + key, error=True)),
        "logs",
    )
    for text in (ESCAPES, MARKUP):
        write_log(spelling(text), "logs")
    write_log(Session("sheet").run(Call("t", {}, FORMULA, error=True)), "logs")
    shown = {
        name: cli.dsh_health("errors", "--root", "logs", "--format", name).stdout
        for name in ("text", "md", "json", "csv")
    }
    assert all("bad key ***" in text.replace("\\", "") and "a1B2" not in text for text in shown.values())
    assert not set("\x1b\x07\x9b\u202e") & set("".join(shown.values()))
    assert "<img" not in shown["md"]
    assert f"'{FORMULA}" in [row[0] for row in csv.reader(shown["csv"].splitlines())]
