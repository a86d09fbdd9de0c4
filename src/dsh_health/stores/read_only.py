"""Opening a SQLite database so that its folder stays exactly as it is.

A plain read-only connection to a WAL database creates or rewrites the `-wal` and `-shm` files beside it.
"""

import os
import sqlite3
import time
from contextlib import ExitStack
from pathlib import Path

from dsh_health.stores.log import file_identity

Identity = tuple[int, int, int, int]

_ATTEMPTS = 20
_PAUSE_S = 0.005


def files_identity(path: str) -> tuple[Identity | None, Identity | None]:
    """Of the database and of its write-ahead log."""
    path = os.path.realpath(path)
    return _identity(path), _identity(f"{path}-wal")


def _identity(path: str) -> Identity | None:
    try:
        return file_identity(os.stat(path))
    except FileNotFoundError:
        return None


def connect(path: str) -> tuple[sqlite3.Connection, Identity | None]:
    """With the identity that the database must keep, if no lock holds writers off.

    A writer that opens or closes the store makes or deletes its companions, so an attempt may find them half there.
    """
    path = os.path.realpath(path)  # SQLite keeps its companions beside the link's target
    for _ in range(_ATTEMPTS):
        try:
            return _attempt(path)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
                raise
        except FileNotFoundError:
            pass
        time.sleep(_PAUSE_S)
    return _attempt(path)


def _attempt(path: str) -> tuple[sqlite3.Connection, Identity | None]:
    database, write_ahead_log = files_identity(path)
    if write_ahead_log is None:
        with open(path, "rb") as file:
            in_wal_mode = file.read(19)[18:] == b"\2"
        # With no write-ahead log there is no writer. The caller must notice if one starts and changes the file.
        return (_open(path, "immutable=1"), database) if in_wal_mode else (_open(path, "mode=ro"), None)
    if os.path.exists(f"{path}-shm"):
        connection = _open(path, "mode=ro&readonly_shm=1")
        with ExitStack() as on_failure:
            on_failure.callback(connection.close)
            connection.execute("PRAGMA user_version")  # from its first read on, a connection keeps the companions alive
            on_failure.pop_all()
        return connection, None
    return _open_copy(path), database


def _open(path: str, options: str) -> sqlite3.Connection:
    uri = Path(path).as_uri()
    if not uri.startswith("file:///"):  # a Windows share: SQLite wants its server in the path, not as the URI's host
        uri = uri.replace("file://", "file:////", 1)
    return sqlite3.connect(f"{uri}?{options}", uri=True, timeout=10)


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
