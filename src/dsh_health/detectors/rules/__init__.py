"""Every rule. A file in this folder declares one as `RULE`, and is named nowhere else."""

from importlib import import_module
from itertools import groupby
from pkgutil import iter_modules

import numpy as np

from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Explained, Fault, Rule
from dsh_health.score import RuledFinding, provisional
from dsh_health.tables import Mask

RULES: dict[str, Rule] = dict(
    sorted(
        (
            (file.name.replace("_", "-"), import_module(f"{__name__}.{file.name}").RULE)
            for file in iter_modules(__path__)
        ),
        key=lambda named: named[1].precedence,
    )
)
"""By name, in order of precedence."""


def _faults(context: Context) -> list[tuple[Rule, Fault]]:
    found: list[tuple[Rule, Fault]] = []
    for _, peers in groupby(RULES.values(), lambda rule: rule.precedence):
        explained = Explained([fault for _, fault in found])
        found += [(rule, fault) for rule in peers for fault in rule.detect(context, explained)]
    return found


def apply_rules(context: Context) -> dict[int, list[RuledFinding]]:
    """By row of the sessions table."""
    findings: dict[int, list[RuledFinding]] = {}
    for rule, fault in context.shared(_faults):
        session = int(fault.table.session[fault.rows[0]])
        finding = fault.as_finding(rule.kind, is_priced=bool(context.bill.is_priced[session]))
        finding = provisional(finding) if fault.is_provisional else finding
        ruled = RuledFinding(finding, rule.family or rule.kind, rule.points, min(1.0, float(fault.share)))
        findings.setdefault(session, []).append(ruled)
    return findings


def needless_calls(context: Context) -> Mask:
    """The calls in loops that brought nothing."""
    needless = np.zeros(len(context.tables.calls), np.bool_)
    for _, fault in context.shared(_faults):
        if fault.needless is not None:
            needless[fault.needless] = True
    return needless
