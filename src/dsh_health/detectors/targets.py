"""Whether several calls aim at one thing, or sweep over many."""

import re
from collections import Counter

_PATH = re.compile(
    r"(?<![^\s\"'=])(?!-)[^\s\"'=|;&<>()]*(?:[/\\][^\s\"'=|;&<>()]*\w|\w\.[A-Za-z]\w{0,4})(?![^\s\"'|;&)?/])"
)
_ABSENCE = re.compile(
    r"\b40[34]\b|no such (?:file|host)|(?<!command )not found|not exist|(?:not|n't) (?:resolve|connect)|"
    r"connection refused|failed to connect|找不到|不存在",
    re.IGNORECASE,
)
MOSTLY = 0.6


def is_absence(failure: str) -> bool:
    """Whether it says that nothing is there, which answers a look."""
    return bool(_ABSENCE.search(failure))


def is_sweep(subjects: list[str]) -> bool:
    """Whether each call names files or addresses, and mostly ones that no other call names."""
    named = [frozenset(_PATH.findall(subject)) for subject in subjects]
    uses = Counter(path for paths in named for path in paths)
    return sum(any(uses[path] == 1 for path in paths) for paths in named) > MOSTLY * len(named)


def guesses_at_one_name(paths: list[str]) -> list[bool]:
    """Which are the commonest name among them, in some folder, spelling or ending."""
    stems = [_stem(path) for path in paths]
    ((usual, _),) = Counter(stems).most_common(1)
    return [len(usual) > 1 and (stem == usual or _extends(stem, usual) or _extends(usual, stem)) for stem in stems]


def _stem(path: str) -> str:
    *_, folder, name = ["", *path.lower().replace("\\", "/").rstrip("/").split("/")]
    stem = name.lstrip(".").partition(".")[0]
    return re.sub(r"[\W_]", "", folder if stem in ("index", "__init__", "mod") else stem)


def _extends(stem: str, shorter: str) -> bool:
    return len(shorter) >= 4 and shorter in stem and not shorter[-1].isdigit()


def is_lint_verdict(failure: str) -> bool:
    return bool(
        re.search(r"been rated at|^Found \d+ (?:error|issue)|\d+ (?:problem|offense)s?\b|:\d+:\d+: [A-Z]+\d+", failure)
    )
