"""Opening a SQLite database so that its folder stays exactly as it is.

A plain read-only connection to a WAL database creates or rewrites the `-wal` and `-shm` files beside it.
"""

import os
import sqlite3
from pathlib import Path

from dsh_health.stores.log import file_identity

Identity = tuple[int, int, int, int]


def files_identity(path: str) -> tuple[Identity | None, Identity | None]:
    """Of the database and of its write-ahead log."""
    path = os.path.realpath(path)
    return _identity(path), _identity(f"{path}-wal")


def _identity(path: str) -> Identity | None:
    try:
        return file_identity(os.stat(path))
    except FileNotFoundError:
        return None


def connect(path: str) -> sqlite3.Connection:
    path = os.path.realpath(path)  # SQLite keeps its companions beside the link's target
    if not os.path.exists(f"{path}-wal"):
        with open(path, "rb") as file:
            in_wal_mode = file.read(19)[18:] == b"\2"
        # With no write-ahead log there is no writer. The caller must notice if one starts and changes the file.
        return _open(path, "immutable=1" if in_wal_mode else "mode=ro")
    if os.path.exists(f"{path}-shm"):
        return _open(path, "mode=ro&readonly_shm=1")
    return _open_copy(path)


def _open(path: str, options: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{Path(path).as_uri()}?{options}", uri=True, timeout=10)


def _open_copy(path: str) -> sqlite3.Connection:
    """SQLite cannot read a write-ahead log without making its index, so it gets a private copy to do that in."""
    import shutil
    import tempfile

    folder = tempfile.TemporaryDirectory(prefix="dsh-health-")

    class Copy(sqlite3.Connection):
        def close(self) -> None:
            super().close()
            folder.cleanup()

    copy = os.path.join(folder.name, "store")
    for suffix in ("", "-wal"):
        shutil.copyfile(path + suffix, copy + suffix)
    return sqlite3.connect(copy, factory=Copy)
