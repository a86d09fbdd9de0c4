"""Tools that fail too often. Isolated failures are ordinary, so only their rate raises an alarm."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Outcome, Trait
from dsh_health.arrays import by_session, changes, combine, commonest, grouping_order, is_among
from dsh_health.base.language import Message, defer
from dsh_health.calls.advice import ADVICE_BY_CODE
from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Explained, Fault, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.detectors.targets import is_absence, is_sweep
from dsh_health.score import Points
from dsh_health.tables import Calls, Ints, Mask

TOOL_ERRORS = Threshold("tool_errors", 4, "Failed or timed-out calls that raise an alarm")
TOOL_ERROR_RATE = Threshold("tool_error_rate", 0.4, "The share of all calls that must fail")
SHORTEST_SWEEP = 4


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    tables, calls = context.tables, context.tables.calls
    open_to_blame = context.judged & ~explained(calls) & ~calls.has(Trait.SANDBOX_DENIED)
    totals = context.judged_calls

    failed = open_to_blame & (calls.outcome == Outcome.ERROR_RESULT.value)
    failed[_unresolved_exits(calls, open_to_blame & ~context.novelty.is_wait)] = True
    fewest = np.maximum(context.limit(TOOL_ERRORS), context.limit(TOOL_ERROR_RATE) * totals)
    for failures in by_session(calls.session, failed & (tables.count(calls.session, failed) >= fewest)[calls.session]):
        session, rows = calls.session[failures[0]], failures[~is_among(failures, _sweeps(context, failures))]
        if len(rows) >= fewest[session]:
            yield _errors(context, rows, int(totals[session]))


def _sweeps(context: Context, rows: Ints) -> Ints:
    """One program, or a tool for the web, that looks in many places, and learns that nothing is there."""
    tables, calls = context.tables, context.tables.calls
    by_program: dict[str, dict[int, str]] = {}
    for row in rows[calls.writes[rows] == 0].tolist():
        command = tables.text(int(calls.subject[row])) or ""
        if (calls.is_shell[row] or command.startswith("http")) and is_absence(
            tables.text(int(calls.failure[row])) or ""
        ):
            by_program.setdefault(command.partition(" ")[0] if calls.is_shell[row] else "", {})[row] = command
    sweeps = (looks for looks in by_program.values() if len(looks) >= SHORTEST_SWEEP and is_sweep([*looks.values()]))
    return np.array([row for looks in sweeps for row in looks], np.int64)


def _unresolved_exits(calls: Calls, chosen: Mask) -> Ints:
    """The last run of each command, if that failed. A red test on the way to a green one is the work itself."""
    rows = np.flatnonzero(chosen & (calls.is_shell == 1))[::-1]
    command = combine(calls.key[rows], calls.session[rows])
    order = grouping_order(command)
    last: Ints = rows[order[changes(command[order])]]
    unresolved: Ints = last[(calls.outcome[last] == Outcome.NONZERO.value) & ~calls.has(Trait.ANSWERS_NO)[last]]
    return unresolved


def _errors(context: Context, rows: Ints, total: int) -> Fault:
    tables, calls = context.tables, context.tables.calls
    first, times = commonest(combine(calls.tool[rows], calls.code[rows]))
    example = int(rows[first])
    tool, code = (tables.excerpt(int(column[example]), 40) for column in (calls.tool, calls.code))
    kind, failure, rate = f"{tool} {code}".strip(), context.describe_failure(example), len(rows) / total
    return Fault(
        "critical" if rate >= 0.75 and len(rows) >= 10 else "warning",
        calls,
        rows,
        message=defer(
            "{count:,} of {total:,} calls failed ({rate:.0%}); most often `{kind}` ({times:,}), as in: {failure}",
            count=len(rows),
            total=total,
            rate=rate,
            kind=kind,
            times=times,
            failure=failure,
        ),
        advice=_error_advice(code),
        share=rate,
        waste=context.call_waste(rows),
    )


def _error_advice(code: str) -> Message:
    if code in ADVICE_BY_CODE:
        return defer(ADVICE_BY_CODE[code])
    return defer(
        "Run one of these calls yourself. Install or allow what is missing, and list working commands in AGENTS.md."
    )


def _example(sample: Sample) -> Sample:
    """Twelve calls in a row are rejected."""
    for name in NAMES:
        sample.step("bash", f"Error: the {name} refused its arguments", error="INVALID_ARGS", command=f"{name} --check")
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """A test fails less after each edit, and then passes."""
    for count, name in enumerate(NAMES):
        sample.shell("make test", f"{12 - count} failed", 1).edit(f"{name}.c", "int", "long")
    return sample.shell("make test", "40 passed").reply()


RULE = Rule(
    kind="tool-errors",
    meaning=(
        "At least {tool_errors} calls, and {tool_error_rate:.0%} of all, fail. A command counts once, and only if its "
        "last run failed. Exit 1 from `grep` or `diff`, or with no output, is an answer. Denials and cancellations "
        "do not count."
    ),
    thresholds=(TOOL_ERRORS, TOOL_ERROR_RATE),
    points=Points(12, 20, "calls"),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
