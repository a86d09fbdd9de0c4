"""Where a project begins, and where verdict keeps its files in it."""

import os
import sys
from pathlib import Path

DATA_FOLDER = ".verdict"


def find_root(start: Path | None = None) -> Path:
    """The nearest folder from `start` upward that has verdict's files or is a git work tree, else `start`."""
    here = (start or Path.cwd()).resolve()
    folders = [here, *here.parents]
    # The npm tool leaves an empty data folder wherever it is run, so an empty one is the weakest sign.
    for folder in folders:
        if (folder / ".git").exists() or any((folder / DATA_FOLDER).glob("*")):
            return folder
    return next((folder for folder in folders if (folder / DATA_FOLDER).is_dir()), here)


def private_folder(root: Path) -> Path:
    """A folder of the project that only this user can read and that git ignores. It is made if need be."""
    folder = root / DATA_FOLDER / "local"
    ignore = folder / ".gitignore"
    if not ignore.is_file() or not ignore.stat().st_size:
        folder.parent.mkdir(exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        ignore.write_bytes(b"*\n")
        for made in (folder.parent, folder, ignore):
            hand_over(made, root)
    return folder


def hand_over(path: Path, model: Path) -> bool:
    """Give `path` the owner of `model`, if this user may. What root makes in a project must not lock its owner out."""
    if sys.platform != "win32":
        status = model.stat()
        try:
            os.chown(path, status.st_uid, status.st_gid, follow_symlinks=False)
        except OSError:
            return False
    return True
