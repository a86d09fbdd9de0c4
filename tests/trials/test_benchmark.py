"""`dsh-health scan --outcomes`, and `compare` on two single sessions."""

import csv
import io
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from statistics import median
from xml.etree import ElementTree

import pytest
from scipy.stats import binomtest

import dsh_health as api
from fixtures.writer import MINUTE, START, Session, bash, read, write_log
from tests.support.cli import dsh_health, dsh_health_json
from tests.support.paths import CORPUS, needs_corpus

NO_MAKE = bash("make", "bash: make: command not found", exit=127)
SCAN = ("scan", "--root", "runs", "--outcomes", "results.csv")


def run(id, *calls, **options):
    return Session(id, **options).prompt().run(read("a.py", "text"), *calls)


@pytest.fixture
def results():
    """Three of seven pass. One has no log, one has a subagent, and one session has no row."""
    for id in ("easy-1", "easy-2", "flaky-1", "unlisted"):
        write_log(run(id).reply(), "runs")
    write_log(run("flaky-2", NO_MAKE).reply(), "runs")
    parent = run("hard-1")
    write_log(parent.spawn("helper").prompt().run(NO_MAKE).reply(), "runs")
    write_log(parent.reply(), "runs")
    write_log(run("hard-2", created_at=START + 600 * MINUTE), "runs")
    rows = "easy-1,easy,1 easy-2,easy,1 flaky-1,flaky,1 flaky-2,flaky,0 hard-1,hard,0 hard-2,hard,0 gone,<b>lost,1"
    Path("results.csv").write_text("\n".join(["session,case,passed", *rows.split()]), "utf-8")


def traits(found):
    return {trait["name"]: (trait["failed"], trait["passed"]) for trait in found}


def test_figures(results):
    scan = dsh_health_json(*SCAN, "--group-by", "case")
    outcomes, costs = scan["outcomes"], {session["id"]: session["cost"]["amount"] for session in scan["sessions"]}
    assert (outcomes["runs"], outcomes["passed"], outcomes["missing"]) == (7, 3, 1)
    assert outcomes["interval"] == pytest.approx(binomtest(3, 7).proportion_ci(method="wilson"))
    assert (outcomes["never_solved"], outcomes["flaky"]) == (["hard", "<b>lost"], ["flaky"])
    spent = sum(costs.values()) - costs["unlisted"]
    assert outcomes["cost_per_pass"] == pytest.approx(spent / 3)
    wasted = sum(costs[id] for id in ("flaky-2", "hard-1", "helper", "hard-2"))
    assert outcomes["failed_cost_share"] == pytest.approx(wasted / spent)
    assert traits(outcomes["endings"]) == {"completed": (2, 3), "cut-off": (1, 0), "no-log": (1, 0)}
    assert traits(outcomes["findings"])["interrupted"] == (1, 0)
    assert traits(outcomes["errors"]) == {"make: not found": (2, 0)}
    assert traits(outcomes["lengths"])["tool_calls"] == (2, 1)
    assert [(group["key"], group["runs"], group["passed"], group["sessions"]) for group in scan["groups"]] == [
        ("hard", 2, 0, 3),
        ("<b>lost", 1, 0, 0),
        ("flaky", 2, 1, 2),
        ("easy", 2, 2, 2),
        (None, 0, 0, 1),
    ]
    tables = api.scan("runs", outcomes="results.csv")
    assert tables.outcomes == outcomes
    assert Counter(tables.sessions["passed"].to_pylist()) == {True: 3, False: 3, None: 2}


@pytest.mark.parametrize("format", ["text", "md", "html"])
def test_documents(results, format):
    text = dsh_health(*SCAN, "--format", format, "--group-by", "case", "--sort", "score").stdout
    for words in ("Passed 3 of 7 runs: 43%", "never solved", "make: not found", "cut off", "compare flaky-1 flaky-2"):
        assert words in text
    assert format != "html" or "<b>lost" not in text


def test_csv_and_junit_have_every_run(results):
    rows = csv.DictReader(io.StringIO(dsh_health(*SCAN, "--format", "csv").stdout))
    assert Counter(row["passed"] for row in rows) == {"true": 3, "false": 4, "": 2}
    suite = ElementTree.fromstring(dsh_health(*SCAN, "--format", "junit").stdout)
    assert (suite.get("tests"), suite.get("failures")) == ("7", "4")


