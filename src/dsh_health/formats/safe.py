"""Escaping, so that text from a log stays text wherever it is shown."""

import re

# Controls, line separators, direction overrides, and what neither UTF-8 nor XML can hold.
_BEYOND_ASCII = "\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff"
_UNPRINTABLE = f"[\x00-\x1f{_BEYOND_ASCII}]"
_MARKUP = r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)](?= )|#$|:(?=//)|(?<=www)\."
_ENTITIES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}


def terminal(text: str) -> str:
    """`text` on one line, with each character that a terminal would obey written out, as in `\\x1b`."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], re.sub(r"\r?\n|\t", " ", text))


def json_for_terminal(encoded: str) -> str:
    """JSON that means the same, without the controls that `json.dumps` lets through."""
    return re.sub(f"[{_BEYOND_ASCII}]", lambda found: f"\\u{ord(found[0]):04x}", encoded)


def multiline(text: str) -> str:
    """As `terminal`, but with its lines and tabs."""
    if text.isprintable():
        return text
    unprintable = f"[\x00-\x08\x0b-\x1f{_BEYOND_ASCII}]"
    return re.sub(unprintable, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def markdown(text: str) -> str:
    """`text` on one line, unable to make a tag, a link, emphasis or a table cell."""
    return re.sub(_MARKUP, r"\\\g<0>", terminal(text)).translate(_ENTITIES)


def csv_cell(value: object) -> object:
    """`value`, with an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return value
    text = terminal(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠")) else text
