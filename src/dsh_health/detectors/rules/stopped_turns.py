"""A person who stops turn after turn."""

from collections.abc import Iterator

import numpy as np

from dsh_health.arrays import by_session
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.rule import Explained, Fault, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.detectors.turn_rows import last_in_turn, rows_in_turns, stopped_by_person
from dsh_health.score import Points
from dsh_health.tables import NONE, Ints, Tables

STOPS = Threshold("stopped_turns", 2, "Turns stopped by the person that raise an alarm", least=2)
STOP_RATE = Threshold("stopped_turn_rate", 0.08, "The share of all turns that they must be")
RESTART_MS = 5000
TYPO_MS = 3000  # a turn that is stopped this soon, before any call, was sent by mistake


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    tables, turns = context.tables, context.tables.turns
    stopped = np.flatnonzero(stopped_by_person(tables) & ~explained(turns))
    last_calls = last_in_turn(tables, tables.calls, stopped)
    is_meant = (last_calls != NONE) | (turns.end_time[stopped] - turns.time[stopped] >= TYPO_MS)
    for found in by_session(turns.session[stopped], is_meant):
        rows, last_call = stopped[found], int(last_calls[found].max())
        total = int(context.turn_counts[turns.session[rows[0]]])
        if len(rows) < context.limit(STOPS) or _is_a_program(tables, rows):
            continue
        message = defer(
            "The person stopped {count:,} of {total:turn(s)}, first at {where}.",
            count=len(rows),
            total=total,
            where=position(turns, int(rows[0])),
        )
        if last_call != NONE:
            message = [
                message,
                defer(" The last call before a stop was {call}.", call=context.describe_call(last_call)),
            ]
        yield Fault(
            "warning" if len(rows) >= context.limit(STOP_RATE) * total else "info",
            turns,
            rows,
            seqs=turns.end_seq,
            message=message,
            advice=defer(
                "Read what the person said after each stop, and put what recurs into AGENTS.md. For a large task, "
                "have the agent show a plan first."
            ),
            share=len(rows) / total,
            waste=context.request_waste(rows_in_turns(tables, tables.requests, rows)),
        )


def _is_a_program(tables: Tables, stopped: Ints) -> bool:
    """A plugin that stops and restarts turns does so at once, and with one fixed prompt."""
    turns, messages = tables.turns, tables.messages
    following = stopped[np.append(turns.session, NONE)[stopped + 1] == turns.session[stopped]] + 1
    prompts = last_in_turn(tables, messages, following, messages.start != NONE)
    said = {tables.text(text) for text in messages.start[prompts[prompts != NONE]].tolist()}
    at_once = turns.time[following] - turns.end_time[following - 1] < RESTART_MS
    return len(following) > 2 and len(said) <= 1 and bool(at_once.all())


def _stop(sample: Sample, times: int) -> Sample:
    for name in NAMES[:times]:
        sample.shell(f"cat {name}.h", name).end("aborted", reason={"kind": "user"}).wait(9).prompt("Not that file.")
    return sample.work().reply()


def _example(sample: Sample) -> Sample:
    """The person stops three of four turns."""
    return _stop(sample, 3)


def _lookalike(sample: Sample) -> Sample:
    """They stop one."""
    return _stop(sample, 1)


RULE = Rule(
    kind="stopped-turns",
    family="stepped-in",
    meaning="The person stopped {stopped_turns} turns, and {stopped_turn_rate:.0%} of all. A lower share is `info`.",
    thresholds=(STOPS, STOP_RATE),
    points=Points(22, 25, "turns"),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
