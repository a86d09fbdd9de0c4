"""The harness that other tests stand on."""

from tests.support.dsh import Fail, Reply, bash, call, in_order, offline_dsh, require_shell


def test_dsh_follows_the_script_and_has_no_web_tools(tmp_path):
    script = in_order(call("write", file_path="note.txt", content="你好"), Reply("All written.", think="Easy."))
    with offline_dsh(tmp_path, script) as dsh:
        (dsh.workspace / "AGENTS.md").write_text("Be brief.\n")
        done = dsh.headless("Write a note")
    assert (done.returncode, done.stdout.strip()) == (0, "All written.")
    assert (dsh.workspace / "note.txt").read_text(encoding="utf-8") == "你好"
    first, _ = dsh.model.requests
    assert "Be brief." in first.text
    assert not [tool for tool in first.tools if tool.startswith("web")]
    assert len(dsh.logs()) == 1


def test_a_refusal_by_the_model_fails_the_run(tmp_path):
    with offline_dsh(tmp_path, in_order(Fail(401, "no such key"))) as dsh:
        done = dsh.headless("Anything")
    assert done.returncode == 1
    assert "no such key" in done.stderr


def test_the_shell_tool_runs(tmp_path):
    require_shell()
    with offline_dsh(tmp_path, in_order(bash("echo $((6 * 7))x"))) as dsh:
        dsh.headless("Multiply")
    assert "42x" in dsh.model.requests[-1].text
