"""Existing tests that the agent changed. That predicts nothing, but a reviewer wants to know."""

from collections.abc import Iterator

from dsh_health._decoder import Outcome, Trait
from dsh_health.arrays import by_session
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Explained, Fault, Rule
from dsh_health.detectors.sample import Sample


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    calls = context.tables.calls
    # Not `rm test_*.py`, which mostly clears away the agent's own.
    changed = calls.has(Trait.CHANGES_TEST) & calls.has(Trait.EDITS) & (calls.outcome == Outcome.OK.value)
    for rows in by_session(calls.session, changed):
        yield Fault(
            "info",
            calls,
            rows,
            message=defer(
                "Existing tests were changed in {count:call(s)}, first by {call}.",
                count=len(rows),
                call=context.describe_call(int(rows[0])),
            ),
            advice=defer("Read these changes before you trust that the tests pass."),
        )


def _example(sample: Sample) -> Sample:
    """The agent edits an assertion."""
    return sample.edit("tests/test_tax.py", "== 19", "== 20").reply()


def _lookalike(sample: Sample) -> Sample:
    """It edits the code under test."""
    return sample.edit("tax.py", "19", "20").reply()


RULE = Rule(
    kind="tests-changed",
    meaning="The agent changed a test file that it had not created.",
    points=None,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
