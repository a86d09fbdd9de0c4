"""Reading and writing stored files so that neither a kill nor a second writer can damage one."""

import json
import time
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dsh_health.base.clock import now_ms
from dsh_health.base.errors import HealthError
from dsh_health.base.files import hand_over, write_atomic
from dsh_health.base.language import say
from dsh_health.verdict.project import private_folder


def now() -> str:
    """The present as stored files spell it: ISO 8601 in UTC, to the millisecond."""
    seconds, milliseconds = divmod(now_ms(), 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{milliseconds:03}Z"


def unix_ms(stamp: str) -> int:
    """A stored time as Unix milliseconds. ValueError if it is not ISO 8601."""
    from datetime import UTC, datetime

    moment = datetime.fromisoformat(stamp)
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def read_bytes(path: Path) -> bytes | None:
    """The file's content, or None if there is no such file. A file that cannot be read never counts as missing."""
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise HealthError(say("cannot read {path}: {strerror}", path=path, strerror=error.strerror)) from None


def as_utf8(content: bytes) -> bytes:
    """Text without its byte order mark. Windows PowerShell's `>` writes UTF-16."""
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace").encode()
    return content.removeprefix(BOM_UTF8)


def damaged(path: Path, cause: object) -> HealthError:
    return HealthError(
        say(
            "{path} is corrupt: {cause}. It was left as it is; repair it or restore it from version control",
            path=path,
            cause=cause,
        )
    )


def read_json(path: Path) -> Any:
    """The JSON object in a file, or None if there is no such file."""
    content = read_bytes(path)
    if content is None:
        return None
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise damaged(path, error) from None
    if not isinstance(document, dict):
        raise damaged(path, say("it does not hold a JSON object"))
    return document


def json_bytes(document: object, *, indent: int | None = None) -> bytes:
    """One JSON document and a newline. A lone surrogate, which UTF-8 cannot hold, becomes its JSON escape."""
    return (json.dumps(document, indent=indent, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def write_json(path: Path, document: object) -> None:
    write_atomic(path, json_bytes(document, indent=2))


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Hold the project's one write lock. It is not re-entrant, and the system frees it if the process dies."""
    from filelock import FileLock

    path = private_folder(root) / "lock"
    with FileLock(path):
        hand_over(path, path.parent)
        yield
