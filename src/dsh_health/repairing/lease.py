"""DSH's own lock on a session, which it holds for as long as it may write."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say


def _held_by_dsh() -> HealthError:
    return HealthError(say("DSH has this session open. Quit DSH, or close the session there, and try again."))


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    @contextmanager
    def lease(folder: str) -> Iterator[None]:
        """A semaphore that is named after the lock file."""
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateSemaphoreW.restype = wintypes.HANDLE
        digest = hashlib.sha256(os.path.abspath(os.path.join(folder, "session.lock")).lower().encode()).hexdigest()
        handle = wintypes.HANDLE(kernel.CreateSemaphoreW(None, 1, 1, f"Local\\dsh-session-lock-{digest}"))
        if not handle:
            raise ctypes.WinError(ctypes.get_last_error())
        try:
            if kernel.WaitForSingleObject(handle, 0) != 0:
                raise _held_by_dsh()
            try:
                yield
            finally:
                kernel.ReleaseSemaphore(handle, 1, None)
        finally:
            kernel.CloseHandle(handle)

else:
    import fcntl

    @contextmanager
    def lease(folder: str) -> Iterator[None]:
        """A lock file that we made is removed again, also if its folder has moved meanwhile."""
        name, directory = "session.lock", os.open(folder, os.O_RDONLY)
        is_ours = not os.path.exists(os.path.join(folder, name))
        lock = os.open(name, os.O_RDONLY | os.O_CREAT, 0o666, dir_fd=directory)
        try:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if not os.path.samestat(os.fstat(lock), os.stat(name, dir_fd=directory)):
                    raise _held_by_dsh()
            except (BlockingIOError, FileNotFoundError):
                raise _held_by_dsh() from None
            try:
                yield
            finally:
                if is_ours:
                    os.unlink(name, dir_fd=directory)
        finally:
            os.close(lock)
            os.close(directory)
