import os
from pathlib import Path


def dsh_home() -> Path:
    """DSH's home folder, by DSH's own rule."""
    return Path(os.path.expanduser(os.environ["DSH_HOME"].strip() if is_home_chosen() else "~/.dsh")).absolute()


def is_home_chosen() -> bool:
    return bool(os.environ.get("DSH_HOME", "").strip())


def desktop_homes() -> list[Path]:
    """Where the community's desktop app keeps a DSH home of its own, on Windows and on macOS."""
    folders = (os.environ.get("APPDATA") or "~/AppData/Roaming", "~/Library/Application Support")
    return [Path(os.path.expanduser(folder), "dsh-desktop", "harness").absolute() for folder in folders]


def state_folder() -> Path:
    """For what dsh-health must keep, outside any project and any store."""
    from platformdirs import user_state_path

    return Path(os.environ.get("DSH_HEALTH_STATE_DIR") or user_state_path("dsh-health", appauthor=False)).absolute()
