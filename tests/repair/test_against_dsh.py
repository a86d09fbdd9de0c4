"""Real DSH judges what `diag` says of damaged logs, and what `repair` makes of them."""

import json
import random
import shutil
from pathlib import Path

import pytest

import dsh_health
from dsh_health.base.errors import HealthError
from dsh_health.queries.diagnostics import diagnostics
from dsh_health.scanning.lookup import Located, locate
from dsh_health.stores.log import file_log
from tests.repair import damage
from tests.repair.judge import dsh_verdicts
from tests.support.analysis import scan_of
from tests.support.dsh import Fail, Reply, call, in_order, offline_dsh
from tests.support.paths import CORPUS, needs_corpus
from tests.support.samples import VERSIONS, eventful, healthy

pytestmark = pytest.mark.slow

SMALL_WINDOW = (
    {"id": "llm-deepseek", "config": {"maxTokens": 2048, "models": [{"id": "deepseek-flash", "contextWindow": 24000}]}},
    {"id": "compaction-basic", "config": {"maxTokens": 2048, "headroomTokens": 1024}},
)
CODE = "await tools.read({file_path: 'part0.txt', limit: 2}); await tools.glob({pattern: '*.txt'}); return 'ok'"


def resume(dsh, session_id, task):
    done = dsh.run("--profile", "headless", "--session-id", session_id, task)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    """It has run a session with a retry, parallel calls, prunes, compactions and a fork, and one in code mode."""
    with offline_dsh(tmp_path_factory.mktemp("real")) as dsh:
        for number in range(16):
            lines = (f"line {at} of part {number}\n" for at in range(250 if number else 700))
            (dsh.workspace / f"part{number}.txt").write_text("".join(lines), "utf-8")
        reads = [("read", {"file_path": f"part{number}.txt"}) for number in range(16)]
        dsh.configure(*SMALL_WINDOW)
        first_turn = [
            Fail(500),
            Reply("Both.", reads[:2]),
            *(Reply(calls=[read]) for read in reads[2:]),
            Reply("Read."),
        ]
        dsh.model.script = in_order(*first_turn)
        assert dsh.headless("Read the parts.").returncode == 0
        parent = dsh.logs()[0].parent.name
        fork = iter([call("subagent_fork", description="Review", prompt="Review it.")])
        dsh.model.script = lambda request: next(fork, Reply("Done."))
        resume(dsh, parent, "Get a second opinion.")
        dsh.configure({"id": "tools", "config": {"mode": "ptc"}})
        dsh.model.script = in_order(*[call("run_code", description="Look", code=CODE)] * 2)
        dsh.env["DSH_PERMISSION_MODE"] = "danger-full-access"  # the sandbox hides a DSH that is installed below /tmp
        assert dsh.headless("Look around.").returncode == 0
        del dsh.env["DSH_PERMISSION_MODE"]
        dsh.model.script = in_order()
        yield dsh


@pytest.fixture(scope="module")
def real_logs(dsh):
    logs = [damage.rows_of(path) for path in dsh.logs()]
    types = {row["type"] for rows in logs for row in rows}
    assert {"llm/retry", "compaction/summary", "compaction/prune", "tool/ptc-dispatch"} <= types
    assert any(rows[0]["isSeeded"] for rows in logs)
    return logs


def assert_dsh_agrees(sources, folder, seed, *, rounds, is_plain=False):
    rng, paths = random.Random(seed), {}
    for number, harm in enumerate(damage.HARMS * rounds):
        log = damage.Log(rng.choice(sources), f"{harm.__name__}-v{number}", is_plain=is_plain)
        paths[log.header["id"]] = log.write(folder / "damaged", harm(log, rng))
    verdicts = dsh_verdicts(folder / "damaged", compression="none" if is_plain else "zstd")
    assert 0 < sum(map(bool, verdicts.values())) < len(verdicts)

    said = {name: diagnostics(Located(file_log(str(path)), []))["dsh_refuses"] for name, path in paths.items()}
    assert {name: (said[name], verdicts[name]) for name in paths if bool(said[name]) != bool(verdicts[name])} == {}
    scanned = {Path(each["path"]).parent.name: each["dsh_refuses"] for each in scan_of(folder / "damaged").sessions}
    assert {name: cause for name, cause in scanned.items() if cause and not verdicts[name]} == {}

    for name, path in paths.items():
        repaired = dsh_health.repair(path, out=folder / "repaired")
        again = dsh_health.repair(repaired["written_to"], apply=True)
        assert (again["action"], again["dsh_refuses"]) == ("none", None), name
    assert dsh_verdicts(folder / "repaired") == dict.fromkeys(paths)


@pytest.mark.parametrize("is_plain", [False, True], ids=["zstd", "plain"])
def test_damaged_real_logs(real_logs, tmp_path, is_plain):
    assert_dsh_agrees(real_logs, tmp_path, 1, rounds=3, is_plain=is_plain)


def test_damaged_logs_of_every_format(tmp_path):
    sessions = [eventful(version=version) for version in VERSIONS]
    sessions += [session.fork("fork").prompt().reply() for session in sessions]
    assert_dsh_agrees([[session.header, *session.rows] for session in sessions], tmp_path, 2, rounds=4)


