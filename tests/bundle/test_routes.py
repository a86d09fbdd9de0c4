"""The routes, on a real `dsh web`."""

import json
import shutil

import pytest

from fixtures.writer import HOUR, Session, read, write_log, write_sqlite
from tests.bundle.web import Web, add_plugin, is_alive, load, serving, wait_for, wrapped_python
from tests.support.cli import dsh_health_json, verdict
from tests.support.dsh import offline_dsh
from tests.support.samples import explore, healthy, looping

pytestmark = pytest.mark.slow

MISSING = read("settings.yaml", None)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """One DSH for the tests that leave it as it was. The logs are in a store that only the plugin reads."""
    with offline_dsh(tmp_path_factory.mktemp("routes")) as dsh:
        store, second = dsh.user / "store", dsh.user / "second"
        store.mkdir()
        second.mkdir()
        dsh.env |= {"OPENAI_API_KEY": "a", "ANTHROPIC_AUTH_TOKEN": "b", "MY_MODEL": "sk-0123456789", "JAVA_HOME": "c"}
        load(dsh, roots=[str(store)], timeoutSeconds=120)
        with serving(dsh, second) as web:
            yield dsh, web, store


def test_a_card_tells_what_its_own_turn_added(running):
    _, web, store = running
    session = healthy("three-turns")
    first = session.seq
    session.prompt("Now the settings.").run(*[MISSING] * 8).inject("repeat-tool-reminder", "Stop.").reply()
    second = session.seq
    explore(session.prompt("Go on."), 3, first=20).reply()
    path = write_log(session, store)
    ends = [first - 1, second - 1, session.seq - 1]
    cards = [web.get("health.card", session=session.id, to=end) for end in ends]
    report = dsh_health_json("report", path)
    assert [card["alarms"] != [] for card in cards] == [False, True, False]
    assert (cards[0]["score"], cards[1]["band"], cards[2]["score"]) == (100, "red", report["score"])
    assert ["repeat-tool-reminder" in json.dumps(card) for card in cards] == [False, True, False]
    assert "no new alarms" in cards[2]["line"]
    assert "没有告警" in web.get("health.card", session=session.id, to=first - 1, lang="zh")["line"]


def test_a_fork_shows_the_cards_of_the_turns_that_it_inherits(running):
    _, web, store = running
    parent = looping("forked")
    end = parent.seq - 1
    fork = explore(parent.fork("fork").prompt("Try another way."), 2).reply()
    for session in (parent, fork):
        write_log(session, store)
    assert web.get("health.card", session="fork", to=end) == web.get("health.card", session="forked", to=end)
    assert web.get("health.card", session="fork", to=fork.seq - 1)["score"] == 100


def test_an_inherited_turn_has_no_score_once_its_own_log_is_gone(running):
    _, web, store = running
    parent = looping("deleted")
    write_log(parent.fork("orphan"), store)
    card = web.get("health.card", session="orphan", to=parent.seq - 1)
    assert (card["score"], "log is gone" in card["line"]) == (None, True)


def test_a_subagent_s_alarm_belongs_to_the_turn_in_which_it_worked(running):
    _, web, store = running
    parent = Session("delegating").prompt()
    helper = explore(parent.spawn("helper").prompt(), 1).reply()
    parent.reply().wait(HOUR).prompt("Ask it again.").reply().wait(HOUR).prompt("Thanks.").reply()
    helper.wait(parent.now - HOUR - helper.now - 2000).prompt("Again.")
    nested = helper.spawn("nested").prompt().run(*[MISSING] * 8).reply()
    for session in (parent, helper.run(*[MISSING] * 8).reply(), nested):
        write_log(session, store)
    cards = [web.get("health.card", session=parent.id, to=end) for end in parent.seqs("turn/end")]
    assert [len(card["subagentAlarms"]) for card in cards] == [0, 2, 0]
    assert [card["tone"] for card in cards] == ["green", "yellow", "yellow"]
    assert cards[2]["line"] == "no new alarms · 2 earlier"

    write_log(nested, store).write_bytes(b"not a log")
    assert "1 subagent log unreadable" in web.get("health.card", session=parent.id, to=parent.seq)["line"]
    shutil.rmtree(write_log(nested, store).parent)
    assert web.get("health.status", session=parent.id)["subagentAlarms"] == 1


def test_a_card_follows_a_log_that_was_rewritten(running):
    _, web, store = running
    for session, score_is_full in ((healthy("rewritten", steps=8), True), (looping("rewritten"), False)):
        end = session.seq - 1
        write_log(session.prompt("More.").reply(), store)
        assert (web.get("health.card", session=session.id, to=end)["score"] == 100) == score_is_full


