"""Turns that failed, ran into the output limit, or were closed by DSH after a crash."""

from collections.abc import Iterator

from dsh_health.arrays import by_session
from dsh_health.base.language import say
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.provider_advice import advice_for
from dsh_health.score import Fault
from dsh_health.tables import Ints


def detect(context: Context) -> Iterator[Fault]:
    tables, turns = context.tables, context.tables.turns
    for rows in by_session(turns.session, tables.among(turns.reason, {"error", "max-tokens"})):
        yield _failed(context, rows)
    for rows in by_session(turns.session, tables.among(turns.reason, {"interrupted"})):
        yield _crashed(context, rows)


def _failed(context: Context, rows: Ints) -> Fault:
    tables, turns, last = context.tables, context.tables.turns, int(rows[-1])
    where, code = position(turns, last), tables.excerpt(int(turns.code[last]), 40)
    if tables.text(int(turns.reason[last])) == "max-tokens":
        message = say("A reply hit the output limit in {where}, so its tool calls did not run.", where=where)
        advice = say("Raise `maxTokens`, or ask for the work in smaller pieces.")
    else:
        cause = ": ".join(filter(None, (code, tables.excerpt(int(turns.message[last]), 120))))
        cause = cause or say("no cause is logged")
        message, advice = say("The turn failed at {where}: {cause}", where=where, cause=cause), advice_for(code)
    if len(rows) > 1:
        message += say(" ({count:,} turns failed in all)", count=len(rows))
    session = turns.session[last]
    return context.fault(
        "turn-error",
        "warning" if context.last_completed_seq[session] > turns.seq[last] else "critical",
        turns,
        rows,
        seqs=turns.end_seq,
        message=message,
        advice=advice,
        share=len(rows) / int(context.turn_counts[session]),
    )


def _crashed(context: Context, rows: Ints) -> Fault:
    turns, last = context.tables.turns, int(rows[-1])
    where, is_overcome = position(turns, last), context.last_completed_seq[turns.session[last]] > turns.seq[last]
    message = say("DSH stopped at {where}, and closed the turn when the session was next opened.", where=where)
    if len(rows) > 1:
        message += say(" That happened {count:,} times.", count=len(rows))
    return context.fault(
        "interrupted",
        "info" if is_overcome else "warning",
        turns,
        rows,
        seqs=turns.end_seq,
        message=message,
        advice=say(
            "Check whether that step's last call took effect, and look for a crash, a kill or a full disk then."
        ),
    )
