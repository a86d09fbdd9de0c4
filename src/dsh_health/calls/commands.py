"""What a call did, as simple commands. The decoder's lexer and table decide, as they do in a scan."""

import json
import os
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from dsh_health._decoder import Trait, call_outline, call_parts
from dsh_health.calls.inline_code import CODE_OPTIONS, INTERPRETERS, SIGN, files_in


@dataclass(eq=False)
class Command:
    """One program with its words, or the use of a file tool, which has none. Paths are joined to `folder`."""

    folder: str
    stdin: str = ""  # its here-document
    wrappers: tuple["Command", ...] = ()  # that started it, outermost first
    assignments: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)  # unquoted, as typed
    program: str = ""  # this and what follows have one spelling, whatever was typed
    operands: list[str] = field(default_factory=list)  # subcommands first; a wrapper's include what it wraps
    options: set[str] = field(default_factory=set)  # one with a value is there as `-m` and as `-m=value`
    values: dict[str, list[str]] = field(default_factory=dict)
    named: list[str] = field(default_factory=list)  # files that it only lists
    reads: list[str] = field(default_factory=list)
    edits: list[str] = field(default_factory=list)  # it authors their content
    changes: list[str] = field(default_factory=list)  # it moves or deletes them, or captures output in them
    traits: int = 0

    @property
    def only_asks(self) -> bool:
        """For help, or what would happen."""
        return bool(self.traits & Trait.ONLY_ASKS)


class Meaning:
    """Of one call that began in `folder`."""

    def __init__(self, tool: str, arguments: Mapping[str, object], folder: str = ".") -> None:
        self.line: str | None = None  # for a shell
        self.first_folder = folder  # of its first command
        self.commands: list[Command] = []  # in the order in which they run, a wrapper before what it starts
        self._trails = [[folder]]  # the folders that each open shell has been in
        self._open: list[Command] = []
        self._assignments: list[str] = []
        self._option = ""
        self._feeders: dict[Command, Command] = {}  # whose output it works on
        self._takes_rest: set[Command] = set()
        for part, text in call_parts(tool.encode(errors="replace"), json.dumps(arguments).encode()):
            self._take(part, text)

    @property
    def last_folder(self) -> str:
        """Where a persistent shell goes on."""
        return self._trails[0][-1]

    def _take(self, part: str, text: str) -> None:
        trail = self._trails[-1]
        match part:
            case "line":
                self.line = text
            case "workdir":
                self.first_folder = trail[-1] = joined(trail[-1], text)
            case "enter":  # a `cd` ends with its subshell
                self._trails.append([self._open[-1].folder] if self._open else trail[-2:])
            case "leave":
                self._trails.pop()
            case "assignment":
                self._assignments.append(text)
            case "start":
                is_rest = bool(self._open) and self._open[-1] in self._takes_rest
                folder = self._open[-1].folder if is_rest else trail[-1]
                self._open.append(Command(folder, text, tuple(self._open), self._assignments))
                self.commands.append(self._open[-1])
                self._assignments = []
            case "finish":
                self._finish(self._open.pop(), int(text))
            case _:
                self._describe(self._open[-1], part, text)

    def _describe(self, command: Command, part: str, text: str) -> None:
        match part:
            case "program":
                command.program = text
            case "word":
                command.words.append(text)
            case "operand":
                command.operands.append(text)
            case "option":
                command.options.add(text)
                self._option = text
            case "value":
                command.options.add(f"{self._option}={text}")
                command.values.setdefault(self._option, []).append(text)
            case "folder":
                command.folder = joined(command.folder, text)
            case "rest":
                self._takes_rest.add(command)
            case "piped" if len(self.commands) > len(self._open):
                self._feeders[command] = self.commands[-len(self._open) - 1]
            case "destination":
                target, sources = joined(command.folder, text), command.reads + command.changes
                command.changes += [target, *(posixpath.join(target, posixpath.basename(path)) for path in sources)]
            case "named" | "reads" | "edits" | "changes" if text != "{}":
                getattr(command, part).append(joined(command.folder, text))

    def _finish(self, command: Command, traits: int) -> None:
        command.traits = traits
        if command.program == "git" and command.operands[:1] == ["push"]:
            command.options |= {"-f" for word in command.operands if word.startswith("+")}
        if traits & Trait.MOVES:
            self._move(command)
        if command.program in INTERPRETERS:
            script = command.stdin if command.operands[:1] in ([], ["-"]) else ""
            for code in (script, *(code for option in CODE_OPTIONS for code in command.values.get(option, ()))):
                for effect, path in files_in(code):
                    getattr(command, effect).append(joined(command.folder, path))
        self._add_handed_files(command)
        if self._open and self._open[-1] in self._takes_rest:
            self._open[-1].operands += [*command.words[:1], *command.operands]
            self._open[-1].options |= command.options

    def _move(self, command: Command) -> None:
        trail = self._trails[-1]
        if command.program == "popd":
            del trail[max(1, len(trail) - 1) :]
        elif command.operands == ["-"]:
            trail[-2:] = reversed(trail[-2:])
        else:
            trail.append(joined(trail[-1], command.operands[-1] if command.operands else "~"))

    def _add_handed_files(self, command: Command) -> None:
        """As in `find a -exec rm {} +`, `find a | xargs rm` and `Get-ChildItem a | Remove-Item`."""
        if command.traits & (Trait.EDITS | Trait.CHANGES) and not (command.edits or command.changes):
            sources = [*command.wrappers[-1:], *([self._feeders[command]] if command in self._feeders else [])]
            files = command.edits if command.traits & Trait.EDITS else command.changes
            files += [path for source in sources for path in source.named]


def outline(tool: str, arguments: bytes) -> set[str]:
    """At least the programs of a call's Meaning, and the parts that name files. It is much quicker."""
    found = call_outline(tool.encode(errors="replace"), arguments)
    return found | {"reads", "edits"} if not found.isdisjoint(INTERPRETERS) and SIGN.search(arguments) else found


def simple_commands(line: str, *, powershell: bool = False, folder: str = ".") -> list[Command]:
    return Meaning("pwsh" if powershell else "bash", {"command": line}, folder).commands


def is_absolute(path: str) -> bool:
    """On any system: a log may come from another one."""
    return bool(re.match(r"/|[A-Za-z]:/", path))


def joined(folder: str, path: str) -> str:
    """With forward slashes, and the variables for the home and the current folder filled in."""
    path = path.replace("\0", "").replace("\\", "/")
    path = re.sub(r"(?i)^\$(?:\{?PWD\}?|\(pwd\))(?=/|$)", ".", path)
    path = re.sub(r"(?i)^\$(?:\{?HOME\}?|env:USERPROFILE)(?=/|$)", "~", path)
    path = os.path.expanduser(path).replace("\\", "/")
    return posixpath.normpath(path if is_absolute(path) else posixpath.join(folder.replace("\\", "/"), path))
