"""A person who waited long on a call, and then stopped it."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Trait
from dsh_health.base.clock import deferred_span
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.novelty import REAL_PAUSE_MS
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.sample import Sample
from dsh_health.detectors.turn_rows import rows_in_turns, stopped_by_person, were_cut_off
from dsh_health.score import Points
from dsh_health.tables import NONE, Ints

HUNG_MINUTES = Threshold("hung_minutes", 5, "A wait on a call that raises an alarm if the person then stops it")
BETWEEN_POLLS_MS = 60_000


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    tables, turns, calls = context.tables, context.tables.turns, context.tables.calls
    for turn in np.flatnonzero(stopped_by_person(tables)).tolist():
        waits = _last_waits(context, turn)
        if len(waits) and calls.time[waits[0]] != NONE:
            waited = int(turns.end_time[turn] - calls.time[waits[0]])
            if waited >= context.limit(HUNG_MINUTES) * 60_000:
                yield _describe(context, turn, waits, waited)


def _last_waits(context: Context, turn: int) -> Ints:
    """The calls that the stop cut off, or the polls and sleeps that led up to it, with looks at the job between."""
    tables, calls, end = context.tables, context.tables.calls, context.tables.turns.end_time[turn]
    rows = rows_in_turns(tables, calls, np.array([turn]))
    traits = calls.traits[rows]
    is_cut_off = were_cut_off(tables, rows, turn) & (traits & Trait.ASKS_PERSON == 0)
    has_ended = (traits & Trait.POLLS != 0) & (calls.exit_code[rows] != NONE)
    polls = ((traits & (Trait.POLLS | Trait.WAITS) != 0) | (calls.pause[rows] >= REAL_PAUSE_MS)) & ~has_ended
    if (is_cut_off & ~polls).any() and not polls[is_cut_off][0]:
        return np.compress(is_cut_off, rows)
    starts_job = traits & Trait.IN_BACKGROUND != 0
    looks = (traits & (Trait.ONLY_LOOKS | Trait.BOOKKEEPING) != 0) & ~has_ended
    after_work = np.flatnonzero(starts_job | ~(polls | looks | is_cut_off)).max(initial=0)
    waits: Ints = rows[after_work:][(polls | starts_job)[after_work:]]
    if not len(waits):
        return waits
    ended = np.where(is_cut_off, end, calls.result_time[rows])
    is_between = (rows > waits[0]) & ~polls
    other_work = np.diff(ended, prepend=0)[is_between].sum()
    was_waiting = end - ended[rows == waits[-1]][0] < BETWEEN_POLLS_MS and 2 * other_work < end - calls.time[waits[0]]
    return waits if was_waiting else waits[:0]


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
