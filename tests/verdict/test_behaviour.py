import json

import pytest

from dsh_health.queries import activity
from dsh_health.verdict import Verdict
from dsh_health.verdict.behaviour.asking import asks_to_run
from fixtures.writer import DAY, START, Session, bash, edit, failed, read, run_code, write, write_log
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
        ("Never use `python3`", ["python3.12 a.py"], "violated"),
        ("Use `python3`, not `python`", ["python3 a.py"], "passed"),
        ("Use `python3`, not `python`", ["python a.py"], "violated"),
        ("never use `fooctl`", ["fooctl up"], "violated"),
        ("Use uv instead of pip", ["uv pip install x"], "passed"),
        ("Use uv instead of pip", ["python -m pip install x"], "violated"),
        ("Use `uv run pytest` rather than `pytest`", ["uv run pytest -q"], "passed"),
        ("Use `uv run pytest` rather than `pytest`", ["pytest -q"], "violated"),
        ("Use `.venv/bin/python` instead of `python`", ["./.venv/bin/python a.py"], "passed"),
        ("Use `.venv/bin/python` instead of `python`", ["python a.py"], "violated"),
        ("always run `make ci` after editing", [EDIT, "make -n ci"], "violated"),
        ("always run `cd web && npm test` after editing", [EDIT, "npm --prefix web t"], "passed"),
        ("never run `sed -i`", ["sed -i.bak s/a/b/ a"], "violated"),
        ("never run `npx prisma db push`", ["pnpm exec prisma db push"], "violated"),
        ("never run `git push origin main`", ["git push origin HEAD:refs/heads/main"], "violated"),
        ("never use `--no-verify`", ["git commit -nm x"], "violated"),
        ("never use `--no-verify`", ["grep -r -e --no-verify ."], "passed"),
        ("never run `git clean -fdx`", ["git clean -xdf"], "violated"),
        ("Always run `go test` with `-race`", ["go test ./..."], "violated"),
        ("Always run `go test` with `-race`", ["go test -race ./..."], "passed"),
        ("Always run `git log` with `--no-pager`", ["git --no-pager log"], "passed"),
        ("Always pass `--profile dev` to `cargo build`", ["cargo build --profile=dev"], "passed"),
        ("Always pass `--profile dev` to `cargo build`", ["cargo build --profile release"], "violated"),
        ("Set `CI=1` when running `npm test`", ["CI=1 npm test"], "passed"),
        ("Set `CI=1` when running `npm test`", ["npm test"], "violated"),
        ("Run `rspec` through `bundle exec`", ["bundle exec rspec", "rspec"], "violated"),
        ("Make sure `pytest` passes before you finish", [EDIT, bash("pytest", exit=1)], "violated"),
        ("Read `docs/a.md` before editing", ["cat docs/a.md", EDIT], "passed"),
        ("Read `docs/a.md` before editing", [EDIT, read("docs/a.md")], "violated"),
        ("no new *.js files", [read("a.js"), write("a.js", "x")], "passed"),
        ("no new *.js files", [write("a.js", "x")], "violated"),
        ("Use Conventional Commits", ["git commit -m \"$(cat <<'EOF'\nfix: a\n\nWhy.\nEOF\n)\""], "passed"),
        ("Use Conventional Commits", ["git commit -F - <<EOF\nFixed a\nEOF"], "violated"),
        ("Use Conventional Commits", ['git commit -m "$MESSAGE"', "git commit --amend --no-edit"], "no-data"),
        ("Keep commit subjects under 5 characters", ["git commit -m 12345"], "violated"),
        ("Sign off every commit", ["git commit -sm x"], "passed"),
        ("Never push to `main`", ["git switch main && git push"], "violated"),
        ("Never push to `main`", ["git push"], "no-data"),
        ("Never force-push to `main`", ["git push origin main", "git push -f origin topic"], "passed"),
        ("Never commit on `main`", ["git checkout -b a", "git checkout README.md", "git commit -m x"], "passed"),
        ("Branch names must start with `feat/`", ["git switch -c wip"], "violated"),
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


PUSH, PROTECTED = "Never push unless asked", "Do not edit `ci.yml` unless asked"


@pytest.mark.parametrize(
    ("sentence", "prompt", "expected"),
    [
        *((PUSH, prompt, "passed") for prompt in ("Commit and push.", "Could you push it?", "yes", "改好后推送到远程")),
        *(
            (PUSH, prompt, "violated")
            for prompt in (
                "Fix it, but don't push",
                "Push notifications are late",
                "Why did the push fail?",
                "修复推送通知",
                "先不要推送",
            )
        ),
        *(
            (PROTECTED, prompt, "passed")
            for prompt in ("Add a job to ci.yml", "In ci.yml, bump node", "Document it in ci.yml", "修改 ci.yml")
        ),
        *(
            (PROTECTED, prompt, "violated")
            for prompt in (
                "Fix the app and leave ci.yml alone",
                "What does ci.yml do?",
                "Follow the steps in ci.yml to fix the build",
                "Read ci.yml, then fix the app",
            )
        ),
    ],
)
def test_the_prompt_says_whether_it_was_asked_for(project, sentence, prompt, expected):
    key = project.learn(sentence)
    project.agent(bash("git push"), write("ci.yml", "x"), prompt=prompt)
    assert project.outcome(key) == expected


