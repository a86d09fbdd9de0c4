"""What each shell guard gave when it last ran for this user, for the views that may not run it."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.verdict.files import json_bytes, now, read_json, write_json
from dsh_health.verdict.outcomes import Result
from dsh_health.verdict.project import PRIVATE_FOLDER


def _path(root: Path, command: str) -> Path:
    """By command, so that one that was corrected has no result yet."""
    return root / PRIVATE_FOLDER / "guards" / f"{hashlib.sha256(json_bytes(command)).hexdigest()[:16]}.json"


def remember(root: Path, results: Mapping[str, Result]) -> None:
    """Call this with the project's lock held."""
    for command, result in results.items():
        if result.outcome != "not-run":
            write_json(_path(root, command), result._replace(at=now())._asdict())


def last_run(root: Path, command: str) -> Result | None:
    with suppress(HealthError, TypeError):
        return Result(**read_json(_path(root, command)))
    return None
