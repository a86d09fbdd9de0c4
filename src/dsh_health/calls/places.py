"""Where calls ran: the folder that each began in, and the checkouts of a project."""

import os
import re
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from dsh_health._decoder import Trait
from dsh_health.calls.commands import Meaning, joined

# As plain numbers: an enum's members are slow to reach, and this runs for every call.
_RUNS, _IS_SHELL, _MOVES = int(Trait.RUNS), int(Trait.IS_SHELL), int(Trait.MOVES)
_KEEPS_SHELL, _RESETS_SHELL = int(Trait.KEEPS_SHELL), int(Trait.RESETS_SHELL)
# DSH's own worktrees are known by their place, even after they have been removed.
_DSH_WORKTREE = re.compile(r"^(?:\.agents/worktrees/[^/]+(?:/|$))+")


class Folders:
    """Follows one session. Folders are absolute, or relative to the one in which it started."""

    def __init__(self) -> None:
        self._current = "."
        self._shells: dict[str, str] = {}  # of those that stay open between calls
        self._new_terminal: str | None = None

    def change(self, folder: str) -> None:
        """DSH moved the session, and its persistent shell with it."""
        self._current = joined(".", folder)
        self._shells = {name: at for name, at in self._shells.items() if name.startswith("terminal ")}

    def of_call(
        self, tool: str, arguments: Callable[[], Mapping[str, object]], traits: int, persistent: Container[str]
    ) -> str:
        """Where the call began. `persistent` names the tools that are declared as persistent shells."""
        if tool == "terminal_open":
            self._new_terminal = joined(self._current, str(arguments().get("cwd") or "."))
        if not traits & _RUNS:
            return self._current
        is_terminal = not traits & _IS_SHELL
        shell = f"terminal {arguments().get('sessionId')}" if is_terminal else tool
        if is_terminal and shell not in self._shells:
            self._shells[shell], self._new_terminal = self._new_terminal or self._current, None
        folder = self._shells.get(shell, self._current)
        if traits & _RESETS_SHELL:
            self._shells.pop(shell, None)
        elif traits & _MOVES and (is_terminal or traits & _KEEPS_SHELL or tool in persistent):
            self._shells[shell] = Meaning(tool, arguments(), folder).last_folder
        return folder


def checkouts(root: Path) -> tuple[Path, ...]:
    """`root` and its linked git worktrees, the innermost first."""
    links = root / ".git" / "worktrees"
    try:
        return _checkouts(root, links, links.stat().st_mtime_ns)
    except OSError:
        return (root,)


@lru_cache(maxsize=16)
def _checkouts(root: Path, links: Path, _version: int) -> tuple[Path, ...]:
    found = [root]
    for link in links.glob("*/gitdir"):
        with suppress(OSError, ValueError):
            found.append((link.parent / os.fsdecode(link.read_bytes()).strip()).resolve().parent)
    return tuple(sorted(found, key=lambda folder: -len(folder.parts)))


def placed(path: str, root: Path) -> str:
    """From the top of its checkout if `path` is in one of the project's, else as it is."""
    tops = checkouts(root)
    inside = _inside(path, tops)
    if inside is None:  # the session may have reached the project through a link
        inside = _inside(os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path)), tops)
    return path if inside is None else _DSH_WORKTREE.sub("", inside) or "."


@lru_cache(maxsize=4096)
def _inside(text: str, tops: tuple[Path, ...]) -> str | None:
    path = Path(text)
    return next((path.relative_to(top).as_posix() for top in tops if path.is_relative_to(top)), None)
