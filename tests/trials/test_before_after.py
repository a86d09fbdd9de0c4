"""From cases to a verdict, on real DSH, against a model that loops unless AGENTS.md has a certain rule."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from dsh_health.verdict.trials.difference import before_after
from tests.support.dsh import bash, call, in_order, require_shell
from tests.trials.projects import RULE, Project, loop_unless_ruled, project_in

pytestmark = pytest.mark.slow
PLAIN = "Be brief.\n"


@pytest.fixture(scope="module")
def tried(tmp_path_factory):
    """Two cases with five repeats: before the rule, after it, and with it removed again."""
    with project_in(tmp_path_factory.mktemp("tried"), loop_unless_ruled) as project:
        project.add_case("answer")
        project.add_case("again", task="Write it once more")
        project.commit({"AGENTS.md": PLAIN})
        for label, text in (("before", PLAIN), ("after", PLAIN + RULE), ("removed", PLAIN)):
            project.write({"AGENTS.md": text})
            project.run(label, "--jobs", 2, repeat=5)
        yield project


@pytest.fixture
def copied(tried, tmp_path):
    """The same results in another place, free to be changed."""
    project = Project(tried.dsh)
    project.root = shutil.copytree(tried.root, tmp_path / "moved")
    return project


def test_adding_the_rule_is_an_improvement(tried):
    result = tried.json("diff")
    assert (result["verdict"], result["design"]) == ("improved", "trials")
    assert [(change["section"], change["name"]) for change in result["setup_changes"]] == [
        ("instructions", "AGENTS.md")
    ]
    measures = {measure["name"]: measure for measure in result["measures"]}
    assert list(measures) == ["pass_rate", "score", "loops", "tokens", "cost", "time"]
    assert [(measures[name]["before"], measures[name]["after"]) for name in ("pass_rate", "loops")] == [(0, 1), (1, 0)]
    assert {measures[name]["direction"] for name in ("pass_rate", "score", "loops", "tokens", "cost")} == {"better"}
    assert all(measure["low"] <= measure["change"] <= measure["high"] for measure in measures.values())
    assert [(case["case"], case["flipped"]) for case in result["cases"]] == [("again", "fixed"), ("answer", "fixed")]


def test_removing_the_rule_is_a_regression(tried):
    done = tried.verdict("diff", "after", "removed")
    assert done.returncode == 1
    assert done.stdout.endswith("Verdict: regressed\n")
    for phrase in ("instructions AGENTS.md changed", "answer: 5/5 → 0/5", "about 2 cases"):
        assert phrase in done.stdout


def test_changing_nothing_is_neither(tried):
    result = tried.json("diff", "before", "removed")
    assert result["verdict"] in ("no-clear-difference", "not-enough-data")
    assert result["setup_changes"] == []
    assert "Nothing changed." in tried.verdict("diff", "before", "removed").stdout


def test_the_working_tree_and_the_session_list_are_untouched(tried):
    assert tried.git("status", "--porcelain") == ""
    assert not [path for path in tried.dsh.home.rglob("*") if "session" in path.name]
    assert not list(tried.dsh.user.glob("tmp/verdict-*"))


def test_the_stored_setup_holds_no_content(tried):
    manifest = (tried.root / ".verdict/local/trials/after/run.json").read_text("utf-8")
    assert "AGENTS.md" in manifest
    assert RULE not in manifest
    assert "dummy" not in manifest


def test_every_format_gives_the_verdict(tried):
    markdown, page, junit = (tried.verdict("diff", "after", "removed", "--format", f) for f in ("md", "html", "junit"))
    assert {markdown.returncode, page.returncode, junit.returncode} == {1}
    assert "| pass rate | 100% | 0% |" in markdown.stdout
    assert '<p class="verdict red">Regressed</p>' in page.stdout
    failed = {test.get("name") for test in ElementTree.fromstring(junit.stdout).iterfind(".//testcase[failure]")}
    assert failed >= {"verdict", "pass_rate", "loops", "answer", "again"}
    assert tried.verdict("diff", "--lang", "zh").stdout.endswith("结论：改善\n")


def test_the_library_gives_the_same_and_runs_nothing(tried):
    requests = len(tried.dsh.model.requests)
    assert json.loads(json.dumps(before_after(tried.root))).items() <= tried.json("diff").items()
    assert len(tried.dsh.model.requests) == requests


def test_results_survive_a_move_and_the_loss_of_their_logs(tried, copied):
    assert copied.json("diff") == tried.json("diff")
    for logs in copied.root.glob(".verdict/local/trials/*/*/sessions"):
        shutil.rmtree(logs)
    assert copied.json("diff")["measures"] == tried.json("diff")["measures"]
    for path in copied.root.glob(".verdict/local/trials/*/*/trial.json"):  # as the first release stored them
        trial = json.loads(path.read_text(encoding="utf-8"))
        for session in trial["diagnosis"]:
            session["usage"] = [
                {key: u[key] for key in ("model", "requests", "tokens", "cost")} for u in session["usage"]
            ]
        path.write_text(json.dumps(trial), encoding="utf-8")
    assert copied.json("diff")["measures"] == tried.json("diff")["measures"]


def test_new_thresholds_apply_to_both_sides(copied):
    copied.write({"dsh-health.toml": 'ignored_tools = ["read"]\n'})
    loops = next(measure for measure in copied.json("diff")["measures"] if measure["name"] == "loops")
    assert (loops["before"], loops["after"]) == (0, 0)


def test_an_edited_case_is_left_out(copied):
    copied.add_case("again", "--force", task="Something easier")
    copied.run("edited")
    result = copied.json("diff", "before", "edited")
    assert [case["case"] for case in result["cases"]] == ["answer"]
    assert "again" in result["notes"][0]
    assert result["verdict"] == "not-enough-data"
    repeat = 1 + result["needed"]["after"]
    assert f"--repeat {repeat}." in " ".join(copied.verdict("diff", "before", "edited").stdout.split())


def test_a_regressed_guard_makes_better_trials_mixed(copied):
    copied.verdict("learn", "never create the file junk.txt")
    copied.verdict("diff", "before")
    copied.write({"junk.txt": ""})
    copied.verdict("diff", "after")
    result = copied.json("diff", code=1)
    assert result["verdict"] == "mixed"
    assert len(result["guards"]["regressed"]) == 1


def test_guards_alone_are_compared_with_the_setup_that_changed(project):
    rule = project.json("learn", "never create the file junk.txt")["rule"]["id"]
    project.verdict("diff", "before")
    project.write({"junk.txt": "", "CLAUDE.md": "New."})
    project.verdict("diff", "after")
    result = project.json("diff", code=1)
    assert (result["verdict"], result["design"], result["regressed"]) == ("regressed", "guards", [rule])
    assert [change["name"] for change in result["setup_changes"]] == ["CLAUDE.md"]
    assert result["guards"]["texts"] == {rule: "never create the file junk.txt"}
    assert result["before"]["snapshot_at"] < result["after"]["snapshot_at"]
    assert result["after"]["snapshot_at"][:10] in project.verdict("diff").stdout
    assert project.verdict("diff", "befor", "aftr").returncode == 2


def test_a_label_with_no_trials_is_an_error(tried):
    done = tried.verdict("diff", "before", "aftr")
    assert done.returncode == 2
    assert "verdict run aftr" in done.stdout


@pytest.mark.parametrize("content", ["{", '{"version": 2}', '{"version": 1}'])
def test_a_result_that_cannot_be_read_is_named(copied, content):
    copied.write({".verdict/local/trials/after/answer-1/trial.json": content})
    done = copied.verdict("diff")
    assert done.returncode == 2
    assert "trial.json" in done.stderr


def test_trials_that_break_a_rule_about_behaviour_are_no_improvement(project):
    require_shell()
    rule = project.json("learn", "never run `git stash`")["rule"]["id"]
    project.add_case()
    project.dsh.model.script = in_order(bash("git status"))
    project.run("before", "--jobs", 2, repeat=4)
    project.dsh.model.script = in_order(bash("git stash"), call("write", file_path="answer.txt", content="42"))
    project.run("after", "--jobs", 2, repeat=4)
    result = project.json("diff", code=1)
    assert (result["verdict"], result["measures"][0]["direction"]) == ("mixed", "better")
    assert [(r["id"], r["before"]["violated"], r["after"]["violated"]) for r in result["rules"]] == [(rule, 0, 4)]
    for format in ("text", "html", "junit"):
        assert "violated in 0/4 → 4/4" in " ".join(project.verdict("diff", "--format", format).stdout.split())


def test_a_rule_about_a_path_holds_in_a_workspace_below_the_root(project):
    project.commit({"app/migrations/1.sql": ""})
    project.json("learn", "never edit app/migrations/")
    project.add_case("a", "--workspace", "app", check="exit 0")
    for label, path in (("before", "2.sql"), ("after", "migrations/2.sql")):
        project.dsh.model.script = in_order(call("write", file_path=path, content="select 1"))
        project.run(label)
    assert [rule["direction"] for rule in project.json("diff", code=1)["rules"]] == ["worse"]
