"""Where a call ran."""

import pytest

from dsh_health.base.settings import Settings
from dsh_health.queries.activity import read_activity
from dsh_health.stores import discover
from dsh_health.verdict.behaviour.acts import acts_of
from fixtures.writer import Call, Session, bash, write
from tests.support.analysis import stored
from tests.support.git import git

TOUCH = "echo x > a"


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project").mkdir()
    return (tmp_path / "project").resolve()


def edited(session, root):
    (activity,), _ = read_activity(discover([stored(session.reply())]).logs, Settings(), project=root)
    calls = [call for turn in activity.turns for call in turn.calls]
    return [act.words[0] for call in calls for act in acts_of(call, activity.cwd, root) if act.kind == "edit"]


def persistent(command, text="[Command finished with exit code 0]"):
    return Call("bash", {"command": command}, text)


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([bash("cd db"), bash(TOUCH)], ["a"]),
        ([Call("shell", {"command": TOUCH, "workdir": "db"}, ""), bash(TOUCH)], ["db/a", "a"]),
        ([persistent("cd db"), persistent("(cd x)"), persistent(TOUCH), write("b", "")], ["db/a", "b"]),
        ([persistent("cd db"), persistent("exit", "[shell exited: code 0]\nIt was reset."), persistent(TOUCH)], ["a"]),
        (
            [Call("terminal_open", {"cwd": "db"}, "t1")]
            + [
                Call("terminal_send", {"sessionId": name, "text": text}, "")
                for name, text in [("t1", "cd x"), ("t2", TOUCH), ("t1", TOUCH)]
            ],
            ["a", "db/x/a"],
        ),
        ([write(".agents/worktrees/fix/db/a", "")], ["db/a"]),
    ],
)
def test_a_folder_lasts_as_long_as_its_shell(root, calls, expected):
    assert edited(Session(cwd=str(root)).run(*calls), root) == expected


def test_the_header_tells_a_persistent_shell_that_has_no_marker(root):
    session = Session(cwd=str(root)).run(bash("ls"))
    session.event(
        "request/header", {"header": {"tools": [{"name": "pwsh", "parameters": {"properties": {"command": {}}}}]}}
    )
    session.run(*(Call("pwsh", {"command": line}, "") for line in ("Set-Location db", "Set-Content a 1")))
    assert edited(session, root) == ["db/a"]


def test_a_change_of_working_directory_moves_every_tool(root):
    session = Session(cwd=str(root)).run(write("a", ""))
    session.event("working-directory/change", {"cwd": str(root / "db")})
    assert edited(session.run(write("a", ""), bash(TOUCH)), root) == ["a", "db/a", "db/a"]


def test_a_linked_worktree_belongs_to_the_project(root):
    for line in ("init", "commit --allow-empty -m a", "worktree add ../fix"):
        git(*line.split(), cwd=root)
    assert edited(Session(cwd=str(root.parent / "fix")).run(write("db/a", "")), root) == ["db/a"]
