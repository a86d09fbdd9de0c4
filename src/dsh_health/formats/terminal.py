"""A document as text for a terminal of a given width."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from dsh_health.formats import safe
from dsh_health.formats.document import (
    Block,
    Heading,
    Item,
    Paragraph,
    Quotation,
    Span,
    Style,
    Table,
    Text,
    Verbatim,
    span,
    spans,
)
from dsh_health.formats.writers import Medium

_CODES: dict[Style, str] = {"bold": "1", "dim": "2", "green": "32", "yellow": "33", "red": "1;31", "code": "36"}
_GAP = "  "
# Chinese has no spaces: a line may break after any character, but not before closing punctuation.
_WIDE = "\u2e80-\u9fff\uff00-\uffef"
_WORD = f" +|[（“「]*(?:[{_WIDE}]|[^ {_WIDE}]+)[，。；：、！？）”」]*"

Line = list[Span]


def write(blocks: Sequence[Block], medium: Medium) -> str:
    return to_terminal(blocks, medium.width, medium.colour)


def to_terminal(blocks: Sequence[Block], width: int = 80, colour: bool = False) -> str:
    lines: list[Line] = []
    after_heading = False
    for kind, group in groupby(blocks, type):
        neighbours = list(group)
        items = [block for block in neighbours if isinstance(block, Item)]
        for part in [_items(items, width)] if items else [_block(block, width) for block in neighbours]:
            lines += [*part] if not lines or (after_heading and kind is not Heading) else [[], *part]
            after_heading = kind is Heading
    return "\n".join(_paint(line, colour) for line in lines)


def text_width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _paint(line: Line, colour: bool) -> str:
    parts = []
    for style, run in groupby(line, lambda piece: piece.style):
        text = "".join(piece.text for piece in run)
        parts.append(f"\x1b[{_CODES[style]}m{text}\x1b[0m" if colour and style in _CODES and text.strip() else text)
    return "".join(parts).rstrip()


def _disarmed(piece: Span) -> Span:
    return Span(safe.terminal(piece.text), piece.style)


def _block(block: Block, width: int) -> Iterator[Line]:
    match block:
        case Heading(text):
            yield from _wrap([Span(p.text, "bold") if p.style == "plain" else p for p in spans(text)], width)
        case Quotation(lines):
            yield from ([Span(_GAP), *map(_disarmed, spans(line))] for line in lines)
        case Verbatim(lines):
            yield from ([*map(_disarmed, spans(line))] for line in lines)
        case Paragraph(lines):
            for text in lines:
                yield from _wrap(text, width)
        case Table():
            yield from _table(block, width)


def _items(items: Sequence[Item], width: int) -> Iterator[Line]:
    labels = [_disarmed(span(item.label)) for item in items]
    indent = max(text_width(label.text) for label in labels) + len(_GAP)
    for label, item in zip(labels, items, strict=True):
        margin = [label, Span(" " * (indent - text_width(label.text)))]
        for text in item.lines or [""]:
            for line in _wrap(text, width - indent):
                yield margin + line
                margin = [Span(" " * indent)]


def _wrap(text: Text, width: int) -> Iterator[Line]:
    line: Line = []
    used = 0
    for piece in map(_disarmed, spans(text)):
        for word in [piece.text] if piece.style in ("code", "line") else re.findall(_WORD, piece.text):
            needed = text_width(word)
            if used and used + needed > width:
                yield line[:-1] if line[-1].text.isspace() else line
                line, used = [], 0
                if word.isspace():
                    continue
            line.append(Span(word, piece.style))
            used += needed
    yield line


def _table(table: Table, width: int) -> Iterator[Line]:
    rows = [[Span(column.title, "dim") for column in table.columns], *table.rows]
    cells = [[_disarmed(span(cell)) for cell in row] for row in rows]
    widths = _fit(table, [max(text_width(cell.text) for cell in column) for column in zip(*cells, strict=True)], width)
    for row in cells:
        line: Line = []
        for at, room in widths.items():
            text = row[at].text
            text = _cut(text[::-1], room)[::-1] if table.columns[at].keep_end else _cut(text, room)
            cell, padding = Span(text, row[at].style), Span(" " * (room - text_width(text)))
            line += [padding, cell, Span(_GAP)] if table.columns[at].right else [cell, padding, Span(_GAP)]
        yield line


def _fit(table: Table, natural: list[int], width: int) -> dict[int, int]:
    """The width of each column that stays."""
    needs = [min(whole, column.shrink_to or whole) for whole, column in zip(natural, table.columns, strict=True)]
    least = {at: needs[at] for at, column in enumerate(table.columns) if not column.optional}

    def spare() -> int:
        return width - sum(least.values()) - len(_GAP) * (len(least) - 1)

    for at, need in enumerate(needs):
        if at not in least and spare() >= need + len(_GAP):
            least[at] = need
    while spare() > 0 and (cramped := [at for at in least if least[at] < natural[at]]):
        least[min(cramped, key=least.__getitem__)] += 1
    return dict(sorted(least.items()))


def _cut(text: str, width: int) -> str:
    if text_width(text) <= width:
        return text
    text = text[: width - 1]
    while text_width(text) >= width:
        text = text[:-1]
    return text + "…"
