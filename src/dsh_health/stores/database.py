"""DSH's SQLite session stores, schemas 15 and 17."""

import json
import os
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.stores.log import Log
from dsh_health.stores.read_only import connect, files_identity

if TYPE_CHECKING:
    from dsh_health._decoder import LogReader

SESSION_STORE = 0x44534850
SEGMENT_STORE = 0x44535043
SEARCH_INDEX = 0x44534851
SCHEMAS = (15, 17)

Record = tuple[Any, ...]
T = TypeVar("T")

_HEADER_COLUMNS = {
    "version": "version",
    "id": "id",
    "createdAt": "created_at",
    "cwd": "cwd",
    "parentSession": "parent_session",
    "seedLength": "seed_length",
    "origin": "origin",
    "delegationDepth": "delegation_depth",
    "agentPreset": "agent_preset",
}
_EVENT_COLUMNS = "seq, type, time, data, surface_op, ignorable"
_SOURCE_COLUMNS = ", source_event_seqs, typeof(source_event_seqs) = 'text'"
_LAST_TIME = "(SELECT time FROM events WHERE session_id = id ORDER BY seq DESC LIMIT 1)"
# One step in the index for each session, where DISTINCT might walk every event.
_EVENT_OWNERS = """
WITH RECURSIVE owners(id) AS (
    SELECT min(session_id) FROM events
    UNION SELECT (SELECT min(session_id) FROM events WHERE session_id > id) FROM owners
) SELECT id FROM owners WHERE id IS NOT NULL"""
# SQLite's messages quote a damaged schema, which then may not be UTF-8.
_FAILURES = (sqlite3.Error, UnicodeDecodeError)
_ATTEMPTS = 20
_ROWS_AT_ONCE = 128
_LOST_ROWS: Record = (None,) * 6

# sqlite3 gives up the GIL for every row, so two threads that fetch at once mostly wait for each other.
_fetching = threading.RLock()


