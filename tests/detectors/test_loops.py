"""A loop is repetition without progress."""

import pytest

from dsh_health.summary import LOOP_KINDS, is_alarm, total_tokens
from fixtures.writer import DAY, Call, Session, Usage, bash, edit, read
from tests.support.analysis import alarms, diagnose
from tests.support.lookalikes import LOOKALIKES
from tests.support.loops import LOOPS, perform
from tests.support.samples import explore, healthy, looping


def loops(summary):
    return [finding for finding in summary["findings"] if finding["kind"] in LOOP_KINDS and is_alarm(finding)]


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_is_one_finding_of_its_kind(name):
    fitting, calls = LOOPS[name]
    session = explore(Session(), 12)
    start = session.seq
    end = perform(session, calls).seq
    summary = diagnose(explore(session, 12, first=12).reply())
    assert [finding["kind"] for finding in loops(summary)] in [[kind] for kind in fitting]
    (finding,) = loops(summary)
    assert start <= finding["evidence"][0] <= finding["evidence"][-1] < end
    assert summary["score"] < 80


@pytest.mark.parametrize("name", LOOKALIKES)
def test_healthy_repetition_raises_no_alarm(name):
    summary = diagnose(perform(explore(Session(), 3), LOOKALIKES[name]).reply())
    assert alarms(summary) == []
    assert summary["score"] >= 90


def test_a_long_session_of_every_healthy_habit_stays_healthy():
    session = Session()
    for number, calls in enumerate(LOOKALIKES.values()):
        perform(explore(session.prompt(f"Task {number}"), 6, first=number * 6), calls).reply()
    summary = diagnose(session)
    assert (alarms(summary), summary["steps"] > 1000, summary["score"] >= 90) == ([], True, True)


def test_a_finding_says_what_how_often_where_and_at_what_cost():
    session = explore(healthy().prompt(), 2, first=9)
    session.run(*[bash("make release", "No rule to make target", exit=2)] * 9, usage=Usage(1000, 0, 0, 0)).reply()
    (finding,) = loops(diagnose(session))
    assert all(part in finding["message"] for part in ("make release", "9"))
    assert (finding["turn"], finding["step"]) == (2, 3)
    assert finding["evidence"][0] == session.seqs("tool/call")[6]
    assert set(finding["evidence"]) <= set(session.seqs("tool/call"))
    assert finding["wasted_tokens"] == 8000  # the first try was worth making
    assert finding["wasted_cost"] == pytest.approx(8000 * 0.15 / 1e6)
    assert finding["advice"]


def test_a_cycle_is_counted_from_its_first_round():
    session = explore(Session(), 2).run(*[edit("a.py", "<", "<="), edit("a.py", "<=", "<")] * 5).reply()
    (finding,) = loops(diagnose(session))
    assert (finding["evidence"], "5 times" in finding["message"]) == (session.seqs("tool/call")[2:], True)


def test_parallel_calls_do_not_waste_their_request_twice():
    summary = diagnose(perform(Session(), [(read("a"), read("b"), read("c"))] * 8).reply())
    assert 0 < sum(finding["wasted_tokens"] for finding in loops(summary)) < total_tokens(summary["tokens"])


def test_two_episodes_are_two_findings():
    session = explore(Session().run(*[read("a", None)] * 7), 30).run(*[bash("make", "no", exit=2)] * 7)
    assert [finding["kind"] for finding in loops(diagnose(session.reply()))] == ["repeat", "repeat"]


def test_a_person_who_asks_again_starts_afresh():
    session = Session()
    for _ in range(8):
        session.prompt("Is it up now?").run(bash("curl -s shop.test", "502", exit=22)).reply("No.").wait(DAY)
    assert loops(diagnose(session)) == []


def test_reading_again_after_a_compaction_is_no_loop():
    session = Session().run(*(read(f"{n}.py", str(n)) for n in range(9))).compact()
    assert loops(diagnose(session.run(*(read(f"{n}.py", str(n)) for n in range(9))).reply())) == []


def goal_rounds(work):
    session = healthy()
    for round in range(1, 21):
        session.prompt(f"Continue. Round {round} of 256.", "goal", goalId="g", revision=1, round=round)
        session.run(*work(round)).reply(f"Round {round}: still on it.")
    return diagnose(session)


@pytest.mark.parametrize(
    ("calls", "fitting"),
    [
        ([], {"stuck"}),
        ([Call("get_goal", {}, "active")], {"stuck"}),
        ([bash("git status", "clean")], LOOP_KINDS),
        ([Call("list_agents", {}, "k1 running")], {"stuck"}),
    ],
)
def test_goal_rounds_that_do_no_work_are_one_loop(calls, fitting):
    (finding,) = loops(goal_rounds(lambda round: calls))
    assert finding["kind"] in fitting


