"""Self-contained pages: styles, script and data are all in the one file."""

import os
import re
from collections.abc import Mapping
from json import loads
from typing import NamedTuple

from dsh_health import __version__
from dsh_health.base import numbers
from dsh_health.base.language import language_tag, say
from dsh_health.formats import json, safe
from dsh_health.formats.document import Span, Text, Verbatim, spans
from dsh_health.formats.writers import Medium
from dsh_health.summary import band

MOST_BYTES = 10_000_000
_FOR_MARKUP = 1_500_000  # all that a page holds beside its data
# Text between backticks, where they stand as quotation marks do.
_QUOTED = r"(?:^|(?<=[ (]|[^\x00-\x7f]))`([^` ](?:[^`]*[^` ])?)`(?=$|[ .,:;)]|[^\x00-\x7f])"
_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'  # in JSON, most of which may be numbers
_MAY_BE_CONTROL = r"\\[ubfr]|\x7f"


class Page(NamedTuple):
    """A template of `templates/` that extends `base.html`, and its values, all of which get escaped."""

    template: str
    values: Mapping[str, object]


class Room:
    """The bytes that are left for a page's data."""

    def __init__(self) -> None:
        self.left = MOST_BYTES - _FOR_MARKUP

    def take(self, value: object) -> bool:
        """Whether `value` still fits. If so, its room is gone."""
        needed = len(_script_json(value)) + 1
        if fits := needed <= self.left:
            self.left -= needed
        return fits


def marked_up(text: Text) -> list[Span]:
    """With what a message quotes as code. If a quote has backticks of its own, all of them stay as they are."""
    pieces = []
    for piece in spans(text):
        parts = re.split(_QUOTED, piece.text)
        if piece.style == "code" or "`" in "".join(parts):
            parts = [piece.text]
        pieces += [Span(part, "code" if at % 2 else piece.style) for at, part in enumerate(parts) if part]
    return pieces


def _script_json(value: object) -> str:
    """JSON in which nothing can end its script element."""
    return re.sub(_STRING, _disarmed, json.compact(value)).replace("<", "\\u003c")


def _disarmed(string: re.Match[str]) -> str:
    return json.compact(safe.multiline(loads(string[0]))) if re.search(_MAY_BE_CONTROL, string[0]) else string[0]


def write(page: Page, _medium: Medium) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup

    environment = Environment(
        loader=FileSystemLoader(os.path.join(os.path.dirname(__file__), "templates")),
        autoescape=True,
        finalize=lambda value: safe.terminal(value) if type(value) is str else value,  # Markup is ours
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(say=say, language=language_tag, version=__version__)
    environment.filters.update(
        band=band,
        spans=spans,
        marked_up=marked_up,
        script_json=lambda value: Markup(_script_json(value)),
        compact=numbers.compact,
        duration=numbers.duration,
        money=numbers.money,
        percent=numbers.percent,
    )
    environment.tests.update(verbatim=lambda block: isinstance(block, Verbatim))
    return environment.get_template(page.template).render(page.values)
