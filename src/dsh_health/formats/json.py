"""JSON: indented for a person; compact and ASCII, which no pipe's code page can spoil, for a program."""

import ujson

from dsh_health.formats.writers import Medium


def write(data: object, medium: Medium) -> str:
    if not medium.is_terminal:
        return ujson.dumps(data, escape_forward_slashes=False)
    from dsh_health.formats.safe import json_for_terminal

    return json_for_terminal(ujson.dumps(data, indent=2, ensure_ascii=False, escape_forward_slashes=False))
