"""Guards: the checks on files, which run in this process, and the user's own shell commands."""

from collections.abc import Mapping
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.verdict.guards.findings import Findings
from dsh_health.verdict.guards.paths import PATH_CHECKS
from dsh_health.verdict.guards.project_files import ProjectFiles
from dsh_health.verdict.ledger import Check
from dsh_health.verdict.outcomes import Result

_MANIFEST_KINDS = ("depends", "independent", "tsconfig")


def check_files(checks: Mapping[str, Check], root: Path) -> dict[str, Result]:
    project = ProjectFiles(root)
    findings = {key: Findings(check, project) for key, check in checks.items()}
    about_text = []
    for each in findings.values():
        if each.check["kind"] in (*PATH_CHECKS, *_MANIFEST_KINDS):
            _look_up(each)
        else:
            about_text.append(each)
    if about_text:
        from dsh_health.verdict.guards.reading import read_files

        read_files(about_text)
    return {key: each.result() for key, each in findings.items()}


def _look_up(findings: Findings) -> None:
    if not (find_faults := PATH_CHECKS.get(findings.check["kind"])):
        from dsh_health.verdict.guards.manifests import MANIFEST_CHECKS

        find_faults = MANIFEST_CHECKS[findings.check["kind"]]
    for subject in findings.check["subjects"]:
        try:
            for fault in find_faults(findings, subject):
                findings.faults.add(fault)
        except (HealthError, OSError) as error:
            findings.unseen.add(str(error))
