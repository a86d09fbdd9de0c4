from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import emit, examples
from dsh_health.cli.verdict.options import format_option, indented, no_rules, respond, stores_option
from dsh_health.verdict import Verdict
from dsh_health.verdict.outcomes import Checked, Outcome

_JUNIT: dict[Outcome, Literal["passed", "failure", "error"]] = {
    "passed": "passed",
    "violated": "failure",
    "broken": "error",
}


@click.command(
    "check",
    help=say("Check the named rules, or all. Exits 1 if one is violated, else 2 if a check is broken, else 0."),
    epilog=examples("verdict check", "verdict check 89b0", "verdict check --format junit > verdict.xml"),
)
@click.argument("rules", metavar="[ID]...", nargs=-1)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help=say("Time limit of each shell guard.  [default: its own, or 60]"),
)
@stores_option
@format_option("junit")
def command(rules: tuple[str, ...], timeout: float | None, stores: tuple[Path, ...], format: str) -> int:
    checked = Verdict(stores=stores).check(rules, explicit=True, timeout=timeout)
    notes = checked["notes"] if checked["runs"] else [no_rules()]
    respond(format, checked, () if format == "junit" else _lines(checked), notes)
    if format == "junit":
        emit(_junit(checked))
    return checked["exitCode"]


def _lines(checked: Checked) -> Iterator[str]:
    for run in checked["runs"]:
        yield f"{run['outcome']} {run['ruleId']}  {run['text']}".rstrip()
        if run["outcome"] != "passed" or "obedience" in run:
            yield from indented(run["output"])
    for key in checked["demoted"]:
        yield f"ineffective {key}  " + say("violated again and again: reword it, or enforce it with a hook")
    passed, violated, broken = (len(keys) for keys in (checked["passed"], checked["violated"], checked["broken"]))
    yield f"passed={passed} violated={violated} broken={broken} exit={checked['exitCode']}"


def _junit(checked: Checked) -> str:
    from dsh_health.formats.junit import Case, to_junit

    cases = [
        Case(
            name=f"{run['ruleId']} {run['text']}",
            classname="verdict",
            outcome=_JUNIT.get(run["outcome"], "skipped"),
            message=run["output"].partition("\n")[0] or run["outcome"],
            details=run["output"],
        )
        for run in checked["runs"]
    ]
    return to_junit("verdict", cases)
