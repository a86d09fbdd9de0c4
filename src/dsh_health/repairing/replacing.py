"""Putting a repaired log in place of its original, and back. These are the only writes to a session store."""

import hashlib
import json
import os
import sys
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.base.files import write_atomic
from dsh_health.base.home import state_folder
from dsh_health.base.language import say
from dsh_health.repairing.lease import lease
from dsh_health.stores.layout import is_project, store_around
from dsh_health.stores.recognition import generation


def apply(path: Path, original: bytes, target: Path, repaired: bytes) -> Path:
    """Gives the copy of the original. `target` is `path`, unless the log must also move."""
    with lease(str(path.parent)):
        _require_current(path)
        if path.read_bytes() != original:
            raise HealthError(say("The log changed while it was being repaired. Quit DSH and try again."))
        _require_room(path, target)
        backup = _backups_of(target) / f"{_digest(repaired)}.original"
        if (store := store_around(str(path))) and backup.resolve().is_relative_to(Path(store).resolve()):
            raise HealthError(say("The original would be kept inside the store. Set $DSH_HEALTH_STATE_DIR elsewhere."))
        backup.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomic(backup, original)
        write_atomic(backup.with_suffix(".json"), json.dumps({"path": str(path)}).encode())
        for folder in backup.parents[:3]:
            _flush_names(folder)
        _replace(path, target, repaired)
    return backup


def undo(path: Path) -> Path:
    """Gives the path of the original, which is back."""
    with lease(str(path.parent)):
        backup = _backups_of(path) / f"{_digest(path.read_bytes())}.original"
        if not backup.with_suffix(".json").exists():
            raise HealthError(_why_no_undo(path))
        _require_current(path)
        target = Path(json.loads(backup.with_suffix(".json").read_bytes())["path"])
        _require_room(path, target)
        _replace(path, target, backup.read_bytes())
        backup.with_suffix(".json").unlink()
        backup.unlink()
    return target


def _why_no_undo(path: Path) -> str:
    originals = sorted(_backups_of(path).glob("*.original"), key=os.path.getmtime)
    if not originals or originals[-1].read_bytes() == path.read_bytes():
        return say("No repair of this log has been applied, so there is nothing to undo.")
    return say(
        "The session has gone on since its repair, and undoing it would lose that. The original is {path}",
        path=originals[-1],
    )


def _backups_of(path: Path) -> Path:
    """By the session's folder, since DSH gives a converted log another name."""
    return state_folder() / "originals" / _digest(os.fsencode(os.path.normcase(os.path.realpath(path.parent))))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _require_current(path: Path) -> None:
    version = generation(path.name)
    for other in path.parent.iterdir() if version is not None else ():
        if (generation(other.name) or 0) > (version or 0):
            raise HealthError(say("The session has gone on in {path}, and DSH reads only that.", path=other))


def _require_room(path: Path, target: Path) -> None:
    stays_near = target.parent == path.parent or is_project(str(target.parent))
    is_taken = target.exists() if stays_near else any(target.parent.glob("session*.jsonl*"))
    if target != path and is_taken:
        raise HealthError(
            say("This log belongs at {target}, and another is there. Move one of them out of the store.", target=target)
        )


def _replace(path: Path, target: Path, content: bytes) -> None:
    """After each step the store holds the old content or the new one, whole."""
    write_atomic(path, content)
    target.parent.parent.mkdir(mode=0o700, exist_ok=True)
    if not (target.parent.exists() or is_project(str(path.parent)) or is_project(str(target.parent))):
        path = path.parent.rename(target.parent) / path.name  # with its older generations, which are as misplaced
    target.parent.mkdir(mode=0o700, exist_ok=True)
    path.rename(target)
    _flush_names(target.parent)


def _flush_names(folder: Path) -> None:
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
