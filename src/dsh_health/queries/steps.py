"""A session step by step: what each step cost, which tools it called, and what was said in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from dsh_health.queries.details import Details
from dsh_health.stores import Log
from dsh_health.stores.passages import Passage, read_passages

_BEFORE_A_REQUEST = ("prompt", "notice", "summary")
_MOST_TRAILING = 300  # events after a step's last result, such as a compaction or the next prompt


@dataclass(slots=True)
class Call:
    tool: str | None
    outcome: str
    seq: int
    result_seq: int | None


@dataclass(slots=True)
class Step:
    """One request with its failed attempts, and the calls that it made. A compaction's summary is no step."""

    seq: int  # of its first attempt
    turn: int | None
    number: int | None
    time_ms: int | None = None
    context: int = 0  # tokens, of its last attempt
    cached: int = 0
    output: int = 0
    cost: float | None = None
    later_attempts: list[int] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    compactions: list[str] = field(default_factory=list)  # the outcomes of those that follow it


class Steps(list[Step]):
    """A session with no request has one step all the same, for its events to stand in."""

    def __init__(self, details: Details) -> None:
        super().__init__(_requested(details.requests))
        if not self:
            self.append(Step(0, None, None))
        self._seqs = [step.seq for step in self]
        for row in _rows(details.calls, "tool", "outcome", "seq", "result_seq"):
            self[self.position_of(row[2])].calls.append(Call(*row))
        for seq, outcome in _rows(details.compactions, "seq", "outcome"):
            self[self.position_of(seq)].compactions.append(outcome)

    def position_of(self, seq: int) -> int:
        """Of the last step whose request came before an event."""
        return max(bisect_right(self._seqs, seq) - 1, 0)

    def read(self, log: Log, positions: Iterable[int]) -> dict[int, list[Passage]]:
        """The passages of these steps. A prompt goes with the step that answers it, and a result follows its call."""
        found: dict[int, list[Passage]] = {position: [] for position in positions}
        seqs = {seq for position in found for at in (position - 1, position) for seq in self._seqs_from(at)}
        for passage in read_passages(log, seqs if len(found) < len(self) else None):
            position = self.position_of(passage["seq"])
            if passage["kind"] in _BEFORE_A_REQUEST:
                position = min(bisect_left(self._seqs, passage["seq"]), len(self) - 1)
            if position in found and not passage["inherited"]:
                found[position].append(passage)
        for position, passages in found.items():
            calls = {call.result_seq: call.seq for call in self[position].calls}
            passages.sort(key=lambda passage: calls.get(passage["seq"], passage["seq"]))
        return found

    def _seqs_from(self, position: int) -> list[int]:
        """From a step's request up to the next. A stream's chunks, or damage, can put any number of seqs between."""
        step = self[position] if position >= 0 else Step(0, None, None)
        known = [step.seq, *step.later_attempts, *(seq for c in step.calls for seq in (c.seq, c.result_seq) if seq)]
        end = min([max(known) + _MOST_TRAILING, *self._seqs[position + 1 : position + 2]])
        return [*known, *range(max(known), end)]


def _rows(table: pa.Table, *names: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(table[name].to_pylist() for name in names), strict=True)


def _requested(requests: pa.Table) -> list[Step]:
    steps: list[Step] = []
    requests = requests.append_column("time_ms", requests["time"].cast(pa.int64()))
    columns = ("kind", "seq", "turn", "step", "time_ms", "input", "cache_read", "cache_write", "output", "cost")
    answered = True
    for kind, seq, turn, number, time_ms, fresh, cached, written, output, cost in _rows(requests, *columns):
        if kind == "compaction":
            continue
        if answered or (turn, number) != (steps[-1].turn, steps[-1].number):
            steps.append(Step(seq, turn, number, time_ms))
        else:
            steps[-1].later_attempts.append(seq)
        step, answered = steps[-1], kind == "message"
        if cached is not None:
            step.context, step.cached, step.output = fresh + cached + written, cached, step.output + output
            step.cost = step.cost if cost is None else (step.cost or 0) + cost
    return steps
