"""A log of each kind, cut at every byte and with each byte flipped in turn."""

import sqlite3
from bisect import bisect_right
from contextlib import closing
from itertools import accumulate

import pytest

from dsh_health.base.errors import HealthError
from dsh_health.base.settings import Settings
from dsh_health.diagnose.batch import summarise
from dsh_health.stores import discover
from fixtures.writer import Session, bash, frames, one_frame, plain, write_sqlite, write_zip

TOTALS = ("tokens", "turns", "steps", "tool_calls", "tool_errors", "nonzero_exits", "events")


def small(version):
    return Session(version=version, tools=[]).prompt("Go").run(bash("ls", exit=1)).reply("Done")


def cuts(log):
    return [log[:at] for at in range(len(log))]


def flips(log):
    return [log[:at] + bytes([log[at] ^ (1 << at % 8)]) + log[at + 1 :] for at in range(len(log))]


def outcomes(logs, folder, name="session.jsonl.zstd"):
    """For each log's bytes, a summary or why there is none. None of them may just vanish."""
    results, waiting = {}, {}
    for number, log in enumerate(logs):
        path = folder / f"{number}-{name}"
        path.write_bytes(log)
        try:
            found = discover([path])
        except HealthError as error:
            results[number] = {"error": str(error)}
            continue
        if found.logs:
            waiting[number] = found.logs[0]
        else:
            results[number] = found.unreadable[0] if found.unreadable else None
    results |= zip(waiting, summarise(list(waiting.values()), Settings()), strict=True)
    return [results[number] for number in range(len(logs))]


def totals(summary):
    return {field: summary.get(field) for field in TOTALS}


@pytest.mark.parametrize("version", [0, 4])
def test_a_cut_inside_a_frame_is_a_torn_tail(tmp_path, version):
    pieces = frames(small(version))
    ends = list(accumulate(map(len, pieces)))
    results = outcomes(cuts(b"".join(pieces)), tmp_path)
    for at, summary in list(enumerate(results))[ends[0] :]:
        start = ends[bisect_right(ends, at) - 1]
        damage = [(damage["kind"], damage["offset"]) for damage in summary["damage"]]
        assert damage == ([] if at == start else [("torn-tail", start)]), at
        assert summary["events"] >= results[start]["events"], at


@pytest.mark.parametrize("version", [0, 4])
def test_a_flip_loses_only_its_frame_and_says_so(tmp_path, version):
    pieces = frames(small(version))
    ends = list(accumulate(map(len, pieces)))
    without = [b"".join(pieces[:at] + pieces[at + 1 :]) for at in range(len(pieces) + 1)]
    *less_one, whole = map(totals, outcomes(without, tmp_path, "less.jsonl.zstd"))
    for at, summary in enumerate(outcomes(flips(b"".join(pieces)), tmp_path)):
        assert totals(summary) in (whole, less_one[bisect_right(ends, at)]), at
        assert totals(summary) == whole or summary["damage"], at
        assert totals(summary) == whole or summary["partial"] or at >= ends[-2], at


def tiny_store(folder, schema):
    path = write_sqlite([Session(version=0).run(bash("ls", "x" * 5000))], folder / "whole.db", schema)
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA page_size = 512; VACUUM")
    return path.read_bytes()


KINDS = {
    "v0.jsonl": lambda folder: plain(small(0)),
    "v4.jsonl": lambda folder: plain(small(4)),
    "one-frame.jsonl.zstd": lambda folder: one_frame(small(4)),
    "export.zip": lambda folder: write_zip(small(4), folder / "whole.zip").read_bytes(),
    "store.db": lambda folder: tiny_store(folder, 17),
}


@pytest.mark.slow
@pytest.mark.parametrize("spoil", [cuts, flips])
@pytest.mark.parametrize("kind", KINDS)
def test_every_spoilt_file_gets_an_answer(tmp_path, kind, spoil):
    results = outcomes(spoil(KINDS[kind](tmp_path)), tmp_path, kind)
    assert None not in results
    assert all(result["error"] if "error" in result else 0 <= result["score"] <= 100 for result in results)
