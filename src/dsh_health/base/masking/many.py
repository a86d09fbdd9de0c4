"""Excerpts of many texts. One pass of RE2 finds the few that can hold a credential."""

from bisect import bisect_right
from itertools import accumulate

import re2

from dsh_health.base.masking import SUSPECT, excerpt

_SUSPECT = re2.compile(SUSPECT.encode())


def excerpts(texts: list[bytes], width: int, cut_at: int | None = None) -> list[str]:
    """A text of `cut_at` bytes or more has lost its end."""
    joined, ends = b"\n".join(texts), list(accumulate(len(text) + 1 for text in texts))
    suspects, at = set(), 0
    while found := _SUSPECT.search(joined, at):
        suspects.add(position := bisect_right(ends, found.start()))
        at = min(ends[position], len(joined))
    limit = len(joined) + 1 if cut_at is None else cut_at
    return [
        excerpt(text.decode(errors="replace"), width, is_cut=len(text) >= limit, is_suspect=position in suspects)
        for position, text in enumerate(texts)
    ]
