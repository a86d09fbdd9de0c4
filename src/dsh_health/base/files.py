"""Writing a file so that a kill leaves the old one or the new one, never a part."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say


def write_atomic(path: Path, content: bytes) -> None:
    """Replace a file in one step, keeping its mode, owner and any link to it. Writers of one path must take turns."""
    target = Path(os.path.realpath(path))
    # One fixed name, so that the next write clears away what a killed writer left.
    draft = target.with_name(f".{target.name}.verdict-tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            with suppress(FileNotFoundError, PermissionError):
                replaced = target.stat()
                draft.chmod(stat.S_IMODE(replaced.st_mode))
                if sys.platform != "win32":  # or root would take a private file from its owner
                    os.chown(draft, replaced.st_uid, replaced.st_gid)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise HealthError(say("cannot write {path}: {strerror}", path=path, strerror=error.strerror)) from None
