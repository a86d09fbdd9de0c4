"""DSH died inside a command that the agent ran."""

import re
from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import EXCERPT_BYTES, Outcome, Trait
from dsh_health.arrays import by_session, combine, is_among, previous_equal
from dsh_health.base.language import defer
from dsh_health.base.masking import shorten
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.open_turns import open_turns
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule
from dsh_health.detectors.sample import Sample
from dsh_health.detectors.turn_rows import last_in_turn, were_cut_off
from dsh_health.score import Points
from dsh_health.tables import NONE, Ints

AFTERMATH_MS = 10_000  # a killed DSH may still log the command's result
_ENDS_PROCESSES = (
    r"(?i)(?<![a-z])(?:(?:task|ts|p)?kill(?:all)?|stop-(?:process|service|computer)|spps|terminate|shutdown|reboot"
    r"|restart|kickstart)(?![a-z])|\b(?:dsh\S*\s+stop|stop[-_]dsh)\b"
)


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    tables, turns, calls = context.tables, context.tables.turns, context.tables.calls
    is_cut = tables.among(turns.reason, {"interrupted"}) | tables.among(turns.code, {"disposed"})
    is_cut |= turns.end_seq == NONE
    cut = np.flatnonzero(is_cut)
    is_lost = (calls.outcome == Outcome.CANCELLED.value) | (calls.outcome == Outcome.PENDING.value)
    killers = last_in_turn(tables, calls, cut, is_lost & calls.has(Trait.KILLS))  # a step may have several commands
    last = np.where(killers == NONE, last_in_turn(tables, calls, cut, calls.has(Trait.RUNS)), killers)
    cut, last = cut[last != NONE], last[last != NONE]
    is_inside = were_cut_off(tables, last, cut)
    is_just_after = (
        (turns.end_seq[cut] != NONE)
        & (turns.step[cut] - calls.step[last] <= 1)
        & (turns.end_time[cut] - calls.result_time[last] < AFTERMATH_MS)
        & (calls.outcome[last] != Outcome.DENIED.value)
    )
    may_kill = ~calls.has(Trait.ONLY_LOOKS | Trait.CHECKS | Trait.EDITS)[last]
    is_guilty = (calls.has(Trait.KILLS)[last] | may_kill) & (is_inside | is_just_after)
    for at in np.flatnonzero(is_guilty & ~calls.has(Trait.KILLS)[last]).tolist():
        is_guilty[at] = bool(re.search(_ENDS_PROCESSES, tables.text(calls.subject[last[at]]) or ""))
    # Any command is to blame if DSH dies in it again.
    commands = combine(turns.session[cut], calls.key[last])[is_inside]
    is_guilty[is_inside] |= is_among(commands, commands[previous_equal(commands) != NONE])
    for guilty in by_session(turns.session[cut], is_guilty):
        session = int(turns.session[cut[guilty[0]]])
        is_open = session in context.shared(open_turns) and cut[guilty[-1]] + 1 == turns.session.searchsorted(
            session + 1
        )
        if is_open and len(guilty) > 1:  # the earlier ones are certain, whatever becomes of this turn
            guilty, is_open = guilty[:-1], False
        yield _describe(context, cut[guilty], last[guilty])._replace(is_provisional=bool(is_open))


def _describe(context: Context, cut: Ints, commands: Ints) -> Fault:
    tables, turns, calls = context.tables, context.tables.turns, context.tables.calls
    command = tables.excerpt(int(calls.subject[commands[0]]), EXCERPT_BYTES)
    if (word := re.search(_ENDS_PROCESSES, command)) and word.start() > 40:
        command = "…" + command[word.start() :]
    where, command = position(calls, int(commands[0])), shorten(command, 100)
    message = (
        defer("DSH died in the agent's own command at {where}: `{command}`", where=where, command=command)
        if were_cut_off(tables, commands, cut)[0]
        else defer("DSH died just after the agent's own command at {where}: `{command}`", where=where, command=command)
    )
    seqs = np.full(len(turns), NONE)
    seqs[cut] = calls.seq[commands]
    return Fault(
        "critical" if len(cut) > 1 else "warning",
        turns,
        cut,
        seqs=seqs,
        message=[message, defer(" ({count:,} times in all)", count=len(cut))] if len(cut) > 1 else message,
        advice=defer(
            "Restart DSH yourself, from another terminal. Add to AGENTS.md: never stop or restart DSH, and stop only "
            "processes that you started, by their job id."
        ),
        share=len(cut) / int(context.turn_counts[turns.session[cut[0]]]),
        waste=context.call_waste(commands),
    )


def _dies_in(sample: Sample, command: str) -> Sample:
    sample.work().request().call("bash", "Error: no result", command=command, error="TOOL_OUTCOME_UNKNOWN")
    return sample.end("interrupted").prompt("Go on.").reply()


def _example(sample: Sample) -> Sample:
    """DSH dies in `pkill -f node`."""
    return _dies_in(sample, "pkill -f node")


def _lookalike(sample: Sample) -> Sample:
    """It dies once during `make`, and the next turn completes."""
    return _dies_in(sample, "make")


RULE = Rule(
    kind="self-kill",
    meaning="DSH died in or just after a command that kills or restarts processes, or twice in the same command.",
    family="interrupted",
    points=Points(26, 30, "turns"),
    precedence=Precedence.CAUSE,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
