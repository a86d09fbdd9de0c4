"""What differs most between platforms, through the installed commands. CI also runs this under Wine and qemu."""

import json
import sys
from pathlib import Path

import pytest

from dsh_health.verdict.processes import missing_programs, run_command
from fixtures.writer import Session, write_log
from tests.support.cli import dsh_health, dsh_health_json, verdict
from tests.support.paths import DEMO_HOME
from tests.support.samples import healthy

pytestmark = pytest.mark.slow


def test_a_page_is_written_as_utf_8_in_the_language_asked_for():
    done = dsh_health("report", "demo-chinese", "--root", DEMO_HOME, "--lang", "zh", "--output", "报告.html")
    page = Path("报告.html").read_bytes().decode()
    assert (done.stdout, 'lang="zh' in page, "商城" in page, "\ufffd" in page) == ("", True, True, False)


def test_a_cached_scan_equals_the_first():
    first, second = (dsh_health_json("scan", "--root", DEMO_HOME)["sessions"] for _ in range(2))
    assert first == second != []


def test_another_makers_model_has_a_price():
    path = write_log(Session(provider="openai", model="gpt-4o").prompt("Hello").reply(), Path("sessions"))
    assert dsh_health_json("report", path)["cost"]["amount"] > 0


def test_a_repair_is_applied_and_undone():
    session = healthy()
    session.event("notes/saved", {"note": "记住"})
    path = write_log(session, Path("会话"))
    original = path.read_bytes()
    assert dsh_health("repair", session.id, "--root", "会话", "--apply").returncode == 0
    assert dsh_health_json("report", session.id, "--root", "会话")["dsh_refuses"] is None
    assert dsh_health("repair", session.id, "--root", "会话", "--undo").returncode == 0
    assert path.read_bytes() == original


def test_a_file_rule_is_learned_and_enforced():
    kept = Path("文档", "说明.md")
    kept.parent.mkdir()
    kept.touch()
    assert verdict("learn", "always keep 文档/说明.md").returncode == 0
    assert "文档/说明.md" in Path("AGENTS.md").read_bytes().decode()
    assert verdict("check").returncode == 0
    kept.unlink()
    assert verdict("check").returncode == 1


@pytest.mark.parametrize("command", ["no-such", "no-such -q", "cd . && no-such", "no-such | exit 0"])
def test_the_shells_complaint_names_the_missing_program(command):
    assert missing_programs(command, run_command(command, Path(), timeout=120)) == ["no-such"]


def checked_guard(command):
    verdict("learn", "the tests must pass", "--guard", command)
    (rule,) = json.loads(Path(".verdict/ledger.json").read_bytes())["rules"]
    return json.loads(verdict("check", rule, "--format", "json").stdout)["runs"][0]


def test_a_missing_program_breaks_a_guard_in_the_shells_language():
    run = checked_guard("no-such-program -q")
    assert run["outcome"] == "broken"
    assert "\ufffd" not in json.dumps(run, ensure_ascii=False)


def test_a_guards_output_is_read_in_the_systems_code_page():
    code_page = "oem" if sys.platform == "win32" else "utf-8"
    if "失败".encode(code_page, "replace") == b"??":
        pytest.skip("needs a Chinese code page")
    Path("guard.py").write_text(f"import os; os.write(1, {'测试失败'.encode(code_page)!r}); exit(1)", "utf-8")
    run = checked_guard(f'"{sys.executable}" guard.py')
    assert (run["outcome"], run["output"]) == ("violated", "测试失败")
