"""`scan --fail-under` passes only what it has looked at."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.parquet
import pytest

import dsh_health as api
from dsh_health.formats.parquet import write_parquet
from fixtures.writer import MINUTE, Session, bash, frames, line, write_log
from tests.support.analysis import alarms, diagnose, scan_of, stored
from tests.support.cli import dsh_health
from tests.support.paths import CORPUS, DEMO_HOME, needs_corpus
from tests.support.samples import explore, healthy

FAILING = bash("make deploy", "Error: no route to host", exit=1)


def gate(root, threshold=60, *more):
    return dsh_health("scan", "--root", root, "--fail-under", threshold, *more)


def zeroed(session, start, end):
    parts = list(frames(session))
    lost = range(round(start * len(parts)), round(end * len(parts)))
    return stored(b"".join(bytes(len(part)) if at in lost else part for at, part in enumerate(parts)))


@pytest.mark.parametrize("version", [0, 4])
@pytest.mark.parametrize(("start", "end", "code"), [(0.1, 0.9, 1), (0.4, 0.45, 0)])
def test_a_log_passes_only_if_its_loss_could_not_hide_a_failing_loop(version, start, end, code):
    done = gate(zeroed(healthy(version=version, steps=40), start, end))
    assert (done.returncode, "cannot be judged" in done.stderr) == (code, bool(code))


@pytest.mark.parametrize("approval", [None, "pending"])
def test_under_a_gate_an_open_last_turn_is_cut_off_at_once(approval):
    killed = Session(created_at=round(time.time() * 1000) - MINUTE).run(bash("make", None, approval=approval))
    path = stored(killed)
    assert (diagnose(path)["score"], gate(path).returncode) == (100, 2)


def test_a_stricter_gate_allows_less_loss():
    assert gate(zeroed(healthy(steps=40), 0.3, 0.5), 80).returncode == 1


def test_a_log_that_is_zeros_after_its_first_turn_does_not_pass():
    session = healthy(steps=2)
    first_turn = b"".join(frames(session))
    whole = b"".join(frames(explore(session, 40, first=9).reply()))
    assert gate(stored(first_turn.ljust(len(whole), b"\0"))).returncode == 1


def test_a_run_with_only_a_header_is_an_error_beside_a_good_one(tmp_path):
    write_log(Session("stillborn"), tmp_path)
    write_log(healthy(), tmp_path)
    done = gate(tmp_path, 60, "--format", "junit")
    assert (done.returncode, "stillborn" in done.stderr, done.stdout.count("<error")) == (1, True, 1)


@pytest.mark.parametrize("version", [0, 4])
def test_a_rewind_cannot_hide_a_loop_or_its_bill(version):
    trunk = healthy(version=version)
    dead = healthy(version=version).prompt().run(*[FAILING] * 20)
    live = healthy(version=version).wait(30 * MINUTE).prompt().reply()
    path = stored(b"".join(map(line, [dead.header, *dead.rows, *live.rows[len(trunk.rows) :]])))
    made = [*dead.requests, *live.requests[len(trunk.requests) :]]
    assert sum(diagnose(path)["tokens"].values()) == sum(sum(request.usage) for request in made)
    assert gate(path).returncode == 1


@pytest.mark.parametrize("version", [0, 4])
def test_runs_resumed_from_one_seed_both_count_and_the_seed_is_billed_once(tmp_path, version):
    seed = healthy(version=version)
    looping = healthy(version=version).prompt().run(*[FAILING] * 12).reply()
    later = explore(healthy(version=version).wait(30 * MINUTE), 20, first=9).reply()
    for folder, session in {"seed": seed, "a": looping, "b": later, "b-again": later}.items():
        write_log(session, tmp_path / folder)
    found = scan_of(tmp_path).sessions
    assert [alarms(session) for session in found] == [[], ["repeat"]]
    billed = sum(sum(session["tokens"].values()) for session in found)
    assert billed == sum(looping.tokens.values()) + sum(later.tokens.values()) - sum(seed.tokens.values())
    assert gate(tmp_path).returncode == 2
    with pytest.raises(api.HealthError, match="matches 2 sessions"):
        api.report(seed.id, tmp_path)


@pytest.mark.parametrize("remains", [b"", b"\xff" * 500])
def test_a_child_with_nothing_left_of_its_log_is_named_in_the_tree(tmp_path, remains):
    parent = healthy("parent")
    child = write_log(parent.spawn("child").reply(), tmp_path)
    write_log(healthy("stranger"), tmp_path).write_bytes(remains)
    write_log(parent, tmp_path)
    child.write_bytes(remains)
    assert [log["path"] for log in api.report("parent", tmp_path)["tree"]["unreadable"]] == [str(child)]


@needs_corpus
def test_what_dsh_converted_on_export_is_a_copy():
    alone = scan_of(CORPUS / "scripted").sessions
    assert len(scan_of(CORPUS / "scripted", CORPUS / "exports").sessions) == len(alone)


KILLED_EXPORT = """
import os, pathlib, sys
import pyarrow as pa
from dsh_health.formats.parquet import write_parquet
left, replace = iter(range(int(sys.argv[2]))), pathlib.Path.replace
pathlib.Path.replace = lambda *paths: os._exit(9) if next(left, None) is None else replace(*paths)
write_parquet(dict.fromkeys(["sessions", "calls"], pa.table({"export": ["new"]})), pathlib.Path(sys.argv[1]))
"""


@pytest.mark.parametrize("renames", range(4))
def test_a_killed_export_never_mixes_old_and_new_tables(tmp_path, renames):
    old = dict.fromkeys(["sessions", "calls"], pyarrow.table({"export": ["old"]}))
    write_parquet(old, tmp_path)
    assert subprocess.run([sys.executable, "-c", KILLED_EXPORT, tmp_path, str(renames)]).returncode == 9
    left = {path.stem: pyarrow.parquet.read_table(path)["export"][0].as_py() for path in tmp_path.glob("*.parquet")}
    assert len(set(left.values())) <= 1
    assert "sessions" not in left or "calls" in left
    write_parquet(old, tmp_path)
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == []


def test_a_failed_cache_write_leaves_nothing_behind():
    resource = pytest.importorskip("resource")
    done = dsh_health(
        "scan", "--root", DEMO_HOME, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))
    )
    assert done.returncode == 0
    assert list(Path(os.environ["DSH_HEALTH_CACHE_DIR"]).iterdir()) == []
