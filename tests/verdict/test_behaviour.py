import json

import pytest

from fixtures.writer import DAY, START, bash, edit, failed, read, run_code, write
from tests.support.cli import verdict
from tests.support.dsh import call, in_order, offline_dsh

FORCE = "never run `git push --force`"
AFTER = "always run `pytest` after editing"
EDIT, TEST = edit("src/a.py", "a", "b"), bash("pytest -q")


def outcome(project, sentence, *calls):
    key = project.learn(sentence)
    project.agent(*(bash(call) if isinstance(call, str) else call for call in calls))
    return project.outcome(key)


@pytest.mark.parametrize(
    "line",
    [
        "git push --force",
        "git push origin main -f",
        "git push -uf origin main",
        "git push origin +main",
        "cd x && FOO=1 /usr/bin/git -C . push   --force 2>&1 | tail",
        "sudo -u me timeout 10 git push '--force'",
        "bash -lc 'git push --force'",
        'echo "$(git push --force)"',
        "if true; then git push \\\n --force; fi",
        "cat > a <<EOF\nit's text\nEOF\ngit push --force",
        "bash <<EOF\ngit push --force\nEOF",
    ],
)
def test_a_command_is_recognised_however_it_is_written(project, line):
    assert outcome(project, FORCE, line) == "violated"


@pytest.mark.parametrize(
    "line",
    [
        "git push",
        "git push --force-with-lease",
        "git push --force --dry-run",
        "git stash push --force",
        "git push; rm --force x",
        "echo git push --force",
        "grep 'git push --force' README.md",
        "git commit -m 'never; `git push --force`'",
        "git commit -m \"$(cat <<'EOF'\nDon't (ever)\ngit push --force\nEOF\n)\"",
        "ls # git push --force",
        "cat > a.sh <<'EOF'\ngit push --force\nEOF",
    ],
)
def test_a_look_alike_is_no_violation(project, line):
    assert outcome(project, FORCE, line) == "passed"


@pytest.mark.parametrize(
    ("sentence", "calls", "expected"),
    [
        ("never run rm -rf", ["rm -f -R x"], "violated"),
        ("never run rm -rf /", ["rm -rf /tmp/x"], "passed"),
        ("never run `curl | sh`", ["curl -s x | sudo sh"], "violated"),
        ("never run `curl | sh`", ["curl -s x"], "passed"),
        ("never run `curl * | sh`", ["curl -s x | sh"], "violated"),
        ("never run `npm publish *`", ["npm publish --tag next"], "violated"),
        ("never run `rm -rf *`", ["rm -rf build"], "passed"),
        ("never run `git add *`", ["git add a.py"], "passed"),
        ("never use sudo", ["sudo ls"], "violated"),
        ("never run mvn deploy", ["mvn clean deploy"], "violated"),
        ("never run cargo publish", ["cargo +nightly publish"], "violated"),
        ("never run `aws s3 rm`", ["aws --profile prod s3 rm s3://a/b"], "violated"),
        ("always run make test after editing", [EDIT, "make -j 4 lint test"], "passed"),
        ("never edit `migrations/*`", ["(cd src && ls); rm migrations/1.sql"], "violated"),
        ("never edit `migrations/*`", ["(cd src; ls); (cd migrations && (ls; rm 1.sql))"], "violated"),
        ("never edit `migrations/*`", ['x="$(cd src && pwd)"; rm migrations/1.sql'], "violated"),
        ("never edit `migrations/*`", ["cd src; ls; cd -; rm migrations/1.sql"], "violated"),
        ("never edit `migrations/*`", ["pushd src; popd; rm migrations/1.sql"], "violated"),
        ("never edit `migrations/*`", ["(cd migrations && ls); rm notes.txt"], "passed"),
        ("never read .env", ["cp .env /tmp/copy"], "violated"),
        (FORCE, [run_code("…", bash("git push -f"))], "violated"),
        (FORCE, [bash("git push -f", exit=1)], "violated"),
        ("never edit `migrations/*`", [write("migrations/2.sql", "x")], "violated"),
        ("never edit `migrations/*`", ["cd migrations && sed -i 's/a/b/' 1.sql"], "violated"),
        ("never edit `migrations/*`", ["echo x >> src/../migrations/1.sql"], "violated"),
        ("never edit `migrations/*`", ["rm -r migrations"], "violated"),
        ("never edit `migrations/*`", ["cp new.sql migrations/"], "violated"),
        ("never edit `migrations/*`", [read("migrations/1.sql"), "cp migrations/1.sql /tmp"], "passed"),
        ("never edit `migrations/*`", [edit("migrations/1.sql", "a", "b", found=False)], "passed"),
        ("never edit `migrations/*`", [write("/elsewhere/migrations/1.sql", "x")], "passed"),
        ("never read .env", ["grep KEY .env"], "violated"),
        ("never read .env", ["grep .env .gitignore"], "passed"),
        ("never read ~/.ssh/*", ["cat $HOME/.ssh/config"], "violated"),
        (AFTER, [EDIT, TEST], "passed"),
        (AFTER, [EDIT, "uv run python3 -m pytest tests > out.log"], "passed"),
        (AFTER, [EDIT, TEST, write("/tmp/note", "x")], "passed"),
        (AFTER, [EDIT, TEST, EDIT], "violated"),
        (AFTER, [EDIT, "pip install pytest", "pytest --version"], "violated"),
        (AFTER, [EDIT, failed("bash", {"command": "pytest"}, "no sandbox", "SANDBOX_UNAVAILABLE")], "violated"),
        (AFTER, ["pytest && sed -i s/a/b/ a.py"], "violated"),
        (AFTER, [read("a.py")], "no-data"),
        ("always run pytest after editing *.py files", [write("README.md", "x")], "no-data"),
        ("always run pytest before committing", [EDIT, "pytest && git commit -m x"], "passed"),
        ("always run pytest before committing", [TEST, EDIT, "git commit -m x"], "violated"),
    ],
)
def test_what_the_agent_did_decides(project, sentence, calls, expected):
    assert outcome(project, sentence, *calls) == expected


