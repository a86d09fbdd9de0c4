"""A document as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Sequence

from dsh_health.formats import safe
from dsh_health.formats.document import Block, Heading, Item, Paragraph, Span, Table, Text, Verbatim, spans
from dsh_health.formats.writers import Medium


def write(blocks: Sequence[Block], _medium: Medium) -> str:
    parts = []
    for previous, block in zip([None, *blocks], blocks, strict=False):
        parts += ["\n" if isinstance(previous, Item) and isinstance(block, Item) else "\n\n", _block(block)]
    return "".join(parts[1:])


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_inline(text)}"
        case Verbatim(lines):
            text = "\n".join(safe.terminal("".join(piece.text for piece in spans(line))) for line in lines)
            fence = max(["``", *re.findall("`+", text)], key=len) + "`"
            return f"{fence}\n{text}\n{fence}"
        case Paragraph(lines):
            return "  \n".join(map(_inline, lines))
        case Item(label, lines):
            return f"- {_inline(label)} " + "  \n  ".join(map(_inline, lines))
        case Table(columns, rows):
            titles = _row(safe.markdown(column.title) for column in columns)
            rule = _row("--:" if column.right else "---" for column in columns)
            return "\n".join([titles, rule, *(_row(map(_inline, row)) for row in rows)])


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _inline(text: Text) -> str:
    return "".join(map(_span, spans(text))).strip()


def _span(piece: Span) -> str:
    if piece.style == "code" and re.fullmatch(r"[\w ./\\:=,@~+-]+", piece.text):
        return f"`{piece.text}`"
    text = safe.markdown(piece.text)
    if piece.style in ("bold", "red", "yellow") and (core := text.strip()):
        return text.replace(core, f"**{core}**", 1)
    return text
