"""Which files each rule about text needs, and the one pass that reads them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.agents_md import INSTRUCTION_NAMES
from dsh_health.verdict.guards.content import ABOUT_NAMED_FILES, SEARCHES, Text
from dsh_health.verdict.guards.findings import Findings
from dsh_health.verdict.guards.paths import missing
from dsh_health.verdict.guards.source import is_code
from dsh_health.verdict.patterns import is_glob


def read_files(rules: Sequence[Findings]) -> None:
    readers: dict[str, int] = defaultdict(int)  # for each file, one bit for each rule that needs it
    for number, findings in enumerate(rules):
        try:
            for name in _searched(findings) if findings.check["kind"] in SEARCHES else _named(findings):
                readers[name] |= 1 << number
        except (HealthError, OSError) as error:
            findings.unseen.add(str(error))
    groups = {bits: [each for number, each in enumerate(rules) if bits >> number & 1] for bits in set(readers.values())}
    named = {subject for findings in rules for subject in findings.check["subjects"]}
    for name, bits in readers.items():
        # A search that followed links would find a file twice, or leave the project.
        _read(name, groups[bits], follow_link=name in named)


def _read(name: str, rules: list[Findings], *, follow_link: bool) -> None:
    project, file = rules[0].project, None
    for findings in rules:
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


def _searched(findings: Findings) -> Iterable[str]:
    scopes = findings.check.get("values", [])
    names = findings.among(findings.project.own, scopes or ["**"])
    if findings.check["kind"] != "unused":
        names = list(filter(is_code, names)) or (names if scopes else [])
    if scopes and not names:
        findings.nothing_there = say("no file matches {patterns}", patterns=", ".join(scopes))
    # Instructions tell the agent what to avoid, so they name it.
    return (name for name in names if name.rpartition("/")[2] not in INSTRUCTION_NAMES or name in scopes)


def _named(findings: Findings) -> Iterable[str]:
    project, subjects = findings.project, findings.check["subjects"]
    globs = list(filter(is_glob, subjects))
    names = findings.among(project.own, globs) if globs else []
    for subject in (subject for subject in subjects if subject not in globs):
        if project.file(subject) or project.is_left_out(subject):
            names = [*names, subject]
        elif project.locate(subject):
            findings.faults.add(say("{subject} is not a file", subject=subject))
        elif findings.check["kind"] != "lacks":  # deleting the file is no way to satisfy the rule
            findings.faults.add(missing(subject))
    if not names:
        findings.nothing_there = say("no file matches {patterns}", patterns=", ".join(subjects))
    return names
