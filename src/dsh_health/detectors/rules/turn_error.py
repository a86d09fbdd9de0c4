"""Turns that failed or ran into the output limit."""

from collections.abc import Iterator

from dsh_health.arrays import by_session
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.provider_advice import advice_for
from dsh_health.detectors.rule import Explained, Fault, Rule
from dsh_health.detectors.sample import Sample
from dsh_health.score import Points
from dsh_health.tables import Ints


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    tables, turns = context.tables, context.tables.turns
    for rows in by_session(turns.session, tables.among(turns.reason, {"error", "max-tokens"}) & ~explained(turns)):
        yield _failed(context, rows)


def _failed(context: Context, rows: Ints) -> Fault:
    tables, turns, last = context.tables, context.tables.turns, int(rows[-1])
    where, code = position(turns, last), tables.excerpt(int(turns.code[last]), 40)
    if tables.text(int(turns.reason[last])) == "max-tokens":
        message = defer("A reply hit the output limit in {where}, so its tool calls did not run.", where=where)
        advice = defer("Raise `maxTokens`, or ask for the work in smaller pieces.")
    else:
        cause = ": ".join(filter(None, (code, tables.excerpt(int(turns.message[last]), 120))))
        message = defer("The turn failed at {where}: {cause}", where=where, cause=cause or defer("no cause is logged"))
        advice = advice_for(code)
    if len(rows) > 1:
        message = [message, defer(" ({count:,} turns failed in all)", count=len(rows))]
    session = turns.session[last]
    return Fault(
        "warning" if context.last_completed_seq[session] > turns.seq[last] else "critical",
        turns,
        rows,
        seqs=turns.end_seq,
        message=message,
        advice=advice,
        share=len(rows) / int(context.turn_counts[session]),
    )


def _example(sample: Sample) -> Sample:
    """The provider refuses the key."""
    return sample.work().end("error", error={"code": "AUTH", "message": "invalid key"})


def _lookalike(sample: Sample) -> Sample:
    """The person stops a turn."""
    return sample.work().end("aborted", reason={"kind": "user"})


RULE = Rule(
    kind="turn-error",
    meaning="A turn ends in an error or at the output limit; `critical` unless a later turn completes.",
    points=Points(15, 30, "turns"),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
