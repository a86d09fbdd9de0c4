"""What `dsh-health` and `verdict` share: lazy commands, the language, and failures without tracebacks.

Every run pays for this module's imports, so it has next to none.
"""

import errno
import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from dsh_health.base.errors import HealthError
from dsh_health.base.language import Language, current_language, locale_language, say, speaking

_LANGUAGES: dict[str, Language] = {"en": "en", "zh": "zh"}


class LazyGroup(click.Group):
    """A group whose commands are the `command` of modules that are imported on use.

    `lazy` maps a name to its module and its line in `--help`. Options that stand before the command are handed to it.
    `default` runs when no command is named.
    """

    def __init__(
        self, *args: Any, lazy: Mapping[str, tuple[str, str]] | None = None, default: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.no_args_is_help = default is None
        self._modules = {name: module for name, (module, _) in (lazy or {}).items()}
        self._default = default
        for name, (_, summary) in (lazy or {}).items():
            self.add_command(click.Command(name, short_help=summary))

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, listed, rest = super().resolve_command(ctx, args)
        return name, import_module(self._modules[name]).command if name in self._modules else listed, rest

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        at = self._command_position(args)
        if at is not None:
            args = [args[at], *args[:at], *args[at + 1 :]]
        elif self._default and not ctx.resilient_parsing and not {*ctx.help_option_names, "--version"} & {*args}:
            args = [self._default, *args]
        return super().parse_args(ctx, args)

    def _command_position(self, args: list[str]) -> int | None:
        previous = ""
        for at, word in enumerate(args):
            follows_option = previous.startswith("-") and "=" not in previous
            if not word.startswith("-") and not (follows_option and self._is_value(previous, word)):
                return at
            previous = word
        return None

    def _is_value(self, option: str, word: str) -> bool:
        """An option that neither the group nor its default command knows has a value, unless a command follows it."""
        params = self.params
        if word in self.commands and self._default and not any(option in param.opts for param in params):
            params = import_module(self._modules[self._default]).command.params  # as in `--sort cost`
        known = (not param.is_flag for param in params if isinstance(param, click.Option) and option in param.opts)
        return next(known, word not in self.commands)


class UserPath(click.Path):
    """A path with `~` expanded, which a shell leaves alone in `--root=~/logs` and on Windows."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from os.path import expanduser
        from pathlib import Path

        if value == "":  # usually an unset shell variable, and Path would take it for the working directory
            self.fail(say("the path is empty."), param, ctx)
        return Path(expanduser(value))


def language_option() -> click.Option:
    """`--lang`, for help and completion. `run` has taken it off the command line, wherever it stood."""
    summary = say("Language of messages.  [default: the locale's]")
    return click.Option(["--lang"], type=click.Choice(_LANGUAGES), expose_value=False, help=summary)


def examples(*commands: str) -> str:
    """An epilog that shows `commands`, one a line."""
    return "\n  ".join(["\b\n" + say("Examples:"), *commands])


def emit(text: str | Iterator[bytes]) -> None:
    """Print a result."""
    if not isinstance(text, str) and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.buffer.writelines(text)
    print(text if isinstance(text, str) else "", flush=True)


def note(text: str) -> None:
    """Tell the user something that is not part of the result. Control characters are disarmed."""
    from dsh_health.formats.safe import terminal

    print(*map(terminal, text.split("\n")), sep="\n", file=sys.stderr, flush=True)


def run(module: str, program: str, failure_code: int) -> int:
    """Run `module.command` on the command line, and return the exit code: the command's own, or `failure_code`.

    The module is imported once the language is known, so its help texts can use `say`.
    """
    # A stream that the shell closed, as with `>&-`, is None.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args, asked = _without_language(sys.argv[1:])
    with speaking(_LANGUAGES.get(asked or "") or locale_language()):
        try:
            if asked is not None and asked not in _LANGUAGES:
                raise click.UsageError(say("--lang takes en or zh, not {asked!r}.", asked=asked))
            code = _invoke(import_module(module).command, program, args)
            sys.stdout.flush()
        except (click.ClickException, click.Abort, HealthError, OSError, MemoryError, KeyboardInterrupt) as error:
            with suppress(OSError):
                _explain(error)
                sys.stdout.flush()
            return failure_code
    return code


def _without_language(args: list[str]) -> tuple[list[str], str | None]:
    kept, asked = [], None
    words = iter(args)
    for word in words:
        if word == "--":
            kept += [word, *words]
        elif word == "--lang":
            asked = next(words, "")
        elif word.startswith("--lang="):
            asked = word.removeprefix("--lang=")
        else:
            kept.append(word)
    return kept, asked


def _invoke(command: click.Command, program: str, args: list[str]) -> int:
    variable = f"_{program}_COMPLETE".replace("-", "_").upper()
    if instruction := os.environ.get(variable):
        from click.shell_completion import shell_complete

        return shell_complete(command, {}, program, variable, instruction)
    if current_language() == "zh":
        from dsh_health.cli.chinese_help import ChineseFormatter

        click.Context.formatter_class = ChineseFormatter
    try:
        with command.make_context(program, args, help_option_names=["-h", "--help"]) as ctx:
            code = command.invoke(ctx)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    return code if isinstance(code, int) else 0


def _explain(error: BaseException) -> None:
    prefix = say("Error: ")
    match error:
        case click.ClickException():
            error.show()
        case KeyboardInterrupt() | click.Abort():
            note(say("\nInterrupted."))
        case MemoryError():
            note(prefix + say("out of memory."))
        case OSError(errno=errno.EPIPE) | OSError(errno=errno.EINVAL, filename=None):
            pass  # The reader has seen enough, as with `| head`. Windows reports that as EINVAL.
        case OSError(filename=name, strerror=cause) if name and cause:
            note(f"{prefix}{name}: {cause}")
        case _:
            note(f"{prefix}{error}")
