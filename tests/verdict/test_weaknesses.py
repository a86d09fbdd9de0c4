"""The twelve faults of the npm tool dsh-verdict, each shown to be absent."""

import json
import os

import pytest

from dsh_health.base.errors import HealthError
from dsh_health.base.home import dsh_home
from dsh_health.verdict import Verdict
from fixtures.writer import bash
from tests.support.cli import verdict

posix = pytest.mark.skipif(os.name != "posix", reason="the guards are written for sh")


def test_1_diff_fails_on_a_regression_knows_the_setup_and_refuses_a_stale_after(project):
    key = project.learn("never create the file tmp.txt")
    verdict("diff", "before")
    project.write("tmp.txt")
    project.write(".dsh/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ship\n---\n")
    verdict("diff", "after")
    done = verdict("diff")
    assert (done.returncode, f"regressed {key}" in done.stdout) == (1, True)
    before, after = (project.root / f".verdict/snapshots/{label}.json" for label in ("before", "after"))
    assert ("ship" in before.read_text("utf-8"), "ship" in after.read_text("utf-8")) == (False, True)
    verdict("diff", "before")
    done = verdict("diff")
    assert (done.returncode, "older" in done.stderr) == (2, True)


@pytest.mark.parametrize("sentence", ["create the file x", "use pnpm", "always use `uv run`"])
def test_2_an_instruction_is_never_read_as_its_opposite(project, sentence):
    learned = project.verdict.learn(sentence)
    assert (learned["promoted"], project.agents.exists()) == (False, False)


def test_3_never_use_does_not_find_its_own_word(project):
    key = project.learn("never use lodash")
    project.verdict.snap("before")
    project.write("verdict.xml", verdict("check", "--format", "junit").stdout)
    project.git("add", "--all")
    assert project.outcome(key) == "passed"
    project.write("a.js", "require('lodash')")
    assert project.outcome(key) == "violated"


def test_4_manifests_are_read_as_their_tools_read_them(project):
    key = project.learn("the project must depend on zod")
    project.write("package.json", {"dependencies": {"a": "1"}, "devDependencies": {"b": "1"}})
    assert project.outcome(key) == "violated"
    project.write("package.json", {"devDependencies": {"zod": "1"}})
    assert project.outcome(key) == "passed"
    project.write("tsconfig.json", '{ // why\n "compilerOptions": { /* on */ "strict": true, "x": "a/*b", }, }')
    assert project.outcome(project.learn("tsconfig must enable strict")) == "passed"


def test_5_never_commit_asks_git_and_patterns_reach_subfolders(project):
    key = project.learn("never commit the file .env")
    project.write(".gitignore", ".env\n")
    project.write(".env")
    assert project.outcome(key) == "passed"
    project.git("add", "--force", ".env")
    assert project.outcome(key) == "violated"
    project.write("a/b/key.pem")
    assert project.outcome(project.learn("no *.pem files")) == "violated"


def test_6_sentences_are_read_as_people_write_them(project):
    project.write("README.md", "Getting Started")
    project.write(".env")
    project.write("a.pem")
    project.git("add", ".env")
    for sentence in ("Never commit the file .env.", "never commit .env", "There must be no *.pem files."):
        assert project.outcome(project.learn(sentence)) == "violated"
    assert project.outcome(project.learn("README.md must mention Getting Started")) == "passed"
    assert not project.verdict.learn("commits must include tests")["promoted"]


@posix
def test_7_deleting_things_does_not_keep_ci_green_and_a_bad_guard_is_no_violation(project):
    for sentence in ("README.md must mention x", "the file a.py must have at most 9 lines"):
        assert project.outcome(project.learn(sentence)) == "violated"
    project.write("tool.sh", "true")
    guards = {"echo 'module not found'; exit 1": "violated", "if then": "broken", "./tool.sh": "broken"}
    guards |= {"no-such-program-here": "broken", "! no-such-program-here; exit 1": "broken"}
    for guard, expected in guards.items():
        assert project.outcome(project.learn(f"rule {guard}", guard)) == expected, guard
    key = project.learn("never create the file x.txt")
    project.agents.unlink()
    assert project.verdict.check([key])["exitCode"] == 2
    project.write("x.txt")
    assert project.verdict.check([key])["exitCode"] == 1


