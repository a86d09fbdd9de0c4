"""Where a command's result goes, and in which format: `--format` and `--output`."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import UserPath, emit
from dsh_health.formats.writers import FORMATS, Medium, Views, render

if TYPE_CHECKING:
    from pathlib import Path

_PLAIN_WIDTH = 80


class Output(NamedTuple):
    format: str
    file: Path | None = None
    paged: bool = False  # a document that does not fit the terminal goes to its pager

    @property
    def is_document(self) -> bool:
        """Whether the format is text or Markdown, which a person reads from top to bottom."""
        return FORMATS[self.format].view == "document"

    def write(self, **views: Unpack[Views]) -> None:
        """Give a view for each format that the command offers."""
        if self.file:
            from dsh_health.base.files import write_atomic

            text = render(self.format, views, Medium())
            encoded = text.encode(errors="backslashreplace") if isinstance(text, str) else b"".join(text)
            write_atomic(self.file, encoded + b"\n")
        elif not self.is_document:
            emit(render(self.format, views, Medium(sys.stdout.isatty())))
        elif text := str(render(self.format, views, Medium(sys.stdout.isatty(), wants_colour(), terminal_width()))):
            # Both make a Windows console understand colours. The pager gets them only if it can show them.
            if self.paged and sys.stdout.isatty() and text.count("\n") >= os.get_terminal_size().lines:
                click.echo_via_pager(text)
            else:
                click.echo(text, color=True)


def output_parameters(formats: Sequence[str], *, to_file: bool = True) -> list[click.Option]:
    format = click.Option(
        ["--format"],
        type=click.Choice(formats, case_sensitive=False),
        metavar="FORMAT",
        help=", ".join(formats) + say(".  [default: {formats}]", formats=formats[0]),
    )
    summary = say("Write to this file. Its suffix chooses the format, unless --format does.")
    return [format, click.Option(["--output", "-o"], type=UserPath(), metavar="FILE", help=summary)][: 1 + to_file]


def chosen_output(values: dict[str, Any], formats: Sequence[str], roots: Sequence[Path] = ()) -> Output:
    """Takes the values of `output_parameters` out of `values`. A bad file is refused before any work is done."""
    format, file = values.pop("format"), values.pop("output", None)
    if file is None or str(file) == "-":
        return Output(format or formats[0])
    from dsh_health.stores.protection import require_outside_stores

    if file.exists() and not file.is_file():
        raise click.UsageError(say("--output takes a regular file, and {path} is none.", path=file))
    require_outside_stores(file, roots)
    format = format or next((name for name in FORMATS if FORMATS[name].suffix == file.suffix.lower()), formats[0])
    if format not in formats:
        raise click.UsageError(
            say("This command writes {formats}, not {format}.", formats=", ".join(formats), format=format)
        )
    return Output(format, file)


def output_options(*formats: str) -> Callable[[click.Command], click.Command]:
    """Put this above `@click.command`. The function gets `output`; the first format is the default."""

    def decorate(command: click.Command) -> click.Command:
        function = command.callback
        assert function is not None

        @wraps(function)
        def with_output(**values: Any) -> Any:
            output = chosen_output(values, formats, values.get("stores", ()))
            return function(output=output, **values)

        command.params += output_parameters(formats)
        command.callback = with_output
        return command

    return decorate


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return sys.stdout.isatty() or os.environ.get("FORCE_COLOR", "0") not in ("", "0")


def terminal_width() -> int:
    if not (sys.stdout.isatty() or "COLUMNS" in os.environ):
        return _PLAIN_WIDTH  # shutil would say the same, after an import that a quick command feels
    from shutil import get_terminal_size

    return min(get_terminal_size().columns, Medium().width)
