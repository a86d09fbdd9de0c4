"""`cost`: the causes add up, and each gets what it caused."""

import json

import pytest

import dsh_health
from dsh_health.summary import CAUSES, total_tokens
from fixtures.writer import Session, Usage, bash, read, todo, unix_ms, write_log
from tests.support import cli
from tests.support.analysis import diagnose, scan_of, stored
from tests.support.paths import CORPUS, needs_corpus
from tests.support.samples import VERSIONS, eventful, looping

HUGE = 82_000


def bill_of(session):
    return dsh_health.cost(stored(session))


def causes_of(session):
    return {cause["kind"]: cause["tokens"] for cause in bill_of(session)["causes"]}


def reading(session, count):
    return session.run(*(read(f"{session.steps}-{number}.py") for number in range(count)))


def with_huge_result(**options):
    return reading(Session(**options), 2).run(bash("ls -R", "a/b " * HUGE))


def assert_adds_up(summary):
    assert sum(summary["cause_tokens"]) == total_tokens(summary["tokens"])
    assert min(summary["cause_tokens"]) >= 0
    if summary["cost"]:
        assert sum(summary["cause_costs"]) == pytest.approx(summary["cost"]["amount"], abs=1e-12)
        assert min(summary["cause_costs"]) >= 0


@pytest.mark.parametrize("version", VERSIONS)
def test_the_split_itself_leaves_nothing_over(version, monkeypatch):
    """Rounding is settled on the largest cause, which would hide a real gap."""
    monkeypatch.setattr("dsh_health.diagnose.spending.rounded", lambda shares, totals, decimals: shares * 1000)
    for session in (eventful(version=version), looping(version=version), with_huge_result(caching=False).reply()):
        summary = diagnose(session)
        assert sum(summary["cause_tokens"]) / 1000 == pytest.approx(total_tokens(summary["tokens"]), abs=0.1)
        assert sum(summary["cause_costs"]) / 1000 == pytest.approx(summary["cost"]["amount"], abs=1e-8)


@needs_corpus
def test_the_causes_add_up_in_the_corpora():
    sessions = scan_of(CORPUS / "real-runs", *(CORPUS / "scripted" / home for home in ("v0", "v3", "v4"))).sessions
    assert len(sessions) > 300
    for summary in sessions:
        assert_adds_up(summary)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_huge_result_is_blamed_for_every_later_prompt(version):
    session = reading(with_huge_result(version=version), 9).reply()
    bill = bill_of(session)
    first = bill["largest"][0]
    assert (first["seq"], first["name"], first["requests"]) == (session.seqs("tool/result")[2], "bash ls -R", 10)
    assert first["tokens"] == pytest.approx(10 * HUGE, rel=0.001)
    assert first["cost"] == pytest.approx(HUGE * (0.15 + 9 * 0.003) / 1e6, rel=0.001)
    assert (bill["causes"][0]["kind"], bill["savings"][0]["kind"]) == ("tool-results", "long-results")


def test_its_size_comes_from_the_usage_and_not_from_its_bytes():
    session = Session().step(bash("cat a.zh", "中" * 50_000), usage=Usage(input=3000, output=20))
    assert bill_of(session.reply(usage=Usage(input=90_020, cache_read=3000, output=5)))["largest"][0]["size"] == 90_000


def test_reasoning_that_is_not_sent_again_is_counted_once():
    session = Session().step(bash("ls", "a/b " * 500), usage=Usage(input=3000, output=9000))
    causes = causes_of(session.reply(usage=Usage(input=520, cache_read=3000, output=0)))
    assert (causes["replies"], causes["tool-results"]) == (pytest.approx(9020, abs=110), pytest.approx(500, abs=110))


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("drop", [Session.compact, lambda session: session.prune(2)], ids=["summary", "prune"])
def test_a_compaction_ends_the_carrying(version, drop):
    session = reading(drop(reading(with_huge_result(version=version), 3)), 6).reply()
    assert [(thing["requests"], round(thing["tokens"], -3)) for thing in bill_of(session)["largest"][:1]] == [
        (3, 3 * HUGE)
    ]


def test_a_second_compaction_drops_the_first_summary_and_what_that_kept():
    session = reading(with_huge_result(), 1)
    first, result = session.seqs("user/message")[0], session.seqs("tool/result")[2]
    summary = session._message("compact-checkpoint", "So far.")
    checkpoint = session.event(
        "user/message", summary, surfaceOp=session._replacing(first, session.seqs("tool/result")[0])
    )
    reading(session, 2).event("user/message", summary, surfaceOp=session._replacing(checkpoint, result))
    assert bill_of(reading(session, 5).reply())["largest"][0]["requests"] == 3


