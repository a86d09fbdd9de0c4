"""Which files are logs, by their names and first bytes."""

import re
from functools import lru_cache
from typing import Literal

from dsh_health.stores.log import ZSTD_MAGIC

SNIFFED_BYTES = 8192

_GENERATION = re.compile(r"session(?:\.v([1-9][0-9]*))?\.jsonl(?:\.zstd?)?")
_NOT_LOGS = (".lock", ".tmp", "-wal", "-shm", "-journal")
_EVENT = rb'"type"\s*:\s*"(?:session"|(?:turn|step|tool|user|assistant)/)'
_POSITION = rb'"(?:createdAt|seq)"\s*:'

Content = Literal["log", "zstd", "zip", "sqlite", "other-lines", "other"]


@lru_cache
def generation(name: str) -> int | None:
    """The format version in one of DSH's own file names."""
    match = _GENERATION.fullmatch(name)
    return int(match[1] or 0) if match else None


def is_never_a_log(name: str) -> bool:
    """DSH's locks and unfinished files, SQLite's companions, and what macOS adds to copies."""
    return name.endswith(_NOT_LOGS) or name.startswith("._")


def declares_session_store(start: bytes) -> bool:
    """By SQLite's application id, which outlasts damage to the bytes before it."""
    return start[68:72] == b"DSHP"


def is_export(name: str) -> bool:
    return name.startswith("dsh-session-") and name.endswith(".zip")


def recognise(name: str, start: bytes) -> Content:
    """A file that is named like a log is one even when it is in ruins, so that it gets reported."""
    if start.startswith(b"SQLite format 3\0") or declares_session_store(start):
        return "sqlite"
    if start.startswith(b"PK\3\4") or name.lower().endswith(".zip"):
        return "zip"
    if start.startswith(ZSTD_MAGIC):
        return "log" if ".jsonl" in name else "zstd"
    is_json = start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith((b"{", b"["))
    if (is_json or ".jsonl" in name) and re.search(_EVENT, start) and re.search(_POSITION, start):
        return "log"
    if name.endswith((".jsonl", ".jsonl.zst", ".jsonl.zstd", ".jsonl.gz")):
        return "other-lines" if is_json and generation(name) is None else "log"
    return "zstd" if name.endswith((".zst", ".zstd")) else "other"