@posix
def test_8_guards_need_approval_have_a_limit_and_viewing_changes_nothing(project, monkeypatch, tmp_path):
    key = project.learn("it leaves a trace", "touch ran")
    project.learn("the file missing.txt must exist")
    before = project.files()
    for arguments in (["panel"], ["list"], ["recall"], ["doctor"], ["skills"], ["approve"]):
        verdict(*arguments)
    assert project.files() == before
    monkeypatch.setenv("DSH_HEALTH_STATE_DIR", str(tmp_path / "another-user"))
    assert project.verdict.check()["notRun"] == [key]
    assert not (project.root / "ran").exists()
    project.verdict.approve(key)
    assert project.verdict.check()["passed"] == [key]
    project.ledger.write_text(project.ledger.read_text("utf-8").replace("touch ran", "touch other"), "utf-8")
    assert project.verdict.check()["notRun"] == [key]
    assert project.verdict.check(explicit=True)["passed"] == [key]
    run = project.run(project.learn("it hangs", "sleep 600", timeout=0.2))
    assert (run["outcome"], "timed out" in run["output"]) == ("broken", True)


def test_9_the_root_is_the_workspaces_project_not_the_working_directory(project, monkeypatch, tmp_path):
    deep = project.write("a/b/c.txt").parent
    monkeypatch.chdir(tmp_path)
    Verdict(deep).learn("never commit .env")
    verdict("learn", "never commit *.pem", cwd=deep)
    assert len(project.verdict.recall()) == 2
    assert not (tmp_path / ".verdict").exists()
    assert not (deep / ".verdict").exists()


def test_10_skills_go_where_dsh_reads_and_none_hides_another(project):
    project.verdict.record("nothing to it")
    for intent, steps, times in (("发布版本", ["a", "b"], 4), ("部署服务", ["c", "d"], 4), ("rare", ["e"], 3)):
        for _ in range(times):
            project.verdict.record(intent, steps=steps)
    written = json.loads(verdict("skills", "--threshold", "4", "--write", "--format", "json").stdout)
    assert {item["path"] for item in written} == set(map(str, project.root.glob(".dsh/skills/*/SKILL.md")))
    assert [item["verified"] for item in written] == [False, False]
    assert len({item["path"] for item in written}) == 2


def test_11_sessions_need_no_typing_and_inventory_reads_the_profiles(project):
    for _ in range(3):
        project.agent(bash("make build"), bash("make deploy"))
    assert [skill["steps"] for skill in project.verdict.skills()] == [["`make build`", "`make deploy`"]]
    profile = dsh_home() / "profiles" / "web"
    project.write(profile / "package.json", {"dependencies": {"dsh-x": "1"}})
    project.write(profile / "node_modules/dsh-x/package.json", {"name": "dsh-x", "version": "1.2.3"})
    assert verdict("inventory").stdout == "dsh-x@1.2.3 registered=false built=false profile=web\n"


def test_12_a_damaged_block_loses_no_text_and_a_corrupt_ledger_is_no_violation(project):
    key = project.learn("never commit .env")
    whole = project.agents.read_text("utf-8")
    project.agents.write_text(whole.replace("never commit", "feel free to commit"), "utf-8")
    assert project.outcome(key) == "broken"
    project.agents.write_text(whole.rpartition("<!--")[0] + "\n# Mine\nKeep this.\n", "utf-8")
    project.learn("never commit .env")
    assert project.agents.read_text("utf-8") == whole + "\n# Mine\nKeep this.\n"
    project.ledger.write_text("{")
    assert verdict("check").returncode == 2
    with pytest.raises(HealthError, match=r"ledger\.json is corrupt"):
        project.verdict.learn("never commit *.pem")
    assert project.ledger.read_text("utf-8") == "{"
