"""Reading and writing stored files so that neither a kill nor a second writer can damage one."""

import json
import os
import stat
import time
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from dsh_health.base.clock import now_ms
from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.project import hand_over, private_folder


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


def write_atomic(path: Path, content: bytes) -> None:
    """Replace a file, keeping its mode, its owner and any link to it. Writers of one path must take turns."""
    target = Path(os.path.realpath(path))
    # One fixed name, so that the next write clears away what a killed writer left.
    draft = target.with_name(f".{target.name}.verdict-tmp")
    try:
        _make_folders(target.parent)
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            is_twin = _make_like(draft, target)
            _write_through(file, content)
        if is_twin:
            draft.replace(target)
        else:
            # Only the file itself has its hard links and owner. The draft has shown that there is room.
            with target.open("r+b") as file:
                _write_through(file, content)
            draft.unlink()
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise HealthError(say("cannot write {path}: {strerror}", path=path, strerror=error.strerror)) from None


def _make_folders(folder: Path) -> None:
    if not folder.is_dir():
        _make_folders(folder.parent)
        folder.mkdir(exist_ok=True)
        hand_over(folder, folder.parent)


def _make_like(draft: Path, target: Path) -> bool:
    """Whether the draft can now take the target's place with nothing lost."""
    if not target.exists():
        hand_over(draft, draft.parent)
        return True
    status = target.stat()
    draft.chmod(stat.S_IMODE(status.st_mode))
    return hand_over(draft, target) and status.st_nlink == 1


def _write_through(file: BinaryIO, content: bytes) -> None:
    file.write(content)
    file.truncate()
    file.flush()
    os.fsync(file.fileno())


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
