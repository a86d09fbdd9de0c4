"""Turns that failed or ran into the output limit."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Purpose
from dsh_health.arrays import by_session, changes, combine, is_among, runs
from dsh_health.base.language import Message, defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.provider_advice import advice_for
from dsh_health.detectors.rule import Explained, Fault, Rule
from dsh_health.detectors.sample import Sample
from dsh_health.score import Points
from dsh_health.tables import Ints, Mask

MOST_FAILED_TRIES = 2  # in a row; a person who has to try more often is in trouble


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    tables, turns = context.tables, context.tables.turns
    failed = tables.among(turns.reason, {"error", "max-tokens"}) & ~explained(turns)
    is_overcome = context.shared(overcome_errors)
    for rows in by_session(turns.session, failed & is_overcome):
        message, advice = _words(context, rows)
        yield Fault("info", turns, rows, [message, defer(" (the next try worked)")], advice, seqs=turns.end_seq)
    for rows in by_session(turns.session, failed & ~is_overcome):
        session = turns.session[rows[0]]
        yield Fault(
            "warning" if context.last_completed_seq[session] > turns.seq[rows[-1]] else "critical",
            turns,
            rows,
            *_words(context, rows),
            share=len(rows) / int(context.turn_counts[session]),
            seqs=turns.end_seq,
        )


def overcome_errors(context: Context) -> Mask:
    """Turns that the provider failed, when one of the next tries got its answers."""
    tables, turns, requests = context.tables, context.tables.turns, context.tables.requests
    is_error = tables.among(turns.reason, {"error"})
    overcome = np.zeros(len(turns), np.bool_)
    errors = np.flatnonzero(is_error & ~tables.among(turns.code, {"", "UNKNOWN"}))
    if not len(errors):
        return overcome
    is_answer = requests.purpose == Purpose.ANSWERED.value
    answered = combine(requests.session[is_answer], requests.turn[is_answer])
    works = is_among(combine(turns.session, turns.turn), answered) & ~is_error & ~changes(turns.session)
    works = np.append(works, False)
    for streak in runs(errors, changes(turns.session[errors]) | (np.diff(errors, prepend=0) > 1)):
        overcome[streak] = len(streak) <= MOST_FAILED_TRIES and works[streak[-1] + 1]
    return overcome


def _words(context: Context, rows: Ints) -> tuple[Message, Message]:
    tables, turns, last = context.tables, context.tables.turns, int(rows[-1])
    if tables.text(int(turns.reason[last])) == "max-tokens":
        message, advice = _output_limit(context, last)
    else:
        code, said = tables.excerpt(int(turns.code[last]), 40), int(turns.message[last])
        cause = ": ".join(filter(None, (code, tables.excerpt(said, 120)))) or defer("no cause is logged")
        message = defer("The turn failed at {where}: {cause}", where=position(turns, last), cause=cause)
        advice = advice_for(code, tables.text(said) or "")
    if len(rows) > 1:
        message = [message, defer(" ({count:,} turns failed in all)", count=len(rows))]
    return message, advice


def _output_limit(context: Context, row: int) -> tuple[Message, Message]:
    turns, requests = context.tables.turns, context.tables.requests
    first, end = requests.session.searchsorted([turns.session[row], turns.session[row] + 1])
    last_request = first + requests.seq[first:end].searchsorted(turns.end_seq[row]) - 1
    if last_request >= first and requests.is_empty[last_request] == 1:
        return (
            defer("The output limit was used up at {where}, before any reply or call.", where=position(turns, row)),
            defer("Raise `maxTokens`, or lower the reasoning effort."),
        )
    return (
        defer("A reply was cut short by the output limit at {where}.", where=position(turns, row)),
        defer("Raise `maxTokens`, or ask for the work in smaller pieces."),
    )


def _example(sample: Sample) -> Sample:
    """The provider refuses the key."""
    return sample.work().end("error", error={"code": "AUTH", "message": "invalid key"})


def _lookalike(sample: Sample) -> Sample:
    """The person stops a turn."""
    return sample.work().end("aborted", reason={"kind": "user"})


RULE = Rule(
    kind="turn-error",
    meaning=(
        "A turn ends in an error or at the output limit; `critical` unless a later turn completes. A provider error "
        "that one of the next two tries overcomes is `info`."
    ),
    points=Points(15, 30, "turns"),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
