"""Self-contained pages: styles, script and data are all in the one file."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dsh_health import __version__
from dsh_health.base import numbers
from dsh_health.base.language import language_tag, say
from dsh_health.formats import safe
from dsh_health.formats.document import spans
from dsh_health.summary import band


def page(template: str, **values: object) -> str:
    """Fill a template of `templates/` that extends `base.html`. Every value is escaped."""
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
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
    return environment
