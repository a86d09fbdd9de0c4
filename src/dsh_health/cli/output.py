"""Printing results to suit where they go: a terminal or a pipe."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from dsh_health.cli.plumbing import emit

if TYPE_CHECKING:
    from dsh_health.formats.document import Block

_WIDEST = 120


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return sys.stdout.isatty() or os.environ.get("FORCE_COLOR", "0") not in ("", "0")


def terminal_width() -> int:
    from shutil import get_terminal_size

    return min(get_terminal_size().columns, _WIDEST)


def show(blocks: "Sequence[Block]", format: str = "text") -> None:
    """Print a document as `text` or as `md`."""
    if format == "md":
        from dsh_health.formats.markdown import to_markdown

        emit(to_markdown(blocks))
    else:
        from dsh_health.formats.terminal import to_terminal

        click.echo(to_terminal(blocks, terminal_width(), wants_colour()), color=True)


def show_json(value: object, *, one_line: bool = False) -> None:
    """Print JSON: indented for a person; compact and ASCII, which no pipe's code page can spoil, for a program."""
    import ujson

    if sys.stdout.isatty() and not one_line:
        from dsh_health.formats.safe import json_for_terminal

        emit(json_for_terminal(ujson.dumps(value, indent=2, ensure_ascii=False, escape_forward_slashes=False)))
    else:
        emit(ujson.dumps(value, escape_forward_slashes=False))
