"""A small document model, so that a view is written once for the terminal and for Markdown.

Blocks hold raw text. The writers escape all of it.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

# "code" is a command or a path: it is never broken across lines, so that it can be copied.
# "line" is plain text that is never broken either.
Style = Literal["plain", "bold", "dim", "green", "yellow", "red", "code", "line"]


class Span(NamedTuple):
    text: str
    style: Style = "plain"


Cell = str | Span
Text = Cell | list[Cell]


class Heading(NamedTuple):
    text: Text
    level: int = 2


class Paragraph(NamedTuple):
    """Each line starts on a new line, and wraps."""

    lines: Sequence[Text]


class Item(NamedTuple):
    """A list entry: its lines hang beside the label. The labels of neighbouring items line up."""

    label: Cell
    lines: Sequence[Text]


class Column(NamedTuple):
    title: str
    right: bool = False
    shrink_to: int | None = None  # a narrow terminal may cut its cells down to this width
    optional: bool = False  # shown only if there is room for it; the earlier of two has the better claim
    keep_end: bool = False  # a cut takes the start of a cell, which suits paths


class Table(NamedTuple):
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]


class Verbatim(Paragraph):
    """Lines that keep their spaces and never wrap: a program's output, or records for `grep`."""


class Quotation(Verbatim):
    """Text from a log. A terminal indents it, so that it cannot pass for the lines around it."""


Block = Heading | Paragraph | Item | Table


def span(cell: Cell) -> Span:
    return Span(cell) if isinstance(cell, str) else cell


def spans(text: Text) -> list[Span]:
    return [span(cell) for cell in text] if isinstance(text, list) else [span(text)]
