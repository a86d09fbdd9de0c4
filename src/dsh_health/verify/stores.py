"""Writes a sample session into each kind of store."""

import json
import sqlite3
import zipfile
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import zstandard

from dsh_health.detectors.sample import START_MS, Sample

_APPLICATION_ID = 0x44534850


def write_zstd(sample: Sample, folder: Path) -> None:
    compressor = zstandard.ZstdCompressor(write_checksum=True, write_content_size=False)
    _write(folder / "--sample--" / sample.id / "session.v4.jsonl.zstd", map(compressor.compress, sample.lines()))


def write_plain(sample: Sample, folder: Path) -> None:
    _write(folder / "--sample--" / sample.id / "session.jsonl", sample.lines())


def _write(path: Path, parts: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True)
    path.write_bytes(b"".join(parts))


def write_zip(sample: Sample, folder: Path) -> None:
    with zipfile.ZipFile(folder / f"dsh-session-{sample.id}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("session.v4.jsonl", b"".join(sample.lines()))


def write_sqlite(sample: Sample, folder: Path) -> None:
    with closing(sqlite3.connect(folder / "sessions.db")) as database, database:
        database.executescript(f"""
            PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = 17; PRAGMA synchronous = OFF;
            CREATE TABLE persistence_state AS SELECT 1 AS singleton, 'sample' AS store_id;
            CREATE TABLE sessions (id, version, created_at, cwd, parent_session, seed_length, origin,
                delegation_depth, agent_preset, incarnation, revision);
            CREATE TABLE events (session_id, seq, type, time, data, source_event_seqs, surface_op, ignorable);
        """)
        session = "INSERT INTO sessions VALUES (?, 0, ?, '/sample', NULL, NULL, NULL, 0, NULL, 'sample', 1)"
        database.execute(session, (sample.id, START_MS))
        rows = [
            (
                sample.id,
                event["seq"],
                event["type"],
                event["time"],
                zstandard.compress(json.dumps(event["data"]).encode()),
            )
            for event in sample.events
        ]
        database.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, NULL, NULL, NULL)", rows)
