"""A document as JSON for the browser, which then shows the very sections that the terminal does."""

from collections.abc import Iterable

from dsh_health.formats.document import Block, Heading, Item, Paragraph, Table, spans


def as_json(blocks: Iterable[Block]) -> list[dict[str, object]]:
    """Each text becomes a list of [text, style] pairs."""
    return [_block(block) for block in blocks]


def _block(block: Block) -> dict[str, object]:
    match block:
        case Heading(text, level):
            return {"type": "heading", "text": spans(text), "level": level}
        case Paragraph(lines):
            return {"type": "paragraph", "lines": [spans(line) for line in lines]}
        case Item(label, lines):
            return {"type": "item", "label": spans(label), "lines": [spans(line) for line in lines]}
        case Table(columns, rows):
            heads = [{"title": column.title, "right": column.right} for column in columns]
            return {"type": "table", "columns": heads, "rows": [[spans(cell) for cell in row] for row in rows]}
