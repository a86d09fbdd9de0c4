"""The files of a project as git sees them, now or at a commit. Nothing here writes to the user's repository."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say

# A git hook sets these, and they would point a trial's git at the user's repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_CREDENTIAL_FILES = (".env", ".credentials.yaml")


class Tree(NamedTuple):
    folder: Path
    files: list[PurePosixPath]  # files and links, relative to the folder


def detached_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def git(folder: Path, *arguments: str, **environment: str) -> str:
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=detached_environment() | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError as error:
        raise HealthError(say("cannot run git: {strerror}", strerror=error.strerror)) from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()
        raise HealthError(say("git failed in {folder}: {cause}", folder=folder, cause=cause))
    return os.fsdecode(done.stdout)


def top_of(root: Path) -> Path:
    """Where DSH starts to look for instructions and skills."""
    return next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)


def commit_of(top: Path, ref: str) -> str:
    try:
        return git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").strip()
    except HealthError:
        raise HealthError(say("git knows no commit {ref!r} in {top}", ref=ref, top=top)) from None


def working_tree(top: Path) -> Tree:
    """Every file that git does not ignore, committed or not. A folder that is no repository may have a .gitignore."""
    if not shutil.which("git"):
        return whole_tree(top)
    return Tree(top, _without_credentials(_unignored(top)))


def _unignored(top: Path) -> Iterator[PurePosixPath]:
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if (top / ".git").exists():
        names = git(top, *listing)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            git(Path(scratch), "init", "--quiet", "--bare")
            names = git(top, f"--git-dir={scratch}", "--work-tree=.", *listing)
    for name in filter(None, names.split("\0")):
        path = top / name
        if path.is_symlink() or path.is_file():
            yield PurePosixPath(name)
        elif (path / ".git").exists():  # a submodule
            yield from (name / inner for inner in _unignored(path))


def committed_tree(top: Path, ref: str, folder: Path) -> Tree:
    """Check a commit out into `folder`, through an index of its own."""
    index = {"GIT_INDEX_FILE": f"{folder}.index"}
    folder.mkdir()
    git(top, "-c", "core.splitIndex=false", "read-tree", commit_of(top, ref), **index)
    git(top, "checkout-index", "--all", f"--prefix={folder.as_posix()}/", **index)
    return whole_tree(folder)


def whole_tree(folder: Path, skipping: tuple[str, ...] = ()) -> Tree:
    """Every file and link below `folder`. Links are not followed."""

    def walk(inner: PurePosixPath) -> Iterator[PurePosixPath]:
        for path in (folder / inner).iterdir():
            if path.name in (".git", *skipping):
                continue
            if path.is_symlink() or path.is_file():
                yield inner / path.name
            elif path.is_dir():
                yield from walk(inner / path.name)

    return Tree(folder, _without_credentials(walk(PurePosixPath())))


def _without_credentials(files: Iterator[PurePosixPath]) -> list[PurePosixPath]:
    return sorted({file for file in files if file.name not in _CREDENTIAL_FILES})


def stays_inside(path: Path, folder: Path) -> bool:
    """Whether `path`, with every link followed, is in `folder` and is no credential file."""
    real = Path(os.path.realpath(path))
    return real.is_relative_to(os.path.realpath(folder)) and real.name not in _CREDENTIAL_FILES
