"""English or Chinese. Each message stands in both languages where it is used."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Language = Literal["en", "zh"]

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


def say(english: str, chinese: str) -> str:
    return chinese if _current.get() == "zh" else english


def counted(number: int, noun: str) -> str:
    """An English count of a noun with a regular plural: "1 call", "1,200 calls"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
