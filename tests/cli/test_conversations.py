"""Conversations and their subagents in `scan` and `report`."""

import re

import pytest

from fixtures.writer import DAY, START, Session, Usage, frames, read, write_log
from tests.support.cli import dsh_health, dsh_health_json
from tests.support.samples import healthy, looping


def store(*sessions):
    return [write_log(session, "logs") for session in sessions]


def shown(*arguments):
    return dsh_health(*arguments, "--root", "logs", env={"COLUMNS": 120}).stdout


def listed(*arguments):
    return [row.split()[1] for row in shown(*arguments).split("\n\n")[1].splitlines()[1:]]


def failing_helper(parent, id, label="notes"):
    return parent.spawn(id, label).prompt().fail("QUOTA", fatal=True)


def looping_child(parent, id="child"):
    return parent.spawn(id, "Find the settings").prompt().run(*[read("settings.yaml", None)] * 12).reply()


@pytest.mark.parametrize("format", ["text", "md"])
def test_helpers_that_fail_alike_make_one_line_under_their_label(format):
    parent = healthy("main")
    helpers = [failing_helper(parent, f"helper-{n}") for n in range(5)]
    store(parent, *helpers, parent.spawn("helper-fine", "notes").prompt().reply())
    text = shown("--format", format)
    assert "1 conversation (7 sessions)" in text
    assert text.count("notes (5 of 6)") == 1
    assert not re.search("helper-|healthy", text)
    assert "report main" in text.splitlines()[-1]
    assert len(dsh_health_json("--root", "logs")["sessions"]) == 7


def test_a_looping_grandchild_shows_on_the_row_and_in_the_report_but_not_on_a_fork():
    parent = healthy("main")
    middle = parent.spawn("middle").prompt().reply()
    store(parent, middle, looping_child(middle), parent.fork("branch").prompt().reply())
    rows = {row.split()[1]: row for row in shown().split("\n\n")[1].splitlines()[1:]}
    assert {id: "↳ repeat" in row for id, row in rows.items()} == {"main": True, "branch": False}
    report = shown("report", "main")
    assert report.startswith("100/100 with an alarm in a subagent")
    assert "↳ Find the settings · repeat" in report
    assert report.splitlines()[-1].startswith("dsh-health show child --seq ")


def test_a_forks_alarm_is_not_its_parents():
    parent = healthy("main")
    store(parent, parent.fork("branch").prompt().run(*[read("gone.yaml", None)] * 12).reply())
    assert shown("report", "main").startswith("100/100 healthy")


def test_a_conversation_ranks_by_its_own_score_and_by_the_spending_of_all():
    parent = Session("parent").prompt().reply(usage=Usage(10))
    spender = parent.spawn("spender").prompt().reply(usage=Usage(9_000_000))
    store(parent, spender, failing_helper(parent, "helper"), looping("sick"), healthy("well", created_at=START + DAY))
    assert listed("--sort", "score") == ["sick", "parent", "well"]
    assert listed("--sort", "cost")[0] == listed("--sort", "tokens")[0] == "parent"


def test_subagents_whose_parent_is_missing_share_a_row():
    parent = healthy("gone")
    store(parent.spawn("fine").prompt().reply(), looping_child(parent), healthy("other"))
    assert sorted(listed()) == ["child", "other"]


def test_an_empty_session_is_not_healthy_and_comes_last():
    store(Session("blank", created_at=START + DAY), healthy("work"))
    assert shown().startswith("2 sessions: 1 healthy, 1 empty")
    assert listed() == ["work", "blank"]
    report = shown("report", "blank")
    assert report.startswith("empty")
    assert not re.search("Tokens|Compaction|Next", report)


def test_an_unreadable_child_is_named_and_the_total_is_marked():
    parent = healthy("main")
    _, path = store(parent, parent.spawn("child").prompt().reply())
    path.write_bytes(path.read_bytes() + b"".join(frames(healthy("intruder"))))
    report = shown("report", "main")
    assert report.count(str(path.parent)) == 1
    assert re.search(r"Whole tree .*\+\n", report)


def test_the_longest_runs_are_pointed_to_only_while_alarms_are_few():
    store(*(healthy(f"run-{n}") for n in range(4)), Session("wordy").prompt().reply(usage=Usage(5, 0, 0, 90_000)))
    assert re.search(r"Wrote the most\n(.*\n){3}wordy +90.0k\n\ndsh-health report wordy ", shown())
    store(looping("sick-1"), looping("sick-2"))
    assert "Wrote the most" not in shown()
