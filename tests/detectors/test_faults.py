"""Faults other than loops: failing tools and requests, dead turns, compaction and cache misses."""

import json

import pytest

from dsh_health.base.settings import Settings
from dsh_health.diagnose.batch import summarise
from dsh_health.diagnose.overdue import as_of
from dsh_health.stores import discover
from fixtures.writer import DAY, HOUR, MINUTE, Call, Session, bash, failed, read
from tests.support.analysis import alarms, diagnose, kinds, stored
from tests.support.cli import dsh_health_json
from tests.support.loops import WORDS
from tests.support.samples import explore, healthy

SECOND = 1000


def sprinkled(count, every, mishap):
    session = Session()
    for n in range(count):
        mishap(explore(session, every, first=n * every), n)
    return explore(session, 2, first=count * every).reply()


def unrelated_error(session, n):
    return session.run(failed(f"mcp__{WORDS[n % 12]}__get", {WORDS[n % 5]: n}, f"{WORDS[n % 12]} has no item {n}"))


def nonzero_exit(session, n):
    return session.run(bash(f"{WORDS[n % 12]} {n}", f"{WORDS[n % 12]}: cannot open {n}", exit=2))


def timeout(session, n):
    return session.run(bash(f"{WORDS[n % 12]} {n}", f"starting {WORDS[n % 12]} {n}", timeout_ms=MINUTE))


def big_reads(**options):
    return Session(**options).run(*(read(f"{n}.py", f"line {n}\n" * 3000) for n in range(14))).reply()


def retried(session, count):
    for _ in range(count):
        session.fail("SERVER")
    return session


CASES = {
    "errors at the usual rate": (lambda: sprinkled(12, 49, unrelated_error), []),
    "non-zero exits at the usual rate": (lambda: sprinkled(30, 15, nonzero_exit), []),
    "timeouts at the usual rate": (lambda: sprinkled(8, 49, timeout), []),
    "one error in a tiny session": (lambda: sprinkled(1, 0, unrelated_error), []),
    "every other call fails": (lambda: sprinkled(12, 1, unrelated_error), ["tool-errors"]),
    "most commands fail": (lambda: sprinkled(12, 0, nonzero_exit), ["tool-errors"]),
    "many commands time out": (lambda: sprinkled(6, 2, timeout), ["timeout"]),
    "a retry now and then": (lambda: sprinkled(3, 30, lambda session, n: session.fail()), []),
    "retries run out": (lambda: retried(healthy(), 5).fail("SERVER", fatal=True), ["llm-retries", "turn-error"]),
    "output limit": (lambda: healthy().step(text="Here is", finish="max-tokens").end("max-tokens"), ["turn-error"]),
    "stopped by the user": (lambda: explore(Session(), 3).end("aborted", reason={"kind": "user"}), []),
    "overflow recovered": (lambda: healthy().fail("CONTEXT_WINDOW_EXCEEDED", retry=False).compact().reply(), []),
    "compactions that work": (lambda: sprinkled(5, 20, lambda session, n: session.prune().compact()), []),
    "compactions of which a third fail": (
        lambda: sprinkled(5, 20, lambda session, n: session.compact().compact(error="too long").compact()),
        ["compaction-failure"],
    ),
    "a compaction that never ends": (
        lambda: explore(healthy().compact(ends=False), 6, first=9).reply(),
        ["compaction-failure"],
    ),
    "a cache that works": (big_reads, []),
    "a cache that never hits": (lambda: big_reads(caching=False), ["token-cost"]),
    "a short session without a cache": (lambda: healthy(steps=1, caching=False), []),
}


@pytest.mark.parametrize("name", CASES)
def test_alarms(name):
    build, expected = CASES[name]
    summary = diagnose(build())
    assert sorted(alarms(summary)) == expected
    assert expected or summary["score"] >= 90
    assert all(finding["advice"] and finding["evidence"] for finding in summary["findings"])


def test_a_streak_of_failed_compactions_is_one_finding_with_the_time_lost():
    session = explore(Session(), 66)
    for n in range(33):
        explore(session.compact(error="summary is no smaller", ms=20 * SECOND), 1, first=66 + n)
    (finding,) = diagnose(session.reply())["findings"]
    assert finding["kind"] == "compaction-failure"
    assert all(part in finding["message"] for part in ("33", "11"))


def test_a_compaction_that_is_running_has_not_failed():
    session = explore(Session(), 3).compact(ends=False)
    assert kinds(diagnose(session, now_ms=session.now + 20 * SECOND)) == []


def pending(name, arguments, **options):
    return lambda session: session.step(Call(name, arguments, None, **options))


# How a log ends, a silence that is normal then, and one that is not.
OPEN_TURNS = {
    "streaming": (lambda session: session.begin_step(), 3 * MINUTE, DAY),
    "a command": (pending("bash", {"command": "make"}), MINUTE, DAY),
    "a long command": (pending("bash", {"command": "make", "timeoutMs": 3 * HOUR}), 170 * MINUTE, DAY),
    "a job": (pending("job_output", {"job_id": "j", "wait": True, "timeout_ms": 10 * MINUTE}), 9 * MINUTE, DAY),
    "a subagent": (pending("subagent", {"prompt": "Go"}), 40 * MINUTE, 30 * DAY),
    "an approval": (pending("bash", {"command": "rm -r x"}, approval="pending"), 20 * HOUR, 2 * DAY),
    "a question": (pending("ask_user_question", {"questions": []}), 20 * HOUR, 2 * DAY),
    "a plan review": (pending("exit_plan_mode", {"plan": "Go"}), 20 * HOUR, 2 * DAY),
}


