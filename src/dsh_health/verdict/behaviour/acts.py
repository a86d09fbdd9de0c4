"""What a tool call did to a project: the commands that it ran, and the files that it read or changed."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from dsh_health.calls.commands import Command, Meaning, is_absolute, joined
from dsh_health.calls.places import placed

if TYPE_CHECKING:
    from dsh_health.queries.activity import Call

# An edit writes content. A change is any other effect on a file: a move, a deletion, a log that is captured.
Kind = Literal["run", "edit", "change", "read"]


class Act(NamedTuple):
    kind: Kind
    words: list[str]  # the command, or one path: from the project's root if it is inside, else absolute
    command: Command | None = None  # that was run


def shell_line(call: "Call") -> str | None:
    return Meaning(call.tool, call.arguments).line


def acts_of(call: "Call", cwd: str, root: Path) -> list[Act]:
    """In order. A call that was refused, or a file tool that failed, did nothing."""
    if call.outcome in ("denied", "error"):
        return []
    meaning = Meaning(call.tool, call.arguments, joined(cwd, call.folder))
    if meaning.line is None and call.outcome != "ok":
        return []
    acts = []
    for command in meaning.commands:
        acts += [Act("run", command.words, command)] if command.words else []
        files: dict[Kind, list[str]] = {"read": command.reads, "edit": command.edits, "change": command.changes}
        acts += [Act(kind, [placed(path, root)]) for kind, paths in files.items() for path in paths]
    return acts


def is_outside(path: str) -> bool:
    """Of the path of an act."""
    return is_absolute(path)
