"""A person who waited long on a call, and then stopped it."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Outcome, Trait
from dsh_health.base.clock import deferred_span
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.sample import Sample
from dsh_health.detectors.turn_rows import last_in_turn, stopped_by_person
from dsh_health.score import Points
from dsh_health.tables import NONE, Ints

HUNG_MINUTES = Threshold("hung_minutes", 5, "A wait on a call that raises an alarm if the person then stops it")
BETWEEN_POLLS_MS = 60_000


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    tables, turns, calls = context.tables, context.tables.turns, context.tables.calls
    stopped = np.flatnonzero(stopped_by_person(tables))
    if not len(stopped):
        return
    is_unfinished = (calls.outcome == Outcome.CANCELLED.value) | (calls.outcome == Outcome.PENDING.value)
    is_waiting = is_unfinished | calls.has(Trait.POLLS | Trait.WAITS | Trait.IN_BACKGROUND)
    is_waiting &= ~calls.has(Trait.ASKS_PERSON)
    for turn, last in zip(stopped.tolist(), last_in_turn(tables, calls, stopped).tolist(), strict=True):
        if last == NONE or not is_waiting[last]:
            continue
        first, end = last, int(turns.end_time[turn])
        while (
            first
            and is_waiting[first - 1]
            and calls.session[first - 1] == calls.session[last]
            and calls.seq[first - 1] > turns.seq[turn]
        ):
            first -= 1
        waited = end - int(calls.time[first])
        was_still_waiting = is_unfinished[last] or end - calls.result_time[last] < BETWEEN_POLLS_MS
        if was_still_waiting and calls.time[first] != NONE and waited >= context.limit(HUNG_MINUTES) * 60_000:
            yield _describe(context, turn, np.arange(first, last + 1), waited)


def _describe(context: Context, turn: int, waits: Ints, waited: int) -> Fault:
    turns = context.tables.turns
    return Fault(
        "warning",
        turns,
        np.array([turn]),
        seqs=np.full(len(turns), context.tables.calls.seq[waits[0]]),
        message=defer(
            "The person waited {waited} on {call}, and then stopped it at {where}.",
            waited=deferred_span(waited),
            call=context.describe_call(int(waits[0])),
            where=position(turns, turn),
        ),
        advice=defer(
            "Run the command yourself to see what it waits for: input, the network or a lock. Add to AGENTS.md: give "
            "slow commands a timeout, start servers in the background, and say so when a job shows no progress."
        ),
        share=1 / int(context.turn_counts[turns.session[turn]]),
        waste=context.call_waste(waits),
    )


def _stop_after(sample: Sample, seconds: int) -> Sample:
    sample.work().request().call("bash", "Error: aborted", command="npm ci", error="ABORTED", seconds=seconds)
    return sample.end("aborted", reason={"kind": "user"})


def _example(sample: Sample) -> Sample:
    """The person stops `npm ci` after 12 minutes."""
    return _stop_after(sample, 720)


def _lookalike(sample: Sample) -> Sample:
    """They stop it after 20 seconds."""
    return _stop_after(sample, 20)


RULE = Rule(
    kind="hung-call",
    family="stepped-in",
    meaning="The person stopped a turn that had waited {hung_minutes} minutes on a call or on polls of a job.",
    thresholds=(HUNG_MINUTES,),
    points=Points(26, 10, "turns"),
    precedence=Precedence.CAUSE,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
