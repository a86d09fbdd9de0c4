"""The options that the commands of `dsh-health` share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from dsh_health.base.language import current_language, say
from dsh_health.cli.output import Output, chosen_output, output_parameters
from dsh_health.cli.plumbing import UserPath, language_option
from dsh_health.formats import writers

if TYPE_CHECKING:
    from pathlib import Path

    from dsh_health.base.settings import Settings
    from dsh_health.scanning.lookup import Located
    from dsh_health.stores import Discovery

FORMATS = tuple(writers.FORMATS)


class Shared(NamedTuple):
    roots: tuple[Path, ...]
    sqlite: tuple[Path, ...]
    no_cache: bool
    config: Path | None
    currency: str | None
    output: Output

    def settings(self) -> Settings:
        from dsh_health.base.configuration import load_settings

        return load_settings(self.config, language=current_language(), currency=self.currency)

    def discover(self) -> Discovery:
        from dsh_health.stores import discover

        return discover(self.roots, self.sqlite)

    def locate(self, session: str) -> Located:
        from dsh_health.scanning.lookup import locate

        return locate(session, self.roots, self.sqlite)

    def store_arguments(self) -> list[str]:
        """What a suggested command needs in order to find the same sessions and judge them alike."""
        named = [("--root", path) for path in self.roots] + [("--sqlite", path) for path in self.sqlite]
        named += [("--config", self.config)] if self.config else []
        return [str(word) for pair in named for word in pair]


def about_session(purpose: str) -> str:
    """The help of a command that takes a SESSION."""
    return f"{purpose}\n\n" + say(
        "SESSION is an id, a unique prefix of one, `latest`, or the path of a log or an exported ZIP."
    )


def shared_parameters(formats: Sequence[str], *, to_file: bool = True) -> list[click.Parameter]:
    return [
        click.Option(
            ["--root", "roots"],
            type=UserPath(),
            multiple=True,
            help=say(
                "A DSH home, a folder of logs, or one log, ZIP or database; may be repeated.  [default: "
                "$DSH_HOME/sessions, else ~/.dsh/sessions]"
            ),
        ),
        click.Option(
            ["--sqlite"],
            type=UserPath(),
            multiple=True,
            help=say("A SQLite session store; may be repeated."),
        ),
        *output_parameters(formats, to_file=to_file),
        click.Option(["--no-cache"], is_flag=True, help=say("Neither read nor write the summary cache.")),
        click.Option(
            ["--config"],
            type=UserPath(),
            help=say("Your thresholds and prices for models.  [default: the nearest dsh-health.toml]"),
        ),
        click.Option(
            ["--currency"],
            type=click.Choice(["USD", "CNY"], case_sensitive=False),
            metavar="[USD|CNY]",
            help=say("Currency of costs.  [default: the settings', else USD]"),
        ),
        language_option(),
    ]


def shared_options(*formats: str, to_file: bool = True) -> Callable[[click.Command], click.Command]:
    """Put this above `@click.command`. The function gets a `Shared` first; the first format is the default."""

    def decorate(command: click.Command) -> click.Command:
        function = command.callback
        assert function is not None

        @wraps(function)
        def with_shared(**values: Any) -> Any:
            values["output"] = chosen_output(values, formats, values["roots"])
            return function(Shared(*map(values.pop, Shared._fields)), **values)

        command.params += shared_parameters(formats, to_file=to_file)
        command.callback = with_shared
        return command

    return decorate
