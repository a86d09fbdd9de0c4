"""The files that a one-off script names outright, as in `python -c "open('.env').read()"`."""

import re
from collections.abc import Iterator
from typing import Literal

INTERPRETERS = frozenset({"python", "node", "bun", "deno", "ruby", "php"})
CODE_OPTIONS = ("-c", "-e", "-p", "-r", "--eval", "--print")
SIGN = re.compile(rb"open\(|Path\(|File|_contents\(|\\u00")  # code that lacks this names no file

_NAME = r"""\(\s*r?(?P<quote>["'`])(?P<path>[^"'`\n{$]+)(?P=quote)\s*(?=[,)])"""
_USES = (
    rf"""(?<![\w.])(?:io\.|File\.)?f?open{_NAME}(?:,\s*(?:(?:[^()\n]*,\s*)?mode\s*=\s*)?["'](?P<writes>[wax]|r[bt]?\+))?""",
    rf"""\bPath{_NAME}\)\.(?:read_|(?P<writes>write_))""",
    rf"""\b(?:read(?:Text)?File(?:Sync)?|File\.read\w*|file_get_contents
        |(?P<writes>(?:write|append)(?:Text)?File(?:Sync)?|File\.write|file_put_contents)){_NAME}""",
)
_NO_CODE = r"""(?:\#|(?<!\S)//)[^\n]*|(?P<mark>"{3}|'{3}|["'`])(?:\\.|(?!(?P=mark))[^\\])*+(?P=mark)?"""


def files_in(code: str) -> Iterator[tuple[Literal["reads", "edits"], str]]:
    for use in _USES:
        for found in re.finditer(f"(?sx){use}|{_NO_CODE}", code):
            if found["path"]:
                yield "edits" if found["writes"] else "reads", found["path"]
