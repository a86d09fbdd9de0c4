"""Running a command under a time limit, so that nothing it started outlives it."""

import io
import os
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

KEPT_OUTPUT = 2000
_POLL_SECONDS = 0.1

Ending = Literal["exited", "timeout", "stopped", "unstartable"]


class Finished(NamedTuple):
    ending: Ending
    exit_code: int | None  # only when it exited; negative for a signal
    output: str  # the end of stdout and stderr together, not masked; or why it could not start
    seconds: float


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
    # Descendants inherit this variable, which finds those that have left both the process group and their parent.
    tag = f"DSH_HEALTH_RUN_{os.urandom(8).hex().upper()}"
    started = time.monotonic()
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
            return Finished("unstartable", None, str(error), 0.0)
        tail = bytearray()
        reader = threading.Thread(target=_keep_tail, args=(process.stdout, tail, 4 * keep), daemon=True)
        try:
            reader.start()
            ending = _wait(process, started + timeout, should_stop)
        finally:
            _kill_tree(process, tag)
    reader.join(timeout=2)
    exit_code = process.returncode if ending == "exited" else None
    return Finished(ending, exit_code, tail.decode(errors="replace")[-keep:], time.monotonic() - started)


def _keep_tail(pipe: io.BufferedReader, tail: bytearray, size: int) -> None:
    with pipe:
        while chunk := pipe.read1():
            tail += chunk
            del tail[:-size]


def _wait(process: subprocess.Popen[bytes], deadline: float, should_stop: Callable[[], bool] | None) -> Ending:
    while (left := deadline - time.monotonic()) > 0:
        with suppress(subprocess.TimeoutExpired):
            process.wait(min(left, _POLL_SECONDS))
            return "exited"
        if should_stop and should_stop():
            return "stopped"
    return "timeout"


def _kill_tree(process: subprocess.Popen[bytes], tag: str) -> None:
    victims: list[psutil.Process] = []
    if process.poll() is None:
        with suppress(psutil.Error):
            victims = psutil.Process(process.pid).children(recursive=True)
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    victims += [other for other in psutil.process_iter() if _carries(other, tag)]
    for victim in victims:
        with suppress(psutil.Error):
            victim.kill()
    process.wait()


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
