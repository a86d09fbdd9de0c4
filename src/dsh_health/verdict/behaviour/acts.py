"""What a tool call did: the commands that it ran, and the files that it read or changed."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from dsh_health.verdict.behaviour.commands import parts, unwrapped
from dsh_health.verdict.behaviour.shell import Command, program, simple_commands

if TYPE_CHECKING:
    from dsh_health.queries.activity import Call

# An edit writes content. A change is any other effect on a file: a move, a deletion, a log that is captured.
Kind = Literal["run", "edit", "change", "read"]

_SHELL_TOOLS = {"bash": "command", "pwsh": "command", "terminal_send": "text"}
_FILE_TOOLS: dict[str, Kind] = {"write": "edit", "edit": "edit", "read": "read", "read_image": "read"}
_AUTHORS = frozenset({"cat", "echo", "printf"})
_CHANGERS = frozenset({"rm", "mv", "touch", "tee", "truncate", "unlink", "rmdir"})
_READERS = frozenset({"cat", "head", "tail", "less", "more", "source", ".", "base64", "xxd", "strings", "nl", "cut"})
_SEARCHERS = frozenset({"grep", "egrep", "rg", "awk", "sed", "jq"})  # their first operand is no file
_FILE_PROGRAMS = _CHANGERS | _READERS | _SEARCHERS | {"perl", "git", "cp"}


class Act(NamedTuple):
    kind: Kind
    words: list[str]  # the command, or one path: from the project's root if it is inside, else absolute


def shell_line(call: "Call") -> str | None:
    line = call.arguments.get(_SHELL_TOOLS.get(call.tool, ""))
    return line if isinstance(line, str) else None


def acts_of(call: "Call", cwd: str, root: Path) -> list[Act]:
    """In order. A call that was refused, or a file tool that failed, did nothing."""
    if call.outcome in ("denied", "error"):
        return []
    if line := shell_line(call):
        return list(_shell_acts(line, _joined(cwd, str(call.arguments.get("workdir") or ".")), root))
    kind, path = _FILE_TOOLS.get(call.tool), call.arguments.get("file_path")
    if call.tool == "str_replace_editor":
        kind, path = "read" if call.arguments.get("command") == "view" else "edit", call.arguments.get("path")
    if not kind or not isinstance(path, str) or call.outcome != "ok":
        return []
    return [Act(kind, [_placed(_joined(cwd, path), root)])]


def is_outside(path: str) -> bool:
    return bool(re.match(r"/|[A-Za-z]:/", path))


def _joined(folder: str, path: str) -> str:
    path = os.path.expanduser(re.sub(r"^\$\{?HOME\}?(?=/)", "~", path.replace("\0", ""))).replace("\\", "/")
    return posixpath.normpath(path if is_outside(path) else posixpath.join(folder.replace("\\", "/"), path))


def _placed(path: str, root: Path) -> str:
    with suppress(ValueError):
        return Path(path).relative_to(root).as_posix()
    with suppress(ValueError):  # the session may have reached the project through a link
        return Path(os.path.realpath(os.path.dirname(path)), os.path.basename(path)).relative_to(root).as_posix()
    return path


def _shell_acts(line: str, folder: str, root: Path) -> Iterator[Act]:
    # The folders that each shell has been in. A `cd` ends with its subshell.
    trails: dict[tuple[int, ...], list[str]] = {(): [folder]}
    for outer in simple_commands(line):
        for depth in range(len(outer.subshells)):
            trails.setdefault(outer.subshells[: depth + 1], trails[outer.subshells[:depth]][-2:])
        trail = trails[outer.subshells]
        for command in unwrapped(outer):
            if command.words:
                yield Act("run", command.words)
            if command.words in (["cd", "-"], ["popd"]):
                trail[-2:] = reversed(trail[-2:])
            elif command.words[:1] in (["cd"], ["pushd"]):
                trail.append(_joined(trail[-1], command.words[-1] if command.words[1:] else "~"))
            for kind, path in _effects(command):
                yield Act(kind, [_placed(_joined(trail[-1], path), root)])


def _effects(command: Command) -> Iterator[tuple[Kind, str]]:
    name = program(command.words[0]) if command.words else ""
    yield from (("read", path) for path in command.reads)
    yield from (("edit" if name in _AUTHORS else "change", path) for path in command.writes)
    if name not in _FILE_PROGRAMS:
        return
    _, operands, options = parts(command.words)
    if name in ("sed", "perl") and any(re.match(r"-[a-z]?i|--in-place", option) for option in options):
        yield from (("edit", path) for path in list(filter(None, operands))[1:])
    elif name in _CHANGERS:
        yield from (("change", path) for path in operands)
    elif name == "git" and operands[:1] in (["rm"], ["mv"]) and "--cached" not in options:
        yield from (("change", path) for path in operands[1:])
    elif name == "cp" and len(operands) > 1:
        yield from (("read", path) for path in operands[:-1])
        yield "change", operands[-1]
        yield from (("change", posixpath.join(operands[-1], posixpath.basename(path))) for path in operands[:-1])
    elif name in _READERS or name in _SEARCHERS:
        yield from (("read", path) for path in operands[name in _SEARCHERS :])
