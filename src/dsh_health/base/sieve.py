"""Which of many texts match a pattern, in one pass of RE2."""

from bisect import bisect_right
from functools import cache
from itertools import accumulate
from typing import Any

import re2


def matching(pattern: str, texts: list[bytes]) -> list[int]:
    """Their positions. A match may begin in a text and end in the next, so this can only rule texts out."""
    joined, ends = b"\n".join(texts), list(accumulate(len(text) + 1 for text in texts))
    positions, at = [], 0
    while at < len(joined) and (found := _compiled(pattern).search(joined, at)):
        positions.append(bisect_right(ends, found.start()))
        at = ends[positions[-1]]
    return positions


@cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.never_capture = True  # groups would take a second, slower engine
    return re2.compile(pattern.encode(), options)