@pytest.mark.parametrize("version", [0, 4])
@pytest.mark.parametrize("name", OPEN_TURNS)
def test_an_open_turn_is_interrupted_only_after_a_silence(name, version):
    ending, normal, too_long = OPEN_TURNS[name]
    session = ending(explore(Session(version=version), 3))
    for silence in (-HOUR, 0, normal):
        assert kinds(diagnose(session, now_ms=session.now + silence)) == []
    dead = diagnose(session, now_ms=session.now + too_long)
    assert (kinds(dead), dead["score"]) == (["interrupted"], 55)
    assert "provisional" not in json.dumps(dead, default=dict)


@pytest.mark.parametrize("name", OPEN_TURNS)
def test_an_open_turn_counts_at_once_when_the_runs_are_over(name):
    session = OPEN_TURNS[name][0](explore(Session(), 3))
    (summary,) = summarise(discover([stored(session)]).logs, Settings())
    assert [as_of(summary, session.now, runs_are_over=over)["score"] for over in (False, True)] == [100, 55]


@pytest.mark.parametrize(("finished_turns", "score"), [(0, 55), (1, 70), (9, 82)])
@pytest.mark.parametrize("ending", [None, "crash", "disposed", "parent"])
def test_an_unfinished_turn_costs_by_its_share(ending, finished_turns, score):
    session = Session()
    for n in range(finished_turns):
        explore(session.prompt(f"Task {n}"), 1, first=n).reply()
    explore(session.prompt("The last task"), 3, first=20)
    if ending:
        session.end("interrupted") if ending == "crash" else session.end("aborted", reason={"kind": ending})
    summary = diagnose(session, now_ms=session.now + DAY)
    assert (alarms(summary), summary["score"]) == (["interrupted"], score)


def test_a_running_turn_changes_nothing_in_what_an_earlier_crash_costs():
    session = explore(explore(Session(), 3).end("interrupted").prompt("Go on"), 3, first=3)
    assert [diagnose(session, now_ms=session.now + silence)["score"] for silence in (0, DAY)] == [70, 53]


def failing_turns(count, code="PI_AI_ERROR", message="404: no such route"):
    session = Session()
    for _ in range(count):
        session.prompt("Ping").begin_step().end("error", error={"code": code, "message": message})
    return session


@pytest.mark.parametrize(("failures", "severity"), [(1, "info"), (2, "info"), (3, "warning")])
def test_a_provider_error_that_the_next_tries_overcome_is_no_alarm(failures, severity):
    (finding,) = diagnose(failing_turns(failures).prompt("Ping").reply())["findings"]
    assert finding["severity"] == severity


def test_an_outage_that_the_next_turn_gets_past_is_no_alarm():
    summary = diagnose(retried(healthy(), 5).fail("SERVER", fatal=True).prompt("Again").reply())
    assert (sorted(kinds(summary)), summary["score"]) == (["llm-retries", "turn-error"], 100)


@pytest.mark.parametrize(
    ("code", "message", "advised"),
    [
        ("HTTP_404", "Not Found", "base URL"),
        ("PI_AI_ERROR", "404 page not found", "base URL"),
        ("PI_AI_ERROR", "404: The model `gpt-9` does not exist", "model's name"),
        ("PI_AI_ERROR", "OAuth token has expired", "Sign in"),
        ("AUTH", "Please log in again", "Sign in"),
        ("AUTH", "403 forbidden", "API key"),
        ("AUTH", "401 unauthorized client detected", "as a client"),
        ("PI_AI_ERROR", "400 temperature must be below 2", "settings"),
        ("INVALID_REQUEST", "Insufficient Balance", "Top up"),
        ("PI_AI_ERROR", "connect ECONNREFUSED 127.0.0.1:404", "network"),
        ("HTTP_502", "Bad Gateway", "network"),
        ("SERVER", "the billing service is down", "network"),
        ("PI_AI_ERROR", "something else", "provider's message"),
    ],
)
def test_advice_fits_the_error(code, message, advised):
    (finding,) = diagnose(failing_turns(1, code, message))["findings"]
    assert advised in finding["advice"]


def test_an_output_limit_that_went_on_reasoning_says_so():
    (finding,) = diagnose(Session().step(reasoning="First I", finish="max-tokens").end("max-tokens"))["findings"]
    assert ("before any reply" in finding["message"], "reasoning effort" in finding["advice"]) == (True, True)


def test_a_compaction_that_works_at_the_next_try_needs_no_new_session():
    (finding,) = diagnose(healthy().compact(error="too long").compact().reply())["findings"]
    assert (finding["severity"], "new session" in finding["advice"]) == ("info", False)


def test_a_turn_that_dsh_closed_after_a_crash_was_interrupted():
    session = explore(explore(Session(), 3).run(bash("make", None)).resume(), 3, first=3).reply()
    assert kinds(diagnose(session, now_ms=session.now)) == ["interrupted"]


@pytest.mark.parametrize(("now", "expected"), [("2026-10-14T12:00:30Z", []), ("2026-10-20T00:00:00Z", ["interrupted"])])
def test_the_environment_sets_the_clock(now, expected):
    path = stored(Session().run(bash("make", None)))
    assert kinds(dsh_health_json("report", path, env={"DSH_HEALTH_NOW": now})) == expected


@pytest.mark.parametrize(("calls_between", "severities"), [(49, []), (6, ["info"]), (2, ["warning"])])
def test_timeouts_are_mentioned_only_above_the_usual_rate(calls_between, severities):
    findings = diagnose(sprinkled(6, calls_between, timeout))["findings"]
    assert [finding["severity"] for finding in findings if finding["kind"] == "timeout"] == severities
