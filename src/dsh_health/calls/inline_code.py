"""The files that a one-off script names outright, as in `python -c "open('.env').read()"`."""

import re
from collections.abc import Iterator
from typing import Literal

INTERPRETERS = frozenset({"python", "node", "bun", "deno", "ruby", "php"})
CODE_OPTIONS = ("-c", "-e", "-p", "-r", "--eval", "--print")
SIGN = re.compile(rb"open\(|Path\(|File|_contents\(")  # code that lacks this names no file

_NAME = r"""\(\s*r?(?P<quote>["'`])(?P<path>[^"'`\n{$]+)(?P=quote)\s*(?=[,)])"""
_USES = (
    rf"""(?<![\w.])(?:io\.|File\.)?f?open{_NAME}(?:,\s*(?:mode\s*=\s*)?["'](?P<writes>[wax]|r[bt]?\+))?""",
    rf"""\bPath{_NAME}\)\.(?:read_|(?P<writes>write_))""",
    rf"""\b(?:read(?:Text)?File(?:Sync)?|File\.read\w*|file_get_contents
        |(?P<writes>(?:write|append)(?:Text)?File(?:Sync)?|File\.write|file_put_contents)){_NAME}""",
)


def files_in(code: str) -> Iterator[tuple[Literal["reads", "edits"], str]]:
    for use in _USES:
        for found in re.finditer(use, code, re.VERBOSE):
            yield "edits" if found["writes"] else "reads", found["path"]
