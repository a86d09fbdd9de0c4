import os
import subprocess

import pytest

from tests.support.cli import command, verdict

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the guards are written for sh")


@pytest.fixture
def clone(project, monkeypatch, tmp_path):
    """A project with a guard that someone else wrote."""
    project.learn("it leaves a trace", "touch ran")
    monkeypatch.setenv("DSH_HEALTH_STATE_DIR", str(tmp_path / "another-user"))
    monkeypatch.delenv("CI", raising=False)
    return project


@pytest.mark.parametrize("line", ["check", "diff before"])
def test_an_unapproved_guard_is_refused_with_a_way_on(clone, line):
    done = verdict(*line.split(), env={"CI": "false"})
    assert (done.returncode, (clone.root / "ran").exists()) == (2, False)
    assert ("touch ran" in done.stderr, "--approve" in done.stderr) == (True, True)


@pytest.mark.parametrize(("arguments", "env", "lasts"), [(["--approve"], {}, True), ([], {"CI": "true"}, False)])
def test_approve_and_ci_run_it(clone, arguments, env, lasts):
    assert (verdict("check", *arguments, env=env).returncode, (clone.root / "ran").exists()) == (0, True)
    assert (not clone.verdict.unapproved()) == lasts


@pytest.mark.parametrize(("answer", "code"), [(b"y\n", 0), (b"\n", 2)])
def test_a_terminal_is_asked(clone, answer, code):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    done = subprocess.run(command("verdict", "check"), stdin=terminal, stderr=terminal, stdout=subprocess.PIPE)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, (clone.root / "ran").exists()) == (code, code == 0)


def test_a_missing_program_is_loud_and_fails_only_a_strict_check(project):
    project.learn("it lints", "no-such-program-here --all")
    done = verdict("check")
    assert (done.returncode, done.stdout.split()[0], "WARNING" in done.stderr) == (0, "broken", True)
    assert verdict("check", "--strict").returncode == 2
    project.learn("it parses", "if then")
    assert verdict("check").returncode == 2


@pytest.mark.parametrize(("guard", "outcome"), [("true", "passed"), ("if then", "broken"), ("false", "violated")])
def test_views_show_the_last_run_of_the_present_command(project, guard, outcome):
    project.run(project.learn("it works", guard))
    assert [row["outcome"] for row in project.verdict.panel()["rows"]] == [outcome]
    project.learn("it works", "echo corrected")
    panel = project.verdict.panel()
    assert (panel["rows"][0]["outcome"], "openSince" in panel["rows"][0], panel["violated"]) == ("not-run", False, [])
