"""The one place that makes text from a log safe to show or store."""

import re
from functools import cache, lru_cache

MASK = "***"

_TOKENS = r"""
    -----BEGIN[A-Z ]*PRIVATE\ KEY[A-Z ]*-----(?s:.*?)(?:-----END[A-Z ]*-----|\Z)
  | (?<![A-Za-z0-9])(?:
        (?:sk|rk|pk)[-_](?:[A-Za-z]+[-_]){0,3}(?=[A-Za-z_-]{0,64}\d|[A-Za-z]{20})[A-Za-z0-9_-]{8,}
      | (?:gh[pousr]_|github_pat_|glpat-|xox[abeoprs]-|xapp-|pypi-|dckr_pat_|shpat_|whsec_|ya29\.)[A-Za-z0-9_.-]{8,}
      | (?:hf|npm|gsk)_[A-Za-z0-9]{16,}
      | (?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}
      | AIza[A-Za-z0-9_-]{16,}
      | eyJ[A-Za-z0-9_-]{8,}(?:\.[A-Za-z0-9_-]*){0,2}
    )
"""
_SECRET_NAME = r"(?:pass(?:word|wd|phrase)|_pass|_pwd|secret|token|credentials?|(?:api|access|private)[- ]?key|_key)"
_VALUES = rf"""
    (?P<name>
        (?:authorization|cookie)\\?["']?\s{{0,4}}[:=]\s{{0,4}}\\?["']?(?:(?:bearer|basic|token|digest)\ +)?
      | \bbearer\ +(?=[\w.~+/=-]{{8}})
      | {_SECRET_NAME}(?:[-_](?:id|key|value|base))?\\?["']?\ {{0,4}}(?::=|=>|[:=](?![=:]))\ {{0,4}}
      | --(?:[a-z]{{1,20}}-){{0,3}}{_SECRET_NAME}\ +(?!-)
      | (?:密码|密钥|令牌|口令)\ {{0,4}}(?:[:=：]|是|为)\ {{0,4}}
      | \b(?:mysql|mysqldump|mariadb)\b[^|;&\n]{{0,120}}?\ -p
      | \b(?:sshpass\ +-p|(?:docker|podman)\ login\b[^|;&\n]{{0,120}}?\ -p|redis-cli\b[^|;&\n]{{0,120}}?\ -a)\ *
      | \bcurl\b[^|;&\n]{{0,200}}?\ (?:-u|--user)[ =]*["']?[^\s:"']{{0,64}}:
    )
    (?:\\?"[^"\n]*"?|'[^'\n]*'?|[^\s"'&;,，。]+)
  | (?P<user>://[^\s/:@]{{0,64}}:)[^\s/]{{1,256}}(?=@)
  | (?P<scheme>://)[^\s/:@]{{20,256}}(?=@)
"""


_LONG_WORD = re.compile(r"[A-Za-z0-9+/]{32,}=*")
# Every match of the patterns above holds one of these in lower case. Most text has none, and needs no more work.
_HINTS = re.compile(
    "-----|[srp]k[-_]|gh[pousr]_|_pat_|pat[-_]|xox|xapp-|pypi-|whsec_|ya29|hf_|npm_|akia|asia|ltai|akid|aiza|eyj|"
    "authorization|cookie|bearer|pass|_pwd|secret|token|credential|key|密码|密钥|令牌|口令|mysql|mariadb|login|redis-cli|"
    "curl|://"
)


def _mask_if_random(word: re.Match[str]) -> str:
    """A key with nothing to announce it, such as a line of a PEM file. Names and paths change case less often."""
    text = word[0]
    is_random = (
        text.lower() != text
        and text.upper() != text
        and len(re.findall("[a-z]+|[A-Z]+|[0-9]+", text)) > len(text) * 0.45
    )
    return MASK if is_random else text


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    return re.compile(_TOKENS, re.VERBOSE), re.compile(_VALUES, re.VERBOSE | re.IGNORECASE)


def mask(text: str) -> str:
    """`text` with whatever looks like a credential replaced by `***`."""
    if _HINTS.search(text.lower()):
        tokens, values = _patterns()
        text = values.sub(rf"\g<name>\g<user>\g<scheme>{MASK}", tokens.sub(MASK, text))
    return _LONG_WORD.sub(_mask_if_random, text)


@lru_cache(maxsize=4096)
def mask_name(name: str) -> str:
    """For the names of tools, models and plugins, which recur."""
    return mask(name)


def _without_last_word(text: str) -> str:
    end = len(text)
    while end and text[end - 1].isascii() and not text[end - 1].isspace() and text[end - 1] != "/":
        end -= 1
    return text[:end].rstrip("\ufffd") if end else text[:40]


def excerpt(text: str, width: int = 80, *, is_cut: bool = False) -> str:
    """The start of `text` on one line, masked before it is cut so that no part of a credential survives.

    When `text` is itself cut off, its last word may be a credential that can no longer be recognised, and goes.
    """
    masked = mask(text)
    line = " ".join((_without_last_word(masked) + "…" if is_cut else masked).split())
    return line if len(line) <= width else line[: width - 1] + "…"
