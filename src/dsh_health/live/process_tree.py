"""Ending processes together with all that they started."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress

import psutil


def descendants(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return psutil.Process(pid).children(recursive=True)
    return []


def kill_all(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def kill_tree(process: subprocess.Popen[bytes]) -> None:
    """The parent goes first, so that it starts no more."""
    below = descendants(process.pid) if process.poll() is None else []
    process.kill()
    kill_all(below)
    process.wait()
