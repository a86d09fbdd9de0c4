"""Messages in the user's language. The code has the English, and `locale/` a gettext catalogue for each other."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from gettext import GNUTranslations

Language = Literal["en", "zh"]
Message = str | tuple[str, dict[str, Any]] | list["Message"]
"""Text as it stands, a deferred message whose values may be Messages too, or several to be joined."""

_current: ContextVar[Language] = ContextVar("language", default="en")


def locale_language() -> Language:
    """The language that the user's locale asks for."""
    name = os.environ.get("LC_ALL") or os.environ.get("LC_MESSAGES") or os.environ.get("LANG")
    if not name and os.name == "nt":
        import locale

        name = locale.getlocale()[0]
    return "zh" if name and name.lower().startswith(("zh", "chinese")) else "en"


def current_language() -> Language:
    return _current.get()


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    """Word every message in `language`, in this thread, until the block ends."""
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


def language_tag() -> str:
    """For a page's `lang` attribute."""
    return {"zh": "zh-Hans"}.get(_current.get(), _current.get())


def say(message: str, /, **values: object) -> str:
    """`message` in the current language, with `values` filled in as by `str.format`.

    A format that ends in "(s)" counts a noun: "{count:call(s)}" gives "1 call" or "1,200 calls".
    """
    if (language := _current.get()) != "en":
        message = _catalogue(language).gettext(message)
    if not values:
        return message
    if "(s)}" in message:
        values = {name: _Count(value) if hasattr(value, "__index__") else value for name, value in values.items()}
    return message.format_map(values)


def say_as(context: str, message: str, /) -> str:
    """For English that has several translations. `context` tells the translator which is meant."""
    return message if _current.get() == "en" else _catalogue(_current.get()).pgettext(context, message)


def translatable(message: str, /) -> str:
    """Marks a message for the catalogue, where it is stored now and given to `say` later."""
    return message


def defer(message: str, /, **values: object) -> Message:
    """What `say` would give, as plain data that `word` turns into text in the language of whoever reads it."""
    return message, values


def unworded(message: Message) -> str:
    """For a field of a result that holds text once `word` has been over it."""
    return message  # type: ignore[return-value]


def word(message: Message) -> str:
    if isinstance(message, list):
        return "".join(map(word, message))
    if not isinstance(message, tuple):
        return message
    template, values = message
    return say(template, **{name: word(v) if isinstance(v, tuple | list) else v for name, v in values.items()})


class _Count:
    def __init__(self, number: object) -> None:
        self._number = number

    def __format__(self, spec: str) -> str:
        if spec.endswith("(s)"):
            return f"{self._number:,} {spec.removesuffix('(s)')}{'' if self._number == 1 else 's'}"
        return format(self._number, spec)


@cache
def _catalogue(language: Language) -> "GNUTranslations":
    from gettext import GNUTranslations

    with open(os.path.join(os.path.dirname(__file__), "..", "locale", f"{language}.mo"), "rb") as file:
        return GNUTranslations(file)
