"""`dsh-health watch` as a process."""

import contextlib
import json
import signal
import subprocess
import sys
import threading

import pytest

from fixtures.writer import write_log
from tests.cli.terminal import on_terminal
from tests.render.hostile import ESCAPES, spelling
from tests.support.cli import command, dsh_health_json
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
    assert not [event for event in later if event.get("kind") == "repeat"]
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
