"""The mistakes that a reader of DSH logs can make in judging."""

import json

import pytest

from fixtures.writer import (
    DAY,
    HOUR,
    Call,
    Session,
    bash,
    failed,
    read,
    run_code,
)
from tests.support.analysis import (
    alarms,
    diagnose,
    kinds,
)
from tests.support.samples import VERSIONS, healthy

every_version = pytest.mark.parametrize("version", VERSIONS)


@every_version
def test_19_the_error_flag_is_found_in_every_version(version):
    session = Session(version=version).run(failed("lsp", {"line": 1}, "no server"), read("a", None), read("b"))
    assert diagnose(session.reply())["tool_errors"] == 2


@pytest.mark.parametrize("tool", ["bash", "pwsh"])
@pytest.mark.parametrize(
    ("text", "nonzero", "timeouts"),
    [
        ("boom\n[exit code: 2]", 1, 0),
        ("boom\r\n[exit code: -1073741819]", 1, 0),
        ("[killed by signal: SIGKILL]", 1, 0),
        ("ok\n[Command finished with exit code 0]", 0, 0),
        ("no\n[Command finished with exit code 10]", 1, 0),
        ("[shell exited: code 3]\nThe shell was reset.", 1, 0),
        ("[stderr]\nerror: only a word\n", 0, 0),
        ("[exit code: 1]\n" + "is what an old log said\n" * 20, 0, 0),
        ("the docs mention [exit code: 1] in passing", 0, 0),
        ("cut\n[exit code: 1]\n\n(Omitted 9 bytes. Full formatted result stored at: /tmp/r.txt)", 1, 0),
        ("[timed out after 500ms]\n[killed by signal: SIGTERM]", 0, 1),
        ("[still running after 500ms; moved to background job bash-1]\nRead it with job_output.", 0, 1),
        ("Your command timed out after 300 seconds.\n" + "partial output\n" * 50 + "The shell was reset.", 0, 1),
        ("started background job bash-1", 0, 0),
    ],
)
def test_20_a_shell_outcome_is_in_its_markers(tool, text, nonzero, timeouts):
    summary = diagnose(Session().run(Call(tool, {"command": "make"}, text)).reply())
    assert (summary["tool_errors"], summary["nonzero_exits"], summary["timeouts"]) == (0, nonzero, timeouts)


def test_20_only_a_shell_has_markers():
    assert diagnose(Session().run(Call("grep", {"pattern": "exit"}, "[exit code: 1]")).reply())["nonzero_exits"] == 0


@every_version
def test_21_errors_in_form_only(version):
    session = Session(version=version)
    for code in ("ABORTED", "ABORTED_BEFORE_DISPATCH", "FS_ABORTED", "SEARCH_ABORTED", "WEB_ABORTED", "ASK_CANCELLED"):
        session.run(failed("read", {"file_path": code}, "cancelled", code))
    session.run(failed("bash", {"command": "rm -r old"}, "the user rejected this call", approval="rejected"))
    session.run(bash("make", None)).resume()
    orphan = json.loads(json.dumps(session.rows[-4]["data"]).replace("call_", "lost_"))
    session.event("tool/result", orphan | {"error": {"code": "TOOL_NOT_STARTED"}}, surfaceOp="append")
    summary = diagnose(session)
    assert (summary["tool_calls"], summary["tool_errors"], summary["damage"]) == (8, 0, [])
    assert "tool-errors" not in kinds(summary)


def test_21_call_ids_need_not_be_unique():
    session = Session().step(Call("grep", {"pattern": "a"}, "a.py", id="0"), failed("lsp", {}, "down", id="1"))
    session.step(failed("lsp", {"line": 2}, "down", id="0"), Call("grep", {"pattern": "b"}, "b.py", id="1"))
    assert {tool["name"]: tool["errors"] for tool in diagnose(session.reply())["tools"]} == {"grep": 0, "lsp": 2}


@pytest.mark.parametrize(
    "spellings",
    [
        ['{"command":"ls /é","env":{"a":1,"b":2}}', '{ "env": {"b": 2, "a": 1},\n"command": "ls \\/\\u00e9" }'],
        [json.dumps({"command": "ls", "description": f"try {n}", "justification": "x" * n}) for n in range(6)],
        ["", "{}", " { } "],
        ['{"command": "ls'],
    ],
)
def test_22_arguments_are_compared_by_meaning(spellings):
    calls = [Call("bash", spellings[n % len(spellings)], "a.txt") for n in range(8)]
    assert alarms(diagnose(Session().run(*calls).reply())) == ["repeat"]


@every_version
def test_23_nested_calls_are_seen(version):
    session = Session(version=version).run(run_code("go()", read("a"), read("b", None), bash("false", exit=1)))
    summary = diagnose(session.reply())
    tools = {tool["name"]: (tool["calls"], tool["errors"], tool["nonzero_exits"]) for tool in summary["tools"]}
    assert tools == {"run_code": (1, 0, 0), "read": (2, 1, 0), "bash": (1, 0, 1)}
    assert (summary["tool_calls"], summary["nested_calls"]) == (1, 3)


@every_version
def test_24_a_wait_is_not_being_stuck(version):
    session = healthy(version=version).wait(9 * DAY).run(bash("deploy", "ok", approval="allowed-once", ms=DAY))
    session.run(*(Call(tool, {}, tool, ms=5 * HOUR) for tool in ("ask_user_question", "exit_plan_mode", "subagent")))
    summary = diagnose(session.reply())
    assert (alarms(summary), summary["score"]) == ([], 100)


@pytest.mark.parametrize("tool", ["job_output", "job_list", "terminal_read", "list_agents", "wait_agent"])
def test_25_polling_is_not_a_loop(tool):
    polls = [Call(tool, {"job_id": "j"}, "(no new output)\n[status: running]", ms=30_000)] * 12
    assert alarms(diagnose(Session().run(*polls).reply())) == []


def test_26_the_gap_to_a_result_is_not_run_time():
    session = Session().step(bash("make world", "built", ms=HOUR), read("a")).run(bash("date -s", "set", ms=-3 * HOUR))
    summary = diagnose(session.reply())
    assert (summary["timeouts"], alarms(summary), summary["damage"]) == (0, [], [])
    assert summary["active_ms"] >= 0


@every_version
def test_27_a_failure_may_have_no_retry_row(version):
    session = Session(version=version).fail("QUOTA", message="balance is empty", fatal=True)
    (finding,) = [finding for finding in diagnose(session)["findings"] if finding["kind"] == "turn-error"]
    assert finding["severity"] != "info"
    assert "QUOTA" in finding["message"]


@every_version
def test_28_a_compaction_end_may_be_a_failure(version):
    session = healthy(version=version).compact(error="no smaller").compact(shadowed=700).prune(shadowed=20)
    assert diagnose(session)["compaction"] == {"done": 1, "failed": 1, "prunes": 1, "shadowed_tokens": 720}
