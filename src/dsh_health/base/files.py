"""Writing a file so that a kill leaves the old one or the new one, never a part."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say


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


def hand_over(path: Path, model: Path) -> bool:
    """Give `path` the owner of `model`, if this user may. What root makes in a project must not lock its owner out."""
    if sys.platform != "win32":
        status = model.stat()
        try:
            os.chown(path, status.st_uid, status.st_gid, follow_symlinks=False)
        except OSError:
            return False
    return True
