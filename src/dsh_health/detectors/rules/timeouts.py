"""Tools that time out too often."""

from collections.abc import Iterator

from dsh_health._decoder import Outcome
from dsh_health.arrays import by_session
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Explained, Fault, Rule, Threshold
from dsh_health.detectors.rules.tool_errors import TOOL_ERRORS
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.score import Points
from dsh_health.tables import Ints

TIMEOUT_RATE = Threshold("timeout_rate", 0.3, "The share of all calls that must time out")


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    tables, calls, totals = context.tables, context.tables.calls, context.judged_calls
    timed_out = context.judged & ~explained(calls) & (calls.outcome == Outcome.TIMEOUT.value)
    is_unusual = tables.count(calls.session, timed_out) >= context.limit(TIMEOUT_RATE) / 3 * totals
    for rows in by_session(calls.session, timed_out & is_unusual[calls.session]):
        yield _timeouts(context, rows, int(totals[calls.session[rows[0]]]))


def _timeouts(context: Context, rows: Ints, total: int) -> Fault:
    rate = len(rows) / total
    # Among many calls, a lower rate is no longer chance.
    is_frequent = rate >= context.limit(TIMEOUT_RATE) or (
        len(rows) >= context.limit(TOOL_ERRORS) and rate >= context.limit(TIMEOUT_RATE) * 2 / 3
    )
    call = context.describe_call(int(rows[0]))
    return Fault(
        "warning" if is_frequent else "info",
        context.tables.calls,
        rows,
        message=defer("{count:,} of {total:call(s)} timed out, first {call}.", count=len(rows), total=total, call=call),
        advice=defer(
            "Run slow commands as background jobs or with a longer `timeoutMs`, and check that none waits for input."
        ),
        share=rate,
        waste=context.call_waste(rows),
    )


def _example(sample: Sample) -> Sample:
    """Every command times out."""
    for name in NAMES[:4]:
        sample.shell(f"./{name}", f"starting the {name}\n[timed out after 60000ms]", seconds=60)
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """One of 13 does."""
    return sample.work().shell("./serve", "starting\n[timed out after 60000ms]", seconds=60).reply()


RULE = Rule(
    kind="timeout",
    meaning=(
        "{timeout_rate:.0%} of calls time out, or two thirds of that and at least {tool_errors}. From a third of it, "
        "`info`."
    ),
    thresholds=(TIMEOUT_RATE, TOOL_ERRORS),
    points=Points(10, 20, "calls"),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
