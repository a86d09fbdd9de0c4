"""What a watch tells as logs change, poll by poll."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from itertools import accumulate, pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_health.base.settings import Settings
from dsh_health.live.announcements import Alarm
from dsh_health.live.watch import Failure, Removed, Update, Watch
from dsh_health.queries.report import report
from dsh_health.scanning.lookup import locate
from fixtures.writer import (
    DAY,
    Call,
    Session,
    append_sqlite,
    bash,
    frames,
    log_path,
    plain,
    read,
    write_log,
    write_sqlite,
)
from tests.support.samples import VERSIONS, eventful, explore, healthy, looping

STUCK_ON = bash("make deploy", "refused", exit=1)


@pytest.fixture(autouse=True)
def set_clock(monkeypatch):
    def to(ms):
        monkeypatch.setenv("DSH_HEALTH_NOW", datetime.fromtimestamp(ms / 1000, UTC).isoformat())

    to(Session().now)
    return to


def watching(path):
    return Watch.of_one(locate(str(path)).log, Settings())


def watching_all():
    Path("logs").mkdir(exist_ok=True)
    return Watch.of_all([Path("logs")], [], Settings())


def told(watch, kind=Alarm):
    return [event for event in watch.poll() if isinstance(event, kind)]


def alarms(watch):
    return [(alarm.session["id"], alarm.finding["kind"]) for alarm in told(watch) if not alarm.escalated]


def grow(path, session):
    with path.open("ab") as file:
        file.write(b"".join(frames(session.flush()))[path.stat().st_size :])


def assert_equals_report(watch, name, *stores):
    (status,) = watch.statuses
    assert status.session.items() <= report(locate(str(name), *stores), Settings()).items()


@given(st.sampled_from(VERSIONS), st.sampled_from(["zstd", "plain"]), st.booleans(), st.data())
def test_any_way_of_appending_keeps_to_the_report_and_tells_the_alarm_once(version, encoding, everything, data):
    session = eventful(version=version)
    parts = frames(session) if encoding == "zstd" else plain(session).splitlines(keepends=True)
    content, header = b"".join(parts), len(parts[0])
    root = Path(tempfile.mkdtemp(dir="."))
    path = log_path(session, root, encoding)
    path.parent.mkdir(parents=True)
    # One session can be named only once it has a header. Of all sessions, a log is followed from its first byte.
    first = 0 if everything else header
    path.write_bytes(content[:first])
    watch, heard = Watch.of_all([root], [], Settings()) if everything else watching(path), []
    boundaries = st.sampled_from(list(accumulate(map(len, parts))))
    cuts = data.draw(st.lists(st.integers(first, header) | st.integers(first, len(content)) | boundaries, max_size=12))
    heard += alarms(watch)
    for start, end in pairwise([first, *sorted(cuts), len(content)]):
        with path.open("ab") as file:
            file.write(content[start:end])
        heard += alarms(watch)
        if end >= header:
            assert_equals_report(watch, path)
    assert heard.count(("s1", "repeat")) == 1


def test_a_growing_loop_is_told_when_it_begins_and_when_it_turns_critical_and_a_second_loop_is_told_too():
    session = explore(Session().prompt(), 3)
    path = write_log(session, "logs")
    watch, heard = watching(path), []
    for call in [STUCK_ON] * 30:
        grow(path, session.step(call))
        heard += [(alarm.finding["kind"], alarm.finding["severity"], alarm.escalated) for alarm in told(watch)]
    assert heard == [("repeat", "warning", False), ("repeat", "critical", True)]
    grow(path, explore(session, 20, 3).run(*[bash("npm ci", "no lock file", exit=1)] * 8))
    assert alarms(watch) == [("s1", "repeat")]


def test_a_loop_that_is_critical_for_the_second_time_is_not_told_again():
    session = Session().prompt().run(*[STUCK_ON] * 6)
    path = write_log(session, "logs")
    watch = watching(path)
    assert [alarm.finding["severity"] for alarm in told(watch)] == ["critical"]
    grow(path, explore(session, 1).step(*[read(f"f{n}.py") for n in range(40)]))
    assert told(watch) == []
    assert watch.statuses[0].session["findings"][0]["severity"] == "warning"
    write_log(Session().prompt().run(*[STUCK_ON] * 12), "logs")
    assert told(watch) == []
    assert watch.statuses[0].session["findings"][0]["severity"] == "critical"


def test_history_is_passed_over_also_in_an_old_session_that_resumes():
    old = looping("old")
    path = write_log(old, "logs")
    os.utime(path, (0, 0))
    write_log(looping("recent"), "logs")
    watch = watching_all()
    watch.pass_over_history()
    assert alarms(watch) == []
    grow(path, explore(old.prompt(), 20).run(*[STUCK_ON] * 8))
    write_log(looping("new"), "logs")
    watch.poller.list_again()
    heard = told(watch)
    assert sorted(alarm.session["id"] for alarm in heard) == ["new", "old"]
    assert sum("make deploy" in alarm.finding["message"] for alarm in heard) == 1


def test_only_appended_bytes_are_decoded():
    session = explore(Session().prompt(), 200)
    path = write_log(session, "logs")
    watch = watching(path)
    (before,), size = told(watch, Update), len(plain(session))
    assert list(watch.poll()) == []
    grow(path, session.step(read("new.py")))
    (after,) = told(watch, Update)
    assert after.status.decoded_bytes - before.status.decoded_bytes == len(plain(session)) - size


def test_a_log_that_shrinks_and_one_that_gets_a_new_generation():
    old = looping(version=0)
    path = write_log(old, "logs")
    watch = watching(path)
    assert ("s1", "repeat") in alarms(watch)
    path.write_bytes(b"".join(frames(old)[:4]))
    assert alarms(watch) == []
    assert_equals_report(watch, path)
    newer = write_log(looping(version=4).prompt().reply(), "logs")
    assert told(watch, Alarm | Removed) == []
    assert_equals_report(watch, newer)


def test_new_deleted_and_unreadable_sessions():
    watch = watching_all()
    assert list(watch.poll()) == []
    path = write_log(looping("new"), "logs")
    assert ("new", "repeat") in alarms(watch)
    shutil.rmtree(path.parent)
    assert [event.session["id"] for event in told(watch, Removed)] == ["new"]
    write_log(healthy("bad"), "logs").write_bytes(b"no log")
    assert len(told(watch, Failure) + told(watch, Failure)) == 1
    shutil.rmtree("logs")
    assert list(watch.poll()) == []
    write_log(healthy("again"), "logs")
    assert [update.status.session["id"] for update in told(watch, Update)] == ["again"]


def test_old_sessions_are_not_held_until_they_change():
    session = looping("old")
    path = write_log(session, "logs")
    os.utime(path, (1e9, 1e9))
    watch = watching_all()
    assert (list(watch.poll()), list(watch.poll()), watch.statuses) == ([], [], [])
    grow(path, session.prompt().reply())
    assert ("old", "repeat") in alarms(watch)


def test_a_sqlite_store_whose_new_rows_are_in_the_wal():
    session = explore(Session("live", 0).prompt(), 2)
    path = write_sqlite([session, healthy("other", 0)], "store.db", journal="wal")
    with closing(sqlite3.connect(path)) as database:
        watch = Watch.of_one(locate("live", (), [path]).log, Settings())
        assert alarms(watch) == alarms(watch) == []
        append_sqlite(database, session.run(*[STUCK_ON] * 8).reply())
        assert alarms(watch) == [("live", "repeat")]
        assert_equals_report(watch, "live", (), [path])


def test_long_silence_shows_but_a_wait_for_a_person_does_not(set_clock):
    write_log(Session("hung").prompt().step(bash("make", None)), "logs")
    write_log(Session("asking").prompt().step(Call("ask_user_question", {"question": "Which?"}, None)), "logs")
    watch = watching_all()
    assert {u.status.session["id"]: u.status.state for u in told(watch, Update)} == {
        "hung": "running",
        "asking": "waiting",
    }
    set_clock(Session().now + DAY)
    (update,) = told(watch, Update)
    assert (update.status.session["id"], update.status.state) == ("hung", "silent")
    assert [finding["kind"] for finding in update.status.session["findings"]] == ["interrupted"]
