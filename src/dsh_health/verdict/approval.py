"""Which shell commands this user has approved on this machine.

Commands come from files that anyone can commit, so the approvals live outside every project.
"""

import hashlib
import json
import os
from pathlib import Path


def _token(root: Path, command: str) -> Path:
    from platformdirs import user_state_path

    state = Path(os.environ.get("DSH_HEALTH_STATE_DIR") or user_state_path("dsh-health", appauthor=False))
    return state / "approved" / hashlib.sha256(json.dumps([str(root.resolve()), command]).encode()).hexdigest()


def approve(root: Path, command: str) -> None:
    """Let exactly this command run in this project from now on, with nobody watching."""
    token = _token(root, command)
    token.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    token.touch()


def is_approved(root: Path, command: str) -> bool:
    return _token(root, command).is_file()