def test_a_fork_carries_what_it_inherits():
    child = with_huge_result().reply().fork("child")
    first = bill_of(reading(child, 3).reply())["largest"][0]
    assert (first["cause"], first["requests"]) == ("tool-results", 4)


def test_whole_requests_go_to_bookkeeping_retries_and_compactions():
    session = Session().step(read("a"), usage=Usage(input=1000))
    session.step(todo("a"), usage=Usage(input=100, cache_read=1000, output=7)).fail(usage=Usage(input=55))
    session.step(todo("b"), read("b"), usage=Usage(input=100, cache_read=1100)).compact(usage=Usage(input=9, output=90))
    causes = causes_of(session)
    assert (causes["bookkeeping"], causes["retries"], causes["compactions"]) == (1107, 55, 99)


def test_a_loops_waste_is_its_cause():
    summary = diagnose(looping())
    assert summary["cause_tokens"][CAUSES.index("retries")] == summary["findings"][0]["wasted_tokens"] > 0


def test_the_standing_prompt_by_its_parts():
    session = Session(tools=[{"name": "mcp", "description": "word" * 2000}])
    for producer, size in (("agent-instructions", 1000), ("skill-catalog", 600), ("memory", 400)):
        session.inject(producer, "word" * size)
    session._fresh -= 1000
    bill = bill_of(reading(session, 4).reply())
    causes = {cause["kind"]: cause["tokens"] / 5 for cause in bill["causes"]}
    expected = {"tool-schemas": 2000, "instructions": 1000, "skills": 600, "injections": 400}
    assert {kind: causes[kind] for kind in expected} == pytest.approx(expected, rel=0.02)
    assert [(each["plugin"], each["tokens"] / 5) for each in bill["injections"]] == [("memory", causes["injections"])]


def test_peak_hours_are_half_of_the_bill():
    bill = bill_of(Session(created_at=unix_ms("2026-10-14T07:00:00Z")).reply())
    assert (bill["savings"][0]["kind"], bill["savings"][0]["cost"]) == (
        "peak-hours",
        pytest.approx(bill["cost"]["amount"] / 2),
    )


def test_a_session_has_the_same_figures_in_any_company(tmp_path):
    sessions = [reading(with_huge_result(id=f"s{number}"), number).reply() for number in range(8)]
    for session in sessions:
        write_log(session, tmp_path)
    together = {summary["id"]: summary for summary in scan_of(tmp_path).sessions}
    for session in sessions:
        alone = diagnose(session)
        assert all(together[session.id][field] == alone[field] for field in ("cause_tokens", "cause_costs", "dearest"))


@pytest.mark.slow
def test_the_command(tmp_path):
    write_log(reading(with_huge_result(id="big", provider="relay"), 3).reply(), tmp_path)
    write_log(Session("odd", model="house-model").reply(), tmp_path)
    bill = cli.dsh_health_json("cost", "--root", tmp_path)
    total = cli.dsh_health_json("scan", "--root", tmp_path)["totals"]
    assert bill == json.loads(json.dumps(dsh_health.cost(root=tmp_path)))
    assert sum(cause["tokens"] for cause in bill["causes"]) == total_tokens(total["tokens"])
    assert sum(cause["cost"] for cause in bill["causes"]) == pytest.approx(total["cost"]["amount"])
    text = " ".join(cli.dsh_health("cost", "big", "--root", tmp_path).stdout.split())
    assert "bash ls -R 82.0k 4" in text
    assert text.count("$") == text.count("~$") + text.count("~<$") > 5
    assert "$" not in cli.dsh_health("cost", "odd", "--root", tmp_path).stdout


def test_the_bill_of_one_session_says_that_its_subagents_are_not_in_it(tmp_path):
    parent = Session("parent").prompt()
    write_log(parent.spawn("helper", "Look around").prompt().reply(), tmp_path)
    write_log(parent.reply(), tmp_path)
    assert "leaves out 1 log of its subagents" in cli.dsh_health("cost", "parent", "--root", tmp_path).stderr
    assert cli.dsh_health("cost", "helper", "--root", tmp_path).stderr == ""
