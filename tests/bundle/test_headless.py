"""The host half on a DSH with no web client: what it leaves alone, its service and the mirror."""

import json
import shutil
import stat
import subprocess

import pytest
import zstandard

from tests.bundle.web import add_plugin, dsh_requests, load, plugin_copy, wrapped_python
from tests.support.cli import command, dsh_health_json, verdict
from tests.support.dsh import Reply, call, in_order

pytestmark = pytest.mark.slow

LOOP = in_order(*[call("read", file_path="missing.yaml")] * 8)


def rows(log):
    with zstandard.open(log, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def use_service(dsh, body):
    """What another plugin's code, given `verdict`, returns at the end of a turn."""
    source = """
        import { writeFileSync } from 'node:fs'
        export const inject = ['verdict']
        const failure = (work) => { try { work() } catch (error) { return error.message } }
        export function apply(ctx, { out }) {
          const use = (verdict) => { BODY }
          ctx.on('session/event', (_, { type }) => {
            if (type === 'turn/end') writeFileSync(out, JSON.stringify(use(ctx.verdict)))
          })
        }"""
    out = dsh.user / "result.json"
    add_plugin(dsh, "user", source.replace("BODY", body), out=str(out))
    done = dsh.headless("Hello")
    assert (done.returncode, done.stdout, done.stderr) == (0, "Done.\n", "")
    return json.loads(out.read_text(encoding="utf-8"))


def test_it_changes_no_request_and_appends_no_event(dsh):
    def observed():
        dsh.model.requests.clear()
        done = dsh.headless("Fix the settings")
        requests = dsh_requests(dsh)
        return done.returncode, done.stdout, done.stderr, requests, [row["type"] for row in rows(dsh.logs()[-1])]

    dsh.model.script = LOOP
    dsh.configure({"id": "session-title-llm", "disabled": True})  # its events fall anywhere among the others
    without = observed()
    load(dsh, mirror=True)
    assert observed() == without
    assert len(dsh.model.requests) == 9
    assert list((dsh.home / ".dsh-health").iterdir())


def test_by_default_there_is_no_mirror_and_no_python(dsh):
    load(dsh, python=wrapped_python(dsh, "touch started"))
    assert dsh.headless("Hello").stderr == ""
    assert not (dsh.home / ".dsh-health").exists()
    assert not (dsh.home / "started").exists()


@pytest.mark.parametrize(
    ("config", "cause"), [({"miror": True}, "unknown option miror"), ({"mirror": "no"}, "true or")]
)
def test_a_bad_option_is_named_and_dsh_goes_on(dsh, config, cause):
    load(dsh, **config)
    done = dsh.headless("Hello")
    assert (done.returncode, cause in done.stderr) == (0, True)


def test_the_mirror_is_a_private_whole_copy_that_stands_in_for_the_log(dsh):
    dsh.model.script = LOOP
    assert dsh.headless("Fix the settings").returncode == 0
    (log,) = dsh.logs()
    id = log.parent.name
    load(dsh, mirror=True)
    for _ in range(2):  # DSH replays no history when it reopens a session
        assert dsh.run("--profile", "headless", "--session-id", id, "Go on").returncode == 0
    (mirror,) = (dsh.home / ".dsh-health").iterdir()
    assert [json.loads(line) for line in mirror.read_bytes().splitlines()] == rows(log)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (mirror.parent, mirror)] == [0o700, 0o600]

    from_log = dsh_health_json("report", id, env=dsh.env)
    shutil.rmtree(dsh.sessions)
    assert dsh_health_json("report", id, env=dsh.env) == from_log | {"path": str(mirror)}
    watch = command("dsh-health", "watch", id, "--format", "json")
    with subprocess.Popen(watch, env=dsh.env, stdout=subprocess.PIPE) as process:
        first = process.stdout.readline()
        process.kill()
    assert b'"repeat"' in first


def test_a_mirror_that_cannot_be_written_does_not_trouble_dsh(dsh):
    (dsh.home / ".dsh-health").write_text("a file in the way")
    load(dsh, mirror=True)
    dsh.model.script = in_order(Reply("Fine."))
    done = dsh.headless("Hello")
    assert (done.returncode, done.stdout) == (0, "Fine.\n")


def test_every_method_of_the_service_returns_its_result_directly(dsh):
    load(dsh, serviceSeconds=120, python=wrapped_python(dsh, "echo >> starts; printf 'a banner'"))
    (dsh.user / "other").mkdir()
    got = use_service(
        dsh,
        """
        const learned = verdict.learn('the file README.md must exist')
        const guarded = verdict.learn('it builds', { guard: 'true' })
        const checked = verdict.check()
        verdict.snap('before')
        writeFileSync(`${verdict.root}/README.md`, 'hello')
        verdict.snap('after')
        for (const _ of [1, 2, 3]) verdict.record({ intent: 'release', steps: ['run the tests', 'tag it'] })
        return { learned, guarded, checked, root: verdict.root, dataDir: verdict.dataDir, diff: verdict.diff(),
          recalled: verdict.recall('readme'), rows: verdict.rows(), panel: verdict.panel(),
          written: verdict.writeSkillByKey(verdict.skills()[0].key), doctor: verdict.doctor(),
          plugins: verdict.plugins(), audit: verdict.audit(), elsewhere: verdict.at('../other').rows(),
          refused: [failure(() => verdict.learn(7)), failure(() => verdict.snap('../x'))] }""",
    )
    id = got["learned"]["rule"]["id"]
    assert (got["root"], got["dataDir"]) == (str(dsh.workspace), str(dsh.workspace / ".verdict"))
    assert (got["checked"]["violated"], got["checked"]["passed"]) == ([id], [got["guarded"]["rule"]["id"]])
    assert got["diff"]["improved"] == [rule["id"] for rule in got["recalled"]] == [id]
    assert (len(got["rows"]), got["panel"]["counts"]["promoted"], got["elsewhere"]) == (2, 2, [])
    assert "tag it" in (dsh.workspace / got["written"]["path"]).read_text()
    assert (got["doctor"]["ok"], got["audit"], type(got["plugins"])) == (True, [], list)
    assert "text must be a string" in got["refused"][0]
    assert "cannot be a label" in got["refused"][1]
    assert (dsh.home / "starts").read_text() == "\n"


def test_the_service_runs_no_guard_that_nobody_approved(dsh):
    verdict("learn", "it builds", "--guard", "touch ran", cwd=dsh.workspace)  # as another user
    load(dsh, serviceSeconds=120)
    assert len(use_service(dsh, "verdict.snap('before'); return verdict.check().notRun")) == 1
    assert not (dsh.workspace / "ran").exists()


def test_a_copy_from_a_release_that_no_longer_fits_asks_to_be_installed_again(dsh):
    copy = plugin_copy(dsh)
    manifest = json.loads((copy / "package.json").read_text())
    manifest["dshHealth"]["protocol"] -= 1
    (copy / "package.json").write_text(json.dumps(manifest))
    load(dsh, copy, serviceSeconds=120)
    assert "dsh-health bundle install" in use_service(dsh, "return failure(() => verdict.rows())")


def test_the_service_gives_up_at_its_deadline(dsh):
    load(dsh, serviceSeconds=0.2, python=wrapped_python(dsh, "exec sleep 1000"))
    assert "did not answer within 0.2 s" in use_service(dsh, "return failure(() => verdict.rows())")
