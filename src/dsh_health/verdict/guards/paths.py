"""Checks on which files there are. Each takes one subject, and yields one line for each fault."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say, translatable
from dsh_health.verdict.guards.findings import Findings
from dsh_health.verdict.patterns import is_glob

FindFaults = Callable[[Findings, str], Iterator[str]]


def missing(name: str) -> str:
    return say("{name} is missing", name=name)


def _existing(paths: Iterable[str]) -> Iterator[str]:
    return (say("{path} exists", path=path) for path in paths)


def _absent(findings: Findings, subject: str) -> Iterator[str]:
    project = findings.project
    if is_glob(subject):
        yield from _existing(findings.unwanted(project.on_disk, subject))
        yield from _existing(name for name in findings.unwanted(project.own, subject) if not project.locate(name))
    elif project.locate(subject) or project.is_left_out(subject):
        yield from _existing([subject])


def _no_files(findings: Findings, pattern: str) -> Iterator[str]:
    return _existing(findings.unwanted(findings.project.own, pattern))


def _uncommitted(findings: Findings, pattern: str) -> Iterator[str]:
    project = findings.project
    if project.in_git:
        for path in findings.among(project.committed, [pattern]):
            yield say("git tracks {path}", path=path)
    elif project.locate(pattern) or any(findings.among(project.on_disk, [pattern])):
        raise HealthError(
            say(
                "{pattern} exists, but this is not a git repository, so nothing tells whether it is committed",
                pattern=pattern,
            )
        )


def _existing_as(is_right: Callable[[Path], bool], noun: str) -> FindFaults:
    def find_faults(findings: Findings, subject: str) -> Iterator[str]:
        path = findings.project.locate(subject)
        if path and path.exists():
            if not is_right(path):
                yield say("{subject} is not a {noun}", subject=subject, noun=say(noun))
        elif not findings.project.is_left_out(subject):
            yield missing(subject)

    return find_faults


PATH_CHECKS: dict[str, FindFaults] = {
    "absent": _absent,
    "uncommitted": _uncommitted,
    "no-files": _no_files,
    "exists": _existing_as(Path.exists, translatable("path")),
    "file": _existing_as(Path.is_file, translatable("file")),
    "directory": _existing_as(Path.is_dir, translatable("directory")),
}