@pytest.mark.parametrize(("least", "code"), [(42.8, 0), (42.9, 2), ("nan", 1), (0.4, 1)])
def test_the_least_pass_rate(results, least, code):
    assert dsh_health(*SCAN, "--min-pass-rate", least).returncode == code


def test_a_run_with_no_grade_passes_no_gate(results):
    Path("results.csv").write_text("session,case,passed\neasy-1,easy,1\neasy-2,easy,\n")
    done = dsh_health(*SCAN, "--min-pass-rate", 50)
    assert (done.returncode, "no grade for 1 run" in done.stderr) == (1, True)


def test_runs_that_never_got_an_id_each_fail(results):
    Path("results.csv").write_text("session,case,passed\neasy-1,easy,1E+00\n,easy,0\nN/A,easy,0\nN/A,easy,0\n")
    assert dsh_health_json(*SCAN)["outcomes"]["cases"] == [{"case": "easy", "runs": 4, "passed": 1, "missing": 3}]


def test_a_filtered_run_is_not_lost_and_an_unreadable_one_is(results):
    broken = write_log(run("broken"), "runs")
    broken.write_bytes(b"\0" * 100)
    Path("results.csv").write_text(f"session,case,passed\neasy-1,a,1\nhard-2,a,1\n{broken.parent},a,1\n")
    until = next(s["created_at"] for s in dsh_health_json(*SCAN)["sessions"] if s["id"] == "easy-1")
    outcomes = dsh_health_json(*SCAN, "--until", until)["outcomes"]
    assert (outcomes["runs"], outcomes["passed"], outcomes["missing"]) == (2, 1, 1)


def test_a_plain_scan_loads_none_of_it(results):
    words = [sys.executable, "-X", "importtime", "-m", "dsh_health", "scan", "--root", "runs"]
    imports = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    assert "scan_view" in imports
    assert "dsh_health.compare" not in imports


def trial(job, name, rewards=None, exception=None, logs=("agent",), has_result=True):
    """As Harbor 0.25 writes one."""
    folder, task = Path(job, name), name.split("__")[0]
    config = {"task": {"path": f"tasks/{task}"}, "trial_name": name}
    (folder / "agent").mkdir(parents=True)
    (folder / "agent" / "dsh-events.jsonl").write_text('{"type":"session","sessionId":"s"}\n')
    (folder / "config.json").write_text(json.dumps(config), "utf-8")
    Path(job, "result.json").write_text(json.dumps({"n_total_trials": 9, "stats": {}}), "utf-8")
    Path(job, "config.json").write_text(json.dumps({"job_name": "job", "tasks": [config["task"]]}), "utf-8")
    result = {"task_name": f"org/{task}", "config": config, "verifier_result": rewards and {"rewards": rewards}}
    if has_result:
        (folder / "result.json").write_text(
            json.dumps(result | {"exception_info": exception and {"exception_type": exception}}), "utf-8"
        )
    for place in logs:
        began = START + MINUTE * len(list(Path().rglob("session.*")))
        write_log(run("same-id", created_at=began).reply(), folder / place / "sessions")


def test_harbor_jobs():
    trial("jobs/old", "a__1", {"reward": 1.0, "seconds": 30})
    trial("jobs/old", "a__2", {"reward": 0.5}, "AgentTimeoutError")
    trial("jobs/old", "a__3", has_result=False)
    trial("jobs/old", "b__1", {"tests": 1, "style": 1}, logs=("steps/one/agent", "steps/two/agent"))
    trial("jobs/old", "b__2", exception="EnvironmentStartTimeoutError", logs=())
    scan = dsh_health_json("scan", "--outcomes", "jobs/old")
    outcomes = scan["outcomes"]
    assert scan["unreadable"] == []
    assert [tuple(case.values()) for case in outcomes["cases"]] == [("org/a", 3, 1, 0), ("org/b", 2, 1, 1)]
    assert outcomes["cost"] == scan["totals"]["cost"]
    assert set(traits(outcomes["endings"])) == {
        "completed",
        "AgentTimeoutError",
        "EnvironmentStartTimeoutError",
        "no result.json",
    }
    trial("jobs/new", "a__4", {"reward": 1})
    trial("jobs/bare", "a__5", {"reward": 1}, logs=())
    (case,) = dsh_health_json("compare", "jobs/old", "jobs/new", "--outcomes", "jobs")["cases"]
    assert (case["before"], case["after"]) == ({"passed": 1, "runs": 3}, {"passed": 1, "runs": 1})
    done = dsh_health("scan", "--outcomes", "jobs/bare")
    assert (done.returncode, "/logs/agent" in done.stderr) == (1, True)