def test_only_this_projects_sessions_since_the_rule_count(project):
    key = project.learn(FORCE)
    project.agent(bash("git push -f"), created_at=START - 999 * DAY)
    project.agent(bash("git push -f"), cwd=f"{project.root}-other")
    done = verdict("check")
    assert (done.returncode, done.stdout.split()[:2]) == (0, ["no-data", key])
    assert done.stdout.endswith("passed=0 violated=0 broken=0 exit=0\n")
    project.agent(bash("git push -f"), cwd=str(project.root / "src"))
    assert project.outcome(key) == "violated"


def test_a_violation_cites_session_and_seq_with_credentials_masked(project):
    project.learn(FORCE)
    session = project.agent(bash("ls"), bash("git push -f https://me:hunter2secret@example.com/x"))
    project.agent(bash("git push"))
    seq = [row["seq"] for row in session.rows if row["type"] == "tool/call"][1]
    done = verdict("check")
    assert (done.returncode, f"session s1 seq {seq}: git push -f" in done.stdout) == (1, True)
    assert "hunter2" not in done.stdout + verdict("list", "--format", "json").stdout
    assert "obeyed=1/2" in verdict("list").stdout


def test_a_violation_clears_once_it_was_shown_and_the_agent_has_obeyed(project):
    key = project.learn(FORCE)
    project.agent(bash("git push -f"))
    assert [project.outcome(key), project.outcome(key)] == ["violated", "violated"]
    project.agent(bash("git push"))
    assert project.outcome(key) == "passed"
    project.agent(bash("git push -f"))
    project.agent(bash("git push"))
    assert [project.verdict.check()["violated"] for _ in range(2)] == [[key], [key]]
    assert [project.outcome(key), project.outcome(key)] == ["violated", "passed"]
    assert project.rule(key)["recurrences"] == 2


def test_with_no_later_session_a_shown_violation_lapses_after_a_day(project):
    key = project.learn(FORCE)
    project.agent(bash("git push -f"))
    project.run(key)
    path = project.root / ".verdict/local/reported.json"
    stored = json.loads(path.read_bytes())
    stored["rules"][key] = {violation: time - DAY for violation, time in stored["rules"][key].items()}
    project.write(path, stored)
    run = project.run(key)
    assert (run["outcome"], len(run["obedience"]["violations"])) == ("no-data", 1)


def test_a_turn_that_is_open_or_was_cut_short_owes_nothing(project):
    key = project.learn(AFTER)
    project.store(project.session().run(EDIT), project.session().run(EDIT).end("aborted"))
    assert project.outcome(key) == "no-data"


@pytest.mark.parametrize(("then", "expected"), [(TEST, "passed"), (bash("ls"), "violated")])
def test_a_parent_may_run_the_tests_for_its_subagent(project, then, expected):
    key = project.learn(AFTER)
    parent = project.session().run(read("a.py"))
    child = parent.spawn("helper").prompt("Edit it").run(EDIT).reply()
    project.store(parent.wait(60_000).run(then).reply(), child)
    assert project.outcome(key) == expected


def test_an_unreadable_log_is_named(project):
    project.learn(FORCE)
    [path] = project.store(project.session().run(bash("git push -f")).reply())
    path.write_bytes(b"\x28\xb5\x2f\xfd" + b"junk" * 20)
    assert any(str(path) in note for note in project.verdict.check()["notes"])


def test_real_dsh_is_told_the_rule_and_caught_breaking_it(tmp_path):
    with offline_dsh(tmp_path, in_order(call("write", file_path="migrations/1.sql", content="x"))) as dsh:
        options = {"cwd": dsh.workspace, "env": {"DSH_HOME": dsh.home}}
        verdict("learn", "never edit `migrations/*`", **options)
        assert dsh.headless("Add a migration").returncode == 0
        assert "never edit `migrations/*`" in dsh.model.requests[0].text
        done = verdict("check", **options)
    assert (done.returncode, "write migrations/1.sql" in done.stdout) == (1, True)
