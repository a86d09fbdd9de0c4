"""Options and output that verdict's commands share."""

from collections.abc import Iterable
from pathlib import Path

import click

from dsh_health.base.language import say
from dsh_health.cli.output import Output
from dsh_health.cli.plumbing import note
from dsh_health.formats.document import Block, Verbatim

format_option = click.option(
    "--format", type=click.Choice(["text", "json"]), default="text", help=say("Output format.  [default: text]")
)

stores_option = click.option(
    "--root",
    "stores",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help=say("Where the sessions are: a DSH home, a folder of logs or a SQLite store.  [default: DSH's own]"),
)
dsh_version_option = click.option(
    "--dsh-version",
    metavar="VERSION",
    help=say("The DSH release to check against.  [default: the installed one]"),
)


def respond(format: str, data: object, lines: Iterable[str], notes: Iterable[str] = ()) -> None:
    """Print `data` as JSON, or else `lines`, each disarmed."""
    for text in notes:
        note(text)
    Output(format).write(data=lambda: data, document=lambda: verbatim(lines))


def verbatim(lines: Iterable[str]) -> list[Block]:
    return [Verbatim(shown)] if (shown := list(lines)) else []


def indented(text: str) -> list[str]:
    return [f"    {line}" for line in text.splitlines()]


def no_rules() -> str:
    return say('No rule to check yet. Add one: verdict learn "never commit .env"')
