"""Code that was edited after the last check. That predicts nothing, but a reviewer wants to know."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Outcome, Trait
from dsh_health.arrays import by_session
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Explained, Fault, Rule
from dsh_health.detectors.sample import Sample
from dsh_health.tables import NONE


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    tables, calls, turns = context.tables, context.tables.calls, context.tables.turns
    rows = np.arange(len(calls))
    last_check = tables.last(calls.session, rows, calls.has(Trait.CHECKS))
    # Any program may be a check, and so may another agent or the rest of the command that made the edit.
    may_check = calls.has(Trait.RUNS | Trait.DELEGATES) & ~calls.has(Trait.ONLY_LOOKS | Trait.DOES_NOTHING)
    last_run = np.maximum(last_check, tables.last(calls.session, rows, may_check))
    is_over = context.last_completed_seq == tables.last(turns.session, turns.seq)
    is_unchecked = calls.has(Trait.WRITES_CODE) & (calls.outcome == Outcome.OK.value) & (rows > last_run[calls.session])
    for edits in by_session(calls.session, is_unchecked & (is_over & (last_check != NONE))[calls.session]):
        yield Fault(
            "info",
            calls,
            edits,
            message=defer(
                "Code was edited after the last check, {check}: {count:edit(s)}, first {call}.",
                check=context.describe_call(int(last_check[calls.session[edits[0]]])),
                count=len(edits),
                call=context.describe_call(int(edits[0])),
            ),
            advice=defer("Run the check again before you rely on its result."),
        )


def _example(sample: Sample) -> Sample:
    """The agent runs the tests, edits and replies."""
    return sample.shell("pytest", "3 passed").edit("tax.py", "19", "20").reply()


def _lookalike(sample: Sample) -> Sample:
    """Its last edit is to the README."""
    return sample.shell("pytest", "3 passed").edit("README.md", "19", "20").reply()


RULE = Rule(
    kind="unchecked-edit",
    meaning="A finished session ran tests, a linter or a build, edited code afterwards, and then ran nothing more.",
    points=None,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
