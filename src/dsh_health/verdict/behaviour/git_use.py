"""What a git command does to branches, and the message that it commits."""

import re
from bisect import bisect
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from dsh_health.calls.commands import Command

_CREATING = {"checkout": ("-b", "-B"), "switch": ("-c", "-C", "--create"), "worktree": ("-b", "-B")}
_HERE_DOCUMENT = re.compile(r"""(?s)\$\(\s*cat\s*<<-?\s*['"]?(\w+)['"]?\s*?\n(.*?)\n\s*\1\s*\)""")


def is_git(command: Command, *subcommands: str) -> bool:
    return command.program == "git" and not command.only_asks and bool(set(command.operands[:1]) & set(subcommands))


def destination(refspec: str) -> str:
    return refspec.rpartition(":")[2].removeprefix("+").removeprefix("refs/heads/")


def commit_message(command: Command) -> str | None:
    """None if the command does not show it: it may come from a file, a variable or the last commit."""
    if not is_git(command, "commit"):
        return None
    parts = [command.stdin] if command.values.get("-F") == ["-"] else command.values.get("-m", [])
    parts = [found[2] if (found := _HERE_DOCUMENT.fullmatch(part)) else part for part in parts]
    if not parts or not parts[0].strip() or re.match(r"\$[\w({]", parts[0]):
        return None
    trailers = [*command.values.get("--trailer", []), *["Signed-off-by:"] * bool(command.options & {"-s", "--signoff"})]
    return "\n\n".join(part.strip() for part in [*parts, *trailers])


def new_branch(command: Command) -> str | None:
    if is_git(command, "branch") and not command.options:
        return next(iter(command.operands[1:]), None)
    if is_git(command, *_CREATING):
        pairs = zip(command.words, command.words[1:], strict=False)
        return next((name for option, name in pairs if option in _CREATING[command.operands[0]]), None)
    return None


def pushed_branches(command: Command, current: str | None) -> list[str | None]:
    """None stands for a branch that is not known."""
    if command.options & {"--all", "--mirror"}:
        return ["*"]
    names = [destination(refspec) for refspec in command.operands[2:]] or ["HEAD"] * ("--tags" not in command.options)
    return [current if name in ("HEAD", "@") else None if "$" in name else name for name in names]


class CurrentBranch:
    """Follows one session. Until it has checked out a branch, git's record of the project's HEAD tells."""

    def __init__(self, root: Path) -> None:
        self._git = root / ".git"
        self._trail: list[str | None] = []

    def follow(self, command: Command) -> None:
        if not is_git(command, "checkout", "switch") or "--" in command.words:
            return
        targets = [created] if (created := new_branch(command)) else command.operands[1:]
        if targets == ["-"]:
            self._trail.append(self._trail[-2] if self._trail[1:] else None)
        elif len(targets) == 1 and not re.search(r"^\.|\.[A-Za-z]\w*$|/$", targets[0]):  # else it restores files
            self._trail.append(
                targets[0].removeprefix("origin/") if command.options & {"-t", "--track"} else targets[0]
            )

    def at(self, time_ms: int) -> str | None:
        if self._trail:
            return self._trail[-1]
        times, branches = self._record
        return branches[bisect(times, time_ms // 1000)] if branches else None

    @cached_property
    def _record(self) -> tuple[list[int], list[str | None]]:
        """The times of the record's start and of each checkout, and the branch before each and after the last."""
        with suppress(OSError):
            log, head = ((self._git / name).read_text(errors="replace") for name in ("logs/HEAD", "HEAD"))
            moves = re.findall(r"> (\d+) [+-]\d+\tcheckout: moving from (\S+) to", log)
            if start := re.search(r"> (\d+) [+-]", log):
                last = head.strip().removeprefix("ref: refs/heads/")
                return [int(start[1]), *(int(time) for time, _ in moves)], [None, *(name for _, name in moves), last]
        return [], []
