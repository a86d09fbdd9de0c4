"""What DSH tells the model in a session that starts in the project's root, and whether a rule is part of it."""

from functools import cached_property
from pathlib import Path

from dsh_health.base.language import say
from dsh_health.verdict.agents_md import FILE_NAME, INSTRUCTION_NAMES, AgentsFile, without_blocks
from dsh_health.verdict.files import read_bytes
from dsh_health.verdict.ledger import Rule

_BUDGET = 64 * 1024 - 400  # less DSH's own words around the files
_HEADING_BYTES = 40
_LARGEST_FILE = 1 << 20


class Instructions:
    def __init__(self, root: Path) -> None:
        self.agents = AgentsFile(root)
        self._others = {
            name: read_bytes(root / name) or b"" for name in INSTRUCTION_NAMES[1:] if (root / name).is_file()
        }

    def _contents(self) -> dict[str, bytes]:
        return {FILE_NAME: self.agents.content, **self._others}

    @cached_property
    def _statements(self) -> dict[str, tuple[str, int]]:
        """From the gist of each of the user's own statements to its file and last line."""
        from dsh_health.verdict.statements import gist, statements

        return {
            gist(statement.text): (name, statement.last_line)
            for name, content in reversed(self._contents().items())
            for statement in reversed(list(statements(without_blocks(content).decode("utf-8-sig", "replace"))))
        }

    def place_of(self, text: str) -> tuple[str, int] | None:
        """Where the user's own words say this."""
        from dsh_health.verdict.statements import gist

        return self._statements.get(gist(text))

    def fault(self, rule: Rule) -> str | None:
        """Why the model is not told the rule."""
        if rule.get("adopted"):
            if place := self.place_of(rule["text"]):
                return self.unreached(*place)
            gone = say("its sentence is gone from {file_name}, or was changed", file_name=rule.get("home"))
            return say("{cause}; learn the rule again, or forget it", cause=gone)
        home = self.agents.home(rule)
        if home == "missing":
            gone = say("its block is gone from {file_name}", file_name=FILE_NAME)
            return say("{cause}; learn the rule again, or forget it", cause=gone)
        if home == "altered":
            return say("its block in {file_name} was altered; learn the rule again to restore it", file_name=FILE_NAME)
        return None if self._is_all_shown else self.unreached(FILE_NAME, self.agents.last_line(rule["id"]))

    @cached_property
    def _is_all_shown(self) -> bool:
        return not self.unreached(FILE_NAME)

    def unreached(self, name: str, last_line: int | None = None) -> str | None:
        """Why the model is not shown the file, or its lines up to `last_line`.

        DSH leaves out whole files, from the first on, until the rest fits. Then it cuts the tail of the last.
        """
        contents = self._contents()
        if not _is_text(contents[name]):
            return say("{path} is not UTF-8 text, so DSH cannot read it. Save it as UTF-8", path=name)
        if len(contents[name]) > _LARGEST_FILE:
            return say("DSH leaves out {name}, which is over 1 MiB; shorten it", name=name)
        # Of files that say the same, as when one is a link to another, DSH keeps the first.
        kept: dict[bytes, str] = {}
        for other, content in contents.items():
            if len(content) <= _LARGEST_FILE and _is_text(content) and (content.strip() or other == name):
                kept.setdefault(content.strip(), other)
        names = list(kept.values())
        later = names[names.index(kept[contents[name].strip()]) + 1 :]
        if later and len(contents[name]) + sum(len(contents[other]) + _HEADING_BYTES for other in later) > _BUDGET:
            return say(
                "DSH leaves out {name}, since with {others} it is over the 64 KiB that DSH reads; shorten them",
                name=name,
                others=", ".join(later),
            )
        if len(contents[name]) > _BUDGET:
            lines = contents[name].splitlines(keepends=True)
            if sum(map(len, lines[: None if last_line is None else last_line + 1])) > _BUDGET - _HEADING_BYTES:
                return say("DSH reads only the first 64 KiB of {name}; shorten it", name=name)
        return None


def _is_text(content: bytes) -> bool:
    return b"\0" not in content and content.decode(errors="replace").encode() == content