@needs_corpus
def test_real_runs_equal_a_plain_count():
    labels = CORPUS / "real-runs" / "labels.tsv"
    rows = list(csv.DictReader(io.StringIO(labels.read_text("utf-8")), delimiter="\t"))
    outcomes = api.scan(CORPUS / "real-runs" / "sessions", outcomes=labels).outcomes
    sides = [[row for row in rows if row["passed"] == passed] for passed in "01"]
    runs, passes = (Counter(row["task"] for row in some) for some in (rows, sides[1]))
    assert (outcomes["runs"], outcomes["passed"], outcomes["missing"]) == (len(rows), len(sides[1]), 0)
    assert {c["case"]: (c["runs"], c["passed"]) for c in outcomes["cases"]} == {t: (runs[t], passes[t]) for t in runs}
    assert set(outcomes["flaky"]) == {task for task in runs if 0 < passes[task] < runs[task]}
    assert set(outcomes["never_solved"]) == set(runs) - set(passes)
    assert traits(outcomes["endings"])["cut-off"] == tuple(sum(int(row["cut_off"]) for row in side) for side in sides)
    for name, column in (("tool_calls", "tool_calls"), ("output_tokens", "output")):
        assert traits(outcomes["lengths"])[name] == tuple(median(int(row[column]) for row in side) for side in sides)
    failed, passed = (sum(int(row[c]) for row in side for c in ("input", "cache_read", "output")) for side in sides)
    assert outcomes["failed_token_share"] == failed / (failed + passed)


def only(course):
    return {topic: [one["text"] for one in found] for topic, found in course["only"].items() if found}


def test_two_sessions_in_two_copies_of_a_workspace():
    token = "ghp_" + "aB3dE6gH9" * 4
    calls = bash("cat /w/one/b.py"), bash("cd /w/one && ls"), NO_MAKE, NO_MAKE
    write_log(run("one", *calls, cwd="/w/one").reply(), "runs")
    calls = bash("cat /w/two/b.py"), bash("cd /w/two && ls"), bash(f"echo {token} > /w/two/c.py")
    two = write_log(run("two", *calls, cwd="/w/two").reply(), "runs")
    found = dsh_health_json("compare", "one", two, "--root", "runs")["divergence"]
    assert (found["shared_calls"], found["before"]["parts_at"]["text"]) == (3, "make")
    assert only(found["before"]) == {"commands": ["make"], "errors": ["make: not found"]}
    assert found["before"]["only"]["commands"][0]["calls"] == 2
    assert only(found["after"])["files_changed"] == ["c.py"]
    assert token not in json.dumps(found)
    for format in ("text", "md", "html"):
        text = dsh_health("compare", "one", "two", "--root", "runs", "--format", format).stdout
        assert "After 3 calls in common" in text


def test_two_sessions_part_at_a_result_an_end_or_nowhere():
    for id, calls in {
        "fails": [NO_MAKE],
        "works": [bash("make", "ok")],
        "same": [bash("make", "done")],
        "ends": [],
    }.items():
        write_log(run(id, *calls).reply(), "runs")

    def partings(other):
        found = dsh_health_json("compare", "works", other, "--root", "runs")["divergence"]
        return [at and (at["kind"], at["failed"]) for at in (found[side]["parts_at"] for side in ("before", "after"))]

    assert partings("fails") == [("result", False), ("result", True)]
    assert partings("ends") == [("call", False), None]
    assert partings("same") == [None, None]


def test_a_fork_lacks_nothing_that_it_inherited():
    parent = run("parent", NO_MAKE).reply()
    write_log(parent.fork("fork").prompt("go left").run(bash("ls left")).reply(), "runs")
    write_log(parent.prompt("go right").run(bash("ls right")).reply(), "runs")
    found = dsh_health_json("compare", "parent", "fork", "--root", "runs")["divergence"]
    assert (found["shared_calls"], found["after"]["parts_at"]["text"]) == (2, "go left")
    assert (only(found["before"]), only(found["after"])) == ({"commands": ["ls right"]}, {"commands": ["ls left"]})
