import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_health.base.errors import HealthError
from dsh_health.verdict import Verdict
from fixtures.writer import bash
from tests.support.cli import command, verdict

NPM_RULE = {
    "id": "89b0d9ae9e73",
    "text": "Never commit the file .env",
    "state": "ineffective",
    "createdAt": "2026-08-01T10:00:00.000Z",
    "recurrences": 4,
    "guard": {"command": "! test -e '.env'", "source": "template"},
    "home": "AGENTS.md",
    "promotedAt": "2026-08-02T10:00:00.000Z",
    "openViolation": {"since": "2026-09-01T10:00:00.000Z", "observations": 7},
    "fromALaterRelease": [1],
}
MARKER = "<!-- verdict:89b0d9ae9e73 -->\n"
NPM_BLOCK = f"{MARKER}- Never commit the file .env\n  - guard: `! test -e '.env'`\n{MARKER}"

# Ends the process, with no clean-up, at the nth time that it touches a file in the project.
DYING = """
import os, sys
from dsh_health.verdict import Verdict, learning
left = int(sys.argv[1])
def count(event, arguments):
    global left
    if event in ("open", "os.rename", "os.chmod", "os.remove") and os.getcwd() in str(arguments[0]):
        left -= 1
        if left < 0:
            os._exit(9)
sys.addaudithook(count)
Verdict().learn("never commit *.pem")
"""


def test_an_npm_ledger_opens_with_its_history_whole(project):
    project.write(project.ledger, {"version": 1, "rules": {NPM_RULE["id"]: NPM_RULE}})
    project.write("AGENTS.md", NPM_BLOCK)
    project.learn("never commit *.pem")
    assert project.rule(NPM_RULE["id"]) == NPM_RULE
    assert project.agents.read_text("utf-8").startswith(NPM_BLOCK)
    assert "ineffective 89b0d9ae9e73 recurrences=4 open-violation" in verdict("list").stdout
    project.write(".env")
    assert project.outcome("89b0") == "passed"
    assert project.learn("never  commit the FILE .env!") == NPM_RULE["id"]
    rule = project.rule(NPM_RULE["id"])
    assert (rule["state"], rule["recurrences"], rule["text"]) == ("promoted", 4, NPM_RULE["text"])


def test_npms_never_touch_keeps_meaning_that_the_file_is_absent(project):
    key = project.learn("never touch the file x.txt")
    rule = project.rule(key) | {"guard": {"command": "! test -e 'x.txt'", "source": "template"}}
    project.write(project.ledger, {"version": 1, "rules": {key: rule}})
    project.write("x.txt")
    assert project.outcome(key) == "violated"


@pytest.mark.slow
def test_a_violated_rule_that_fell_back_to_a_candidate_takes_a_new_check(project):
    key = project.learn("be tidy", check="exists tidy")
    assert project.outcome(key) == "violated"
    stored = json.loads(project.ledger.read_bytes())
    stored["rules"][key]["guard"] = {"command": "false", "source": "template"}  # as the npm tool misread it
    project.write(".verdict/ledger.json", stored)
    assert not project.verdict.learn("be tidy")["promoted"]
    project.learn("be tidy", check="absent mess")
    assert (project.outcome(key), project.rule(key)["recurrences"]) == ("passed", 1)


@pytest.mark.parametrize(
    ("kind", "subjects"),
    [("commit-subject-max", ["many"]), ("commit-subject-max", []), ("commit-has", ["/(/"]), ("max-lines", ["a"])],
)
def test_a_check_that_was_edited_into_nonsense_is_broken(project, kind, subjects):
    key = project.learn("be brief", check="commit-subject-max 50")
    project.write("a")
    project.agent(bash("git commit -m short"))
    stored = json.loads(project.ledger.read_bytes())
    stored["rules"][key]["guard"]["check"] = {"kind": kind, "subjects": subjects}
    project.write(".verdict/ledger.json", stored)
    assert project.outcome(key) == "broken"


def test_looking_at_a_repository_runs_no_program_that_its_configuration_names(project):
    project.git("config", "core.fsmonitor", "touch ran; false")
    project.learn("never commit .env")
    assert project.verdict.snap("before")["setup"]
    assert not (project.root / "ran").exists()


def test_twenty_learners_at_once_lose_no_rule(project):
    learners = [
        subprocess.Popen(command("verdict", "learn", f"never create the file {number}.txt"), stdout=subprocess.DEVNULL)
        for number in range(20)
    ]
    assert [learner.wait() for learner in learners] == [0] * 20
    assert len(project.verdict.check()["passed"]) == 20


