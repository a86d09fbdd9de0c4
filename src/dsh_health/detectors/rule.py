"""What a rule declares, and what it reports."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np

from dsh_health.base.language import Message
from dsh_health.detectors.sample import Sample
from dsh_health.score import Points
from dsh_health.summary import Finding, Severity
from dsh_health.tables import NONE, Floats, Ints, Mask, StepTable

if TYPE_CHECKING:
    from dsh_health.detectors.context import Context

MOST_EVIDENCE = 50

Number = TypeVar("Number", int, float)


class Threshold(NamedTuple, Generic[Number]):
    """A number that `[thresholds]` in the settings can move. Read it with `context.limit`. A float is a share."""

    name: str
    default: Number
    meaning: str
    least: int = 1  # of a whole number


class Precedence(IntEnum):
    """One event gives one alarm. A rule is told which rows the alarms of each earlier level have explained."""

    EXACT_LOOP = auto()  # the same calls get the same answers
    CAUSE = auto()  # names why something failed
    SAME_CALL = auto()  # one call gets nowhere, though its answers differ
    VARIED_LOOP = auto()  # the calls differ, and get nowhere
    SYMPTOM = auto()  # counts what failed


class Fault(NamedTuple):
    """Something that went wrong in one session."""

    severity: Severity
    table: StepTable
    rows: Ints  # the evidence, ascending. An alarm explains these rows
    message: Message
    advice: Message
    share: float = 0  # of the session's work, from 0 to 1
    waste: tuple[Ints, Floats] | None = None  # tokens, and their cost
    seqs: Ints | None = None  # the column that holds the evidence, when that is not the table's `seq`
    needless: Ints | None = None  # of a loop: the rows of calls that brought nothing
    is_provisional: bool = False  # it is about an open last turn, and counts only once that is dead

    def as_finding(self, kind: str, *, is_priced: bool) -> Finding:
        """Its message and advice are still data, for `wording.worded`."""
        table, rows = self.table, self.rows
        shown = rows if len(rows) <= MOST_EVIDENCE else np.append(rows[: MOST_EVIDENCE - 1], rows[-1])
        turn, step = int(table.turn[rows[0]]), int(table.step[rows[0]])
        tokens, cost = 0, 0.0
        if self.waste is not None and self.waste[0].any():
            known = self.waste[1][~np.isnan(self.waste[1])]
            tokens, cost = int(self.waste[0].sum()), float(known.sum()) if len(known) else math.nan
        return {
            "kind": kind,
            "severity": self.severity,
            "message": _without_numpy(self.message),
            "advice": _without_numpy(self.advice),
            "evidence": (table.seq if self.seqs is None else self.seqs)[shown].tolist(),
            "turn": None if turn == NONE else turn,
            "step": None if step == NONE else step,
            "wasted_tokens": tokens,
            "wasted_cost": round(cost, 9) if is_priced and not math.isnan(cost) else None,
        }


def _without_numpy(value: object) -> Any:
    """The cache would store numpy's numbers as bytes."""
    if isinstance(value, tuple):
        template, values = value
        return template, {name: _without_numpy(each) for name, each in values.items()}
    if isinstance(value, list):
        return list(map(_without_numpy, value))
    return value.item() if isinstance(value, np.generic) else value


class Explained:
    """`explained(table)` marks the rows that are the evidence of an alarm with a higher precedence."""

    def __init__(self, faults: list[Fault]) -> None:
        self._alarms = [fault for fault in faults if fault.severity != "info"]

    def __call__(self, table: StepTable) -> Mask:
        explained = np.zeros(len(table), np.bool_)
        for alarm in self._alarms:
            if alarm.table is table:
                explained[alarm.rows] = True
        return explained


@dataclass(frozen=True, kw_only=True)
class Rule:
    """The score, the settings, `verify`, the tests of the examples and docs/detectors.md all follow from these."""

    kind: str  # of its findings; several rules may share one
    meaning: str  # Markdown for the docs. `{name}` stands for the default of one of its thresholds
    points: Points | None  # None for a rule that only informs
    detect: Callable[["Context", Explained], Iterable[Fault]]
    example: Callable[[Sample], Sample]  # raises it: an alarm, if it has points. The docstring goes into the docs
    lookalike: Callable[[Sample], Sample]  # does not raise it, nor any alarm
    thresholds: tuple[Threshold[Any], ...] = ()
    family: str = ""  # a family's fixed points are charged once. By default, each kind is a family
    precedence: Precedence = Precedence.SYMPTOM
