"""A last turn that never ended. Only the present time can tell whether it is still running."""

from collections.abc import Iterator

import numpy as np

from dsh_health.base.language import Message, defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.open_turns import SILENCE_MINUTES, open_turns
from dsh_health.detectors.rule import Explained, Fault, Rule
from dsh_health.detectors.rules.interrupted import UNFINISHED_POINTS
from dsh_health.detectors.sample import Sample
from dsh_health.summary import OpenTurn


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    tables, turns = context.tables, context.tables.turns
    last_turns, is_explained = tables.bounds(turns.session)[1:] - 1, explained(turns)
    last_seqs = tables.sessions.last_seq[turns.session]
    for session, turn in context.shared(open_turns).items():
        if not is_explained[row := int(last_turns[session])]:
            yield Fault(
                "warning",
                turns,
                np.array([row]),
                message=defer(
                    "The last turn never ended: the log stops at {where}, while waiting for {awaited}.",
                    where=position(turns, row),
                    awaited=_awaited(turn),
                ),
                advice=defer(
                    "If DSH is still running, answer or cancel the turn. If not, open the session again, which "
                    "repairs it, and check whether the last call took effect."
                ),
                share=1 / int(context.turn_counts[session]),
                seqs=last_seqs,
                is_provisional=True,
            )


def _awaited(turn: OpenTurn) -> Message:
    return {
        "retry": defer("a retry"),
        "compaction": defer("a compaction"),
        "model": defer("the model"),
        "person": defer("a person's answer"),
    }.get(turn["waiting_for"], f"`{turn['tool']}`")


def _example(sample: Sample) -> Sample:
    """A run is killed in the middle of a command."""
    return sample.work().request().call("bash", None, command="make")


def _lookalike(sample: Sample) -> Sample:
    """The command ends, and so does the turn."""
    return sample.work().shell("make", "built", seconds=3600).reply()


RULE = Rule(
    kind="interrupted",
    meaning="The last turn is open and [overdue](#open-turns).",
    thresholds=(SILENCE_MINUTES,),
    points=UNFINISHED_POINTS,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
