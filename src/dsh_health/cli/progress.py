"""A progress line on stderr, for work that turns out to take a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

import click

from dsh_health.base.language import say

_FIRST_AFTER_S = 0.3
_EVERY_S = 0.1
_CELLS = 24


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """Yields a callback for (logs done, logs in all), or None when stderr is no terminal. The line is erased after."""
    if not sys.stderr.isatty():
        yield None
        return
    due = monotonic() + _FIRST_AFTER_S
    drawn = False

    def draw(done: int, total: int) -> None:
        nonlocal due, drawn
        if monotonic() >= due:
            due, drawn = monotonic() + _EVERY_S, True
            bar = ("━" * (_CELLS * done // max(total, 1))).ljust(_CELLS, "·")
            click.echo(f"\r{say('Reading logs')} {bar} {done:,}/{total:,}", nl=False, err=True)

    try:
        yield draw
    finally:
        if drawn:
            click.echo("\r\x1b[K", nl=False, err=True)
