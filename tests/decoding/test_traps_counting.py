"""The mistakes that a reader of DSH logs can make in counting."""

import pytest

from fixtures.writer import (
    Session,
    Usage,
    bash,
    lines,
    read,
)
from tests.support.analysis import alarms, assert_matches_ledger, diagnose
from tests.support.samples import VERSIONS, explore, healthy, looping

every_version = pytest.mark.parametrize("version", VERSIONS)


@every_version
def test_11_a_fork_does_not_own_what_it_inherits(version):
    child = explore(looping("parent", version, model="deepseek-v4-pro").fork("child"), 2)
    grandchild = child.reply().fork("grandchild").fail(usage=Usage(9, 0, 0, 1), fatal=True)
    summary = diagnose(child)
    assert_matches_ledger(summary, child)
    assert (summary["tool_errors"], summary["findings"], summary["parent"]) == (0, [], "parent")
    summary = diagnose(grandchild)
    assert_matches_ledger(summary, grandchild)
    assert (summary["models"], summary["unpriced_models"]) == (["deepseek-v4-pro"], [])


def test_11_a_fork_cut_inside_a_turn_is_not_a_failure():
    child = explore(Session("parent").run(bash("make", None)).fork("child"), 2).reply()
    summary = diagnose(child)
    assert_matches_ledger(summary, child)
    assert (summary["tool_errors"], summary["findings"]) == (0, [])


@every_version
def test_12_a_resume_or_a_parent_cuts_nothing(version):
    session = explore(healthy(version=version, parentSession="other").resume(), 2, first=9).reply()
    summary = diagnose(session)
    assert_matches_ledger(summary, session)
    assert (summary["parent"], summary["subagent"]) == ("other", False)


@every_version
def test_13_a_pruned_result_is_not_another_run(version):
    session = Session(version=version).run(read("gone.py", None), bash("make", "x" * 9000, exit=2))
    for _ in range(4):
        session.prune(0).prune(1)
    summary = diagnose(session.reply())
    assert (summary["tool_calls"], summary["tool_errors"], summary["nonzero_exits"]) == (2, 1, 1)
    assert (summary["compaction"]["prunes"], alarms(summary)) == (8, [])


@every_version
@pytest.mark.parametrize("place", ["both", "message", "stream"])
def test_14_each_attempt_counts_once(version, place):
    session = Session(version=version).fail(usage=Usage(1, 0, 0, 0)).fail(usage=Usage(20, 0, 0, 0), retry=False)
    session.step(read("a"), usage=Usage(300, 0, 0, 0), usage_in=place).compact(usage=Usage(4000, 0, 0, 0))
    session.step(read("b"), usage=None).fail(usage=Usage(50_000, 0, 0, 0), fatal=True)
    assert diagnose(session)["tokens"]["input"] == 54_321


def test_14_a_usage_chunk_at_the_end_of_the_file_counts():
    log = lines(Session(version=0).reply(usage=Usage(70, 0, 0, 5)))
    last = next(at for at, row in enumerate(log) if b'"type":"usage"' in row)
    assert diagnose(b"".join(log[: last + 1]))["tokens"]["input"] == 70


@every_version
def test_15_buckets_are_taken_as_reported(version):
    summary = diagnose(
        Session(version=version).reply(reasoning="Let me think about it.", usage=Usage(200, 4000, 50, 30))
    )
    assert summary["tokens"] == {"input": 200, "cache_read": 4000, "cache_write": 50, "output": 30}


@every_version
def test_16_totals_have_compaction_and_lack_the_inherited(version):
    child = healthy(version=version).fork("child").compact(usage=Usage(1, 2, 3, 4))
    assert diagnose(child)["tokens"] == {"input": 1, "cache_read": 2, "cache_write": 3, "output": 4}


@every_version
def test_17_each_request_is_priced_by_its_own_model(version):
    session = Session(version=version).step(read("a"), usage=Usage(input=10**6)).step(read("b"), usage=Usage(10**6))
    first = next(row for row in session.rows if row["type"] == "assistant/message")
    first["data"]["message"]["source"]["model"] = "deepseek-v4-pro"
    summary = diagnose(session.compact(model="deepseek-v4-pro", usage=Usage(output=10**6)).end())
    assert summary["cost"]["amount"] == pytest.approx(0.66 + 0.15 + 1.98)


@every_version
@pytest.mark.parametrize(
    ("producer", "is_loop"), [("repeat-tool-reminder", True), ("tool-jobs", True), ("user", False)]
)
def test_18_only_a_person_starts_afresh(version, producer, is_loop):
    session = Session(version=version).prompt()
    for _ in range(5):
        session.run(bash("make check", "2 warnings")).inject(producer, "Once more.")
    assert bool(alarms(diagnose(session.reply()))) == is_loop
