"""Whether the runs of one side broke a rule about behaviour more often than those of the other."""

from collections.abc import Mapping, Sequence

from dsh_health.compare.judge import ALPHA, by_case
from dsh_health.compare.result import Direction, RuleResult, Violations
from dsh_health.compare.runs import Run


def compare_rules(before: Sequence[Run], after: Sequence[Run], texts: Mapping[str, str]) -> list[RuleResult]:
    """As with a guard, a rule that held and is now broken is worse. Any other change must be beyond chance."""
    tested = sum(any(run.violated.get(rule) for run in (*before, *after)) for rule in texts)
    results = []
    for rule, text in texts.items():
        sides = [[(run.case, run.violated[rule]) for run in side if rule in run.violated] for side in (before, after)]
        old, new = (Violations(violated=sum(broke for _, broke in side), runs=len(side)) for side in sides)
        direction: Direction = "unclear"
        if new["violated"] and not old["violated"]:
            direction = "worse"
        elif old["violated"] and (strata := by_case(*sides)):
            from dsh_health.compare.statistics import compare_rates

            estimate = compare_rates(strata, ALPHA / tested)
            direction = "worse" if estimate.low > 0 else "better" if estimate.high < 0 else "unclear"
        results.append(RuleResult(id=rule, text=text, before=old, after=new, direction=direction))
    return results