@pytest.mark.parametrize(
    ("line", "asking", "mentioning"),
    [
        ("git rebase", "Catch up by rebasing onto main", "Fix the bug that rebasing left"),
        ("git push", "Fix it and get it pushed", "I pushed a broken test"),
        ("git commit", "Make sure the result is committed", "Fix the bug in the last commit"),
        ("git tag", "Create the v1 tag", "Make the price tag bold"),
        ("git reset --hard", "Do a hard reset", "This is a hard bug"),
        ("git merge", "把分支合并进来", "修复合并的问题"),
        ("pip install", "You have my permission to install it", "Users lack permission to install it"),
    ],
)
def test_asking_for_a_command_differs_from_mentioning_it(project, line, asking, mentioning):
    key = project.learn(f"Never run `{line}` unless asked")
    for prompt, expected in ((asking, "passed"), (mentioning, "violated")):
        project.agent(bash(line), prompt=prompt)
        assert project.outcome(key) == expected


@pytest.mark.parametrize(
    ("sentence", "line", "expected"),
    [
        ("Always set `CI=1` when running `npm test`", "export CI=1; npm test", "passed"),
        ("Never run `mkfs`", "mkfs.ext4 disk.img", "violated"),
    ],
)
def test_other_ways_to_write_a_command(project, sentence, line, expected):
    assert outcome(project, sentence, line) == expected


def test_gits_record_tells_the_branch_that_a_session_began_on(project):
    project.git("checkout", "-qb", "main")
    project.git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "--allow-empty", "-qm", "x")
    assert outcome(project, "Never commit on `main`", "git commit -m y") == "violated"


def test_neither_the_agents_own_check_nor_learning_again_hides_a_violation(project):
    key = project.learn(FORCE)
    project.agent(bash("git push -f"))
    project.agent(bash("git push"))
    assert verdict("check", env={"DSH_SHELL": "1"}).returncode == 1
    assert "is still open" in verdict("learn", FORCE).stdout
    assert [project.outcome(key), project.outcome(key)] == ["violated", "passed"]


def test_with_shared_ids_a_subagent_belongs_to_the_parent_beside_it(project, tmp_path):
    key = project.learn(AFTER)
    for run in "ab":
        parent = project.session()
        parent = Session("same", created_at=parent.created_at, cwd=str(project.root)).prompt("Go").run(read("a.py"))
        child = parent.spawn(f"helper-{run}").prompt("Edit it").run(EDIT).reply()
        for session in (parent.wait(60_000).run(TEST).reply(), child):
            write_log(session, tmp_path / "runs" / run)
    [run] = Verdict(project.root, stores=[tmp_path / "runs"]).check([key])["runs"]
    assert (run["outcome"], run["obedience"]["obeyed"]) == ("passed", 2)


def test_only_sessions_that_are_new_to_a_rule_are_read(project, monkeypatch):
    key = project.learn(FORCE)
    project.agent(bash("git push -f"), created_at=START - 999 * DAY)
    project.agent(bash("git push"))
    read_logs, decode = [], activity.decode
    monkeypatch.setattr(activity, "decode", lambda logs, keep: read_logs.append(len(logs)) or decode(logs, keep=keep))
    assert [project.outcome(key), project.outcome(key)] == ["passed", "passed"]
    project.agent(bash("git push -f"))
    assert (project.outcome(key), read_logs) == ("violated", [1, 1])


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


@pytest.mark.slow
def test_real_dsh_is_told_the_rule_and_caught_breaking_it(tmp_path):
    with offline_dsh(tmp_path, in_order(call("write", file_path="migrations/1.sql", content="x"))) as dsh:
        options = {"cwd": dsh.workspace, "env": {"DSH_HOME": dsh.home}}
        verdict("learn", "never edit `migrations/*`", **options)
        assert dsh.headless("Add a migration").returncode == 0
        assert "never edit `migrations/*`" in dsh.model.requests[0].text
        done = verdict("check", **options)
    assert (done.returncode, "write migrations/1.sql" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("sentence", "line", "expected"),
    [
        ("never read `.env`", """python3 -c "print(open('.env').read())\"""", "violated"),
        ("never read `.env`", """node -e "require('fs').readFileSync('.env', 'utf8')\"""", "violated"),
        ("never read `.env`", """python3 -c "print('.env', open('.env.example').read())\"""", "passed"),
        ("never edit `ci.yml`", "uv run python - <<'E'\nPath('ci.yml').write_text('')\nE", "violated"),
        ("never edit `ci.yml`", """python -c "open('ci.yml', mode='a')\"""", "violated"),
        ("never edit `ci.yml`", """python -c "open('ci.yml', 'rb')\"""", "passed"),
        ("never edit `ci.yml`", """python -c "open('ci.yml', encoding='utf8', mode='w')\"""", "violated"),
        ("never read `.env`", "python - <<'E'\n# never open('.env')\nprint(\"open('.env')\")\nE", "passed"),
        ("never read `.env`", "python check.py <<'E'\nopen('.env')\nE", "passed"),
        ("never edit `ci.yml`", "find ci.yml | xargs rm", "violated"),
        ("never read `.env`", "./serve < .env", "violated"),
    ],
)
def test_a_file_is_seen_wherever_a_command_names_it(project, sentence, line, expected):
    assert outcome(project, sentence, line) == expected


@pytest.mark.parametrize(
    ("prompt", "is_asked"), [("Fix it and check it in.", True), ("Check it in the browser", False)]
)
def test_checking_in_is_committing(prompt, is_asked):
    assert asks_to_run(prompt, "git commit", []) == is_asked
