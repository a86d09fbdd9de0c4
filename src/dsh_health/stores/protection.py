"""Keeping what we write out of DSH's session stores."""

from collections.abc import Iterable
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.base.home import dsh_home
from dsh_health.base.language import say
from dsh_health.stores.recognition import SNIFFED_BYTES, generation, recognise


def require_outside_stores(path: Path, roots: Iterable[Path] = ()) -> None:
    """Refuse a place in any DSH's sessions folder, and a file that holds sessions, wherever it is."""
    target = path.resolve()
    named = [root if root.name == "sessions" else root / "sessions" for root in (dsh_home(), *roots)]
    stores = {store.resolve() for store in named if store.is_dir()}
    if any(folder in stores or _is_sessions_folder(folder) for folder in (target, *target.parents)):
        raise HealthError(say("{folder} is inside a DSH session store, which dsh-health never writes to.", folder=path))
    database = target.with_name(target.name.removesuffix("-wal").removesuffix("-shm")) if target.name else target
    if generation(target.name) is not None or _may_hold_sessions(database):
        raise HealthError(say("{path} may hold sessions, so it stays. Name another file.", path=path))


def _is_sessions_folder(folder: Path) -> bool:
    return folder.name == "sessions" and any(folder.glob("*/*/session*.jsonl*"))


def _may_hold_sessions(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return recognise(path.name, file.read(SNIFFED_BYTES)) not in ("other", "other-lines")
