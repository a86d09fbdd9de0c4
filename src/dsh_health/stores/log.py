import os
from collections.abc import Sequence
from typing import Literal, NamedTuple

from dsh_health.summary import Summary, Unreadable

LARGE_BYTES = 8 << 20  # stored. Up to here, reading and diagnosing all of a log takes no noticeable time
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class Log(NamedTuple):
    """The stored form of one session."""

    kind: Literal["file", "zip", "sqlite"]
    path: str  # absolute
    member: str | None  # an archive's entry, or a database's session id
    size: int
    modified_ms: int
    identity: tuple[int | str, ...]  # changes whenever the log does

    @property
    def is_large(self) -> bool:
        """Enough to seek in it, and to keep its diagnosis even when it is asked for alone."""
        return self.kind == "file" and self.size > LARGE_BYTES

    @property
    def label(self) -> str:
        return self.path if self.member is None else f"{self.path}!{self.member}"


class Discovery(NamedTuple):
    logs: list[Log]  # the newest first
    unreadable: list[Unreadable]
    searched: list[str]
    notes: Sequence[str] = ()


class FileIdentity(NamedTuple):
    inode: int
    size: int
    modified_ns: int
    changed_ns: int


def file_identity(status: os.stat_result) -> tuple[int, int, int, int]:
    """The fields of FileIdentity, as the plain tuple that the cache can store."""
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def file_log(path: str) -> Log:
    return log_with(path, file_identity(os.stat(path)))


def log_with(path: str, identity: tuple[int, int, int, int]) -> Log:
    return tuple.__new__(Log, ("file", path, None, identity[1], identity[2] // 1_000_000, identity))


def log_of(summary: Summary) -> Log:
    """For reading a diagnosed session again."""
    member = summary["id"] if summary["store"] == "sqlite" else summary["member"]
    try:
        return file_log(summary["path"])._replace(kind=summary["store"], member=member)
    except OSError:  # reading it will name the cause
        return Log(summary["store"], summary["path"], member, 0, 0, ())


def unreadable(path: str, error: Exception) -> Unreadable:
    return {"path": path, "error": error.strerror if isinstance(error, OSError) and error.strerror else str(error)}
