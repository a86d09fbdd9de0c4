"""A comparison as JUnit tests: the verdict, each guard and measure, and each case."""

from dsh_health.compare.result import Comparison, has_empty_side, is_regression
from dsh_health.formats.document import span
from dsh_health.formats.junit import Case, Suite
from dsh_health.formats.terminal import to_terminal
from dsh_health.views.comparison_view import (
    comparison_view,
    measure_row,
    rule_lines,
    scope_lines,
    tallies,
    title,
    verdict_label,
)


def comparison_suite(comparison: Comparison) -> Suite:
    message = " ".join([verdict_label(comparison).text + ".", *scope_lines(comparison)])
    verdict = Case("verdict", "verdict", "passed", message, to_terminal(comparison_view(comparison), 100))
    if is_regression(comparison):
        verdict = verdict._replace(outcome="failure")
    elif has_empty_side(comparison):
        verdict = verdict._replace(outcome="error")
    elif comparison["verdict"] == "not-enough-data":
        verdict = verdict._replace(outcome="skipped")
    tests = [verdict]
    if guards := comparison["guards"]:
        tests += [Case(rule, "guards", "failure", guards["texts"].get(rule, "")) for rule in guards["regressed"]]
        tests += [Case(rule, "guards", details=guards["texts"].get(rule, "")) for rule in guards["improved"]]
    for rule, (_, text) in zip(comparison["rules"], rule_lines(comparison), strict=True):
        tests.append(Case(rule["id"], "rules", "failure" if rule["direction"] == "worse" else "passed", text, text))
    for measure in comparison["measures"]:
        _, before, after, change, interval, _ = (span(c).text for c in measure_row(measure, comparison))
        text = f"{before} → {after}: {change} ({interval})"
        failed = measure["direction"] == "worse" and is_regression(comparison)
        tests.append(Case(measure["name"], "measures", "failure" if failed else "passed", text, text))
    # One case may flip by chance, so it fails only when the pass rate as a whole is clearly worse.
    fell = any(m["name"] == "pass_rate" and m["direction"] == "worse" for m in comparison["measures"])
    for case in comparison["cases"]:
        failed = fell and case["flipped"] == "regressed"
        tests.append(Case(case["case"], "cases", "failure" if failed else "passed", tallies(case), tallies(case)))
    return Suite(title(comparison), tests)
