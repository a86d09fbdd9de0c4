"""Self-contained pages: styles, script and data are all in the one file."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from dsh_health import __version__
from dsh_health.base import numbers
from dsh_health.base.language import language_tag, say
from dsh_health.formats import safe
from dsh_health.formats.document import Verbatim, spans
from dsh_health.formats.writers import Medium
from dsh_health.summary import band


class Page(NamedTuple):
    """A template of `templates/` that extends `base.html`, and its values, all of which get escaped."""

    template: str
    values: Mapping[str, object]


def page(template: str, **values: object) -> str:
    return write(Page(template, values), Medium())


def write(page: Page, _medium: Medium) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(os.path.join(os.path.dirname(__file__), "templates")),
        autoescape=True,
        finalize=lambda value: safe.terminal(value) if type(value) is str else value,  # Markup is ours
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals.update(say=say, language=language_tag, version=__version__)
    environment.filters.update(
        band=band,
        spans=spans,
        compact=numbers.compact,
        duration=numbers.duration,
        money=numbers.money,
        percent=numbers.percent,
    )
    environment.tests.update(verbatim=lambda block: isinstance(block, Verbatim))
    return environment.get_template(page.template).render(page.values)
