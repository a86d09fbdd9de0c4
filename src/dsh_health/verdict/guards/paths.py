"""Checks on files and their text. Each takes a subject and a value, and yields one line for each fault."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say, translatable
from dsh_health.verdict.agents_md import INSTRUCTION_NAMES, without_blocks
from dsh_health.verdict.files import as_utf8
from dsh_health.verdict.guards.tree import Tree, is_glob, matching

FindFaults = Callable[[Tree, str, str], Iterator[str]]

_OUR_REPORT = b'<testsuites name="verdict"'  # a saved `check --format junit` quotes every rule


def missing(name: str) -> str:
    return say("{name} is missing", name=name)


def _existing(paths: list[str]) -> Iterator[str]:
    return (say("{path} exists", path=path) for path in paths)


def _absent(tree: Tree, subject: str, _: str) -> Iterator[str]:
    return _existing(matching(subject, tree.files) if is_glob(subject) else [subject] if tree.locate(subject) else [])


def _no_files(tree: Tree, pattern: str, _: str) -> Iterator[str]:
    return _existing(matching(pattern, tree.files))


def _uncommitted(tree: Tree, pattern: str, _: str) -> Iterator[str]:
    if tree.in_git:
        for path in matching(pattern, tree.tracked):
            yield say("git tracks {path}", path=path)
    elif tree.locate(pattern) or matching(pattern, tree.files):
        raise HealthError(
            say(
                "{pattern} exists, but this is not a git repository, so nothing tells whether it is committed",
                pattern=pattern,
            )
        )


def _present(is_right: Callable[[Path], bool], noun: str) -> FindFaults:
    def find_faults(tree: Tree, subject: str, _: str) -> Iterator[str]:
        path = tree.locate(subject)
        if path is None or not path.exists():
            yield missing(subject)
        elif not is_right(path):
            yield say("{subject} is not a {noun}", subject=subject, noun=say(noun))

    return find_faults


def _about_content(find_fault: Callable[[str, bytes, str], str | None], *, required: bool = True) -> FindFaults:
    """A check on one file, or on each that a pattern matches. Deleting the file is no way to satisfy it."""

    def find_faults(tree: Tree, subject: str, value: str) -> Iterator[str]:
        if is_glob(subject) or tree.file(subject):
            for name in matching(subject, tree.files) if is_glob(subject) else [subject]:
                path = tree.root / name
                if path.is_file() and (fault := find_fault(name, as_utf8(path.read_bytes()), value)):
                    yield fault
        elif tree.locate(subject):
            yield say("{subject} is not a file", subject=subject)
        elif required:
            yield missing(subject)

    return find_faults


def _contains(name: str, content: bytes, text: str) -> str | None:
    written = without_blocks(content).decode(errors="replace")
    if re.search(r"(?:^|/)\.\w+ignore$", name):
        # Neither `.envrc` nor `# .env` ignores `.env`.
        is_there = text.strip("/* ") in (line.strip("/* \t") for line in written.splitlines())
    else:
        # Prose is wrapped wherever its lines fill up.
        is_there = " ".join(text.split()) in " ".join(written.split())
    return None if is_there else say('{name} does not contain "{text}"', name=name, text=text)


def _nonempty(name: str, content: bytes, _: str) -> str | None:
    return None if content else say("{name} is empty", name=name)


def _max_lines(name: str, content: bytes, limit: str) -> str | None:
    if not limit.isdecimal():
        raise HealthError(say("{limit!r} is not a number of lines", limit=limit))
    lines = len(content.splitlines())
    return say("{name} has {lines} lines", name=name, lines=lines) if lines > int(limit) else None


def _occurrence(name: str, content: bytes, text: str) -> str | None:
    """Where `text` first stands as a whole word: `var` is not in `variable`."""
    needle = text.encode(errors="replace")
    if needle not in content:
        return None
    before = rb"(?<!\w)" if re.match(rb"\w", needle) else b""
    after = rb"(?!\w)" if re.match(rb"\w", needle[-1:]) else b""
    content = without_blocks(content)
    if not (found := re.search(before + re.escape(needle) + after, content)):
        return None
    line = content.count(b"\n", 0, found.start()) + 1
    return say('{name}:{line} has "{text}"', name=name, line=line, text=text)


def _unused(tree: Tree, text: str, scope: str) -> Iterator[str]:
    for name in matching(scope, tree.files) if scope else tree.files:
        # Instructions tell the agent what to avoid, so they name it.
        is_instruction = name.rpartition("/")[2] in INSTRUCTION_NAMES and name != scope
        content = b"" if is_instruction else tree.text(name)
        if _OUR_REPORT not in content[:100] and (fault := _occurrence(name, content, text)):
            yield fault


FILE_CHECKS: dict[str, FindFaults] = {
    "absent": _absent,
    "uncommitted": _uncommitted,
    "no-files": _no_files,
    "exists": _present(Path.exists, translatable("path")),
    "file": _present(Path.is_file, translatable("file")),
    "directory": _present(Path.is_dir, translatable("directory")),
    "contains": _about_content(_contains),
    "lacks": _about_content(_occurrence, required=False),
    "nonempty": _about_content(_nonempty),
    "max-lines": _about_content(_max_lines),
    "unused": _unused,
}
