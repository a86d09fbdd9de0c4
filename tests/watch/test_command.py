"""`dsh-health watch` as a process."""

import contextlib
import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from dsh_health.live.alarm_command import MOST_AT_ONCE, AlarmCommand
from fixtures.writer import Session, bash, write_log
from tests.cli.terminal import on_terminal
from tests.render.hostile import ESCAPES, spelling
from tests.support.cli import command, dsh_health, dsh_health_json
from tests.support.dsh import Reply, call, offline_dsh
from tests.support.samples import looping

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these tests stop the watch with a POSIX signal")


@contextlib.contextmanager
def watch(*arguments):
    words = command("dsh-health", "watch", "--interval", 0.05, *arguments)
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def stop(process, number=signal.SIGINT):
    process.send_signal(number)
    lines = process.stdout.read().splitlines()
    assert process.wait() == 0, process.stderr.read()
    return lines


@pytest.mark.slow
def test_real_dsh_is_caught_while_it_loops_and_the_last_state_is_the_report(tmp_path):
    caught = threading.Event()

    def script(request):
        if caught.is_set() or request.step > 300:
            return Reply("I give up.")
        return Reply(calls=call("read", file_path="missing.txt").calls, delay=0.1)

    with offline_dsh(tmp_path, script) as dsh, watch("--all", "--root", dsh.home, "--format", "json") as process:
        with dsh.start("--profile", "headless", "Read the file") as agent:
            events = map(json.loads, process.stdout)
            alarm = next(event for event in events if event.get("kind") == "repeat")
            assert agent.poll() is None
            caught.set()
            agent.communicate()
        *later, final = map(json.loads, stop(process))
    assert not [event for event in later if event.get("kind") == "repeat" and not event["escalated"]]
    report = dsh_health_json("report", alarm["id"], "--root", dsh.home)
    assert (final.pop("event"), final.pop("state")) == ("final", "idle")
    del final["time"], report["subagents"], report["tree"]
    assert final == report


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_pipe_gets_a_line_for_each_event_without_escape_sequences(number):
    with watch(write_log(spelling(ESCAPES), "logs")) as process:
        lines = [process.stdout.readline(), *stop(process, number)]
    assert sum(" repeat: " in line for line in lines) == 1
    assert " idle " in lines[-1]
    assert "\x1b" not in "".join(lines)


def test_a_terminal_gets_a_live_table_and_its_cursor_back():
    write_log(looping("first"), "logs")
    with on_terminal("watch", "--all", "--root", "logs", "--interval", 0.05) as (process, read):
        assert "repeat" in read(until="1 of 1 session")
        write_log(spelling(ESCAPES), "logs")
        read(until="2 of 2 sessions")
        process.send_signal(signal.SIGINT)
        screen = read()
        assert process.wait() == 0
    assert screen.rindex("\x1b[?25h") > screen.rindex("\x1b[?25l")
    assert "\x1b]0;" not in screen


def test_the_command_gets_the_event_on_stdin_alone_and_an_alarm_exits_2():
    path = write_log(Session().prompt().run(*[bash("echo '$(touch ran)'; 构建", "no", exit=1)] * 8), "logs")
    done = dsh_health(
        "watch", path, "--format", "json", "--exit-on-alarm", "--exec", 'cat >> got; echo "said$*"; exit 3'
    )
    events = list(map(json.loads, done.stdout.splitlines()))
    got = list(map(json.loads, Path("got").read_bytes().splitlines()))
    assert (done.returncode, events[-1]["event"]) == (2, "final")
    assert sorted(e["message"] for e in got) == sorted(e["message"] for e in events if e["event"] == "alarm")
    assert any("$(touch ran)'; 构建" in event["message"] for event in got)
    assert not Path("ran").exists()
    assert set(done.stderr.splitlines()) == {"said", "--exec: the command failed with exit code 3."}


def test_new_only_waits_for_a_new_alarm():
    write_log(looping("old"), "logs")
    with watch("--all", "--root", "logs", "--new-only", "--exit-on-alarm", "--format", "json") as process:
        assert json.loads(process.stdout.readline())["event"] == "state"
        write_log(looping("new"), "logs")
        assert [event["id"] for event in map(json.loads, process.stdout) if event["event"] == "alarm"] == ["new"]
        assert process.wait() == 2


@pytest.mark.slow
def test_a_command_that_hangs_holds_up_neither_the_next_alarm_nor_the_end():
    write_log(looping("first"), "logs")
    with watch("--all", "--root", "logs", "--format", "json", "--exec", "sleep 600") as process:
        alarms = (event["id"] for event in map(json.loads, process.stdout) if event["event"] == "alarm")
        assert next(alarms) == "first"
        write_log(looping("second"), "logs")
        assert next(alarms) == "second"
        stop(process)
        assert "did not finish for 2 alarms" in process.stderr.read()


def test_commands_that_hang_are_ended_with_their_children():
    complaints, count = [], 2
    on_alarm = AlarmCommand("sleep 600 & echo $! >> pids; wait", complaints.append, limit_s=0)
    for _ in range(count):
        lines = len(Path("pids").read_text("utf-8").split()) if Path("pids").exists() else 0
        on_alarm.run("{}" * 100_000)
        while not Path("pids").exists() or len(Path("pids").read_text("utf-8").split()) == lines:
            time.sleep(0.01)
    on_alarm.finish(lambda: False)
    assert complaints == ["--exec: the command was ended after 0 s."] * count
    for pid in map(int, Path("pids").read_text("utf-8").split()):
        with contextlib.suppress(psutil.NoSuchProcess):
            child, patience = psutil.Process(pid), time.monotonic() + 60
            while child.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < patience
                time.sleep(0.01)


def test_alarms_beyond_the_limit_wait_their_turn():
    complaints, numbers = [], list(map(str, range(3 * MOST_AT_ONCE)))
    on_alarm = AlarmCommand("until [ -e go ]; do sleep 0.05; done; cat >> got", complaints.append)
    for number in numbers:
        on_alarm.run(number)
    Path("go").touch()
    on_alarm.finish(lambda: False)
    assert (sorted(Path("got").read_text("utf-8").split()), complaints) == (sorted(numbers), [])
