"""Which files each rule about text needs, and the one pass that reads them."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.agents_md import INSTRUCTION_NAMES
from dsh_health.verdict.guards.content import ABOUT_NAMED_FILES, SEARCHES, Text
from dsh_health.verdict.guards.findings import Findings
from dsh_health.verdict.guards.paths import missing
from dsh_health.verdict.guards.source import is_code
from dsh_health.verdict.patterns import is_glob

Scope = Callable[[str], bool]  # which of the project's own files a rule needs


def read_files(rules: Sequence[Findings]) -> None:
    scopes: dict[Findings, Scope] = {}
    by_name: defaultdict[str, list[Findings]] = defaultdict(list)  # git may ignore these files, so no listing has them
    for findings in rules:
        try:
            scope, names = (_searched(findings), []) if findings.check["kind"] in SEARCHES else _named(findings)
        except (HealthError, OSError) as error:
            findings.unseen.add(str(error))
            continue
        if scope:
            scopes[findings] = scope
        for name in names:
            by_name[name].append(findings)
    # A search that followed links would find a file twice, or leave the project.
    followed = {subject for findings in rules for subject in findings.check["subjects"]}
    for name in rules[0].project.own.names if scopes else ():
        if readers := [findings for findings, scope in scopes.items() if scope(name)] + by_name.pop(name, []):
            _read(name, readers, follow_link=name in followed)
    for name, readers in by_name.items():
        _read(name, readers, follow_link=True)


def _read(name: str, rules: list[Findings], *, follow_link: bool) -> None:
    project, file = rules[0].project, None
    for findings in dict.fromkeys(rules):
        check, kind = findings.check, findings.check["kind"]
        find_fault = SEARCHES.get(kind) or ABOUT_NAMED_FILES[kind]
        try:
            file = file or Text(str(project.root), name, follow_link=follow_link)
            for operand in filter(file.may_hold, check["subjects"]) if kind in SEARCHES else check.get("values", [""]):
                if fault := find_fault(file, operand):
                    findings.faults.add(fault)
        except FileNotFoundError:
            findings.not_looked_at(name, say("it is outside the sparse checkout"))
        except (HealthError, OSError) as error:
            findings.not_looked_at(name, getattr(error, "strerror", error))


def _searched(findings: Findings) -> Scope:
    own, patterns = findings.project.own, findings.check.get("values", [])
    is_within = findings.scope(own, patterns or ["**"])
    if patterns and not any(map(is_within, own.names)):
        findings.nothing_there = say("no file matches {patterns}", patterns=", ".join(patterns))
    # A scope that holds no code at all can only mean the files that it has.
    only_code = findings.check["kind"] != "unused" and (not patterns or any(map(is_code, filter(is_within, own.names))))
    # Instructions tell the agent what to avoid, so they name it.
    return lambda name: (
        is_within(name)
        and (not only_code or is_code(name))
        and (name.rpartition("/")[2] not in INSTRUCTION_NAMES or name in patterns)
    )


def _named(findings: Findings) -> tuple[Scope | None, list[str]]:
    """What the rule's patterns stand for, and the files that it names outright."""
    project, subjects = findings.project, findings.check["subjects"]
    globs, names = list(filter(is_glob, subjects)), []
    scope = findings.scope(project.own, globs) if globs else None
    for subject in (subject for subject in subjects if subject not in globs):
        if project.file(subject) or project.is_left_out(subject):
            names.append(subject)
        elif project.locate(subject):
            findings.faults.add(say("{subject} is not a file", subject=subject))
        elif findings.check["kind"] != "lacks":  # deleting the file is no way to satisfy the rule
            findings.faults.add(missing(subject))
    if not names and not (scope and any(map(scope, project.own.names))):
        findings.nothing_there = say("no file matches {patterns}", patterns=", ".join(subjects))
    return scope, names
