"""Nothing is spent without a yes, and nothing goes on past its limit."""

import contextlib
import json
import os
import shutil
import signal
import sys

import psutil
import pytest

from dsh_health.base.errors import HealthError
from dsh_health.verdict.trials.budget import Budget, parse_budget
from tests.support.dsh import Fail, Reply, bash, call, in_order, require_shell
from tests.trials.projects import never_stop, python, solve, wait_until

pytestmark = pytest.mark.slow
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def processes_of(project):
    """Whatever runs in one of the project's throwaway copies."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            found += [process] * process.cwd().startswith(project.dsh.env["TMPDIR"])
    return found


def slowly(script, delay=1):
    def answer(request):
        reply = script(request)
        reply.delay = delay
        return reply

    return answer


@pytest.mark.parametrize("answer", ["", "n\n"])
def test_without_a_yes_nothing_runs(project, answer):
    project.add_case()
    done = project.verdict("run", "before", "--repeat", 3, answer=answer)
    assert done.returncode == 2
    assert "3 trials of 1 case on deepseek-flash" in done.stdout
    assert "Estimate: $" in done.stdout
    assert not project.dsh.model.requests
    assert "insufficient" in project.verdict("diff").stdout


def test_a_yes_starts_it_and_a_changed_setup_starts_afresh_and_keeps_the_old_results(project, tmp_path):
    project.add_case()
    done = project.verdict("run", "before", "--repeat", 1, answer="y\n")
    assert done.stdout.endswith("passed=1 failed=0 broken=0 unfinished=0\n")
    spent = done.stdout.partition("Spent ")[2].partition(". ")[0]
    assert project.run()["spent"]["tokens"] == 0

    (project.dsh.home / "AGENTS.md").write_text("Be kind.")
    done = project.verdict("run", "before", "--repeat", 1)
    assert "instructions $DSH_HOME/AGENTS.md added" in done.stdout
    assert f"Estimate: {spent}, from earlier trials" in done.stdout
    patch = tmp_path / "pro.yml"
    patch.write_text("- id: agent-default-model\n  config: {provider: deepseek-official, model: deepseek-v4-pro}\n")
    project.run("before", "--patch", patch)
    assert project.dsh.model.requests[-1].body["model"] == "deepseek-v4-pro"
    text = project.verdict("diff", "before-1", "before").stdout
    assert all(line in text for line in ("before-1: 1 trial", "model: deepseek-flash → deepseek-v4-pro"))


def test_commands_from_a_file_need_approval(project, tmp_path):
    mark = tmp_path / "ran"
    command = python(f"open(r'{mark}', 'w')")
    project.write({".verdict/cases/theirs.toml": f"task = 'Do it'\ncheck = 'exit 0'\nsetup = '''{command}'''\n"})
    for options, answer in ((["--yes", "--budget", "1"], ""), ([], "y\ny\n")):
        done = project.verdict("run", "before", *options, answer=answer)
        assert done.returncode == 2
        assert command in done.stderr
    assert not mark.exists()
    assert not project.dsh.model.requests
    assert project.run("before", "--approve")["counts"]["passed"] == 1
    assert mark.exists()
    assert project.json("case", "list")["cases"][0]["approved"]


def test_a_money_budget_needs_a_price(project):
    project.dsh.configure(
        {"id": "agent-default-model", "config": {"provider": "deepseek-official", "model": "mystery"}}
    )
    project.add_case()
    done = project.verdict("run", "before", "--budget", "5")
    assert done.returncode == 2
    assert "mystery has no price" in done.stderr
    assert not project.dsh.model.requests


def test_the_budget_counts_trials_in_flight(project):
    """No trial ever ends, so only a budget that counts live ones can stop them."""
    project.dsh.model.script = slowly(never_stop)
    project.add_case("endless", "--max-tokens", "45k")
    project.add_case("endless-too", "--max-tokens", "45k")
    project.add_case("third", "--max-tokens", "45k")
    result = project.json("run", "before", "--jobs", 3, "--budget", "100k")
    assert result["stop"] == "budget"
    assert len({request.session for request in project.dsh.model.requests}) == 2
    assert 50_000 < result["spent"]["tokens"] <= 100_000
    assert not processes_of(project)


def test_a_trial_that_the_budget_stops_has_not_failed(project):
    project.dsh.model.script = slowly(lambda request: Reply(calls=never_stop(request).calls, output_tokens=10_000))
    project.add_case()
    result = project.json("run", "before", "--jobs", 2, "--budget", "$0.05", code=2)
    assert result["counts"] == {"passed": 0, "failed": 0, "broken": 0, "unfinished": 5}
    assert 0.02 < result["spent"]["cost"] <= 0.05


def test_no_trial_starts_that_the_budget_cannot_finish(project):
    project.add_case()
    result = project.json("run", "before", "--budget", "33k")  # a trial takes about 12k
    assert [trial["outcome"] for trial in result["trials"]] == ["passed", "passed"]
    assert result["stop"] == "budget"
    assert project.json("run", "after", "--budget", "5k", code=2)["trials"] == []


def test_the_whole_process_tree_dies_at_the_time_limit(project):
    """A limit that the agent reaches is its failure. One that passes with no answer from the model is not."""
    require_shell()
    sleep = bash("setsid sleep 600 & sleep 600", timeoutMs=600_000)
    project.dsh.model.script = lambda request: Reply("Late.", delay=600) if "Hang" in request.text else sleep
    project.add_case("slow", "--max-time", "30s", check="exit 0")
    project.add_case("silent-model", "--max-time", "30s", task="Hang")
    assert {t["case"]: (t["outcome"], t["reason"]) for t in project.run("before", "--jobs", 2)["trials"]} == {
        "slow": ("failed", "over the limit of 30s"),
        "silent-model": ("broken", "the model did not answer in 30s"),
    }
    wait_until(lambda: not processes_of(project))


@posix_only
def test_an_interrupted_run_leaves_nothing_running_and_resumes(project):
    model = project.dsh.model
    model.script = lambda r: solve(r) if r.session == model.requests[0].session else Reply("Late.", delay=600)
    project.add_case()
    for requests, number in enumerate((signal.SIGINT, signal.SIGTERM, signal.SIGKILL), 3):
        with project.start("run", "before", "--repeat", 2, "--yes") as running:
            wait_until(lambda expected=requests: len(model.requests) == expected)
            rival = project.verdict("run", "before", "--yes")
            running.send_signal(number)
        assert (rival.returncode, "under way" in rival.stderr) == (2, True)
        wait_until(lambda: not processes_of(project))
    model.script = solve
    assert project.run(repeat=2)["counts"] == {"passed": 2, "failed": 0, "broken": 0, "unfinished": 0}
    assert len({request.session for request in model.requests}) == 5


def test_a_trial_that_a_change_of_setup_overtakes_does_not_count(project):
    def script(request):
        (project.dsh.home / "AGENTS.md").write_text("Edited meanwhile.")
        return solve(request)

    project.dsh.model.script = script
    project.add_case()
    result = project.run(repeat=2, code=2)
    assert (result["stop"], [trial["outcome"] for trial in result["trials"]]) == ("setup-changed", ["stopped"])


def test_an_outage_breaks_trials_and_ends_the_run(project):
    project.add_case()
    project.dsh.model.script = in_order(Fail(402, "no balance for sk-abcdef0123456789abcdef"))
    result = project.run("after", "--jobs", 2, repeat=20, code=2)
    assert result["stop"] == "outage"
    assert result["counts"]["failed"] == 0
    assert 5 <= result["counts"]["broken"] <= 7
    assert "no balance for ***" in result["trials"][0]["reason"]
    comparison = project.json("diff", code=2)
    assert (comparison["verdict"], comparison["after"]["broken"]) == ("not-enough-data", result["counts"]["broken"])


def test_a_missing_key_is_broken_and_is_tried_again(project):
    project.add_case()
    [trial] = project.run(code=2, env={"DEEPSEEK_API_KEY": ""})["trials"]
    assert trial["outcome"] == "broken"
    assert "DEEPSEEK_API_KEY" in trial["reason"]
    assert project.run()["counts"]["passed"] == 1


def test_with_no_dsh_every_trial_is_broken_and_the_comparison_fails(project):
    project.add_case()
    for label in ("before", "after"):
        done = project.verdict("run", label, "--yes", "--dsh", "./no-such-dsh")
        assert done.returncode == 2
        assert "broken: cannot find ./no-such-dsh" in done.stderr
    result = project.json("diff", code=2)
    assert (result["verdict"], result["before"]["broken"], result["sufficient"]) == ("not-enough-data", 5, False)
    assert "afresh" not in project.verdict("run", "before").stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--profile", "web"], "not a headless one"),
        (["--patch", "typo.yml"], "typo.yml: no such file"),
        (["--patch", "bad.yml"], "failed to parse"),
    ],
)
def test_a_dsh_that_cannot_run_tasks_is_named_without_its_stack_trace(project, options, cause):
    project.add_case()
    project.write({"bad.yml": "- {id: private-words, config: ["})
    done = project.verdict("run", "before", "--yes", *options)
    assert done.returncode == 2
    assert cause in done.stderr
    assert not any(leak in done.stderr for leak in ("file://", "private-words"))


def test_whose_fault_it_is_decides_between_failed_and_broken(project):
    def script(request):
        if "Never stop" in request.text:
            return never_stop(request)
        if "Loop now" in request.text:
            return in_order(*[call("read", file_path="missing.txt")] * 8)(request)
        return Reply("Half", truncated="Ramble" in request.text)

    project.dsh.model.script = script
    project.add_case("bad-setup", "--setup", "echo no compiler&& exit 3")
    project.add_case("no-program", check="no-such-program --check")
    project.add_case("rambles-and-writes-no-script", task="Ramble", check="./agents-script")
    project.add_case("endless", "--max-tokens", "30k", task="Never stop", check="exit 0")
    project.add_case("loops", "--min-score", 80, task="Loop now", check="exit 0")
    trials = {trial["case"]: trial for trial in project.run("before", "--jobs", 2)["trials"]}
    for case, outcome, reason in (
        ("bad-setup", "broken", "the set-up command exited 3: no compiler"),
        ("no-program", "broken", "the check could not run"),
        ("rambles-and-writes-no-script", "failed", "the check exited"),
        ("endless", "failed", "over the limit of 30.0k tokens"),
        ("loops", "failed", "is below 80"),
    ):
        assert (trials[case]["outcome"], reason in trials[case]["reason"]) == (outcome, True), trials[case]


@pytest.mark.parametrize(
    ("text", "budget"),
    [
        ("2.50", Budget(2.5, "USD")),
        ("$2", Budget(2, "USD")),
        ("15 CNY", Budget(15, "CNY")),
        ("¥1,500", Budget(1500, "CNY")),
        ("5M", Budget(5_000_000, None)),
        ("1.5m tokens", Budget(1_500_000, None)),
        ("800000tokens", Budget(800_000, None)),
    ],
)
def test_budgets_as_people_type_them(text, budget):
    assert parse_budget(text, "USD") == budget


@pytest.mark.parametrize("text", ["", "0", "-1", "nan", "inf", "2,50", "500000", "$5M", "5EUR"])
def test_an_unclear_budget_is_refused(text):
    with pytest.raises(HealthError, match="--budget"):
        parse_budget(text, "USD")


def test_a_provider_error_with_digits_in_its_code_is_no_trial(project):
    project.dsh.model.script = lambda request: Fail(404, kind="not_found_error") if request.step else solve(request)
    project.add_case()
    (trial,) = project.run(code=2)["trials"]
    assert (trial["outcome"], "HTTP_404" in trial["reason"]) == ("broken", True)


def test_the_key_and_the_settings_of_the_web_ui_reach_a_trial_and_are_not_copied(project):
    key, dsh, seen = "saved-in-the-web-ui", project.dsh, []
    del dsh.env["DEEPSEEK_API_KEY"]
    (dsh.home / ".credentials.yaml").write_text(f"version: 1\nrefs:\n  DEEPSEEK_API_KEY: {key}\n")
    (dsh.home / ".credentials.yaml").chmod(0o600)
    chosen = {"id": "agent-default-model", "config": {"provider": "deepseek-official", "model": "deepseek-v4-pro"}}
    patch = dsh.home / "profiles/web/cordis.patch.yml"
    patch.parent.mkdir(parents=True)
    patch.write_text(json.dumps([chosen, {"id": "locale", "config": {"note": key}}]), "utf-8")

    def script(request):
        files = [*project.root.rglob("*"), *dsh.user.glob("tmp/verdict-*/**/*")]
        seen.extend(file for file in files if file.is_file() and key.encode() in file.read_bytes())
        return solve(request)

    dsh.model.script = script
    project.add_case()
    done = project.verdict("run", "web", "--repeat", 1, "--yes")
    assert all(words in done.stdout for words in ("on deepseek-v4-pro", "web profile", "passed=1"))
    assert (dsh.model.requests[-1].body["model"], seen) == ("deepseek-v4-pro", [])
    patch.write_text(json.dumps([chosen, {"id": "locale", "config": {"note": "only the web UI reads this"}}]), "utf-8")
    assert "is complete" in project.verdict("run", "web", "--repeat", 1).stdout
    project.run("plain", "--profile", "headless")
    assert dsh.model.requests[-1].body["model"] == "deepseek-flash"
    dsh.configure(chosen | {"config": chosen["config"] | {"model": "for-every-profile"}})
    project.run("home")
    assert dsh.model.requests[-1].body["model"] == "for-every-profile"


@posix_only
def test_what_the_agent_leaves_in_the_background_ends_with_its_trial(project):
    """Without DSH's sandbox, which may have a process namespace of its own, and before the check runs."""
    require_shell()
    project.dsh.env["DSH_PERMISSION_MODE"] = "danger-full-access"
    project.dsh.model.script = in_order(bash("nohup setsid sleep 600 >/dev/null 2>&1 & echo $! > pid"))
    gone = "import psutil as p; n = int(open('pid').read()); "
    gone += "assert not p.pid_exists(n) or p.Process(n).status() == 'zombie'"
    project.add_case(check="sleep 1; " + python(gone))
    assert project.run()["counts"]["passed"] == 1
    assert not processes_of(project)


