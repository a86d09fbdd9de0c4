"""Which shell commands this user has approved on this machine.

Commands come from files that anyone can commit, so the approvals live outside every project.
"""

import hashlib
import json
from pathlib import Path

from dsh_health.base.home import state_folder


def _token(root: Path, command: str) -> Path:
    return state_folder() / "approved" / hashlib.sha256(json.dumps([str(root.resolve()), command]).encode()).hexdigest()


def approve(root: Path, command: str) -> None:
    """Let exactly this command run in this project from now on, with nobody watching."""
    token = _token(root, command)
    token.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    token.touch()


def is_approved(root: Path, command: str) -> bool:
    return _token(root, command).is_file()