def test_goal_rounds_that_really_wait_are_healthy():
    assert alarms(goal_rounds(lambda round: [Call("wait_agent", {}, "timed out", ms=60_000)])) == []


@pytest.mark.parametrize(("producer", "pause_ms"), [("schedule", 60_000), ("webhook", 0), ("my-cron-plugin", DAY)])
def test_a_turn_that_the_outside_world_starts_may_ask_again(producer, pause_ms):
    session = healthy()
    for _ in range(8):
        session.wait(pause_ms).prompt("Check the shop.", producer).run(bash("./health", "all up")).reply()
    assert alarms(diagnose(session)) == []


@pytest.mark.parametrize(("text", "expected"), [("Carry on.", ["repeat"]), ("Try way {}.", [])])
def test_one_fixed_prompt_at_a_machines_pace_does_not_start_afresh(text, expected):
    session = Session()
    for n in range(7):
        session.prompt(text.format(n)).run(*[bash("pg_ctl start", "in use", exit=1)] * 2).reply().wait(3000)
    assert [finding["kind"] for finding in loops(diagnose(session))] == expected


def test_goal_rounds_that_do_work_are_healthy():
    assert alarms(goal_rounds(lambda round: [read(f"{round}.py", str(round))])) == []


@pytest.mark.parametrize("steps", [10, 100, 1000])
def test_score_bands_hold_at_any_length(steps):
    dominated = explore(Session(), steps // 5).run(*[bash("make", "no", exit=2)] * (steps * 4 // 5)).reply()
    one_loop = explore(explore(Session(), steps).run(*[bash("make", "no", exit=2)] * 7), 9, first=steps).reply()
    scores = [diagnose(session)["score"] for session in (healthy(steps=steps), one_loop, dominated)]
    assert (scores[0] >= 90, scores[1] < 80, scores[2] < 60) == (True, True, True), scores
    assert scores[1] >= 60 or steps == 10


def test_recovering_earns_back_at_most_five_points():
    def session():
        return explore(Session(), 60).run(*[bash("make", "no", exit=2)] * 7)

    recovered, abandoned = diagnose(explore(session(), 9, first=60).reply()), diagnose(session().end("aborted"))
    earned = [sum(max(0, item["points"]) for item in summary["adjustments"]) for summary in (recovered, abandoned)]
    assert (1 <= earned[0] <= 5, earned[1]) == (True, 0)


def test_every_point_is_in_the_adjustments():
    wreck = Session()
    for _, calls in list(LOOPS.values())[::5]:
        perform(wreck, calls).compact(error="no").fail("SERVER", fatal=True)
    for summary in map(diagnose, (healthy(), looping(), wreck)):
        assert summary["score"] == min(100, max(0, 100 + sum(item["points"] for item in summary["adjustments"])))


def test_a_cycle_of_calls_that_begin_alike_shows_where_they_differ():
    start = "cd /srv/checkouts/warehouse/services/inventory && make"
    session = Session().run(*[bash(f"{start} build", "up to date"), bash(f"{start} check", "1 wrong", exit=2)] * 6)
    (finding,) = diagnose(session.reply())["findings"]
    assert finding["message"].endswith("`bash …build` → `bash …check`")


@pytest.mark.parametrize(
    ("command", "waits"),
    [
        ("npx jest --watchAll=false", False),
        ("ng test --watch=false", False),
        ("vitest --no-watch", False),
        ("pytest tests/test_wait.py", False),
        ("node -e 'await main()'", False),
        ("kubectl wait pod/web --for=condition=Ready", True),
        ("gh pr checks --watch", True),
        ("ping -n 10 localhost >nul & type build.log", True),
    ],
)
def test_a_slow_command_is_a_wait_only_if_a_word_of_its_own_says_so(command, waits):
    session = Session().run(*[bash(command, "1 failed", exit=1, ms=9000)] * 7).reply()
    assert alarms(diagnose(session)) == ([] if waits else ["repeat"])


def test_a_crash_of_node_is_known_by_its_error_and_not_by_the_version_below_it():
    def crash(n):
        trace = f"[eval]:1\nload({n})\n^\n\nReferenceError: load is not defined\n" + "    at run (node:vm:209)\n" * 30
        return bash(f"node -e 'load({n})'", f"{trace}\nNode.js v22.1.0", exit=1)

    (finding,) = diagnose(Session().run(*map(crash, range(7))).reply())["findings"]
    assert (finding["kind"], finding["message"][-35:]) == ("drift", "ReferenceError: load is not defined")