@posix_only
def test_a_set_up_command_and_its_folders_do_not_outlive_a_kill(project):
    project.add_case("slow", "--setup", "setsid sleep 600 & env -i sleep 600")
    with project.start("run", "before", "--yes") as running:
        wait_until(lambda: [process.name() for process in processes_of(project)].count("sleep") == 2)
        running.kill()
    wait_until(lambda: not processes_of(project) and not list(project.dsh.user.glob("tmp/verdict-*")))


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for a collision is a shell script")
def test_a_start_that_meets_a_half_written_profile_is_made_again(project, tmp_path):
    met, dsh = tmp_path / "met", tmp_path / "dsh"
    real = shutil.which("dsh", path=project.dsh.env["PATH"])
    dsh.write_text(
        f"""#!/bin/sh
case "$*" in *--patch*) mkdir '{met}' 2> /dev/null && {{
    echo 'TypeError: config file must be a top-level array of entries: cordis.yml' >&2; exit 1; }};; esac
exec '{real}' "$@"
"""
    )
    dsh.chmod(0o700)
    project.dsh.model.script = lambda _: Reply("Done.")
    project.add_case("one", check="exit 0")
    (trial,) = project.run("before", "--dsh", dsh)["trials"]
    assert (met.exists(), trial["outcome"]) == (True, "passed")
