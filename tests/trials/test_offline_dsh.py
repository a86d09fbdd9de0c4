"""The harness that other tests stand on."""

import pytest

from tests.support.dsh import Reply, call, in_order, offline_dsh


@pytest.mark.slow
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
