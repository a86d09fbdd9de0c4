"""Checks on the text of files. All rules share one reading of each file, and a large file is read piece by piece."""

import codecs
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.agents_md import without_blocks
from dsh_health.verdict.form import whole_word
from dsh_health.verdict.guards import source

_PIECE_BYTES = 1 << 20
_OVERLAP = 4096  # characters that are searched again with the next piece, for a phrase that the cut went through
_SNIFFED_BYTES = 8000
_OUR_REPORT = '<testsuites name="verdict"'  # a saved `check --format junit` quotes every rule
_MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


class Piece(NamedTuple):
    text: str
    first_line: int


class Text:
    """A file's text. Bytes that are not UTF-8 become lone surrogates."""

    def __init__(self, root: str, name: str, *, follow_link: bool) -> None:
        self.name, self._path = name, os.path.join(root, name)
        self._start = b""
        status = os.stat(self._path, follow_symlinks=follow_link)
        if stat.S_ISREG(status.st_mode):
            with open(self._path, "rb") as file:
                self._start = file.read(min(status.st_size, _PIECE_BYTES))
        self._encoding = _encoding(self._start[:_SNIFFED_BYTES])
        self.is_binary = self._encoding == "utf-8-sig" and b"\0" in self._start[:_SNIFFED_BYTES]
        self._whole: list[Piece] | None = None

    def pieces(self) -> Iterable[Piece]:
        if len(self._start) == _PIECE_BYTES:
            return self._streamed()
        if self._whole is None:
            self._whole = [Piece(self._decoder().decode(without_blocks(self._start), final=True), 1)]
        return self._whole

    def may_hold(self, text: str) -> bool:
        """A quick test, which spares most files every search."""
        is_whole = len(self._start) < _PIECE_BYTES and self._encoding == "utf-8-sig"
        return not (is_whole and text.isascii()) or _literal(text).encode() in self._start

    def _decoder(self) -> codecs.IncrementalDecoder:
        errors = "surrogateescape" if self._encoding == "utf-8-sig" else "replace"
        return codecs.getincrementaldecoder(self._encoding)(errors)

    def _streamed(self) -> Iterator[Piece]:
        decoder, kept, line = self._decoder(), "", 1
        with open(self._path, "rb") as file:
            while content := file.read(_PIECE_BYTES):
                text = kept + decoder.decode(content)
                # Both cuts fall between words, or half of `variable` would be `var`.
                end = _word_start(text, len(text)) if len(content) == _PIECE_BYTES else len(text)
                yield Piece(text[:end], line)
                start = _word_start(text, max(0, end - _OVERLAP))
                kept, line = text[start:], line + text.count("\n", 0, start)
        yield Piece(kept, line)


def _word_start(text: str, at: int) -> int:
    window = max(0, at - _OVERLAP)
    return max(text.rfind("\n", window, at), text.rfind(" ", window, at)) + 1 or at


def _encoding(start: bytes) -> str:
    """Windows PowerShell's `>` writes UTF-16, and some programs leave out its mark."""
    if marked := next((encoding for mark, encoding in _MARKS.items() if start.startswith(mark)), None):
        return marked
    if b"\0" in start:
        even, odd = start[0::2].count(0), start[1::2].count(0)
        if max(even, odd) > len(start) // 4 and min(even, odd) <= len(start) // 100:
            return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8-sig"


FindFault = Callable[[Text, str], str | None]
"""Takes a file and what the rule names. HealthError means that the file cannot be judged."""


def _line_of(file: Text, literal: str, pattern: str, prepare: Callable[[str], str] = str) -> int | None:
    """Where `pattern` first matches. Each match holds `literal`, which is far quicker to look for."""
    for text, first_line in file.pieces():
        if literal in text and re.search(pattern, text) and (found := re.search(pattern, searched := prepare(text))):
            return first_line + searched.count("\n", 0, found.start())
        if not pattern.isascii() and not text.isascii() and re.search("[\udc80-\udcff]", text):
            raise HealthError(say("it is not UTF-8"))
    return None


@lru_cache(maxsize=1024)
def _literal(text: str) -> str:
    """What each match holds letter for letter."""
    if source.is_sql(text):
        return ""
    return max(re.split(r"[\s(]", text.removesuffix("(...)")), key=len).rstrip(")…*")


@lru_cache(maxsize=1024)
def _search(text: str, pattern_of: Callable[[str], str]) -> tuple[str, str]:
    return _literal(text), pattern_of(text)


def _ignore_entry(text: str) -> str:
    """Neither `.envrc` nor `# .env` ignores `.env`."""
    return rf"(?m)^[/* \t]*{re.escape(text.strip('/* '))}[/* \t\r]*$"


def _line_with(file: Text, text: str) -> int | None:
    if file.name.endswith("ignore") and file.name.rpartition("/")[2].startswith("."):
        return _line_of(file, "", _ignore_entry(text))
    return _line_of(file, *_search(text, whole_word))


def _cited(file: Text, line: int | None, text: str) -> str | None:
    return say('{name}:{line} has "{text}"', name=file.name, line=line, text=text) if line else None


def _contains(file: Text, text: str) -> str | None:
    return None if _line_with(file, text) else say('{name} does not contain "{text}"', name=file.name, text=text)


def _lacks(file: Text, text: str) -> str | None:
    return _cited(file, _line_with(file, text), text)


def _unused(file: Text, text: str) -> str | None:
    fault = None if file.is_binary else _cited(file, _line_of(file, *_search(text, whole_word)), text)
    return None if fault and _OUR_REPORT in next(iter(file.pieces())).text[:100] else fault


def _in_code(pattern_of: Callable[[str], str], file: Text, token: str) -> str | None:
    if file.is_binary or not source.can_hold(file.name, token):
        return None

    def code(text: str) -> str:
        if source.is_in_comments(token):
            return text
        strings = pattern_of is source.token_pattern and source.is_never_a_string(token)
        return source.blanked(file.name, text, strings=strings)

    return _cited(file, _line_of(file, *_search(token, pattern_of), code), token)


def _nonempty(file: Text, _: str) -> str | None:
    return None if any(piece.text for piece in file.pieces()) else say("{name} is empty", name=file.name)


def _max_lines(file: Text, limit: str) -> str | None:
    lines = 0
    for text, first_line in () if file.is_binary else file.pieces():
        breaks = text.count("\n") or text.count("\r")
        lines = first_line - 1 + breaks + (text[-1:] not in "\r\n")
    return say("{name} has {lines} lines", name=file.name, lines=lines) if lines > int(limit) else None


ABOUT_NAMED_FILES: dict[str, FindFault] = {
    "contains": _contains,
    "lacks": _lacks,
    "nonempty": _nonempty,
    "max-lines": _max_lines,
}
SEARCHES: dict[str, FindFault] = {
    "unused": _unused,
    "no-code": partial(_in_code, source.token_pattern),
    "never-use": partial(_in_code, source.token_pattern),
    "no-import": partial(_in_code, source.import_pattern),
}
