"""The files of a project as git sees them, now or at a commit. Nothing here writes to the user's repository."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say

# A git hook sets these, and they would point a trial's git at the user's repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_CREDENTIAL_FILES = (".env", ".credentials.yaml")


class Listing(NamedTuple):
    folder: Path
    files: list[PurePosixPath]  # files and links, relative to the folder
    absent: Sequence[PurePosixPath] = ()  # submodules of a commit that have not been fetched


def detached_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def git(folder: Path, *arguments: str, **environment: str) -> str:
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", *arguments],  # or git would run what the repository's settings name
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


def working_tree(top: Path) -> Listing:
    """Every file that git does not ignore, committed or not. A folder that is no repository may have a .gitignore."""
    if not shutil.which("git"):
        return whole_tree(top)
    return Listing(top, _without_credentials(_unignored(top)))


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


def committed_tree(top: Path, ref: str, folder: Path) -> Listing:
    """Check a commit out into `folder`, with each submodule as that commit has it."""
    repository = Path(git(top, "rev-parse", "--absolute-git-dir").rstrip("\n"))
    absent = [
        PurePosixPath(path.relative_to(folder).as_posix())
        for path in _check_out(repository, top, commit_of(top, ref), folder)
    ]
    return whole_tree(folder)._replace(absent=absent)


def _check_out(repository: Path, working: Path, commit: str, folder: Path) -> list[Path]:
    """Through an index of its own. Returns the folders of the submodules whose commits are not on this machine."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        run = partial(git, folder, f"--git-dir={repository}", "--work-tree=.", GIT_INDEX_FILE=f"{scratch}/index")
        run("-c", "core.splitIndex=false", "read-tree", commit)
        run("checkout-index", "--all")
        links = re.findall(r"(?:^|\0)160000 (\w+) 0\t([^\0]+)", run("ls-files", "-z", "--stage"))
    absent = []
    for pinned, path in links:
        # A submodule that has since been moved or removed is still kept, under its name.
        for source in (working / path / ".git", repository / "modules" / _submodule_name(folder, path)):
            with suppress(HealthError):
                inner = git(folder, "rev-parse", "--resolve-git-dir", str(source)).rstrip("\n")
                absent += _check_out(Path(inner), working / path, pinned, folder / path)
                break
        else:
            absent.append(folder / path)
    return absent


def _submodule_name(folder: Path, path: str) -> str:
    with suppress(HealthError):
        settings = git(folder, "config", "-z", "--file=.gitmodules", "--list")
        if found := re.search(rf"submodule\.([^\0]+)\.path\n{re.escape(path)}\0", settings):
            return found[1]
    return path


def whole_tree(folder: Path, skipping: tuple[str, ...] = ()) -> Listing:
    """Every file and link below `folder`. Links are not followed."""

    def walk(inner: PurePosixPath) -> Iterator[PurePosixPath]:
        for path in (folder / inner).iterdir():
            if path.name in (".git", *skipping):
                continue
            if path.is_symlink() or path.is_file():
                yield inner / path.name
            elif path.is_dir():
                yield from walk(inner / path.name)

    return Listing(folder, _without_credentials(walk(PurePosixPath())))


def _without_credentials(files: Iterator[PurePosixPath]) -> list[PurePosixPath]:
    return sorted({file for file in files if file.name not in _CREDENTIAL_FILES})


def stays_inside(path: Path, folder: Path) -> bool:
    """Whether `path`, with every link followed, is in `folder` and is no credential file."""
    real = Path(os.path.realpath(path))
    return real.is_relative_to(os.path.realpath(folder)) and real.name not in _CREDENTIAL_FILES
