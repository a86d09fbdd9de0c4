"""The table of output formats. A command names its views; a format names the view that it writes, and its writer."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypedDict

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from dsh_health.formats.document import Block
    from dsh_health.formats.html import Page
    from dsh_health.formats.junit import Suite
    from dsh_health.formats.spreadsheet import Sheet


class Views(TypedDict, total=False):
    """The ways to show a result. Only the one that the chosen format needs is called."""

    document: Callable[[], Sequence[Block]]
    data: Callable[[], object]
    sheet: Callable[[], Sheet]
    page: Callable[[], Page]
    suite: Callable[[], Suite]


class Medium(NamedTuple):
    """What the text is written for. The defaults suit a file."""

    is_terminal: bool = False
    colour: bool = False
    width: int = 120


class Writer(Protocol):
    """A module of this folder."""

    def write(self, view: Any, medium: Medium, /) -> str | Iterator[bytes]:
        """Text, or for much of it, its pieces in UTF-8."""


class Format(NamedTuple):
    view: str
    writer: str
    suffix: str


FORMATS = {
    "text": Format("document", "terminal", ".txt"),
    "json": Format("data", "json", ".json"),
    "md": Format("document", "markdown", ".md"),
    "csv": Format("sheet", "spreadsheet", ".csv"),
    "html": Format("page", "html", ".html"),
    "junit": Format("suite", "junit", ".xml"),
}


def render(format: str, views: Views, medium: Medium) -> str | Iterator[bytes]:
    view: Any = views.get(FORMATS[format].view)
    writer: Writer = import_module(f"{__package__}.{FORMATS[format].writer}")
    return writer.write(view(), medium)
