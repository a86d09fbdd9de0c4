"""Small made-up sessions whose diagnosis is known, for `verify`."""

import json
import sqlite3
import zipfile
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, Self

import zstandard

TOKENS_A_STEP = 1110
_START_MS = 1_791_979_200_000
_APPLICATION_ID = 0x44534850
_MODEL = {"kind": "model", "provider": "deepseek-official", "model": "deepseek-flash"}


class Sample:
    """One turn of a session, in format v4 or v0."""

    def __init__(self, id: str, version: int = 4) -> None:
        self.id, self.version, self.steps = id, version, 0
        self.events: list[dict[str, Any]] = []
        self.event("turn/start", turn=1)
        self.event("user/message", content=_text("Fix the build."), source={"kind": "user"}, role="user")

    def event(self, type: str, **data: object) -> Self:
        seq = len(self.events)
        self.events.append({"type": type, "seq": seq, "time": _START_MS + 1000 * seq, "data": data})
        return self

    def step(self, command: str = "", output: str = "", *, error: str = "", text: str = "", prompt: int = 100) -> Self:
        """A request, and a shell call if there is a `command`. `prompt` counts the tokens that missed the cache."""
        self.steps += 1
        place = {"turn": 1, "step": self.steps}
        usage = {"inputTokens": prompt, "cacheReadTokens": 1000, "outputTokens": 10}
        self.event("step/start", **place)
        message = {"role": "assistant", "content": _text(text), "source": _MODEL}
        self.event("assistant/message", **place, message=message, usage=usage)
        if command:
            call_id = f"call-{self.steps}"
            self.event("tool/call", **place, callId=call_id, name="bash", arguments=json.dumps({"command": command}))
            outcome = {"toolCallId": call_id, "content": _text(output), "isError": bool(error)}
            body = outcome if self.version else {"content": [{"type": "tool-result", **outcome}]}
            failure = {"error": {"name": "ToolError", "code": error}} if error else {}
            self.event(
                "tool/result", **place, message={"source": {"kind": "tool", "callId": call_id}, **body}, **failure
            )
        return self.event("step/end", **place)

    def end(self, kind: str = "completed", **details: object) -> Self:
        return self.event("turn/end", turn=1, reason={"kind": kind, **details})

    def lines(self) -> list[bytes]:
        header = {"type": "session", "version": self.version, "id": self.id, "createdAt": _START_MS, "cwd": "/sample"}
        return [json.dumps(row).encode() + b"\n" for row in (header, *self.events)]


def _text(text: str) -> list[dict[str, str]]:
    return [{"type": "text", "text": text}]


_NAMES = (
    "lexer",
    "parser",
    "linker",
    "cache",
    "router",
    "mailer",
    "search",
    "ledger",
    "upload",
    "theme",
    "queue",
    "audit",
)


def healthy(sample: Sample) -> Sample:
    for name in _NAMES:
        sample.step(f"cat {name}.c", f"int {name}(void);")
    return sample.end()


def _repeat(sample: Sample) -> Sample:
    for _ in _NAMES:
        sample.step("make", "cc: not found\n[exit code: 2]")
    return sample.end()


def _oscillation(sample: Sample) -> Sample:
    for _ in _NAMES:
        sample.step("git switch new", "Switched to new").step("git switch old", "Switched to old")
    return sample.end()


def _drift(sample: Sample) -> Sample:
    for count in range(len(_NAMES)):
        sample.step(
            "make install" + "".join(f" --with-{name}" for name in _NAMES[:count]), "cc: not found\n[exit code: 2]"
        )
    return sample.end()


def _stuck(sample: Sample) -> Sample:
    for position in "012345203154410523351402524031130425":
        name = _NAMES[int(position)]
        sample.step(f"cat {name}.c", f"int {name}(void);")
    return sample.end()


def _tool_errors(sample: Sample) -> Sample:
    for name in _NAMES:
        sample.step(f"{name} --check", f"Error: the {name} refused its arguments", error="INVALID_ARGS")
    return sample.end()


def _token_cost(sample: Sample) -> Sample:
    for count, name in enumerate(_NAMES * 3):
        sample.step(f"cat {name}/{count}.c", f"int {name}_{'x' * count}(void);", prompt=400_000 + 1000 * count)
    return sample.end()


def _compaction_failure(sample: Sample) -> Sample:
    for name in _NAMES:
        sample.event("compaction/start", compactionId=name, turn=1)
        sample.event("compaction/end", compactionId=name, turn=1, error="the summary request failed")
        sample.step(f"cat {name}.c", f"int {name}(void);")
    return sample.end()


# For each detector: a kind of alarm, and a session that must raise it.
FAULTS: dict[str, dict[str, Callable[[Sample], Sample]]] = {
    "oscillation": {"repeat": _repeat, "oscillation": _oscillation},
    "drift": {"drift": _drift},
    "stuck": {"stuck": _stuck},
    "tools": {"tool-errors": _tool_errors},
    "tokens": {"token-cost": _token_cost},
    "compaction": {"compaction-failure": _compaction_failure},
}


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
        database.execute(session, (sample.id, _START_MS))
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
