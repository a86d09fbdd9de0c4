"""Patterns of paths, read as .gitignore reads them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat

_FOLDER = re.compile(r"(?:\./)?+[^*?/]+/")


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def matches(pattern: str, path: str) -> bool:
    """A pattern with no slash matches at any depth, `./` ties it to the root, and a folder stands for all in it."""
    if pattern.endswith("/") and path.startswith(pattern) and not is_glob(pattern):
        return True  # the commonest scope, as in "never use X in src/"
    # Most paths fail the first test, and a check in which all do is spared the import of pathspec.
    return _longest_literal(pattern) in path and bool(_compiled(pattern).search(path.lstrip("/")))


def matches_any(patterns: Sequence[str], path: str) -> bool:
    return bool(patterns) and any(map(matches, patterns, repeat(path)))


def fixed_folder(pattern: str) -> str:
    """The folder that holds every match, as "src/a/" for "src/a/**/*.py". Empty for the root."""
    return re.split(r"[*?]", pattern.removeprefix("./"))[0].rpartition("/")[0] + "/" * bool(_FOLDER.match(pattern))


@lru_cache(maxsize=1024)
def _longest_literal(pattern: str) -> str:
    return max(re.split(r"[*?/]", pattern.removeprefix("./")), key=len)


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> re.Pattern[str]:
    from pathspec import GitIgnoreSpec

    # Brackets are common in names, as in app/[id]/page.tsx. Git would not descend into what `migrations/*` matches.
    line = re.sub(r"[\[\]\\]|^[#!]", r"\\\g<0>", re.sub(r"^\./", "/", re.sub(r"/\*$", "/**", pattern)))
    regexes = [compiled.regex for compiled in GitIgnoreSpec.from_lines([line]).patterns]
    return next(filter(None, regexes), re.compile("(?!)"))
