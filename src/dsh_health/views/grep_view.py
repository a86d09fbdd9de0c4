"""Matches as `session:seq:kind:line`, for a person and for `cut`."""

from dsh_health.formats.document import Block, Cell, Span, Text, Verbatim
from dsh_health.queries.grep import Match
from dsh_health.queries.grep_pattern import Pattern

_WIDEST = 300
_BEFORE_MATCH = 80


def grep_view(matches: list[Match], pattern: Pattern, *, ids_only: bool) -> list[Block]:
    lines: list[Text] = [
        match["id"]
        if ids_only
        else [Span(match["id"], "code"), Span(f":{match['seq']}:{match['kind']}:", "dim"), *_around(match, pattern)]
        for match in matches
    ]
    return [Verbatim(lines)] if lines else []


def _around(match: Match, pattern: Pattern) -> list[Cell]:
    """The line is masked already, so neither the cut nor the colour can show where a credential matched."""
    line = match["text"]
    start, end = pattern.span_in(line) or (0, 0)
    first = max(0, min(start - _BEFORE_MATCH, len(line) - _WIDEST))
    last = first + _WIDEST
    before, after = "…" * (first > 0) + line[first:start], line[end:last] + "…" * (last < len(line))
    return [before, Span(line[start : min(end, last)], "red"), after]
