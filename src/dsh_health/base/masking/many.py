"""Excerpts of many texts, of which few can hold a credential."""

from functools import lru_cache

from dsh_health.base.masking import SUSPECT, excerpt
from dsh_health.base.sieve import matching

_excerpt_of_suspect = lru_cache(maxsize=4096)(excerpt)  # the same errors come back in session after session


def excerpts(texts: list[bytes], width: int, cut_at: int | None = None) -> list[str]:
    """A text of `cut_at` bytes or more has lost its end."""
    suspects = set(matching(SUSPECT, texts))
    return [
        (_excerpt_of_suspect if position in suspects else excerpt)(
            text.decode(errors="replace"),
            width,
            is_cut=cut_at is not None and len(text) >= cut_at,
            is_suspect=position in suspects,
        )
        for position, text in enumerate(texts)
    ]
