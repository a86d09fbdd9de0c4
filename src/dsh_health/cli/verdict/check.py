from collections.abc import Iterator
from datetime import time
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from dsh_health.base.language import say
from dsh_health.cli.output import Output, output_options
from dsh_health.cli.plumbing import examples, note
from dsh_health.cli.verdict.approving import approve_option, in_ci, seek_approval
from dsh_health.cli.verdict.options import indented, no_rules, stores_option, verbatim
from dsh_health.verdict import Verdict
from dsh_health.verdict.outcomes import Checked, RuleOutcome
from dsh_health.verdict.status import tally

if TYPE_CHECKING:
    from dsh_health.formats.junit import Suite

_JUNIT: dict[RuleOutcome, Literal["passed", "failure", "error"]] = {
    "passed": "passed",
    "violated": "failure",
    "broken": "error",
}


def _unix_ms(context: click.Context, option: click.Parameter, when: str | None) -> int | None:
    if when is None:
        return None
    from dsh_health.cli.health.filters import Moment

    return round(Moment(time.min).convert(when, option, context).timestamp() * 1000)


@output_options("text", "json", "junit")
@click.command(
    "check",
    help=say("Check the named rules, or all. Exits 1 if one is violated, else 2 if a check is broken, else 0."),
    epilog=examples(
        "verdict check",
        "verdict check 89b0",
        "verdict check --since 30d",
        "verdict check --strict --output verdict.xml",
    ),
)
@click.argument("rules", metavar="[ID]...", nargs=-1)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help=say("Time limit of each shell guard.  [default: its own, or 60]"),
)
@click.option(
    "--since",
    "since_ms",
    metavar="WHEN",
    callback=_unix_ms,
    help=say("Judge sessions from then on, also from before a rule was learned, and record nothing: 30d, 2026-10-01."),
)
@click.option("--strict", is_flag=True, help=say("Also exit 2 if the program of a shell guard is missing."))
@approve_option
@stores_option
def command(
    rules: tuple[str, ...],
    timeout: float | None,
    since_ms: int | None,
    strict: bool,
    approve: bool,
    stores: tuple[Path, ...],
    output: Output,
) -> int:
    verdict = Verdict(stores=stores)
    seek_approval(verdict, rules, approve=approve)
    checked = verdict.check(rules, explicit=in_ci(), shown=True, timeout=timeout, since_ms=since_ms, strict=strict)
    for text in checked["notes"] if checked["runs"] else [no_rules()]:
        note(text)
    for key in () if strict else checked["missingProgram"]:
        note(say("WARNING: {key} was not checked, since a program is missing. --strict makes that exit 2.", key=key))
    output.write(data=lambda: checked, document=lambda: verbatim(_lines(checked)), suite=lambda: _junit(checked))
    return checked["exitCode"]


def _lines(checked: Checked) -> Iterator[str]:
    for run in checked["runs"]:
        yield f"{say(run['outcome'])} {run['ruleId']}  {run['text']}".rstrip()
        if run["outcome"] != "passed" or "obedience" in run:
            yield from indented(run["output"])
    for key in checked["demoted"]:
        yield f"{say('ineffective')} {key}  " + say("violated again and again: reword it, or enforce it with a hook")
    passed, violated, broken = (len(keys) for keys in (checked["passed"], checked["violated"], checked["broken"]))
    yield tally(passed=passed, violated=violated, broken=broken, exit=checked["exitCode"])


def _junit(checked: Checked) -> "Suite":
    from dsh_health.formats.junit import Case, Suite

    cases = [
        Case(
            name=f"{run['ruleId']} {run['text']}",
            classname="verdict",
            outcome=_JUNIT.get(run["outcome"], "skipped"),
            message=run["output"].partition("\n")[0] or say(run["outcome"]),
            details=run["output"],
        )
        for run in checked["runs"]
    ]
    return Suite("verdict", cases)
