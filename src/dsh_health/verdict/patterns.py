"""Patterns of paths, read as .gitignore reads them."""

import re
from collections.abc import Iterable
from functools import lru_cache


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def matches(pattern: str, path: str) -> bool:
    """A pattern with no slash matches at any depth, `./` ties it to the root, and a folder stands for all in it."""
    # Most paths fail the first test, which is far quicker.
    return _longest_literal(pattern) in path and bool(_compiled(pattern).match(path.lstrip("/")))


def matches_any(patterns: Iterable[str], path: str) -> bool:
    return any(matches(pattern, path) for pattern in patterns)


def matching(pattern: str, paths: Iterable[str]) -> list[str]:
    return [path for path in paths if matches(pattern, path)]


def fixed_folder(pattern: str) -> str:
    """The folder that holds every match, as "src/a/" for "src/a/**/*.py". Empty for the root."""
    return re.split(r"[*?]", pattern.removeprefix("./"))[0].rpartition("/")[0] + "/" * bool(_FOLDER.match(pattern))


_FOLDER = re.compile(r"(?:\./)?+[^*?/]+/")


@lru_cache(maxsize=1024)
def _longest_literal(pattern: str) -> str:
    return max(re.split(r"[*?/]", pattern.removeprefix("./")), key=len)


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> re.Pattern[str]:
    """Brackets are no wildcard, since they are common in names, as in app/[id]/page.tsx."""
    anywhere = "" if "/" in pattern.rstrip("/") else "(?:.*/)?"
    body = re.sub(r"^\.?/|/$", "", pattern)
    regex = re.sub(r"(?<![^/])\*\*/|\*+|.", lambda found: _wildcard(found[0]), body)
    return re.compile(anywhere + regex + ("/" if re.search(r"(?<!\*\*)/$", pattern) else r"(?:/|\Z)"), re.DOTALL)


def _wildcard(text: str) -> str:
    return {"**/": "(?:.*/)?", "?": "[^/]"}.get(text) or ("[^/]*" if text[0] == "*" else re.escape(text))
