"""JUnit XML, which CI systems show as a list of tests."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from dsh_health.formats.safe import terminal
from dsh_health.formats.writers import Medium


class Case(NamedTuple):
    name: str
    classname: str
    outcome: Literal["passed", "failure", "error", "skipped"] = "passed"
    message: str = ""
    details: str = ""  # may have several lines
    seconds: float = 0


class Suite(NamedTuple):
    name: str
    cases: Sequence[Case]


def write(suite: Suite, _medium: Medium) -> str:
    from xml.etree import ElementTree

    suite_name, cases = suite
    outcomes = Counter(case.outcome for case in cases)
    totals = {
        "name": terminal(suite_name),
        "tests": str(len(cases)),
        "failures": str(outcomes["failure"]),
        "errors": str(outcomes["error"]),
        "skipped": str(outcomes["skipped"]),
        "time": f"{sum(case.seconds for case in cases):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    tests = ElementTree.SubElement(root, "testsuite", totals)
    for case in cases:
        names = {"name": terminal(case.name), "classname": terminal(case.classname)}
        element = ElementTree.SubElement(tests, "testcase", names, time=f"{case.seconds:.3f}")
        details = "\n".join(map(terminal, case.details.splitlines()))
        if case.outcome != "passed":
            ElementTree.SubElement(element, case.outcome, message=terminal(case.message)).text = details
        elif details:
            ElementTree.SubElement(element, "system-out").text = details
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode")
