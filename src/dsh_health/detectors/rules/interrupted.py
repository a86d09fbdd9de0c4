"""Turns that DSH closed after a crash."""

from collections.abc import Iterator

from dsh_health.arrays import by_session
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.rule import Explained, Fault, Rule, Threshold
from dsh_health.detectors.sample import Sample
from dsh_health.score import Points
from dsh_health.tables import Ints

SILENCE_MINUTES = Threshold("silence_minutes", 30, "Silence after which an open turn is overdue")


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    tables, turns = context.tables, context.tables.turns
    for rows in by_session(turns.session, tables.among(turns.reason, {"interrupted"}) & ~explained(turns)):
        yield _crashed(context, rows)


def _crashed(context: Context, rows: Ints) -> Fault:
    turns, last = context.tables.turns, int(rows[-1])
    where, is_overcome = position(turns, last), context.last_completed_seq[turns.session[last]] > turns.seq[last]
    message = defer("DSH stopped at {where}, and closed the turn when the session was next opened.", where=where)
    if len(rows) > 1:
        message = [message, defer(" That happened {count:,} times.", count=len(rows))]
    return Fault(
        "info" if is_overcome else "warning",
        turns,
        rows,
        seqs=turns.end_seq,
        message=message,
        advice=defer(
            "Check whether that step's last call took effect, and look for a crash, a kill or a full disk then."
        ),
    )


def _example(sample: Sample) -> Sample:
    """DSH dies in the only turn."""
    return sample.work().end("interrupted")


def _lookalike(sample: Sample) -> Sample:
    """It dies once, and the next turn completes."""
    return sample.work().end("interrupted").prompt("Go on.").reply()


RULE = Rule(
    kind="interrupted",
    meaning="DSH died in a turn, or the last turn is open and overdue. It is `info` if a later turn completed.",
    thresholds=(SILENCE_MINUTES,),
    points=Points(15),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
