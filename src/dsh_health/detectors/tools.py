"""Tools that fail or time out too often. Isolated failures are ordinary, so only their rate raises an alarm."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Outcome
from dsh_health.arrays import by_session, changes, combine, commonest, grouping_order
from dsh_health.base.language import say
from dsh_health.detectors.context import Context
from dsh_health.score import Fault
from dsh_health.tables import Calls, Ints, Mask


def detect(context: Context) -> Iterator[Fault]:
    tables, calls, limits = context.tables, context.tables.calls, context.thresholds
    open_to_blame = context.judged & ~context.explained
    totals = context.judged_calls

    failed = open_to_blame & (calls.outcome == Outcome.ERROR_RESULT.value)
    failed[_unresolved_exits(calls, open_to_blame & ~context.novelty.is_wait)] = True
    counts = tables.count(calls.session, failed)
    too_many = (counts >= limits.tool_errors) & (counts >= limits.tool_error_rate * totals)
    for rows in by_session(calls.session, failed & too_many[calls.session]):
        yield _errors(context, rows, int(totals[calls.session[rows[0]]]))

    timed_out = open_to_blame & (calls.outcome == Outcome.TIMEOUT.value)
    is_unusual = tables.count(calls.session, timed_out) >= limits.timeout_rate / 3 * totals
    for rows in by_session(calls.session, timed_out & is_unusual[calls.session]):
        yield _timeouts(context, rows, int(totals[calls.session[rows[0]]]))


def _unresolved_exits(calls: Calls, chosen: Mask) -> Ints:
    """The last run of each command, if that failed. A red test on the way to a green one is the work itself."""
    rows = np.flatnonzero(chosen & (calls.is_shell == 1))[::-1]
    command = combine(calls.key[rows], calls.session[rows])
    order = grouping_order(command)
    last: Ints = rows[order[changes(command[order])]]
    # grep, diff and test answer "no" with exit 1.
    is_answer = (calls.exit_code[last] == 1) & ((calls.last_words[last] == 0) | (calls.compares[last] == 1))
    unresolved: Ints = last[(calls.outcome[last] == Outcome.NONZERO.value) & ~is_answer]
    return unresolved


def _errors(context: Context, rows: Ints, total: int) -> Fault:
    tables, calls = context.tables, context.tables.calls
    first, times = commonest(combine(calls.tool[rows], calls.code[rows]))
    example = int(rows[first])
    tool, code = (tables.excerpt(int(column[example]), 40) for column in (calls.tool, calls.code))
    kind, failure, rate = f"{tool} {code}".strip(), context.describe_failure(example), len(rows) / total
    return context.fault(
        "tool-errors",
        "critical" if rate >= 0.75 and len(rows) >= 10 else "warning",
        calls,
        rows,
        message=say(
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


def _error_advice(code: str) -> str:
    if code in ("INVALID_ARGS", "UNKNOWN_TOOL"):
        return say("Check that AGENTS.md and skills name only tools that this profile has, with their real arguments.")
    if code in ("FS_NOT_OBSERVED", "FS_STALE_VERSION", "FS_EDIT_NOT_FOUND", "FS_AMBIGUOUS_EDIT"):
        return say(
            "Add to AGENTS.md: read a file just before editing it. Check for a formatter that changes files meanwhile."
        )
    if code == "FS_NOT_FOUND":
        return say(
            "Describe the project's layout in AGENTS.md, and have the agent list a folder before it guesses a path."
        )
    return say(
        "Run one of these calls yourself. Install or allow what is missing, and list working commands in AGENTS.md."
    )


def _timeouts(context: Context, rows: Ints, total: int) -> Fault:
    limits, rate = context.thresholds, len(rows) / total
    # Among many calls, a lower rate is no longer chance.
    is_frequent = rate >= limits.timeout_rate or (
        len(rows) >= limits.tool_errors and rate >= limits.timeout_rate * 2 / 3
    )
    call = context.describe_call(int(rows[0]))
    return context.fault(
        "timeout",
        "warning" if is_frequent else "info",
        context.tables.calls,
        rows,
        message=say("{count:,} of {total:call(s)} timed out, first {call}.", count=len(rows), total=total, call=call),
        advice=say(
            "Run slow commands as background jobs or with a longer `timeoutMs`, and check that none waits for input."
        ),
        share=rate,
        waste=context.call_waste(rows),
    )
