from pathlib import Path

import pytest

from dsh_health.detectors.rules import RULES
from fixtures.writer import write_log, write_sqlite
from tests.support.cli import dsh_health, dsh_health_json
from tests.support.samples import healthy


def failures(*arguments):
    done = dsh_health("verify", *arguments)
    failed = [line for line in done.stdout.splitlines() if line.startswith("FAIL")]
    assert done.returncode == bool(failed)
    return failed


def test_a_fresh_installation_passes_with_each_detector_checked():
    checks = dsh_health_json("verify")["checks"]
    assert {check["status"] for check in checks} == {"PASS"}
    detectors = {check["name"].removeprefix("detector: ") for check in checks if check["name"].startswith("detector")}
    assert detectors == {*RULES, "score"}


def test_it_reads_the_users_own_stores():
    sessions = healthy("a"), healthy("b", 0)
    write_log(sessions[0], "logs")
    write_sqlite(sessions[1:], "store.db")
    done = dsh_health("verify", "--root", "logs", "--sqlite", "store.db")
    assert done.returncode == 0
    assert f"2 of 2 logs, {sum(session.seq for session in sessions)} events" in done.stdout


def test_an_unreadable_log_fails():
    write_log(healthy("good"), "logs")
    bad = write_log(healthy("bad"), "logs")
    bad.write_bytes(b"no log")
    (line,) = failures("--root", "logs")
    assert str(bad) in line


@pytest.mark.parametrize("arguments", [("--root", "nowhere"), ("--root", "."), ("--sqlite", "notes.txt")])
def test_a_named_store_without_sessions_fails(arguments):
    Path("notes.txt").write_text("hello")
    (line,) = failures(*arguments)
    assert "discovery" in line


def test_bad_settings_fail_and_the_other_checks_still_run():
    Path("dsh-health.toml").write_text("colour = 1")
    (line,) = failures()
    assert "colour" in line
