"""`verdict doctor`: one plugin package, or a project and our own bundle."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.agents_md import FILE_NAME
from dsh_health.verdict.checking import Checker
from dsh_health.verdict.instructions import Instructions
from dsh_health.verdict.plugins import OWN_PACKAGE
from dsh_health.verdict.plugins.manifest import Package
from dsh_health.verdict.plugins.packages import check_package, version_source
from dsh_health.verdict.plugins.report import Diagnosis, Finding, Item, judged
from dsh_health.verdict.skills.records import read_records


def doctor(root: Path, package: Path | None, dsh_version: str | None) -> Diagnosis:
    version = version_source(dsh_version)
    if package:
        folder = (package.parent if package.name == "package.json" else package).resolve()
        if not folder.is_dir():
            raise HealthError(say("{package} is not a package's folder", package=package))
        checks = _items(folder.name, check_package(folder, version))
    else:
        checks = _items("project", _project(root))
        with suppress(HealthError):
            if Package(root).field("dsh"):
                checks += _items("plugin", check_package(root, version))
        checks += _items("bundle", check_package(OWN_PACKAGE, version))
    return Diagnosis(ok=all(item["status"] != "fail" for item in checks), checks=checks)


def _items(subject: str, findings: Iterable[Finding]) -> list[Item]:
    return [Item(subject=subject, name=name, status=status, detail=detail) for status, name, detail in findings]


def _project(root: Path) -> Iterator[Finding]:
    try:
        checker = Checker(root, (), "none")
    except HealthError as error:
        yield Finding("fail", "ledger", str(error))
    else:
        yield Finding("ok", "ledger", say("{rules:rule(s)}", rules=len(checker.rules)))
        broken = [run for run in checker.run()["runs"] if run["outcome"] == "broken"]
        faults = "; ".join(f"{run['ruleId']}: {run['output']}" for run in broken)
        yield judged(
            "rules",
            faults,
            say("no check is broken (shell guards were not run)"),
        )
    size = (root / FILE_NAME).stat().st_size if (root / FILE_NAME).is_file() else 0
    yield judged(
        "instructions", Instructions(root).unreached(FILE_NAME) if size else None, f"{FILE_NAME}, {size:,} B", "warn"
    )
    notes: list[str] = []
    count = len(read_records(root, notes))
    yield judged("records", "; ".join(notes), say("{count:record(s)}", count=count), "warn")
    yield from _skills(root)


def _skills(root: Path) -> Iterator[Finding]:
    patterns = (f"{folder}/skills/{name}" for folder in (".dsh", ".agents") for name in ("*/SKILL.md", "*.md"))
    paths = sorted(path for pattern in patterns for path in root.glob(pattern) if path.name != "README.md")
    dropped = ", ".join(path.relative_to(root).as_posix() for path in paths if not _is_loadable(path))
    fault = say(
        "DSH silently drops {dropped}: it needs valid YAML front matter, with a kebab-case name and a description",
        dropped=dropped,
    )
    yield judged("skills", dropped and fault, say("{skills:skill(s)}", skills=len(paths)))
    if any(root.glob("skills/*/SKILL.md")):
        advice = say("DSH does not read skills/; move them to .dsh/skills")
        yield Finding("warn", "skills", advice)


def _is_loadable(path: Path) -> bool:
    try:
        found = re.match(r"(?s)---\n(.*?)\n---(?:\n|$)", path.read_text(encoding="utf-8-sig"))
        front = yaml.safe_load(found[1]) if found else None
    except (OSError, ValueError, yaml.YAMLError):
        return False
    if not isinstance(front, dict) or "disableModelInvocation" in front or "userInvocable" in front:
        return False
    return bool(front.get("description") and re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", str(front.get("name", ""))))
