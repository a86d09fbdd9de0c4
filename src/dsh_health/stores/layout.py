"""Where DSH expects a log: STORE/--project--/id/session.vN.jsonl.zstd."""

import os
import re
from functools import lru_cache

from dsh_health.base.language import Message, defer

_PROJECT = re.compile(r"--.+--|_no-cwd")
_LOG_NAME = re.compile(r"session(?:\.v[1-9][0-9]*)?\.jsonl(?:\.zstd)?")
_UNSAFE = re.compile(r"[^A-Za-z0-9._-]")
_LONGEST_PROJECT_KEY = 251


def store_around(path: str) -> str | None:
    """The sessions folder, if `path` is a place where DSH would come upon a log."""
    folder, name = os.path.split(path)
    project = os.path.dirname(folder)
    if _LOG_NAME.fullmatch(name) and (is_project(project) or os.path.basename(os.path.dirname(project)) == "sessions"):
        return os.path.dirname(project)
    return project if is_project(folder) and name.endswith((".jsonl", ".jsonl.zstd")) else None


def is_project(folder: str) -> bool:
    return bool(_PROJECT.fullmatch(os.path.basename(folder)))


def place_in_store(session_id: str, cwd: str | None, version: int, *, is_compressed: bool) -> str:
    """Relative to the sessions folder."""
    folder = "~002E" * len(session_id) if session_id in (".", "..") else _escaped(session_id)
    name = f"session{f'.v{version}' if version else ''}.jsonl{'.zstd' * is_compressed}"
    return f"{project_folder(cwd)}{os.sep}{folder}{os.sep}{name}"


@lru_cache(maxsize=1024)
def project_folder(cwd: str | None) -> str:
    if cwd is None:
        return "_no-cwd"
    key = _escaped(re.sub(r"[/\\:]+", "-", cwd)).lstrip("-")
    return f"--{key[:_LONGEST_PROJECT_KEY] or 'root'}--"


def rightful_path(path: str, session_id: str, cwd: str | None, version: int) -> str | None:
    """Where a log belongs, if it lies in a store and elsewhere than its header says."""
    place = place_in_store(session_id, cwd, version, is_compressed=path.endswith(".zstd"))
    if path.endswith(place) or (store := store_around(path)) is None:
        return None
    rightful = os.path.join(store, place)
    is_same_file = os.path.exists(rightful) and os.path.samefile(path, rightful)  # by a link, or in another case
    return None if is_same_file else rightful


def misplaced() -> Message:
    return defer("Its path disagrees with its header, which hides every session in that store from DSH.")


def plain_among_compressed(path: str) -> Message:
    return defer("A plain log among compressed ones hides every session in its store from DSH: {path}", path=path)


def _escaped(name: str) -> str:
    return _UNSAFE.sub(_as_code_units, name)


def _as_code_units(character: re.Match[str]) -> str:
    return "~" + character[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()
