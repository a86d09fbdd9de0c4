"""The one place that makes text from a log safe to show or store.

A credential is known by its own shape, or by what announces it. Patterns are compiled when a text first needs them.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate, chain

from dsh_health.base.masking import announced, shapes
from dsh_health.base.masking.shapes import Span

MASK = "***"

_ESCAPES = ("\x1b[", "\\x1b[", "\\033[", "\\u001b[", "\\e[")
_COLOUR = rf"((?:{'|'.join(map(re.escape, _ESCAPES))})[0-9;]*[mK])"
_FINDERS = (*shapes.FINDERS.items(), *announced.FINDERS.items())
_HINTS = "|".join(hint.replace(".", r"\.") for hint, _ in _FINDERS)
SUSPECT = f"(?i){_HINTS}|{shapes.LONG_WORD}|{_COLOUR}"
"""`mask` changes no text that lacks a match of this. RE2 can run it, to sift many texts at once."""
_WORD_CHARACTERS = "".join(c for c in map(chr, range(128)) if not c.isspace() and c != "/")


def mask(text: str) -> str:
    """`text` with whatever looks like a credential replaced by `***`. Every line stays in its place."""
    merged: list[Span] = []
    for start, end in sorted(_credentials_between_colours(text) if _is_coloured(text) else _credentials(text)):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    parts, at = list[str](), 0
    for start, end in merged:
        parts += text[at:start], f"{MASK}\n" * text.count("\n", start, end), MASK
        at = end
    return "".join([*parts, text[at:]])


def line_masker(text: str) -> Callable[[int], str]:
    """Gives a line of `text`, masked in its context. It spares most of the work on the lines that nobody asks for."""
    if _is_coloured(text) or any(_at_hints(text)):
        return mask(text).split("\n").__getitem__
    lines = text.split("\n")  # what is left to find lies within one word
    return lambda number: mask(lines[number])


def _is_coloured(text: str) -> bool:
    return "[" in text and any(escape in text for escape in _ESCAPES)


def _credentials(text: str) -> Iterator[Span]:
    return chain(shapes.in_long_words(text), _at_hints(text))


def _at_hints(text: str) -> Iterator[Span]:
    lowered = text.replace("İ", "I").lower()  # the one letter that grows in lower case
    for hint, find in _FINDERS:
        at = lowered.find(hint) if hint in lowered else -1
        while at >= 0:
            spans = find(text, at)
            yield from (span for span in spans if span[0] < span[1])
            at = lowered.find(hint, spans[-1][1] if spans else at + 1)  # nothing is read twice, so this is linear


def _credentials_between_colours(text: str) -> Iterator[Span]:
    """A colour code may set a key apart from the word before it, or stand in its middle, as `grep --color` puts it."""
    parts = re.split(_COLOUR, text)
    plain, codes = parts[::2], parts[1::2]
    yield from _credentials("".join(" " * len(part) if at % 2 else part for at, part in enumerate(parts)))
    places, shifts = list(accumulate(map(len, plain))), [0, *accumulate(map(len, codes))]
    for start, end in _credentials("".join(plain)):
        yield start + shifts[bisect_right(places, start)], end + shifts[bisect_right(places, end - 1)]


@lru_cache(maxsize=4096)
def mask_name(name: str) -> str:
    """For the names of tools, models and plugins, which recur."""
    return mask(name)


def _without_last_word(text: str) -> str:
    rest = text.rstrip(_WORD_CHARACTERS)
    return rest.rstrip("\ufffd") if rest else text[:40]


def excerpt(text: str, width: int = 80, *, is_cut: bool = False, is_suspect: bool = True) -> str:
    """The start of `text` on one line, masked before it is cut so that no part of a credential survives.

    When `text` is itself cut off, its last word may be a credential that can no longer be recognised, and goes.
    """
    masked = mask(text) if is_suspect else text
    return shorten(" ".join((_without_last_word(masked) + "…" if is_cut else masked).split()), width)


def shorten(line: str, width: int) -> str:
    return line if len(line) <= width else line[: width - 1] + "…"
