"""The caps are enforced from outside, so nothing of a run may outlive it, even when `verdict` is killed outright.

A second process waits for a pipe to close, as it does however its writer ends, and then cleans up.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dsh_health.verdict.processes import kill_tagged, new_tag


@contextmanager
def reaped_scratch() -> Iterator[Path]:
    """A temporary folder. It, those made by `scratch_beside`, and every process started meanwhile are reaped."""
    tag = new_tag()
    with tempfile.TemporaryDirectory(prefix="verdict-", ignore_cleanup_errors=True) as folder:
        command = [sys.executable, "-P", "-m", __name__, tag, folder]
        silent = subprocess.DEVNULL
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=silent, stderr=silent, start_new_session=True):
            os.environ[tag] = "1"
            try:
                yield Path(folder)
            finally:
                del os.environ[tag]


def scratch_beside(scratch: Path) -> tempfile.TemporaryDirectory[str]:
    """Not inside it, where an agent that looks around would find the templates and their cases."""
    return tempfile.TemporaryDirectory(prefix=f"{scratch.name}-", dir=scratch.parent, ignore_cleanup_errors=True)


def _reap(tag: str, scratch: Path) -> None:
    sys.stdin.buffer.read()
    kill_tagged(tag)
    for folder in (*scratch.parent.glob(f"{scratch.name}-*"), scratch):
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _reap(sys.argv[1], Path(sys.argv[2]))
