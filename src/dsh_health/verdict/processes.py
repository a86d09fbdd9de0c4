"""Running a command under a time limit, so that nothing it started outlives it."""

import io
import locale
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Literal, NamedTuple

import psutil

from dsh_health.live.process_tree import descendants, kill_all, kill_tree

KEPT_OUTPUT = 2000
_POLL_SECONDS = 0.1
_SHELL_IS_CMD = sys.platform == "win32"
_CMD_WORDS = "call cd copy del dir echo exit for goto if md mkdir move popd pushd rd rem ren rmdir set start type"

Exit = Literal["exited", "timeout", "stopped", "unstartable"]


class Finished(NamedTuple):
    ending: Exit
    exit_code: int | None  # only when it exited; negative for a signal
    output: str  # the end of stdout and stderr together, not masked; or why it could not start


def run_command(
    command: str | Sequence[str],
    cwd: Path,
    *,
    timeout: float,
    env: Mapping[str, str] | None = None,
    stdin: IO[bytes] | None = None,
    should_stop: Callable[[], bool] | None = None,
    keep: int = KEPT_OUTPUT,
) -> Finished:
    """Run a string through the system's shell, or a list as it is, with no input but `stdin`.

    `should_stop` is asked ten times a second. However the command ends, its whole process tree is killed.
    """
    tag, deadline = new_tag(), time.monotonic() + timeout
    with exiting_on_termination():
        try:
            process = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=cwd,
                env={**(os.environ if env is None else env), tag: "1"},
                stdin=stdin or subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            return Finished("unstartable", None, str(error))
        tail = bytearray()
        reader = threading.Thread(target=_keep_tail, args=(process.stdout, tail, 4 * keep), daemon=True)
        try:
            reader.start()
            ending = _wait(process, deadline, should_stop)
        finally:
            _end(process, tag)
    reader.join(timeout=2)
    exit_code = process.returncode if ending == "exited" else None
    return Finished(ending, exit_code, _decode(tail)[-keep:])


def _decode(output: bytearray) -> str:
    """Line by line, since cmd writes in the console's code page, and a program that it starts may write UTF-8."""

    def decode(line: bytearray) -> str:
        try:
            return line.decode()
        except UnicodeDecodeError:
            return line.decode("oem" if sys.platform == "win32" else locale.getencoding(), errors="replace")

    return "\n".join(map(decode, output.split(b"\n")))


def missing_programs(command: str, done: Finished) -> list[str]:
    """The programs that `command` names and the shell did not find, which `!` or a pipe may hide from the exit code."""
    if done.exit_code == 127:  # also from a shell that the command started
        names = re.findall(r"[\w./+-]+", command)
    elif "||" in command and not (_SHELL_IS_CMD and done.exit_code):  # the command provides for it
        names = []
    else:
        names = re.findall(r"""(?:^|[!|&;(`\n])\s*"?([^\s!|&;()`"]+)""", command)
    return [name for name in dict.fromkeys(names) if _was_missed(name, done)]


def _was_missed(name: str, done: Finished) -> bool:
    """Shells complain in the user's language, so this goes by the shape of the line, and then looks for itself."""
    word = re.escape(name)
    if _SHELL_IS_CMD:
        is_named = re.search(rf"""(?m)^[^'"\n]{{0,20}}['"]{{1,2}}{word}['" ]""", done.output)
        return bool(is_named) and name.lower() not in _CMD_WORDS.split() and not shutil.which(name)
    if done.exit_code == 127:
        return bool(re.search(rf"[:：] ?{word}[:：]", done.output)) and not shutil.which(name)
    return bool(re.search(rf"(?m)^/bin/sh: (?:(?:line )?\d+: )?{word}: (?:command )?not found", done.output))


def _keep_tail(pipe: io.BufferedReader, tail: bytearray, size: int) -> None:
    with pipe:
        while chunk := pipe.read1():
            tail += chunk
            if len(tail) > size:  # cut between characters, in UTF-8 and in any code page
                blank = re.compile(rb"\s").search(tail, len(tail) - size, len(tail) - size // 2)
                del tail[: blank.end() if blank else -size]


def _wait(process: subprocess.Popen[bytes], deadline: float, should_stop: Callable[[], bool] | None) -> Exit:
    while (left := deadline - time.monotonic()) > 0:
        with suppress(subprocess.TimeoutExpired):
            process.wait(min(left, _POLL_SECONDS))
            return "exited"
        if should_stop and should_stop():
            return "stopped"
    return "timeout"


def _end(process: subprocess.Popen[bytes], tag: str) -> None:
    kill_tree(process)
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    kill_tagged(tag)


def new_tag() -> str:
    """A variable for descendants to inherit, which finds those that have left both their group and their parent.

    DSH hides from its children every name that starts with DSH_, or holds KEY, PASSWORD, SECRET or TOKEN.
    """
    return f"VERDICT_RUN_{os.urandom(8).hex().upper()}"


def kill_tagged(tag: str) -> None:
    """With their children, which may have cleared their environment, and any that they start meanwhile."""
    killed: set[psutil.Process] = set()
    while found := {process for process in psutil.process_iter() if _carries(process, tag)} - killed:
        found |= {child for process in found for child in descendants(process.pid)}
        kill_all(found)
        killed |= found


def _carries(process: psutil.Process, tag: str) -> bool:
    try:
        return tag in process.environ()
    except (psutil.Error, OSError):
        return False


@contextmanager
def exiting_on_termination() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into an exception. They would end us at once, and the child has its own session."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = [number for number in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda received, _frame: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
