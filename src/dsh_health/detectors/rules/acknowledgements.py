"""Two agents that keep thanking each other."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Trait
from dsh_health.arrays import changes, runs
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.loops import LOOP_POINTS, loop_fault, streaks
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample

ACKNOWLEDGEMENTS = Threshold("acknowledgements", 6, "Turns in a row that only acknowledge an agent, which make a loop")
AGENTS = frozenset({"agent-message", "team-message", "coordinator", "subagent-report"})
BRIEF_BYTES = 240  # of a call's arguments, the address included
QUICK_MS = 60_000  # from one to the next; with more time, the other agent may be at work


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    tables, calls, messages = context.tables, context.tables.calls, context.tables.messages
    is_brief = calls.has(Trait.MESSAGES_AGENT) & (calls.argument_bytes <= BRIEF_BYTES) & ~explained(calls)
    shortest, heard = context.limit(ACKNOWLEDGEMENTS), np.zeros(len(calls) + 1, np.bool_)
    heard[messages.next_call[tables.among(messages.producer, AGENTS)]] = True
    for streak in streaks(context, is_brief, shortest=shortest):
        # A poll or a to-do may stand between a message and its reply.
        was_spoken_to = np.diff(heard[streak[0] : streak[-1] + 1].cumsum()[streak - streak[0]], prepend=0) > 0
        is_reply = was_spoken_to & (np.diff(calls.time[streak], prepend=calls.time[streak[0]]) <= QUICK_MS)
        replies = np.flatnonzero(is_reply)
        for rows in runs(streak[replies], changes(replies - np.arange(len(replies))), shortest):
            first = int(rows[0])
            yield loop_fault(
                context,
                rows,
                rows[1:],
                message=defer(
                    "{count:,} messages in a row from another agent got a brief reply and led to no work, from "
                    "{start}.",
                    count=len(rows),
                    start=position(calls, first),
                ),
                advice=defer(
                    "Stop both agents, since each reply wakes the other. Add to AGENTS.md: do not answer a message "
                    "that needs no action."
                ),
            )


def _example(sample: Sample) -> Sample:
    """Twelve turns only say that the last message was noted."""
    for name in NAMES:
        sample.reply().prompt("Standing by.", "agent-message")
        sample.step("send_message", "delivered", agent_id="reviewer", message=f"Noted, {name}.")
    return sample.reply()


def _lookalike(sample: Sample) -> Sample:
    """Each message leads to an edit and a reply."""
    for name in NAMES:
        sample.reply().prompt(f"Fix the {name}.", "agent-message").edit(f"{name}.c", "int", "long")
        sample.step("send_message", "delivered", agent_id="reviewer", message=f"Fixed the {name}.")
    return sample.reply()


RULE = Rule(
    kind="stuck",
    meaning=(
        "{acknowledgements} messages in a row from other agents, at most a minute apart, lead to nothing but a brief "
        "reply."
    ),
    thresholds=(ACKNOWLEDGEMENTS,),
    family="loop",
    points=LOOP_POINTS,
    precedence=Precedence.VARIED_LOOP,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
