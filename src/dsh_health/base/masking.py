"""The one place that makes text from a log safe to show or store."""

import re
from functools import lru_cache

MASK = "***"

_TOKENS = r"""(?x)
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
_KEY_NAME = "(?:api|access|private|secret|account)[- ]?key|_key"
_SECRET_NAME = f"(?:pass(?:word|wd|phrase)|_pass|_pwd|secret|token|credentials?|{_KEY_NAME})"
_VALUES = rf"""(?xi)
    (?P<name>
        authorization\\?["']?\s{{0,4}}[:=]\s{{0,4}}\\?["']?(?:(?:bearer|basic|token|digest|apikey|bot)\ +)?
      | \bbearer\ +(?=[\w.~+/=-]{{8}})
      | {_SECRET_NAME}(?:[-_](?:id|key|value|base|(?-i:[A-Z\d]{{1,12}})))?\\?["']?\]?\ {{0,4}}
        (?::\ str\ =|:=|=>|[:=](?![=:]))\ {{0,4}}
      | (?:\bpass|;pwd|[?&](?:key|sig)|signature)=
      | (?:(?<!\w)--?(?:[a-z]{{1,20}}-){{0,3}}|\bsetx?\ (?:-\w+\ )?\S{{0,64}}?){_SECRET_NAME}\ +(?!-)
      | --pass\ +(?!-)|\ pass:(?!\ )|password\ is\ (?=\S{{0,64}}\d)
      | (?:password|identified\ by|ConvertTo-SecureString)\ +(?=["'])
      | \becho\ +(?:-n\ +)?(?=[^|\n]{{1,120}}\|[^|\n]{{0,120}}(?:sudo\ -S|--password-stdin))
      | (?:密码|密钥|令牌|口令)\ {{0,4}}(?:[:=：]|是|为)\ {{0,4}}
      | \b(?:mysql|mysqldump|mariadb)\b[^|;&\n]{{0,120}}?\ -p
      | \b(?:sshpass|(?:docker|podman)\ login|sqlcmd|mongosh)\b[^|;&\n]{{0,120}}?\ -p\ *
      | \bredis-cli\b[^|;&\n]{{0,120}}?\ -a\ *
      | \bcurl\b[^|;&\n]{{0,200}}?\ (?:-u|--user)[ =]*["']?[^\s:"']{{0,64}}:
    )
    (?:\\"[^"\n]*"?|"(?:\\.|[^"\n])*"?|'[^'\n]*'?|[^\s"'&;,，。]+)
  | (?P<cookies>cookie\\?["']?\s{{0,4}}[:=]\s{{0,4}}\\?["']?)[^"'\n]+
  | (?P<user>://[^\s/:]{{0,64}}:)[^\s/]{{1,256}}(?=@)
  | (?P<scheme>://)[^\s/:@]{{20,256}}(?=@)
"""


_LONG_WORD = "[A-Za-z0-9+/]{32,}=*"
# Every match of a pattern above holds one of its hints in lower case. Most text has none, and needs no more work.
_TOKEN_HINTS = "-----|[srp]k[-_]|gh[pousr]_|pat[-_]|xox|xapp-|pypi-|whsec_|ya29|hf_|npm_|akia|asia|ltai|akid|aiza|eyj"
_VALUE_HINTS = (
    "authorization|cookie|bearer|pass|pwd|secret|token|credential|key|密码|密钥|令牌|口令|mysql|mariadb|login|redis-cli|"
    "curl|://|sig=|signature=|identified by|securestring|sudo -s|sqlcmd|mongosh"
)
SUSPECT = f"(?i){_TOKEN_HINTS}|{_VALUE_HINTS}|{_LONG_WORD}"
"""`mask` changes no text that lacks a match of this. RE2 can run it, to sift many texts at once."""
_WORD_CHARACTERS = "".join(c for c in map(chr, range(128)) if not c.isspace() and c != "/")


def _mask_if_random(word: re.Match[str]) -> str:
    """A key with nothing to announce it, such as a line of a PEM file. Names and paths change case less often."""
    text = word[0]
    is_random = (
        text.lower() != text
        and text.upper() != text
        and len(re.findall("[a-z]+|[A-Z]+|[0-9]+", text)) > len(text) * 0.45
    )
    return MASK if is_random else text


def mask(text: str) -> str:
    """`text` with whatever looks like a credential replaced by `***`."""
    lowered = text.lower()
    if re.search(_TOKEN_HINTS, lowered):
        text = re.sub(_TOKENS, MASK, text)
    if re.search(_VALUE_HINTS, lowered):
        text = re.sub(_VALUES, rf"\g<name>\g<cookies>\g<user>\g<scheme>{MASK}", text)
    return re.sub(_LONG_WORD, _mask_if_random, text)


@lru_cache(maxsize=4096)
def mask_name(name: str) -> str:
    """For the names of tools, models and plugins, which recur."""
    return mask(name)


def _without_last_word(text: str) -> str:
    rest = text.rstrip(_WORD_CHARACTERS)
    return rest.rstrip("\ufffd") if rest else text[:40]


def excerpt(text: str, width: int = 80, *, is_cut: bool = False, is_suspect: bool = True) -> str:
    """The start of `text` on one line, masked before it is cut so that no part of a credential survives.

    When `text` is itself cut off, its last word may be a credential that can no longer be recognised, and goes.
    """
    masked = mask(text) if is_suspect else text
    return shorten(" ".join((_without_last_word(masked) + "…" if is_cut else masked).split()), width)


def shorten(line: str, width: int) -> str:
    return line if len(line) <= width else line[: width - 1] + "…"
