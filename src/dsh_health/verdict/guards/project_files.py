"""A project's files, seen alike on every platform: names match by exact case, and git decides what belongs."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.patterns import fixed_folder
from dsh_health.verdict.project import DATA_FOLDER

_NOT_THE_PROJECTS = frozenset({".git", DATA_FOLDER, "node_modules"})
_GIT_SECONDS = 60
_SUBMODULE_MODE = "160000"


class Listing(NamedTuple):
    names: list[str]
    closed: dict[str, str]  # the folders that could not be looked into, each with a final slash, and why


class ProjectFiles:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._entries: dict[Path, set[str]] = {}

    def locate(self, relative: str) -> Path | None:
        """The entry on disk with exactly this path, if there is one."""
        path = self.root
        for name in relative.removeprefix("./").rstrip("/").split("/"):
            if name not in self._entries_of(path):
                return None
            path /= name
        return path

    def _entries_of(self, folder: Path) -> set[str]:
        if folder not in self._entries:
            self._entries[folder] = set(os.listdir(folder)) if folder.is_dir() else set()
        return self._entries[folder]

    def file(self, relative: str) -> Path | None:
        path = self.locate(relative)
        return path if path and path.is_file() else None

    def misspelling(self, pattern: str, patterns: Sequence[str] = ()) -> str | None:
        """Says so if the pattern's folder is not there, while one with nearly its name is, which no pattern names."""
        parent = self.root
        for name in fixed_folder(pattern).split("/")[:-1]:
            if name not in self._entries_of(parent):
                named = {part for each in patterns for part in each.split("/")}
                for other in sorted(self._entries_of(parent) - named):
                    if _is_one_slip_apart(name.lower(), other.lower()) and (parent / other).is_dir():
                        return say("there is no folder {name}/; is {other}/ meant?", name=name, other=other)
                return None
            parent /= name
        return None

    @cached_property
    def in_git(self) -> bool:
        return any((folder / ".git").exists() for folder in (self.root, *self.root.parents))

    def is_left_out(self, relative: str) -> bool:
        """Whether the project has this path, which a sparse checkout keeps off the disk."""
        git = self.root / ".git"
        if not git.is_file() and not (git / "info" / "sparse-checkout").exists():
            return False
        folder = relative.removeprefix("./").rstrip("/") + "/"
        return not self.locate(relative) and any(f"{name}/".startswith(folder) for name in self.own.names)

    @cached_property
    def own(self) -> Listing:
        """The project's own files, with its submodules': neither ignored by git, nor installed packages, nor ours."""
        if not self.in_git:
            return self.on_disk
        names, closed = self._listed("", committed=False)
        return Listing([name for name in names if _NOT_THE_PROJECTS.isdisjoint(name.split("/"))], closed)

    @cached_property
    def committed(self) -> Listing:
        """What HEAD holds, or is staged."""
        return self._listed("", committed=True)

    @cached_property
    def on_disk(self) -> Listing:
        """With the files that git ignores, but without installed packages."""
        listing = Listing([], {})

        def relative(folder: str) -> str:
            return f"{Path(folder).relative_to(self.root).as_posix()}/".removeprefix("./")

        def refused(error: OSError) -> None:
            listing.closed[relative(error.filename)] = str(error.strerror)

        for folder, folders, names in os.walk(self.root, onerror=refused):
            if "pyvenv.cfg" in names and relative(folder):
                folders.clear()
            else:
                folders[:] = sorted(set(folders) - _NOT_THE_PROJECTS)
                listing.names.extend(map(relative(folder).__add__, sorted(names)))
        return listing

    def _listed(self, folder: str, *, committed: bool) -> Listing:
        """Of the repository at `folder`, which is empty for the root and else ends with a slash."""
        options = [] if committed else ["--deleted", "--others", "--exclude-standard"]
        lines, warnings = self._git(folder, "ls-files", "-z", "-t", "--stage", *options)
        closed = {folder + name: why for name, why in re.findall("could not open directory '(.*)': (.*)", warnings)}
        names: dict[str, bool] = {}
        for line in lines:
            facts, _, name = ("?", "", line[2:]) if line[0] == "?" else line.partition("\t")
            if _SUBMODULE_MODE in facts[:8] or name.endswith("/"):
                inner = f"{folder}{name.rstrip('/')}/"
                if (self.root / inner / ".git").exists():
                    listing = self._listed(inner, committed=committed)
                    names |= dict.fromkeys(listing.names, True)
                    closed |= listing.closed
                else:
                    closed[inner] = say("the submodule is not checked out")
            else:
                names[folder + name] = facts[0] != "R"
        if committed:
            in_head, _ = self._git(folder, "ls-tree", "-z", "-r", "--name-only", "HEAD", unless="object name HEAD")
            names |= dict.fromkeys(map(folder.__add__, in_head), True)
        return Listing([name for name, is_there in names.items() if is_there], closed)

    def _git(self, folder: str, *arguments: str, unless: str = "\0") -> tuple[Iterator[str], str]:
        """The entries that git prints, and its warnings. It may fail only with the words `unless`."""
        import subprocess

        # A repository's own configuration can name an fsmonitor program, which git would run.
        command = ["git", "-c", "core.fsmonitor=false", *arguments]
        try:
            done = subprocess.run(
                command,
                cwd=self.root / folder,
                env=os.environ | {"LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_GIT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise HealthError(say("cannot run git: {error}", error=error)) from None
        warnings = os.fsdecode(done.stderr).strip()
        if done.returncode and unless not in warnings:
            raise HealthError(f"git: {warnings}")
        return (os.fsdecode(found[0]) for found in re.finditer(rb"[^\0]+", done.stdout)), warnings


def _is_one_slip_apart(typed: str, name: str) -> bool:
    """Whether letters were swapped or, in a longer name, one was changed, added or left out."""
    if sorted(typed) == sorted(name):
        return True
    shortened = ({word, *(word[:at] + word[at + 1 :] for at in range(len(word)))} for word in (typed, name))
    return max(len(typed), len(name)) > 3 and not re.search(r"\d", typed) and bool(set.intersection(*shortened))
