"""Rules that already stand in a file, checks that are given, and whether the model is told."""

import json

import pytest

from dsh_health.base.errors import HealthError
from fixtures.writer import DAY, bash
from tests.support.cli import verdict
from tests.support.dsh import in_order, offline_dsh

AGENTS = """# Shop

## Rules
- **Never** run `git push --force`;
  it loses work.
- Keep it simple.
1. 不要提交 `.env`。

Before committing:
- Run `make lint`

```
never run `ls`
```

## When releasing
- Never run `npm install`
"""
FILLER = "Some words.\n\n"


@pytest.mark.parametrize("saved", [AGENTS.encode(), AGENTS.replace("\n", "\r\n").encode("utf-8-sig")])
def test_rules_are_adopted_where_they_stand_and_the_rest_is_listed(project, saved):
    project.write("AGENTS.md", saved)
    for _ in range(2):
        adopted = json.loads(verdict("learn", "--from", "AGENTS.md", "--format", "json").stdout)
    assert [each["check"] for each in adopted["adopted"]] == [
        "never-run `git push --force`",
        "uncommitted .env",
        "run-before `make lint` before `git commit`",
    ]
    assert [each["line"] for each in adopted["unchecked"]] == [6, 17]
    project.learn("不要提交 .env")
    project.learn("Keep it simple.", check="max-lines *.py limit 100")
    assert (project.agents.read_bytes(), len(project.verdict.recall())) == (saved, 4)
    assert project.verdict.check()["exitCode"] == 0
    project.write("AGENTS.md", AGENTS.replace("`.env`。", "`.env`，除非已加密。"))
    assert project.verdict.check()["broken"] == [adopted["adopted"][1]["rule"]["id"]]


def test_rules_of_a_file_that_dsh_does_not_read_are_written_to_agents_md(project):
    assert len(project.verdict.learn_from(project.write("docs/rules.md", AGENTS))["adopted"]) == 3
    assert project.agents.read_text("utf-8").count("git push --force") == 1
    with pytest.raises(HealthError, match="only in its folder"):
        project.verdict.learn_from(project.write("web/AGENTS.md", AGENTS))


def test_since_tries_a_rule_on_past_sessions_and_records_nothing(project):
    now = project.session().created_at
    for age, line in ((40, "git push -f"), (3, "git push -f"), (2, "git push")):
        project.agent(bash(line), created_at=now - age * DAY)
    project.learn("never force-push")
    before = project.files()
    done = verdict("check", "--since", "30d")
    assert (done.returncode, "obeyed in 1 of 2 sessions" in done.stdout, project.files()) == (1, True, before)


@pytest.mark.parametrize(
    "form",
    [
        "",
        "ban x",
        "never-run",
        "run-with x",
        "max-lines a limit many",
        "exists a except b",
        "commit-has /(/",
        "commit-has <nice>",
        "never-run `x",
        "protect-branch main from merge",
    ],
)
def test_a_faulty_form_is_refused(project, form):
    done = verdict("learn", "a rule", "--check", form)
    assert (done.returncode, "Traceback" in done.stderr, project.files()) == (2, False, {})


def test_a_given_check_outlasts_learning_again(project):
    key = project.learn("never commit .env", check="never-run 'git add' except 'git add -p' unless-asked stage")
    assert (
        project.verdict.learn("never commit .env")["check"]
        == "never-run `git add` except `git add -p` unless-asked stage"
    )
    project.agent(bash("git add a"), prompt="Stage a for me")
    project.agent(bash("git add -p"))
    assert project.outcome(key) == "passed"


UNREACHED = [
    ("AGENTS.md", FILLER * 5100, "first 64 KiB"),
    ("CLAUDE.md", FILLER * 5100, "leaves out AGENTS.md"),
    ("AGENTS.md", "规则\n".encode("gbk"), "not UTF-8"),
]


@pytest.mark.parametrize(("name", "content", "cause"), UNREACHED, ids=[cause for *_, cause in UNREACHED])
def test_a_rule_that_the_model_is_not_told_is_no_success(project, name, content, cause):
    key = project.learn("never commit .env")
    path = project.root / name
    project.write(
        name,
        (content.encode() if isinstance(content, str) else content) + (path.read_bytes() if path.exists() else b""),
    )
    before = project.files()
    done = verdict("learn", "never commit *.pem")
    assert (done.returncode, cause in done.stderr, project.files()) == (2, True, before)
    run = project.run(key)
    assert (run["outcome"], cause in run["output"]) == ("broken", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "repeats"), [("AGENTS.md", 4990), ("AGENTS.md", 5050), ("CLAUDE.md", 4980), ("CLAUDE.md", 5050)]
)
def test_real_dsh_shows_the_model_just_the_rules_that_pass(tmp_path, name, repeats):
    with offline_dsh(tmp_path, in_order()) as dsh:
        options = {"cwd": dsh.workspace, "env": {"DSH_HOME": dsh.home}}
        verdict("learn", "never create the file x.txt", **options)
        path = dsh.workspace / name
        path.write_text(FILLER * repeats + (path.read_text("utf-8") if path.exists() else ""), "utf-8")
        dsh.headless("Hello")
        is_told = "never create the file x.txt" in dsh.model.requests[0].text
        assert (verdict("check", **options).returncode == 0, is_told) == (repeats < 5000,) * 2
