"""A document as JSON for the browser, which then shows the very sections that the terminal does."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dsh_health.formats import safe
from dsh_health.formats.document import Block, Heading, Item, Paragraph, Table, Text, Verbatim, spans


class Evidenced(NamedTuple):
    """An item that opens to these seqs of a session."""

    item: Item
    session: str
    seqs: tuple[int, int]


class Folded(NamedTuple):
    title: Text
    blocks: "Sequence[PageBlock]"


PageBlock = Block | Evidenced | Folded
Json = dict[str, object]


def as_json(blocks: Iterable[PageBlock]) -> list[Json]:
    return [_block(block) for block in blocks]


def text_json(text: Text) -> list[tuple[str, str]]:
    """[text, style] pairs. A direction override in a log must not rearrange the page."""
    return [(safe.multiline(words), style) for words, style in spans(text)]


def _block(block: PageBlock) -> Json:
    match block:
        case Heading(text, level):
            return {"type": "heading", "text": text_json(text), "level": level}
        case Paragraph(lines):
            kind = "verbatim" if isinstance(block, Verbatim) else "paragraph"
            return {"type": kind, "lines": list(map(text_json, lines))}
        case Item(label, lines):
            return {"type": "item", "label": text_json(label), "lines": list(map(text_json, lines))}
        case Table(columns, rows):
            heads = [{"title": column.title, "right": column.right} for column in columns]
            return {"type": "table", "columns": heads, "rows": [list(map(text_json, row)) for row in rows]}
        case Evidenced(item, session, (first, last)):
            return _block(item) | {"evidence": {"session": session, "from": first, "to": last}}
        case Folded(title, blocks):
            return {"type": "folded", "title": text_json(title), "blocks": as_json(blocks)}
