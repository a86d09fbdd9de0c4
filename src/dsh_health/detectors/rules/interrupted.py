"""Turns that a crash, a shutdown or a parent cut short."""

from collections.abc import Iterator

from dsh_health.arrays import by_session
from dsh_health.base.language import Message, defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.rule import Explained, Fault, Rule
from dsh_health.detectors.sample import Sample
from dsh_health.score import Points

UNFINISHED_POINTS = Points(15, 30, "turns")  # a run of one turn is left with 55


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    tables, turns = context.tables, context.tables.turns
    is_cancelled = tables.among(turns.reason, {"aborted"}) & tables.among(turns.code, {"disposed", "parent"})
    is_cut_short = (tables.among(turns.reason, {"interrupted"}) | is_cancelled) & ~explained(turns)
    for rows in by_session(turns.session, is_cut_short):
        session, (message, advice) = turns.session[rows[0]], _words(context, int(rows[-1]))
        if len(rows) > 1:
            message = [message, defer(" In all, {count:,} turns were cut short.", count=len(rows))]
        unfinished = int((turns.seq[rows] > context.last_completed_seq[session]).sum())
        share = unfinished / int(context.turn_counts[session])
        yield Fault("warning" if unfinished else "info", turns, rows, message, advice, share, seqs=turns.end_seq)


def _words(context: Context, row: int) -> tuple[Message, Message]:
    turns = context.tables.turns
    where = position(turns, row)
    match context.tables.text(int(turns.code[row])):
        case "disposed":
            return (
                defer("DSH was shut down at {where}, before the turn had finished.", where=where),
                defer("Resume the session. If a time limit stopped it, allow more time or split the task."),
            )
        case "parent":
            return (
                defer("Its parent cancelled the turn at {where}, before it had finished.", where=where),
                defer("See in the parent's session why it stopped, and check what this one left half done."),
            )
    return (
        defer("DSH stopped at {where}, and closed the turn when the session was next opened.", where=where),
        defer("Check whether that step's last call took effect, and look for a crash, a kill or a full disk then."),
    )


def _example(sample: Sample) -> Sample:
    """DSH dies in the only turn."""
    return sample.work().end("interrupted")


def _lookalike(sample: Sample) -> Sample:
    """It dies once, and the next turn completes."""
    return sample.work().end("interrupted").prompt("Go on.").reply()


RULE = Rule(
    kind="interrupted",
    meaning="DSH died in a turn, or a shutdown or a parent cancelled one. It is `info` if a later turn completed.",
    points=UNFINISHED_POINTS,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
