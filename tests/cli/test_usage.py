"""What a new user meets: help, mistakes, pipes and terminals."""

import json
import os
import re
import shlex
import subprocess

import pytest

from fixtures.writer import write_log
from tests.cli.terminal import cells, shown
from tests.support.cli import command, dsh_health
from tests.support.paths import DEMO_HOME
from tests.support.samples import healthy

COMMANDS = ("scan", "report", "watch", "diag", "export", "verify")
VIEWS = [
    ("scan",),
    ("scan", "--group-by", "project"),
    ("report", "demo-repeat"),
    ("report", "demo-parent"),
    ("diag", "demo-drift"),
]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_each_help_has_an_example_and_fits_the_terminal(name, language):
    done = dsh_health(*name.split(), "--help", "--lang", language)
    assert done.returncode == 0
    assert re.search(rf"({'Examples:' if language == 'en' else '示例：'})\n +dsh-health\b ?{name}", done.stdout)
    assert max(map(cells, done.stdout.splitlines())) <= 80


def imported(*arguments):
    stderr = dsh_health(*arguments, env={"PYTHONPROFILEIMPORTTIME": 1}).stderr
    return {line.rsplit("|", 1)[1].strip() for line in stderr.splitlines() if line.startswith("import time:")}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_loads_no_decoder(name):
    assert not imported(name, "--help") & {"numpy", "rich", "dsh_health.stores", "dsh_health._decoder"}


def test_help_and_json_import_nothing_heavy():
    heavy = {"rich", "pyarrow", "jinja2", "distributed", "scipy"}
    scan = ("--root", DEMO_HOME, "--format", "json")
    assert not imported("--help") & {*heavy, "numpy", "json", "dsh_health.cli.health.scan", "dsh_health.summary"}
    assert imported(*scan) & {*heavy, "numpy"} == {"numpy"}
    assert not imported(*scan) & {*heavy, "numpy"}, "the second scan is cached"
    assert not imported("report", "demo-repeat", *scan) & heavy


@pytest.mark.parametrize(
    "arguments",
    [
        ("--root", DEMO_HOME, "--format", "json", "--sort", "score"),
        ("--no-cache", "--root", DEMO_HOME, "scan", "--format=json", "--sort", "score"),
        ("--sort", "score", "--format", "json", "scan", "--root", DEMO_HOME),
    ],
)
def test_options_stand_before_or_after_the_command_and_scan_is_the_default(arguments):
    assert (
        dsh_health(*arguments).stdout
        == dsh_health("scan", "--root", DEMO_HOME, "--format", "json", "--sort", "score").stdout
        != ""
    )


def test_a_folder_named_like_a_command_is_a_value():
    write_log(healthy("here"), "report")
    assert json.loads(dsh_health("--root", "report", "--format", "json").stdout)["sessions"][0]["id"] == "here"


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("reprot latest", "'report'"),
        ("report", "SESSION"),
        ("report latest", "sessions"),
        ("report nowhere.jsonl", "nowhere.jsonl"),
        ("scan --sort size", "'size'"),
        ("scan --limit -1", "--limit"),
        ("scan --fail-under 101", "--fail-under"),
        ("scan --since 01/02/2026", "2026-10-01"),
        ("scan --since 99999999999999d", "--since"),
        ("scan --since 2026-10-02 --until 2026-10-01", "later"),
        ("scan --root nowhere", "nowhere"),
        ("scan --root=", "empty"),
        ("scan --sqlite nowhere.db", "nowhere.db"),
        ("scan --config nowhere.toml", "nowhere.toml"),
        ("scan --lang fr", "'fr'"),
        ("diag latest --format html", "'html'"),
        ("watch", "--all"),
        ("watch latest --all", "--all"),
        ("watch --all --interval 0", "--interval"),
        ("watch --all --interval nan", "--interval"),
        ("watch --all --root nowhere", "nowhere"),
    ],
)
def test_a_mistake_is_explained_and_exits_1(arguments, told):
    done = dsh_health(*arguments.split())
    assert (done.returncode, done.stdout) == (1, "")
    assert told in done.stderr


def test_without_dsh_a_scan_says_where_it_looked():
    done = dsh_health()
    assert (done.returncode, done.stdout) == (0, "")
    assert re.search(r"\.dsh.sessions", done.stderr)
    assert "--root" in done.stderr


@pytest.mark.parametrize("format", ["text", "json", "csv", "html"])
def test_a_closed_pipe_ends_the_command_quietly(format):
    arguments = command("dsh-health", "--root", DEMO_HOME, "--format", format)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(os.name != "posix", reason="it takes a POSIX shell")
def test_the_gate_works_with_stdout_closed():
    gate = shlex.join(command("dsh-health", "--root", DEMO_HOME, "--fail-under", 60))
    assert subprocess.run(f"{gate} >&-", shell=True).returncode == 2


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("view", VIEWS)
def test_text_fits_80_columns(view, language):
    lines = dsh_health(*view, "--root", ".", "--lang", language, cwd=DEMO_HOME).stdout.splitlines()
    assert len(lines) > 10
    assert max(cells(line) for line in lines if str(DEMO_HOME) not in line) <= 80


def test_only_a_terminal_gets_colour_and_no_color_turns_it_off():
    coloured = shown("--root", DEMO_HOME)
    assert "\x1b[32m100" in coloured
    assert "\x1b[32m" not in shown("--root", DEMO_HOME, env={"NO_COLOR": "1"})
    assert "\x1b" not in dsh_health("--root", DEMO_HOME).stdout


def test_json_is_indented_for_a_terminal_and_compact_for_a_pipe():
    arguments = ("report", "demo-chinese", "--root", DEMO_HOME, "--format", "json")
    indented, compact = shown(*arguments), dsh_health(*arguments).stdout
    assert '\n  "title": "修复' in indented
    assert compact.count("\n") == 1
    assert json.loads(indented) == json.loads(compact)


def test_the_locale_chooses_the_language_and_lang_overrides_it():
    chinese = {"LANG": "zh_CN.UTF-8"}
    assert "费用去向" in dsh_health("--root", DEMO_HOME, env=chinese).stdout
    assert "Where the money went" in dsh_health("--lang", "en", "--root", DEMO_HOME, env=chinese).stdout


def test_chinese_survives_an_ascii_locale():
    assert "修复订单" in dsh_health("--root", DEMO_HOME, env={"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}).stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("re", "report"), ("scan --gr", "--group-by"), ("scan --sort s", "score"), ("--root . scan --format j", "junit")],
)
def test_shell_completion(typed, offered):
    asked = {
        "_DSH_HEALTH_COMPLETE": "bash_complete",
        "COMP_WORDS": f"dsh-health {typed}",
        "COMP_CWORD": len(typed.split()),
    }
    assert f"plain,{offered}" in dsh_health(env=asked).stdout.splitlines()


def test_a_home_below_an_unknown_user_is_a_place_with_no_sessions():
    done = dsh_health(env={"DSH_HOME": "~no-such-user/dsh"})
    assert done.returncode == 0
    assert "No sessions found" in done.stderr
