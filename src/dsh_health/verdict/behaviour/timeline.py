"""A session and its subagents as one sequence of calls, turn by turn."""

from bisect import bisect
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dsh_health.calls.commands import Command, outline
from dsh_health.verdict.behaviour.acts import Act, acts_of

if TYPE_CHECKING:
    from dsh_health.queries.activity import Activity, Call

_WRITING = ("edits", "changes", "destination", "named")  # a file that is named may be handed to `rm`


class Step:
    """One call, and the session that made it."""

    def __init__(self, session: "Activity", call: "Call", root: Path) -> None:
        self.session, self.call, self._root = session, call, root
        self.outline = outline(call.tool, call.written)
        """Rules look here first, since most calls are nothing to them and `acts` takes long."""

    @property
    def may_read(self) -> bool:
        return "reads" in self.outline

    @property
    def may_write(self) -> bool:
        return not self.outline.isdisjoint(_WRITING)

    @cached_property
    def acts(self) -> list[Act]:
        return acts_of(self.call, self.session.cwd or str(self._root), self._root)

    @cached_property
    def commands(self) -> list[Command | None]:
        """Beside `acts`."""
        return [act.command for act in self.acts]


class TurnWork(NamedTuple):
    """A turn, with the calls of the subagents that it started: one may edit and another run the tests."""

    prompt: str
    is_finished: bool
    steps: list[Step]


class Timeline(NamedTuple):
    root: Path
    turns: list[TurnWork]

    @property
    def steps(self) -> list[Step]:
        return [step for turn in self.turns for step in turn.steps]


def timeline(family: Sequence["Activity"], root: Path) -> Timeline:
    """`family` is a session, and then its subagents at any depth."""
    leader, *helpers = [session for session in family if session.turns] or family
    turns = [
        # A subagent's prompt is its parent's words, not a person's.
        TurnWork(
            "" if leader.summary["subagent"] else turn.prompt,
            turn.reason == "completed",
            [Step(leader, call, root) for call in turn.calls],
        )
        for turn in leader.turns
    ]
    starts = [turn.start_ms for turn in leader.turns]
    for helper in helpers:
        for call in (call for turn in helper.turns for call in turn.calls):
            turns[max(0, bisect(starts, call.time_ms) - 1)].steps.append(Step(helper, call, root))
    for turn in turns if helpers else ():
        turn.steps.sort(key=lambda step: step.call.time_ms)
    return Timeline(root, turns)
