import json
from pathlib import Path

import pytest

from dsh_health.verdict import Verdict
from fixtures.writer import bash, edit, read
from tests.support.dsh import offline_dsh


def note(verdict, intent="Cut a release", steps=("make test", "git tag"), times=3, **options):
    for _ in range(times):
        verdict.record(intent, steps=steps, **options)


def test_successes_that_begin_alike_make_a_candidate(project):
    note(project.verdict, steps=["Make  Test", "git tag", "git push"], times=1)
    note(project.verdict, outcome="failure")
    note(project.verdict, times=2)
    [skill] = project.verdict.skills()
    assert (skill["key"], skill["name"], skill["evidence"]) == ("make test>git tag", "cut-a-release", [1, 5, 6])
    assert project.verdict.skills(4) == []


def test_a_torn_record_is_named_and_costs_no_other(project):
    project.write(".verdict/sessions.jsonl", '{"seq": 1, "outc')
    note(project.verdict)
    notes = []
    assert project.verdict.skills(notes=notes)[0]["evidence"] == [2, 3, 4]
    assert ["sessions.jsonl:1" in text for text in notes] == [True]


def release(project, number, *more):
    calls = [read("a.py"), edit(f"src/{number}.py", "a", "b"), edit("CHANGELOG.md", "a", "b"), bash("git status")]
    calls += [bash(f"cd {project.root} && make test"), bash(f'git commit -m "Fix {number}"')]
    project.agent(*calls, *more, bash(f"git tag v1.{number}.0"), prompt="Release it")


def test_a_procedure_is_found_amid_what_differs_between_sessions(project):
    for number in range(3):
        release(project, number)
    [skill] = project.verdict.skills()
    assert skill["steps"] == ["Edit CHANGELOG.md", "`make test`", '`git commit -m "<message>"`', "`git tag v<version>`"]
    assert (skill["intent"], skill["evidence"]) == ("Release it", ["s1", "s2", "s3"])
    assert project.verdict.write_skill_by_key(skill["key"])["verified"]
    assert project.verdict.write_skill_by_key("no such key") is None


def test_an_unhealthy_session_teaches_nothing(project):
    release(project, 0)
    release(project, 1)
    release(project, 2, *[bash("make x", "error", exit=1)] * 12)
    assert project.verdict.skills() == []


def test_credentials_reach_neither_a_skill_nor_its_name(project):
    secret = "sk-abcdef0123456789abcdef"
    note(project.verdict, f"deploy with {secret}", [f"export API_KEY={secret}", "deploy"])
    for _ in range(3):
        project.agent(bash(f"TOKEN={secret} make login"), bash("make deploy"), prompt=f"Use {secret}")
    assert len(project.verdict.write_skills()) == 2
    assert "0123456789" not in repr(project.files()) + repr(project.verdict.skills())


def test_our_file_is_brought_up_to_date_until_the_user_changes_it(project):
    note(project.verdict)
    [first] = project.verdict.write_skills()
    path = Path(first["path"])
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert project.verdict.write_skills()[0]["status"] == "unchanged"
    note(project.verdict, times=1)
    assert project.verdict.write_skills()[0]["status"] == "written"
    ours = path.read_text("utf-8")
    for changed in (ours + "Mine\n", ours.replace("git tag", "git tag -s"), "Mine"):
        path.write_text(changed, "utf-8")
        assert (project.verdict.write_skills()[0]["status"], path.read_text("utf-8")) == ("kept", changed)


@pytest.mark.parametrize("name", [".dsh/skills/cut-a-release.md", ".agents/skills/cut-a-release/SKILL.md"])
def test_a_users_skill_of_that_name_is_not_hidden(project, name):
    project.write(name, "Mine")
    note(project.verdict)
    assert project.verdict.write_skills()[0]["status"] == "kept"
    assert not (project.root / ".dsh/skills/cut-a-release").exists()


def test_two_procedures_with_one_intent_get_a_file_each(project):
    note(project.verdict)
    [first] = project.verdict.write_skills()
    note(project.verdict, steps=["npm publish"])
    paths = {item["path"] for item in project.verdict.write_skills()}
    assert first["path"] in paths
    assert len(paths) == len(list(project.root.glob(".dsh/skills/*"))) == 2


def test_real_dsh_lists_our_skills_in_its_catalogue(tmp_path):
    with offline_dsh(tmp_path) as dsh:
        verdict = Verdict(dsh.workspace)
        note(verdict, 'Release: tag "it" # now', ["run: make test", "---", "git tag"])
        note(verdict, "发布新版本", ["构建", "上传"])
        note(verdict, "2024", ["yes"])
        names = {Path(item["path"]).parent.name for item in verdict.write_skills()}
        dsh.configure({"id": "session-persistence-jsonl", "config": {"root": str(dsh.sessions), "compression": "none"}})
        assert dsh.headless("Hello").returncode == 0
        events = map(json.loads, dsh.logs()[0].read_text(encoding="utf-8").splitlines())
    sources = [event["data"]["source"] for event in events if event["type"] == "user/message"]
    [catalogue] = [source["entries"] for source in sources if source["kind"] == "skill-catalog"]
    assert len(names) == 3
    assert names <= {entry["name"] for entry in catalogue}


def test_a_procedure_is_found_whole_whatever_comes_before_it(project):
    steps = [f"make part{number}" for number in range(40)]
    for first in ("make a", "make a", "make a", "make b", "make c"):
        project.agent(*map(bash, [first, *steps]))
    for first in ("make a", "make b", "make c"):
        project.agent(*map(bash, [first, "npm ci", "npm test"]))
    found = {(skill["steps"][0], len(skill["steps"]), skill["occurrences"]) for skill in project.verdict.skills()}
    assert found == {("`make a`", 41, 3), ("`npm ci`", 2, 3)}


@pytest.mark.parametrize(("token", "is_changed"), [("$(gh auth token)", False), ("hunter2", True)])
def test_a_step_is_changed_only_for_a_credential_and_never_in_silence(project, token, is_changed):
    for _ in range(3):
        project.agent(bash(f"TOKEN={token} make login"), bash("make deploy"))
    notes = []
    [skill] = project.verdict.skills(notes=notes)
    written = project.verdict.write_skill_by_key(skill["key"])
    text = Path(written["path"]).read_text(encoding="utf-8")
    assert (token in text, written["verified"]) == (not is_changed, not is_changed)
    assert ("stands for a credential" in text, bool(notes)) == (is_changed, is_changed)
