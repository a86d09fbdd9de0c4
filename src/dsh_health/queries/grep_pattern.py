"""What `grep` looks for: a pattern for RE2, whose time is linear, and the plain words that a match must hold."""

import re
import time
from collections.abc import Iterator

import re2

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.masking import excerpt

SLICE_BYTES = 64 << 10  # one call of RE2 cannot be interrupted
MOST_INSTRUCTIONS = 10_000
# RE2 takes a few nanoseconds a byte, but up to a step for each instruction when its automaton outgrows its memory.
SECONDS_PER_BYTE = 300e-9
SECONDS_PER_CALL = 100e-6
PATIENCE_SECONDS = 3.0
MOST_NEEDLES = 16  # each costs a pass over the text
MOST_GROUPS = 50

_TOKEN = r"""(?xs)
    \\Q.*?(?:\\E|\Z) | \\[pPx]\{[^}]*\} | \\[pP]. | \\x.. | \\[0-7]{1,3} | \\.
  | \[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]
  | \(\?[a-zA-Z-]*[:)] | \(\?P?<[^>]*>
  | (?:[*+?]|\{(?:0|[1-9][0-9]*)(?:,(?:0|[1-9][0-9]*)?)?\})\?? | .
"""


class Pattern:
    """Matches within one line. Threads may share it."""

    def __init__(self, pattern: str, *, fixed: bool = False, ignore_case: bool = False) -> None:
        if "\n" in pattern:
            raise HealthError(say("A pattern matches within one line, so it cannot hold a line break."))
        tokens = _as_literals(pattern) if fixed else re.findall(_TOKEN, pattern)
        # Many texts are searched as one, so each line must count as a whole text.
        source = "".join({r"\A": "^", r"\z": "$"}.get(token, token) for token in tokens)
        options = re2.Options()
        options.log_errors, options.never_nl, options.never_capture = False, True, True
        options.case_sensitive = not ignore_case
        try:
            encoded = source.encode(errors="backslashreplace")
            re2.compile(encoded, options)  # so that an error quotes the pattern as it was given
            self._regex = re2.compile(b"(?m)" + encoded, options)
        except re2.error as error:
            cause = excerpt(error.args[0].decode(errors="replace"))
            raise HealthError(
                say("The pattern is not valid in RE2's syntax: {cause}. -F searches for plain text.", cause=cause)
            ) from None
        if self._regex.programsize > MOST_INSTRUCTIONS:
            raise HealthError(say("The pattern is too large. Try smaller counts of repetition."))
        self.needles = _needles(tokens, may_ignore_case=ignore_case or "(?" in source)
        self.is_cancelled = False
        self._overtime = 0.0

    def span_in(self, line: str) -> tuple[int, int] | None:
        encoded = line.encode()
        if found := self._regex.search(encoded):
            start, end = (len(encoded[:at].decode(errors="ignore")) for at in found.span())
            return start, end
        return None

    def lines_in(self, text: bytes) -> Iterator[int]:
        """An offset in each line that matches."""
        at = 0
        while at <= len(text) and not self.is_cancelled:
            end = _line_end(text, at + SLICE_BYTES)
            if end - at > 4 * SLICE_BYTES:  # try the start of a huge line, to learn how long it would all take
                self._search(text, at, at + SLICE_BYTES, (end - at) / SLICE_BYTES)
            if (found := self._search(text, at, end)) is not None:
                yield found
            at = 1 + (end if found is None else _line_end(text, found))

    def _search(self, text: bytes, start: int, end: int, weight: float = 1) -> int | None:
        began = time.thread_time()
        found = self._regex.search(text, start, end)
        allowed = SECONDS_PER_CALL + SECONDS_PER_BYTE * ((found.end() if found else end) - start)
        self._overtime = max(0, self._overtime + weight * (time.thread_time() - began - allowed))
        if self._overtime > PATIENCE_SECONDS:
            raise HealthError(say("The pattern is too slow on these logs. Try smaller counts of repetition."))
        return found.start() if found else None


def _line_end(text: bytes, at: int) -> int:
    end = text.find(b"\n", at)
    return len(text) if end < 0 else end


def _as_literals(text: str) -> list[str]:
    return [letter if letter.isalnum() or not letter.isascii() else f"\\{letter}" for letter in text]


def _needles(tokens: list[str], may_ignore_case: bool) -> list[bytes]:
    """Texts of which every match holds one, but for the case of ASCII letters. None are known for `\\d+`."""
    plain: list[str] = []
    for token in tokens:
        if token.startswith(r"\Q"):
            plain += _as_literals(token[2:].removesuffix(r"\E"))
        elif may_ignore_case and not token.isascii() and token.lower() != token.upper() and token[0] not in "([":
            plain.append(".")
        elif not (token.startswith("(?") and token.endswith(")")):  # flags stand for no text
            plain.append(token)
    if sum(token[0] == "(" for token in plain) > MOST_GROUPS:
        return []
    return [needle.encode(errors="replace") for needle in _required(plain[::-1])]


def _required(stack: list[str]) -> list[str]:
    """Takes tokens up to the end of a group. Of each alternative, the longest text that it cannot do without.

    `cat(alog)?|(dog|wolf)s+` requires one of cat, dog and wolf.
    """
    alternatives: list[list[str]] = []
    choices: list[list[str]] = [[""]]  # of this alternative; the last is the run of plain characters that is growing
    while True:
        token = stack.pop() if stack else ")"
        if token in ("|", ")"):
            alternatives.append(max(choices, key=lambda texts: min(map(len, texts), default=0)))
            choices = [[""]]
            if token == "|":
                continue
            needles = [text for texts in alternatives for text in texts]
            return needles if all(alternatives) and all(needles) and len(needles) <= MOST_NEEDLES else []
        inner = _required(stack) if token[0] == "(" else []
        repeats = []
        while stack and re.match(r"[*+?]|\{.", stack[-1]):
            repeats.append(stack.pop())
        is_required = not any(repeat.startswith(("*", "?", "{0")) for repeat in repeats)
        is_character = re.fullmatch(r"[^.^$(\\]|\\[^a-zA-Z0-9]", token) is not None
        if is_character and is_required:
            choices[-1][0] += token[-1]
        if repeats or not is_character:
            choices += [inner if is_required else [], [""]]
