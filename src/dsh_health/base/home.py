import os
from pathlib import Path


def dsh_home() -> Path:
    """DSH's home folder, by DSH's own rule."""
    return Path(os.path.expanduser(os.environ.get("DSH_HOME", "").strip() or "~/.dsh")).absolute()
