"""The user's command for each alarm, run beside the watch so that it can never hold it up."""

import subprocess
import tempfile
from collections import deque
from collections.abc import Callable
from time import monotonic, sleep

from dsh_health.base.language import say
from dsh_health.live.process_tree import kill_tree

LIMIT_S = 30
MOST_AT_ONCE = 8
_NAP_S = 0.02


class AlarmCommand:
    """A shell runs it, with the event on its stdin alone. All that it prints goes to our stderr."""

    def __init__(self, command: str, complain: Callable[[str], None], limit_s: float = LIMIT_S) -> None:
        self._command, self._complain, self._limit_s = command, complain, limit_s
        self._waiting: deque[str] = deque()
        self._deadlines: dict[subprocess.Popen[bytes], float] = {}

    def run(self, event: str) -> None:
        self._waiting.append(event)
        self.tend()

    def tend(self) -> None:
        """Collect the runs that are over or overdue, and start those that wait. It never blocks."""
        for process, deadline in list(self._deadlines.items()):
            if process.poll() is None and monotonic() < deadline:
                continue
            del self._deadlines[process]
            if process.returncode is None:
                kill_tree(process)
                self._complain(say("--exec: the command was ended after {seconds:g} s.", seconds=self._limit_s))
            elif process.returncode:
                self._complain(say("--exec: the command failed with exit code {code}.", code=process.returncode))
        while self._waiting and len(self._deadlines) < MOST_AT_ONCE:
            try:
                self._deadlines[self._start(self._waiting.popleft())] = monotonic() + self._limit_s
            except OSError as error:
                self._complain(say("--exec: the command could not be started: {error}", error=error))

    def finish(self, must_stop: Callable[[], bool]) -> None:
        """Wait for every run, but end those that are left once `must_stop`."""
        while self._deadlines and not must_stop():
            sleep(_NAP_S)
            self.tend()
        for process in self._deadlines:
            kill_tree(process)
        if left := len(self._deadlines) + len(self._waiting):
            self._complain(say("--exec: the command did not finish for {count:alarm(s)}.", count=left))

    def _start(self, event: str) -> subprocess.Popen[bytes]:
        with tempfile.TemporaryFile() as stdin:  # a pipe would block us if the command did not read it
            stdin.write(f"{event}\n".encode(errors="backslashreplace"))
            stdin.seek(0)
            return subprocess.Popen(self._command, shell=True, stdin=stdin, stdout=2, start_new_session=True)