def test_the_panel_shows_causes_estimates_and_what_dsh_refuses(running):
    _, web, store = running
    path = write_log(healthy("resold", model="claude-sonnet-4-5"), store)
    path.rename(path.with_suffix(""))  # compressed, under the name of a plain log
    (row,) = web.get("health.sessions", search="resold")["sessions"]
    facts = "".join(text for text, _ in row["facts"])
    assert ("~" in facts, "DSH will not open it" in facts) == (True, True)
    report = json.dumps(web.get("health.report", session="resold")["blocks"])
    for text in ("Where the money went", "Estimated from list prices", "dsh-health repair"):
        assert text in report


def test_a_loop_runs_until_the_agent_moves_on(running):
    _, web, store = running
    session = Session("escaping").prompt()

    def loop_after(_):
        write_log(session, store)
        return web.get("health.status", session=session.id)["loop"]

    assert loop_after(explore(session, 2)) is None
    assert loop_after(session.run(*[MISSING] * 40))["kind"] == "repeat"
    assert loop_after(explore(session, 6, first=10)) is None
    assert loop_after(session.run(*[read("other.yaml", None)] * 8))
    assert loop_after(session.reply()) is None
    assert loop_after(session.prompt("Again.")) is None


def test_a_workspace_has_its_own_settings_in_card_and_list_alike(running):
    dsh, web, store = running
    folder = dsh.user / "lenient"
    folder.mkdir()
    (folder / "dsh-health.toml").write_text('ignored_tools = ["read"]')
    path = write_log(looping("lenient", cwd=str(folder)), store)
    write_log(looping("strict"), store)
    expected = dsh_health_json("report", path, cwd=folder)["score"]
    listed = {row["id"]: row["score"] for row in web.get("health.sessions")["sessions"]}
    assert web.get("health.status", session="lenient")["score"] == listed["lenient"] == expected > listed["strict"]


def test_the_list_holds_mirrors_once_and_names_what_is_unreadable(running):
    dsh, web, store = running
    mirrors = dsh.home / ".dsh-health"
    mirrors.mkdir()
    for id in ("only-mirrored", "both"):
        shutil.move(write_log(looping(id), dsh.user / "tmp", "plain"), mirrors / f"{id}.jsonl")
    write_log(healthy("both"), store)
    ruined = write_log(healthy("ruined"), store)
    ruined.write_bytes(b"not a log")
    answer = web.get("health.sessions")
    alarmed = [(row["id"], row["alarms"] > 0) for row in answer["sessions"] if row["id"] in ("only-mirrored", "both")]
    assert sorted(alarmed) == [("both", False), ("only-mirrored", True)]
    assert [log["path"] for log in answer["unreadable"]] == [str(ruined)]
    assert web.get("health.status", session="only-mirrored")["band"] == "red"
    first = web.get("health.sessions", limit=1)
    assert (first["sessions"][0], first["hasMore"], first["total"]) == (answer["sessions"][0], True, answer["total"])


def test_the_list_holds_every_session_of_a_database(running):
    _, web, store = running
    write_sqlite([healthy("row-1", 0), looping("row-2", 0), healthy("row-3", 0)], store / "store.db")
    rows = [row for row in web.get("health.sessions")["sessions"] if row["id"].startswith("row-")]
    assert sorted((row["id"], row["alarms"]) for row in rows) == [("row-1", 0), ("row-2", 1), ("row-3", 0)]


def test_only_an_exact_id_names_a_session(running):
    dsh, web, store = running
    inside, outside = write_log(healthy("inside"), store), write_log(healthy("outside"), dsh.user / "elsewhere")
    assert web.call("health.report", session="inside")[0] == 200
    for name in ("outside", outside, inside, "../elsewhere", "insid", "latest", "*", "", "\0"):
        for route in ("health.card", "health.status", "health.report", "health.evidence"):
            assert web.call(route, session=name, **{"from": 1, "to": 5})[0] == 404


def test_only_a_workspace_of_dsh_can_be_chosen(running):
    dsh, web, _ = running
    second, stranger = dsh.user / "second", dsh.user / "stranger"
    stranger.mkdir()
    rule = {"text": "the file a.txt must exist"}
    for name in (str(stranger), f"{second}/../stranger", "..", "", ["x"]):
        assert web.call("verdict.learn", rule | {"workspace": name})[0] == 404
    assert web.get("verdict.learn", rule | {"workspace": str(second), "folder": str(stranger)})["promoted"]
    assert "a.txt" in (second / "AGENTS.md").read_text()
    assert list(stranger.iterdir()) == []
    assert web.get("verdict.panel")["root"] == str(dsh.workspace)


