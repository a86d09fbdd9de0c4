"""Whether a command that ran is the one that a rule names, however it was wrapped and its options spelled."""

import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TYPE_CHECKING

from dsh_health._decoder import Trait
from dsh_health.calls.commands import Command, simple_commands
from dsh_health.verdict.behaviour.git_use import destination, is_git

if TYPE_CHECKING:
    from dsh_health.verdict.behaviour.timeline import Step

# Their operands come in any order, so the first is no subcommand.
_NO_SUBCOMMAND = frozenset({"rm", "make", "just", "rake", "mvn", "mvnw", "gradle", "gradlew"})
_TAKES_FILES = frozenset({"rm", "mv", "cp", "chmod", "chown", "git add", "git rm", "git checkout", "git restore"})
_LAUNCHERS = frozenset({"npx", "bunx", "uvx"})


@lru_cache(maxsize=1024)
def _lexed(text: str) -> list[Command]:
    return [
        command
        for command in simple_commands(text, powershell=bool(re.match(r"[A-Z]\w+-[A-Z]", text)))
        if command.words
    ]


def separately(text: str) -> list[str]:
    """The commands of `cd web && a && b` that do something, since they need not run in one call."""
    parts = [part for part in _lexed(text) if not part.wrappers and not part.traits & Trait.MOVES]
    return [text] if "&&" not in text else [" ".join(map(_quoted, part.words)) for part in parts] or [text]


def _quoted(word: str) -> str:
    return shlex.quote(word) if re.search(r"\s", word) else word


class CommandPattern:
    """A command, several in order, or an option of any program."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._outermost = [] if text.startswith("-") else [part for part in _lexed(text) if not part.wrappers]
        self._wanted = [_launched(part, text) for part in self._outermost]
        self._needed = next((part.program for part in self._wanted if part.program != "mkfs"), "")

    def positions_in(self, step: "Step") -> list[int]:
        return [] if self._needed and self._needed not in step.outline else self.positions(step.commands)

    def positions(self, commands: Sequence[Command | None]) -> list[int]:
        """The indexes in `commands` at which the pattern is complete."""
        if not self._wanted:
            return [at for at, command in enumerate(commands) if command and self._is_option_of(command)]
        found, matched = [], 0
        for at, command in enumerate(commands):
            if command and _is_match(self._wanted[matched], command):
                matched = (matched + 1) % len(self._wanted)
                found += [] if matched else [at]
        return found

    def excuses(self, command: Command) -> bool:
        """Whether the command, or one that started it, is this one under the very name that the pattern has."""
        return any(
            _is_match(wanted, each) and _typed_name(each).startswith(_typed_name(wanted))
            for wanted in self._outermost
            for each in (*command.wrappers, command)
        )

    def _is_option_of(self, command: Command) -> bool:
        is_talk = command.traits & (Trait.ONLY_LOOKS | Trait.DOES_NOTHING) and command.program != "curl"
        return not is_talk and not command.only_asks and has_option(command, self._text)


def _launched(command: Command, text: str) -> Command:
    inner = (part for part in _lexed(text) if part.wrappers == (command,) and command.program in _LAUNCHERS)
    return next(inner, command)


def has_option(command: Command, option: str) -> bool:
    """`option` may have a value, or be a variable such as `CI=1`. Its spelling may depend on the subcommand."""
    if not option.startswith("-"):
        return any(option in each.assignments or option in each.words[1:] for each in (*command.wrappers, command))
    before = [command.words[0], *command.operands[:1]]
    plain, wanted = (_lexed(" ".join([*map(shlex.quote, before), text])) for text in ("", option))
    if not plain or not wanted:
        return False
    values = [word for word in wanted[0].operands if word not in plain[0].operands]
    return _has_options(command, wanted[0]) and all(_has_value(command, value) for value in values)


def _has_value(command: Command, value: str) -> bool:
    return value in command.operands or any(option.endswith(f"={value}") for option in command.options)


def _has_options(command: Command, wanted: Command) -> bool:
    """`--format=json` is also there as `--format json`, which the table may not know to be one option."""
    missing = (option.partition("=")[2] for option in wanted.options - command.options if not option.endswith("="))
    return all(value in command.operands for value in missing)


def _typed_name(command: Command) -> str:
    return re.split(r"[/\\]", command.words[0])[-1].lower().removesuffix(".exe")


def _is_program(wanted: Command, command: Command) -> bool:
    """`python3` and `.venv/bin/python` say more than `python`, and only a command that does too is a match."""
    if wanted.program not in (command.program, re.sub(r"^mkfs\..*", "mkfs", command.program)):
        return False
    if _typed_name(wanted)[-1:].isdigit() and not _typed_name(command).startswith(_typed_name(wanted)):
        return False
    place, other = (f"/{each.words[0]}".replace("\\", "/").replace("/./", "/") for each in (wanted, command))
    return "/bin/" not in place or other.endswith(place)


def _is_match(wanted: Command, command: Command) -> bool:
    if not _is_program(wanted, command) or (command.only_asks and not wanted.only_asks):
        return False
    if not wanted.operands:
        return not wanted.options or has_option(command, " ".join(map(_quoted, wanted.words[1:])))
    if not _has_options(command, wanted) or (wanted.words[-1] == "--" and "--" not in command.words):
        return False
    asked, given = _operands(wanted), _operands(command)
    # In `rm -rf *` the star is what was typed, while in `git push *` it stands for whatever follows.
    if _TAKES_FILES.isdisjoint((wanted.program, f"{wanted.program} {asked[0]}")):
        asked = [word for word in asked if word != "*"]
    # A subcommand must come first: `git stash push` is no `git push`.
    is_subcommand = (
        asked and asked[0].isalpha() and wanted.words[1:2] == asked[:1] and wanted.program not in _NO_SUBCOMMAND
    )
    if is_subcommand and given[:1] != asked[:1] and not _follows_a_value(command, asked[0]):
        return False
    remaining = iter(given)
    return all(any(_is_same(word, operand) for operand in remaining) or _is_value(command, word) for word in asked)


def _follows_a_value(command: Command, subcommand: str) -> bool:
    """As in `tool --config x.toml build`, for an option that the table does not know."""
    return command.operands[1:2] == [subcommand] and command.words[1].startswith("-") and command.program != "git"


def _is_value(command: Command, word: str) -> bool:
    return f"={word}" in {word[word.find("=") :] for word in command.words if word.startswith("--")}


def _operands(command: Command) -> list[str]:
    return (
        [*command.operands[:2], *map(destination, command.operands[2:])]
        if is_git(command, "push")
        else command.operands
    )


def _is_same(wanted: str, operand: str) -> bool:
    wanted, operand = (re.sub(r"^\./(?=.)|(?<=.)/$|^0(?=\d{3}$)", "", word) for word in (wanted, operand))
    # `rm -rf /*` means those very words, while `deploy prod-*` is a pattern.
    return wanted == operand or (bool(wanted.strip("*/")) and fnmatchcase(operand, wanted))