def blocks_with_text(value):
    if isinstance(value, dict) and {"type", "text"} <= value.keys():
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from blocks_with_text(inner)


def test_a_text_that_is_no_string_in_each_place_that_has_one(tmp_path):
    note = {"id": "note", "role": "developer", "content": [{"type": "text", "text": "Hm."}], "source": {"kind": "x"}}
    sources = [[session.header, *session.rows] for session in (eventful(version=3), eventful(version=4))]
    noted = damage.Log([(plain := healthy("noted", 4)).header, *plain.rows], "noted")
    at = next(at for at, row in enumerate(noted.rows) if row["type"] == "assistant/message")
    noted.insert(at, "developer/message", {"turn": 1, "step": 1, "message": note}, surfaceOp="append")
    places = {
        (rows[0]["version"], row["type"], block["type"], min(number, 2)): (json.dumps(rows), at, number)
        for rows in ([noted.header, *noted.rows], *sources)
        for at, row in enumerate(rows[1:])
        for number, block in enumerate(blocks_with_text(row))
    }
    paths = {}
    for place, (rows, at, number) in places.items():
        for text in (99, []):
            name = "-".join(map(str, [*place, type(text).__name__])).replace("/", "-")
            log = damage.Log(json.loads(rows), name)  # through JSON, or events would share their blocks
            list(blocks_with_text(log.rows[at]))[number]["text"] = text
            paths[name] = log.write(tmp_path)
    verdicts = dsh_verdicts(tmp_path)
    assert verdicts["4-developer-message-text-0-int"]
    assert not verdicts["4-developer-message-text-0-list"]
    said = {name: diagnostics(Located(file_log(str(path)), []))["dsh_refuses"] for name, path in paths.items()}
    assert {name: (said[name], verdicts[name]) for name in paths if bool(said[name]) != bool(verdicts[name])} == {}


@needs_corpus
def test_damaged_logs_of_older_releases(tmp_path):
    paths = sorted((CORPUS / "scripted").glob("v[03]*/sessions/*/*/session*.zstd"))
    sources = [damage.rows_of(path) for path in paths if path.stat().st_size < 40_000]
    assert_dsh_agrees(sources, tmp_path, 3, rounds=3)


@pytest.mark.parametrize("harm", [damage.careless_provider, damage.lost_stretch, damage.several])
def test_dsh_resumes_a_repaired_session_with_every_call_answered(dsh, real_logs, harm):
    longest = max((rows for rows in real_logs if not rows[0]["isSeeded"]), key=len)
    log = damage.Log(longest, harm.__name__)
    path = log.write(dsh.sessions, harm(log, random.Random(4)))
    assert dsh_health.repair(path, apply=True)["action"] == "applied"
    resume(dsh, harm.__name__, "Go on from here.")
    messages = dsh.model.requests[-1].body["messages"]
    blocks = [block for message in messages if isinstance(message["content"], list) for block in message["content"]]
    asked = [block["id"] for block in blocks if block["type"] == "tool_use"]
    assert asked == [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
    assert "Go on from here." in dsh.model.requests[-1].text
    assert dsh_verdicts(dsh.sessions, [harm.__name__]) == {harm.__name__: None}
    with pytest.raises(HealthError, match="gone on"):
        dsh_health.repair(path, undo=True)


def test_a_session_that_dsh_holds_is_not_replaced(dsh, real_logs):
    log = damage.Log(min(real_logs, key=len), "held")
    path, refusals = log.write(dsh.sessions), []

    def while_dsh_waits(request):
        with path.open("ab") as file:
            file.write(bytes(64))
        with pytest.raises(HealthError) as refusal:
            dsh_health.repair(path, apply=True)
        refusals.append(str(refusal.value))
        return Reply("Done.")

    dsh.model.script = while_dsh_waits
    try:
        resume(dsh, "held", "Wait.")
    finally:
        dsh.model.script = in_order()
    assert ["DSH has this session open" in refusal for refusal in refusals] == [True]
    assert dsh_health.repair(path, apply=True)["action"] == "applied"


@pytest.mark.parametrize("mistake", ["renamed folder", "other project", "decompressed"])
def test_a_misplaced_log_takes_others_with_it_until_it_is_moved(tmp_path, mistake):
    old, new = healthy("old", 0), healthy("new", 4)
    damage.Log([old.header, *old.rows], "old").write(tmp_path)
    path = damage.Log([new.header, *new.rows], "new", is_plain=mistake == "decompressed").write(tmp_path)
    if mistake != "decompressed":
        folder = path.parent.with_name("copy") if mistake == "renamed folder" else tmp_path / "--other--" / "new"
        shutil.move(path.parent, folder)
    assert all(dsh_verdicts(tmp_path, ["old", "new"]).values())
    assert all("hides every session" in diagnostics(locate(name, [tmp_path]))["dsh_refuses"] for name in ("old", "new"))
    dsh_health.repair("new", tmp_path, apply=True)
    assert dsh_verdicts(tmp_path) == {"old": None, "new": None}
