"""Following a live log gives what a fresh read gives, for the price of the new bytes."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_health.base.errors import HealthError
from dsh_health.base.settings import Settings
from dsh_health.live.growing_log import GrowingLog
from dsh_health.stores import discover
from fixtures.writer import START, append_sqlite, frames, lines, plain, read, write_log, write_sqlite
from tests.support.analysis import alarms, assert_matches_ledger, diagnose, stored
from tests.support.samples import eventful, explore, healthy, looping


def caught_up(follower, path, **options):
    (log,) = discover([path]).logs
    follower.update(log)
    return follower.summary(now_ms=START, **options)


def append(path, data):
    with path.open("ab") as log:
        log.write(data)


@given(st.sampled_from([0, 4]), st.sampled_from([frames, lines]), st.lists(st.floats(0, 1), max_size=6), st.booleans())
def test_any_split_into_appends_equals_a_fresh_read(version, pieces, shares, damaged):
    header, *rest = pieces(eventful(version=version))
    if damaged:
        rest[9] = rest[9][:30] + b"\0\n"
    body = b"".join(rest)
    path, follower, written = stored(header), GrowingLog(Settings()), 0
    for end in [*sorted(int(share * len(body)) for share in shares), len(body)]:
        append(path, body[written:end])
        written = end
        assert caught_up(follower, path) == diagnose(path, now_ms=START)


@pytest.mark.parametrize("pieces", [frames, lines])
def test_only_new_bytes_are_decoded(pieces):
    session = eventful()
    path, follower = stored(pieces(session)[0]), GrowingLog(Settings())
    for piece in pieces(session)[1:]:
        append(path, piece)
        caught_up(follower, path)
    caught_up(follower, path)
    assert follower.decoded_bytes == len(plain(session))


@pytest.mark.parametrize("pieces", [frames, lines])
def test_a_torn_tail_that_dsh_repairs(pieces):
    whole = b"".join(pieces(healthy()))
    torn = pieces(healthy().title("Lost " * 40))[-1][:-5]
    repaired = explore(healthy().resume(), 2, first=9).reply()
    path, follower = stored(whole + torn), GrowingLog(Settings())
    assert caught_up(follower, path)["damage"]
    path.write_bytes(b"".join(pieces(repaired)))
    assert caught_up(follower, path) == diagnose(path, now_ms=START)


@pytest.mark.parametrize("encoding", ["zstd", "plain"])
def test_a_log_that_shrinks_is_replaced_or_gets_a_new_generation(tmp_path, encoding):
    follower = GrowingLog(Settings())
    history = [
        healthy(version=3, steps=9),
        healthy(version=3, steps=2),
        looping(version=3, times=30),
        healthy(version=4),
    ]
    for session in history:
        write_log(session, tmp_path, encoding)
        assert_matches_ledger(caught_up(follower, tmp_path), session)


def test_a_sqlite_session_is_followed(tmp_path):
    session, follower = healthy(version=0), GrowingLog(Settings())
    path = write_sqlite([session], tmp_path / "s.db")
    for step in range(3):
        with closing(sqlite3.connect(path)) as database:
            append_sqlite(database, explore(session, 1, first=9 + step))
        assert caught_up(follower, path) == diagnose(path, now_ms=START)


def test_a_log_with_nothing_readable_yet_is_an_error_that_passes():
    log = b"".join(frames(healthy()))
    path, follower = stored(log[:20]), GrowingLog(Settings())
    with pytest.raises(HealthError):
        caught_up(follower, path)
    append(path, log[20:])
    assert_matches_ledger(caught_up(follower, path), healthy())


def test_a_summary_up_to_a_seq_is_that_of_the_shorter_log():
    early = healthy()
    whole = healthy().run(*[read("x", None)] * 9).reply()
    path, follower = stored(whole), GrowingLog(Settings())
    summary = caught_up(follower, path, up_to_seq=early.seq - 1)
    assert_matches_ledger(summary, early)
    assert alarms(summary) == []
    assert "repeat" in alarms(caught_up(follower, path))
