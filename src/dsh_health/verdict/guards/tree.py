"""A project's files, seen alike on every platform: names match by exact case, and git decides what belongs."""

import os
import re
import stat
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.files import as_utf8
from dsh_health.verdict.project import DATA_FOLDER

_NOT_THE_PROJECTS = frozenset({".git", DATA_FOLDER, "node_modules"})
_GIT_SECONDS = 60
_SNIFFED_BYTES = 8000
_REMEMBERED_BYTES = 64 << 20
_WILDCARDS = {"**/": "(?:[^/]*/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> re.Pattern[str]:
    body = re.sub(r"\*{3,}", "**", pattern.removeprefix("./").rstrip("/"))
    regex = "".join(_WILDCARDS.get(part) or re.escape(part) for part in re.split(r"(\*\*/|\*\*|\*|\?)", body))
    start = "" if "/" in pattern.rstrip("/") else "(?:[^/]*/)*"
    return re.compile(f"{start}{regex}{'/.*' if pattern.endswith('/') else '(?:/.*)?'}", re.DOTALL)


def matching(pattern: str, paths: Iterable[str]) -> list[str]:
    """As in .gitignore: a pattern with no slash matches at any depth, and a folder stands for all that is in it."""
    longest = max(re.split(r"[*?/]", pattern.removeprefix("./")), key=len)
    return [path for path in paths if longest in path and _compiled(pattern).fullmatch(path)]


def _text_of(path: str) -> bytes:
    if not stat.S_ISREG(os.lstat(path).st_mode):
        return b""
    with open(path, "rb") as file:
        start = file.read(_SNIFFED_BYTES)
        return b"" if b"\0" in as_utf8(start) else as_utf8(start + file.read())


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._names: dict[Path, set[str]] = {}
        self._texts: dict[str, bytes] = {}
        self._room = _REMEMBERED_BYTES

    def locate(self, relative: str) -> Path | None:
        """The entry with exactly this path, if there is one."""
        path = self.root
        for name in relative.removeprefix("./").rstrip("/").split("/"):
            if path not in self._names:
                self._names[path] = set(os.listdir(path)) if path.is_dir() else set()
            if name not in self._names[path]:
                return None
            path /= name
        return path

    def file(self, relative: str) -> Path | None:
        path = self.locate(relative)
        return path if path and path.is_file() else None

    def text(self, relative: str) -> bytes:
        """The content of one of `files`, or nothing if it is binary or a link. Several rules share one reading."""
        if (content := self._texts.get(relative)) is None:
            content = _text_of(os.path.join(self.root, relative))
            if len(content) <= self._room:
                self._room -= len(content)
                self._texts[relative] = content
        return content

    @cached_property
    def in_git(self) -> bool:
        return any((folder / ".git").exists() for folder in (self.root, *self.root.parents))

    @cached_property
    def tracked(self) -> list[str]:
        """What is committed or staged."""
        return self._git_files("--cached")

    @cached_property
    def files(self) -> list[str]:
        """The project's own files on disk: neither ignored by git, nor installed packages, nor ours."""
        if not self.in_git:
            return self._walk()
        listed = dict.fromkeys(self._git_files("--cached", "--others", "--exclude-standard"))
        return [
            path
            for path in listed
            if _NOT_THE_PROJECTS.isdisjoint(path.split("/")) and os.path.lexists(os.path.join(self.root, path))
        ]

    def _walk(self) -> list[str]:
        found: list[str] = []
        for folder, folders, names in os.walk(self.root):
            folders[:] = [
                name
                for name in folders
                if name not in _NOT_THE_PROJECTS and not os.path.exists(os.path.join(folder, name, "pyvenv.cfg"))
            ]
            base = Path(folder).relative_to(self.root)
            found += [(base / name).as_posix() for name in names]
        return sorted(found)

    def _git_files(self, *options: str) -> list[str]:
        import subprocess

        # A repository's own configuration can name an fsmonitor program, which git would run.
        command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", *options]
        try:
            done = subprocess.run(
                command, cwd=self.root, stdin=subprocess.DEVNULL, capture_output=True, timeout=_GIT_SECONDS
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise HealthError(say("cannot run git: {error}", error=error)) from None
        if done.returncode:
            raise HealthError(f"git: {done.stderr.decode(errors='replace').strip()}")
        return os.fsdecode(done.stdout).split("\0")[:-1]
