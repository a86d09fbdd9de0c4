"""A project's files, seen alike on every platform: names match by exact case, and git decides what belongs."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from dsh_health.base.language import say
from dsh_health.verdict.guards import listing
from dsh_health.verdict.guards.listing import Listing
from dsh_health.verdict.patterns import fixed_folder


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
        return listing.in_git(self.root, committed=False) if self.in_git else self.on_disk

    @cached_property
    def committed(self) -> Listing:
        """What HEAD holds, or is staged."""
        return listing.in_git(self.root, committed=True)

    @cached_property
    def on_disk(self) -> Listing:
        """With the files that git ignores, but without installed packages."""
        return listing.on_disk(self.root)


def _is_one_slip_apart(typed: str, name: str) -> bool:
    """Whether letters were swapped or, in a longer name, one was changed, added or left out."""
    if sorted(typed) == sorted(name):
        return True
    shortened = ({word, *(word[:at] + word[at + 1 :] for at in range(len(word)))} for word in (typed, name))
    return max(len(typed), len(name)) > 3 and not re.search(r"\d", typed) and bool(set.intersection(*shortened))
