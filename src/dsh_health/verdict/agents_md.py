"""Our blocks in AGENTS.md. The file is handled as bytes, so that everything else in it stays exactly as it was."""

import re
from codecs import BOM_UTF8
from pathlib import Path
from typing import Literal

from dsh_health.base.files import write_atomic
from dsh_health.verdict.files import read_bytes
from dsh_health.verdict.ledger import Rule

FILE_NAME = "AGENTS.md"
INSTRUCTION_NAMES = (FILE_NAME, "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md")  # all that DSH reads, in its order
Home = Literal["intact", "missing", "altered"]

_MARKER = re.compile(rb"\s*<!-- verdict:([0-9a-f]{12}) -->\s*")


def guard_command(rule_id: str) -> str:
    return f"verdict check {rule_id}"


class AgentsFile:
    def __init__(self, root: Path) -> None:
        self.path = root / FILE_NAME
        self._original = read_bytes(self.path) or b""
        self._lines = self._original.removeprefix(BOM_UTF8).splitlines(keepends=True)
        self._spans = _spans(self._lines)

    @property
    def ids(self) -> list[str]:
        return list(self._spans)

    @property
    def content(self) -> bytes:
        return (BOM_UTF8 if self._original.startswith(BOM_UTF8) else b"") + b"".join(self._lines)

    def last_line(self, rule_id: str) -> int:
        """Of the rule's first block, counted from 0."""
        return self._spans[rule_id][0][1]

    def home(self, rule: Rule) -> Home:
        """Whether the rule's block is still there, in these words."""
        spans = self._spans.get(rule["id"])
        if not spans:
            return "missing"
        commands = [guard_command(rule["id"]), *([rule["guard"]["command"]] if rule.get("guard") else [])]
        bodies = [f"{_body(rule['text'], command)}\n" for command in commands]
        found = (b"".join(self._lines[first + 1 : last]).decode(errors="replace") for first, last in spans)
        return "intact" if all(body in bodies or _gist(body) in map(_gist, bodies) for body in found) else "altered"

    def put(self, rule: Rule) -> None:
        """Write the rule's block where it already is, or else at the end."""
        newline = b"\r\n" if self._lines and self._lines[0].endswith(b"\r\n") else b"\n"
        marker = f"<!-- verdict:{rule['id']} -->"
        text = f"{marker}\n{_body(rule['text'].replace('<!--', '&lt;!--'), guard_command(rule['id']))}\n{marker}"
        block = [line + newline for line in text.encode(errors="replace").splitlines()]
        at = self._cut(rule["id"], rule["text"])
        if at is None:
            if self._lines and not self._lines[-1].endswith((b"\n", b"\r")):
                self._lines[-1] += newline
            elif self._lines:
                self._lines.append(newline)
            at = len(self._lines)
        self._lines[at:at] = block
        self._spans = _spans(self._lines)

    def remove(self, rule_id: str, text: str) -> None:
        """Take the block out, with the one line break that `put` set before it."""
        at, lines = self._cut(rule_id, text), self._lines
        if at is None:
            return
        if at and not lines[at - 1].strip(b"\r\n"):
            del lines[at - 1]
        elif at + 1 < len(lines) and not lines[at].strip(b"\r\n") and _MARKER.fullmatch(lines[at + 1]):
            del lines[at]
        elif at and at == len(lines):
            lines[-1] = lines[-1].rstrip(b"\r\n")
        self._spans = _spans(self._lines)

    def _cut(self, rule_id: str, text: str) -> int | None:
        """Delete the rule's own lines and return where they began. What someone else wrote among them stays."""
        at = None
        for first, last in reversed(self._spans.get(rule_id, [])):
            if first == last:
                while first and _is_own_line(self._lines[first - 1], rule_id, text):
                    first -= 1
                while last + 1 < len(self._lines) and _is_own_line(self._lines[last + 1], rule_id, text):
                    last += 1
                foreign = []
            else:
                rest = self._lines[first + 1 : last]
                wording = next((index for index, line in enumerate(rest) if line.strip()), 0)
                foreign = [line for line in rest[wording + 1 :] if not _is_guard_line(line)]
            self._lines[first : last + 1] = foreign if b"".join(foreign).strip() else []
            at = first
        return at

    def save(self) -> None:
        if self.content != self._original:
            write_atomic(self.path, self.content)


def without_blocks(content: bytes) -> bytes:
    """`content` with our blocks blanked, so that a rule never finds its own words. Line numbers stay."""
    if b"<!-- verdict:" not in content:
        return content
    lines = content.removeprefix(BOM_UTF8).splitlines(keepends=True)
    for spans in _spans(lines).values():
        for first, last in spans:
            lines[first : last + 1] = [b"\n"] * (last + 1 - first)
    return b"".join(lines)


def _spans(lines: list[bytes]) -> dict[str, list[tuple[int, int]]]:
    """The first and last line of each rule's blocks. A marker that has lost its twin spans only itself."""
    markers = [(at, found[1].decode()) for at, line in enumerate(lines) if (found := _MARKER.fullmatch(line))]
    spans: dict[str, list[tuple[int, int]]] = {}
    index = 0
    while index < len(markers):
        first, key = markers[index]
        run = 1
        while index + run < len(markers) and markers[index + run][1] == key:
            run += 1
        last = markers[index + 1][0] if run > 1 else first
        # Opener and closer look alike, so among three markers only the text between them tells which two belong.
        body = [line for line in lines[first + 1 : last] if line.strip()]
        if run % 2 and not (len(body) == 2 and _is_guard_line(body[1])):
            last = first
        spans.setdefault(key, []).append((first, last))
        index += 1 if last == first else 2
    return spans


def _body(text: str, command: str) -> str:
    return f"- {text}\n  - guard: `{command}`"


def _gist(markdown: str) -> str:
    """What is left of a block whatever a Markdown formatter does to its bullets, spacing and escapes."""
    lines = (" ".join(line.split()) for line in markdown.replace("&lt;", "<").replace("\\", "").lower().splitlines())
    return "".join("".join((line[2:] if line[:2] in ("- ", "* ", "+ ") else line).split()) for line in lines)


def _is_guard_line(line: bytes) -> bool:
    return line.lstrip(b" \t-*+").startswith(b"guard: `")


def _is_own_line(line: bytes, rule_id: str, text: str) -> bool:
    gist = _gist(line.decode(errors="replace"))
    return bool(gist) and gist in (_gist(f"- {text}"), _gist(f"- guard: `{guard_command(rule_id)}`"))
