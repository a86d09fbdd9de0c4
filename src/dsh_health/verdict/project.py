"""Where a project begins, and where verdict keeps its files in it."""

from pathlib import Path

from dsh_health.base.files import hand_over

DATA_FOLDER = ".verdict"
PRIVATE_FOLDER = f"{DATA_FOLDER}/local"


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
    folder = root / PRIVATE_FOLDER
    ignore = folder / ".gitignore"
    if not ignore.is_file() or not ignore.stat().st_size:
        folder.parent.mkdir(exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        ignore.write_bytes(b"*\n")
        for made in (folder.parent, folder, ignore):
            hand_over(made, root)
    return folder
