"""A sentence with its quotations set aside, so that no form can mistake quoted text for grammar."""

import re
from pathlib import Path

from dsh_health.verdict.guards.tree import Tree

_FIRST_QUOTE = 0xF0000  # private use: each quotation becomes one such character
QUOTE = "[\U000f0000-\U000f0fff]"

_QUOTATION = (
    r"``(.+?)``|`([^`]+)`|\"([^\"]+)\"|“([^”]+)”|「([^」]+)」|『([^』]+)』|《([^》]+)》"
    r"|(?<![A-Za-z0-9])['‘]([^'‘’]+)['’](?![A-Za-z0-9])"
)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("’"): ord("'")}


class Unfit(Exception):
    """A form matched, but an operand is not what the form needs. Another form may still fit."""


class Sentence:
    def __init__(self, text: str, root: Path) -> None:
        self.tree = Tree(root)
        self._quotes: list[str] = []
        text = re.sub(QUOTE, "\ufffd", text.translate(_INVISIBLE))
        text = " ".join(re.sub(_QUOTATION, self._set_aside, text).translate(_FULL_WIDTH).split())
        text = re.sub(r"^(?:[-*•]|\d+[.)]) ", "", text)
        text = re.sub(r"(?<!\S)\*\*([^\W\d][\w ']*)\*\*(?![^\s:])", r"\1", text)
        # The dots of `git add .` and `go test ./...` are no full stop.
        ends_in_operand = re.search(r"(?i)(?:run|execute|use|运行|执行|用).*[a-z] (?:\.|\./\.\.\.)$", text)
        self.text = text if ends_in_operand else text.rstrip(" .!?;。")

    def _set_aside(self, found: re.Match[str]) -> str:
        self._quotes.append(found[found.lastindex or 0])
        return chr(_FIRST_QUOTE + len(self._quotes) - 1)

    def spelled(self, part: str, mark: str = "") -> str:
        """`part` with its quotations back in it, each between two of `mark`."""
        return re.sub(QUOTE, lambda found: mark + self._quotes[ord(found[0]) - _FIRST_QUOTE] + mark, part)


def is_quoted(part: str) -> bool:
    return bool(re.fullmatch(QUOTE, part))