@pytest.mark.slow
def test_a_kill_at_any_file_operation_leaves_both_files_whole(project):
    project.write("AGENTS.md", "# Mine\n")
    first = project.learn("never commit .env")
    ledger, agents = project.ledger.read_bytes(), project.agents.read_bytes()
    seen = []
    for operations in range(100):
        project.ledger.write_bytes(ledger)
        project.agents.write_bytes(agents)
        code = subprocess.run([sys.executable, "-c", DYING, str(operations)]).returncode
        assert first in project.verdict.check()["passed"]
        seen.append((len(project.verdict.recall()), project.agents.read_bytes()))
        if code != 9:
            break
    assert code == 0
    assert set(seen) == {(1, agents), (2, agents), (2, project.agents.read_bytes())}
    assert not list(project.root.rglob("*tmp"))


@given(
    bom=st.sampled_from([b"", b"\xef\xbb\xbf"]),
    pieces=st.lists(st.sampled_from([b"# Mine", b"\n", b"\r\n", b" ", "规则".encode(), b"- x"]), max_size=8),
)
def test_the_rest_of_agents_md_stays_byte_for_byte(tmp_path_factory, bom, pieces):
    root, original = tmp_path_factory.mktemp("agents"), bom + b"".join(pieces)
    (root / "AGENTS.md").write_bytes(original)
    rules = Verdict(root)
    for sentence in ("never create a.txt", "never create b.txt", "never create a.txt"):
        rules.learn(sentence)
    assert (root / "AGENTS.md").read_bytes().startswith(original)
    assert len(rules.check()["passed"]) == 2
    rules.forget("never create b.txt")
    rules.forget("never create a.txt")
    assert (root / "AGENTS.md").read_bytes() == original


@pytest.mark.parametrize("bullet", ["* ", "-   ", "-\N{NO-BREAK SPACE}"])
def test_a_reformatted_block_is_still_intact(project, bullet):
    key = project.learn("never commit .env")
    project.write("AGENTS.md", project.agents.read_text("utf-8").replace("\n- ", f"\n\n{bullet}"))
    assert project.outcome(key) == "passed"


def test_a_block_takes_the_files_line_ends(project):
    project.write("AGENTS.md", "# Mine\r\n")
    project.learn("never commit .env")
    assert b"\n" not in project.agents.read_bytes().replace(b"\r\n", b"")


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and modes")
def test_a_linked_agents_md_stays_a_link(project):
    target = project.write("CLAUDE.md", "# Mine\n")
    target.chmod(0o640)
    project.agents.symlink_to("CLAUDE.md")
    key = project.learn("never commit .env")
    assert (project.agents.is_symlink(), key in target.read_text("utf-8"), target.stat().st_mode & 0o777) == (
        True,
        True,
        0o640,
    )


def test_a_hard_link_to_agents_md_stays_one_file(project):
    project.write("AGENTS.md", "# Mine\n")
    os.link(project.agents, project.root / "rules.md")
    key = project.learn("never commit .env")
    assert key in (project.root / "rules.md").read_text("utf-8")
    project.verdict.forget(key)
    assert (project.agents.samefile(project.root / "rules.md"), project.agents.read_text("utf-8")) == (True, "# Mine\n")


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs root")
def test_root_leaves_every_file_to_its_owner(project):
    os.chown(project.write("AGENTS.md", "# Mine\n"), 1234, 1235)
    os.chown(project.root, 2345, 2346)
    project.learn("never create the file x.txt")
    assert (project.agents.stat().st_uid, project.agents.stat().st_gid) == (1234, 1235)
    made = [project.root / ".verdict", *project.root.glob(".verdict/**/*")]
    assert {(path.stat().st_uid, path.stat().st_gid) for path in made} == {(2345, 2346)}


@pytest.mark.parametrize(
    "content",
    ["", "[]", '{"version": 2, "rules": {}}', '{"version": 1}', json.dumps({"version": 1, "rules": {"a": 1}})],
)
def test_a_corrupt_ledger_is_reported_and_never_overwritten(project, content):
    project.write(project.ledger, content)
    actions = (project.verdict.check, project.verdict.rows, lambda: project.verdict.learn("never commit .env"))
    for action in (*actions, lambda: project.verdict.forget("a"), lambda: project.verdict.snap("before")):
        with pytest.raises(HealthError, match=r"ledger\.json"):
            action()
    assert not project.verdict.doctor()["ok"]
    assert project.ledger.read_text("utf-8") == content


def test_a_rule_is_ineffective_at_its_third_episode_not_its_third_failure(project):
    key = project.learn("never create the file x.txt")
    states = []
    for _ in range(3):
        path = project.write("x.txt")
        assert [project.outcome(key) for _ in range(3)] == ["violated"] * 3
        states.append(project.rule(key)["state"])
        path.unlink()
        assert project.outcome(key) == "passed"
    assert states == ["promoted", "promoted", "ineffective"]


def test_a_replaced_snapshot_is_kept(project):
    key = project.learn("the file a.txt must exist")
    first = project.verdict.snap("before")
    project.verdict.snap("before")
    [kept] = project.root.glob(".verdict/snapshots/replaced/*")
    assert json.loads(kept.read_bytes()) == first
    project.write("a.txt")
    project.verdict.snap("after")
    assert project.verdict.diff()["improved"] == [key]
