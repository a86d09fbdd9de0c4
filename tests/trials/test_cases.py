"""`verdict case`, and case files as people write them."""

import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_health.base.errors import HealthError
from dsh_health.verdict.trials.cases import Case, load_cases, new_case, save_case
from fixtures.writer import MINUTE, Session, bash, write_log

CLEAN = '''task = """
Fix the cart.
Then test it.
"""
check = "pytest"
workspace = "a/b"
max_time = 90
max_tokens = 1500000
'''


def load(tmp_path, content):
    path = tmp_path / ".verdict/cases/cart.toml"
    path.parent.mkdir(parents=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_cases(tmp_path)[0]


def test_add_list_remove(project):
    project.write({"app/a.py": ""})
    project.add_case("cart", "--workspace", "app", "--max-time", "2m", "--setup", "make", check="pytest")
    assert project.git("status", "--porcelain", "-uall", ".verdict") == "?? .verdict/cases/cart.toml\n"
    [case] = project.json("case", "list")["cases"]
    assert case.items() >= {"workspace": "app", "max_time": 120, "max_tokens": 10_000_000, "approved": True}.items()
    assert "check: pytest" in project.verdict("case", "list").stdout
    assert project.verdict("case", "remove", "cart", "typo").returncode == 2
    assert project.json("case", "remove", "cart") == {"removed": ["cart"]}
    assert project.json("case", "list") == {"cases": []}
    assert "no cases yet" in project.verdict("run", "before", "--yes").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cart"], "exists already"),
        (["Cart", "--force"], "exists already"),
        (["../cart"], "cannot be"),
        (["new", "--task", " "], "needs a task"),
        (["new", "--workspace", ".."], "outside the project"),
        (["new", "--workspace", "typo"], "not a folder"),
        (["new", "--ref", "typo"], "no commit"),
        (["new", "--max-time", "soon"], "not a time"),
    ],
)
def test_a_bad_case_is_refused_and_nothing_is_lost(project, arguments, cause):
    kept = project.add_case("cart")
    done = project.verdict("case", "add", "--task", "Other", "--check", "exit 0", *arguments)
    assert done.returncode == 2
    assert cause in done.stderr
    assert project.json("case", "list")["cases"] == [kept]


@pytest.mark.slow
def test_a_case_from_a_session_starts_where_that_session_did(project):
    project.dsh.env["GIT_COMMITTER_DATE"] = "2020-01-01T00:00:00Z"
    project.commit({"app/cart.py": "broken"})
    broken = project.git("rev-parse", "HEAD").strip()
    del project.dsh.env["GIT_COMMITTER_DATE"]
    project.commit({"app/cart.py": "fixed since"})
    session = Session("went-wrong", cwd=str(project.root / "app"), created_at=int(time.time() * 1000) - 60 * MINUTE)
    session.prompt("Look at the cart, with api_key=abcd1234efgh").reply()
    session.prompt(f"Now fix {project.root / 'app'}/cart.py").run(*[bash("pytest", "1 failed", exit=1)] * 8).reply()
    write_log(session.prompt("Never mind").reply(), project.dsh.sessions)
    case = project.json("case", "add", "cart", "--from", "went", "--check", "pytest")
    assert case["task"] == "Look at the cart, with api_key=***\n\nNow fix ./cart.py"
    assert (case["workspace"], case["ref"], case["session"], case["min_score"]) == ("app", broken, "went-wrong", 60)
    said = project.verdict("case", "add", "cart", "--force", "--from", "went", "--check", "pytest").stderr
    assert all(words in said for words in ("joins 2 prompts", "made relative", "1: Look at the cart, with api_key=***"))
    assert "will get ***" in project.verdict("run", "before").stdout


def test_a_task_is_changed_only_for_a_credential_and_never_in_silence(project):
    harmless = 'Set primary_key=True in parse(token: str), then run deploy --password "$TOKEN"'
    hook = "https://hooks.slack.com/services/" + "T1/B2/" + "c3" * 12
    for name, task in {"harmless": harmless, "hook": f"Post to {hook}"}.items():
        write_log(Session(name, cwd=str(project.root)).prompt(task).reply(), project.dsh.sessions)
    done = project.verdict("case", "add", "a", "--from", "harmless", "--check", "true")
    assert (load_cases(project.root)[0].task, done.stderr) == (harmless, "")
    project.verdict("case", "add", "b", "--from", "hook", "--check", "true")
    assert load_cases(project.root)[1].task == "Post to https://hooks.slack.com/services/***"
    done = project.verdict("case", "add", "c", "--from", "hook", "--task", hook, "--check", "true")
    assert (load_cases(project.root)[2].task, "as you typed it" in done.stderr) == (hook, True)


def test_the_folder_is_listed_once_however_many_cases_it_has(tmp_path, monkeypatch):
    for number in range(20):
        save_case(tmp_path, Case(f"case-{number}", "task", "check"))
    listings, glob = [], Path.glob
    monkeypatch.setattr(Path, "glob", lambda *arguments: listings.append(arguments) or glob(*arguments))
    assert (len(load_cases(tmp_path)), len(listings)) == (20, 1)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "# The cart\n\nversion = 1\n" + CLEAN.rstrip(),
        CLEAN.replace("90", '"1.5 min"').replace("1500000", '"1.5M"'),
        CLEAN.replace("90", "90.0").replace("1500000", '"1,500,000"').replace('"a/b"', "'a\\b'"),
    ],
)
def test_a_file_as_people_save_it_is_the_same_case(tmp_path, content):
    expected = Case("cart", "Fix the cart.\nThen test it.", "pytest", "a/b", max_time=90, max_tokens=1_500_000)
    assert load(tmp_path, content) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "max_token = 5", "unknown key 'max_token'"),
        (CLEAN + "version = 2", "version 2"),
        (CLEAN + "min_score = 101", "min_score"),
        (CLEAN.replace("1500000", "0"), "max_tokens"),
        (CLEAN.replace("90", "inf"), "max_time"),
        (CLEAN.replace('"pytest"', "true"), "check: expected text"),
        (CLEAN.replace('"pytest"', "pytest"), "line 5"),
        ('task = "x"', "needs a check"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    with pytest.raises(HealthError, match=rf"cart\.toml.*{cause}"):
        load(tmp_path, content)


@given(st.text(st.sampled_from("ab'\"\\\n\r\t\x7f\x1b 中😀#="), min_size=1).filter(str.strip))
def test_any_text_survives_saving(tmp_path, text):
    case = new_case("any", {"task": text, "check": text})
    save_case(tmp_path, case, replace=True)
    assert load_cases(tmp_path) == [case]