class Database:
    def __init__(self, path: str) -> None:
        self._path = path
        self._connect()

    def _connect(self) -> None:
        self._connection, self._unlocked_as = connect(self._path)
        self._connection.text_factory = bytes  # the decoder takes UTF-8, valid or not

    def was_overtaken(self) -> bool:
        """Whether a writer came after we opened without locks, and has changed pages under us."""
        return self._unlocked_as is not None and files_identity(self._path)[0] != self._unlocked_as

    def consistently(self, read: Callable[[], T]) -> T:
        """What `read` gives, or raises, when no writer overtakes it."""
        for _ in range(_ATTEMPTS):
            try:
                result = read()
            except (*_FAILURES, HealthError):
                if not self.was_overtaken():
                    raise
            else:
                if not self.was_overtaken():
                    return result
            self.close()
            self._connect()
        raise HealthError(say("the database kept changing while it was read"))

    def close(self) -> None:
        self._connection.close()

    def pragma(self, name: str) -> int:
        return int(self._connection.execute(f"PRAGMA {name}").fetchone()[0])

    def sessions(self) -> list[Record]:
        """Events whose session has lost its row are a session too, like a log without its header."""
        query = "SELECT id, incarnation, revision, coalesce({}, created_at) FROM sessions"
        try:
            owners = [owner for (owner,) in self._connection.execute(_EVENT_OWNERS)]
            listed = self._connection.execute(query.format(_LAST_TIME)).fetchall()
        except sqlite3.DatabaseError:  # damaged events must not hide the list
            return self._connection.execute(query.format("NULL")).fetchall()
        known = {row[0] for row in listed}
        return listed + [(owner, None, None, None) for owner in owners if owner not in known]

    def header(self, session: str) -> bytes:
        """The session's row as the header line of a log."""
        query = f"SELECT {', '.join(_HEADER_COLUMNS.values())} FROM sessions WHERE id = ?"
        row = self._connection.execute(query, (session,)).fetchone()
        if row is None:
            if self._connection.execute("SELECT 1 FROM events WHERE session_id = ? LIMIT 1", (session,)).fetchone():
                return b""
            raise HealthError(say("the session is no longer in the database"))
        return json.dumps({"type": "session", **dict(zip(_HEADER_COLUMNS, row, strict=True))}, default=_text).encode()

    def rows(self, session: str, first_seq: int = 0, *, sources: bool = False) -> Iterator[Record]:
        """Damage may end the rows early, with or without an error, so what is left is fetched from the other end."""
        columns = _EVENT_COLUMNS + _SOURCE_COLUMNS * sources
        query = f"SELECT {columns} FROM events WHERE session_id = ? AND seq > ? ORDER BY seq"
        return chain.from_iterable(self._from_both_ends(query, session, first_seq - 1))

    def _from_both_ends(self, query: str, session: str, last_seq: int) -> Iterator[list[Record]]:
        for rows in self._until_damage(query, session, last_seq):
            last_seq = last_seq if rows[-1] is _LOST_ROWS else rows[-1][0]
            yield rows
        yield list(chain.from_iterable(self._until_damage(f"{query} DESC", session, last_seq)))[::-1]

    def _until_damage(self, query: str, *parameters: object) -> Iterator[list[Record]]:
        rows: list[Record] = []
        try:
            cursor = self._connection.execute(query, parameters)
            while True:
                rows.extend(islice(cursor, _ROWS_AT_ONCE))  # unlike fetchmany, this keeps the rows before an error
                if not rows:
                    return
                yield rows
                rows = []
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_CORRUPT:
                raise
            if rows:
                yield rows
            yield [_LOST_ROWS]

    def read(self, member: str, new_reader: Callable[[], "LogReader"], most_bytes: int) -> "LogReader":
        """A header is a row of its own, so any limit on bytes means that alone."""

        def read_once() -> "LogReader":
            reader = new_reader()
            rows = self.rows(member, sources=reader.keeps_structure) if most_bytes == sys.maxsize else ()
            reader.read_rows(self.header(member), rows)
            return reader

        with _explained():
            return self.consistently(read_once)


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        raise HealthError(say("SQLite cannot read it: {error}", error=error)) from error


@contextmanager
def open_store(path: str) -> Iterator[Database]:
    with _fetching, _explained(), closing(Database(path)) as database:
        yield database


def list_sessions(path: str, *, skip_foreign: bool = False) -> list[Log] | None:
    """`skip_foreign` gives None for other programs' databases, which a DSH home has plenty of."""
    with open(path, "rb") as file:
        declared = int.from_bytes(file.read(72)[68:])
    # The id of a young store may be only in its write-ahead log.
    if (
        skip_foreign
        and declared not in (SESSION_STORE, SEGMENT_STORE)
        and (declared or files_identity(path)[1] is None)
    ):
        return None
    with open_store(path) as database:
        application, schema = database.pragma("application_id"), database.pragma("user_version")
        if skip_foreign and application not in (SESSION_STORE, SEGMENT_STORE):
            return None
        if application != SESSION_STORE or schema not in SCHEMAS:
            raise HealthError(_refusal(application, schema))
        sessions = database.consistently(database.sessions)
    share = os.path.getsize(path) // max(1, len(sessions))
    return [
        Log(
            "sqlite",
            path,
            _text(session),
            share,
            time if isinstance(time, int) else 0,
            (_text(incarnation), _text(revision)),
        )
        for session, incarnation, revision, time in sessions
    ]


def _refusal(application: int, schema: int) -> str:
    if application == SESSION_STORE:
        return say("a DSH session store of schema {schema}; only schemas 15 and 17 can be read", schema=schema)
    if application == SEGMENT_STORE:
        return say(
            "DSH's unreleased segment store (schema {schema}), which cannot be read; export its sessions as ZIP",
            schema=schema,
        )
    if application == SEARCH_INDEX:
        return say("DSH's search index, not a session store")
    return say(
        "not a DSH session store (application_id {application:#x}, user_version {schema})",
        application=application,
        schema=schema,
    )