@pytest.mark.parametrize(
    ("route", "body", "query", "status"),
    [
        ("verdict.skills.write", b"{not json", {}, 400),
        ("verdict.skills.write", b"null", {}, 400),
        ("verdict.skills.write", {"key": "unknown"}, {}, 404),
        ("verdict.learn", {}, {}, 400),
        ("verdict.learn", {"text": " "}, {}, 400),
        ("verdict.learn", {"text": "x", "guard": ["ls"]}, {}, 400),
        ("verdict.snap", {"slot": "../before"}, {}, 400),
        ("health.card", None, {"session": "inside", "to": "soon"}, 400),
        ("health.status", None, {}, 400),
        ("health.sessions", None, {"limit": -1}, 400),
        ("health.sessions", None, {"sort": "size"}, 400),
        ("verdict.act", {"action": "burn"}, {}, 400),
    ],
)
def test_bad_input_gets_a_reason(running, route, body, query, status):
    got, answer = running[1].call(route, body, **query)
    assert (got, list(answer)) == (status, ["error"])


def test_routes_need_dsh_s_login(running):
    visitor = Web(running[1].process, running[1].login_url)
    assert [visitor.call(route)[0] for route in ("health.sessions", "verdict.panel")] == [401, 401]
    assert visitor.call("verdict.check", {})[0] == 401


def test_python_gets_no_key(running):
    web = running[1]
    web.get("health.sessions")
    (python,) = web.pythons()
    assert {"DEEPSEEK_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_AUTH_TOKEN", "MY_MODEL"}.isdisjoint(python.environ())
    assert python.environ()["JAVA_HOME"] == "c"


def test_the_timer_runs_approved_guards_only(dsh):
    verdict("learn", "theirs", "--guard", "touch unapproved", cwd=dsh.workspace)  # as another user
    verdict("learn", "mine", "--guard", "echo >> approved", cwd=dsh.workspace, env=dsh.env)
    untouched = dsh.user / "no-rules"
    untouched.mkdir()
    load(dsh, recheckHours=0.0001)
    ran = dsh.workspace / "approved"
    with serving(dsh, untouched):
        wait_for(lambda: ran.exists() and len(ran.read_text()) > 1)
    assert not (dsh.workspace / "unapproved").exists()
    assert list(untouched.iterdir()) == []


def test_no_route_runs_a_guard_before_a_person_has_read_it_and_said_yes(dsh):
    def act(action, **more):
        status, answer = web.call("verdict.act", {"action": action, "slot": "before", **more})
        assert status == 200
        return answer

    verdict("learn", "theirs", "--guard", "touch first", cwd=dsh.workspace)  # as another user
    load(dsh)
    with serving(dsh) as web:
        status, checked = web.call("verdict.check", {})
        assert (status, checked["exitCode"], len(checked["unapproved"])) == (200, 2, 1)
        assert web.call("verdict.snap", {"slot": "before"})[0] == 400
        assert "$ touch first" in json.dumps(act("check", confirmed=True))  # no question had been asked
        assert "$ touch first" in json.dumps(act("snap"))
        verdict("learn", "theirs", "--guard", "touch second", cwd=dsh.workspace)
        assert "$ touch second" in json.dumps(act("snap", confirmed=True))
        assert not any((dsh.workspace / name).exists() for name in ("first", "second", ".verdict/snapshots"))

        assert act("snap", confirmed=True)["done"]
        assert (dsh.workspace / "second").exists()
        assert web.call("verdict.check", {})[1]["exitCode"] == 0
        assert web.call("verdict.snap", {"slot": "after"})[0] == 200


def test_a_slow_guard_blocks_nothing_and_ends_with_dsh(dsh):
    verdict("learn", "slow", "--guard", "touch started; exec sleep 1000", cwd=dsh.workspace, env=dsh.env)
    load(dsh, recheckHours=0.0001)
    with serving(dsh) as web:
        wait_for((dsh.workspace / "started").exists)
        assert web.get("health.sessions")["total"] == 0
        (python,) = web.pythons()
        family = [python, *python.children(recursive=True)]
        assert len(family) > 1
        web.process.kill()
        wait_for(lambda: not any(map(is_alive, family)))


def test_a_killed_or_hung_python_is_replaced(dsh):
    load(dsh, timeoutSeconds=15)
    with serving(dsh) as web:

        def working_python():
            wait_for(lambda: web.call("health.sessions")[0] == 200)
            return wait_for(lambda: len(found := web.pythons()) == 1 and found[0])

        first = working_python()
        first.kill()
        second = working_python()
        second.suspend()
        status, answer = web.call("verdict.panel")
        assert (status, "did not answer within 15 s" in answer["error"]) == (504, True)
        assert working_python() not in (first, second)
        wait_for(lambda: not is_alive(second))


def test_a_python_without_the_package_says_so(dsh):
    load(dsh, python=wrapped_python(dsh, 'set -- -S "$@"'))
    with serving(dsh) as web:
        status, answer = web.call("health.sessions", lang="zh")
    assert status == 503
    assert "No module named 'dsh_health'" in answer["error"]
    assert "已退出" in answer["error"]


def test_health_works_beside_another_provider_of_verdict(dsh):
    add_plugin(dsh, "rival", "export function apply(ctx) { ctx.provide('verdict', {}) }")
    load(dsh)
    with serving(dsh) as web:
        assert web.get("health.sessions")["total"] == 0
