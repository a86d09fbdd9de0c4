"""JSON: indented for a person; compact and ASCII, which no pipe's code page can spoil, for a program."""

from collections.abc import Iterator
from typing import Any

import ujson

from dsh_health.formats.writers import Medium

ROWS_A_PIECE = 200


def _in_pieces(data: dict[str, Any]) -> Iterator[bytes]:
    """Sessions go from their columns to text, a few at a time."""
    from dsh_health._rows import json_items

    for position, (name, value) in enumerate(data.items()):
        yield b"%s%s:" % (b"," if position else b"{", json_items([name]))
        if name == "sessions":
            for start in range(0, len(value), ROWS_A_PIECE):
                yield b"," if start else b"["
                yield json_items(value[start : start + ROWS_A_PIECE])
        yield b"]" if name == "sessions" else json_items([value])
    yield b"}"


def compact(data: object) -> str:
    return ujson.dumps(data, escape_forward_slashes=False)


def write(data: object, medium: Medium) -> str | Iterator[bytes]:
    if not medium.is_terminal:
        if isinstance(data, dict) and isinstance(data.get("sessions"), list) and data["sessions"]:
            return _in_pieces(data)
        return compact(data)
    from dsh_health.formats.safe import json_for_terminal

    return json_for_terminal(ujson.dumps(data, indent=2, ensure_ascii=False, escape_forward_slashes=False))
