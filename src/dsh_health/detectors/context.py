"""What every rule gets: the tables, their bill, and words for calls and places."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cached_property
from os.path import commonprefix
from typing import Any, TypeVar, cast

import numpy as np

from dsh_health._decoder import EXCERPT_BYTES, Outcome
from dsh_health.base.language import Message, defer
from dsh_health.base.masking import shorten
from dsh_health.base.settings import Settings
from dsh_health.detectors.novelty import Novelty
from dsh_health.detectors.rule import Number, Threshold
from dsh_health.pricing.bill import Bill
from dsh_health.pricing.prompts import Prompts
from dsh_health.tables import NONE, Floats, Ints, Mask, StepTable, Tables

_Result = TypeVar("_Result")


class Context:
    def __init__(self, tables: Tables, settings: Settings) -> None:
        calls = tables.calls
        self.tables = tables
        self.bill = Bill(tables, settings)
        self.prompts = Prompts(tables, self.bill)
        self.judged: Mask = (calls.result_seq != NONE) & (calls.outcome != Outcome.CANCELLED.value)
        """Calls that ran to a result, of tools that the user does not ignore."""
        if settings.ignored_tools:
            patterns = settings.ignored_tools
            self.judged &= ~tables.where(calls.tool, lambda tool: any(fnmatchcase(tool, each) for each in patterns))
        self.judged_calls: Ints = tables.count(calls.session, self.judged)
        self.novelty = Novelty(tables, self.judged)
        self._limits: dict[str, Any] = dict(settings.thresholds)
        self._shared: dict[object, Any] = {}

    def limit(self, threshold: Threshold[Number]) -> Number:
        limit: Number = self._limits.get(threshold.name, threshold.default)
        return limit

    def forget(self) -> None:
        """Free what only rules need. Analyses point back here, and the commands run without the collector."""
        self._shared.clear()
        del self.novelty

    def shared(self, analysis: Callable[["Context"], _Result]) -> _Result:
        """What `analysis` gives, worked out once for all the rules that use it."""
        if analysis not in self._shared:
            self._shared[analysis] = analysis(self)
        return cast(_Result, self._shared[analysis])

    @cached_property
    def request_counts(self) -> Ints:
        return self.tables.count(self.tables.requests.session)

    @cached_property
    def turn_counts(self) -> Ints:
        return self.tables.count(self.tables.turns.session)

    @cached_property
    def output_tokens(self) -> Ints:
        return self.tables.count(self.tables.requests.session, self.tables.requests.output)

    @cached_property
    def last_completed_seq(self) -> Ints:
        """Of each session, where its last completed turn began."""
        turns = self.tables.turns
        return self.tables.last(turns.session, turns.seq, self.tables.among(turns.reason, {"completed"}))

    @cached_property
    def progress_seq(self) -> Ints:
        """Of each session whose last turn completed: the later of that turn's start and its last new, good answer."""
        tables, novelty = self.tables, self.novelty
        is_fresh = np.zeros(len(tables.calls), np.bool_)
        is_fresh[novelty.work[novelty.distance == 0]] = True
        last_fresh = tables.last(tables.calls.session, tables.calls.seq, is_fresh & ~novelty.failed)
        ended_well = self.last_completed_seq == tables.last(tables.turns.session, tables.turns.seq)
        return np.where(ended_well & (self.turn_counts > 0), np.maximum(last_fresh, self.last_completed_seq), NONE)

    def call_waste(self, rows: Ints) -> tuple[Ints, Floats]:
        return self.bill.call_tokens[rows], self.bill.call_cost[rows]

    def request_waste(self, rows: Ints) -> tuple[Ints, Floats]:
        return self.bill.request_tokens[rows], self.bill.request_cost[rows]

    def describe_call(self, row: int) -> str:
        calls = self.tables.calls
        tool, subject = (self.tables.excerpt(int(column[row]), 60) for column in (calls.tool, calls.subject))
        return _quoted(tool, subject)

    def tell_calls_apart(self, rows: list[int], width: int = 40) -> list[str]:
        """Calls that begin alike, as with `cd /long/path && …`, are shown from where they differ."""
        calls = self.tables.calls
        tools = [self.tables.excerpt(int(calls.tool[row]), width) for row in rows]
        subjects = [self.tables.excerpt(int(calls.subject[row]), EXCERPT_BYTES) for row in rows]
        described = []
        for tool, subject in zip(tools, subjects, strict=True):
            starts = [commonprefix([subject, other]) for other in subjects if other != subject]  # noqa: RUF071
            shared = max(starts, key=len, default="")
            if len(shared) >= width - 10 and len(subject) > width:
                subject = "…" + subject[max(shared.rfind(" "), shared.rfind("/"), len(shared) - 20) + 1 :]
            described.append(_quoted(tool, shorten(subject, width)))
        return described

    def describe_failure(self, row: int) -> Message:
        calls = self.tables.calls
        if words := self.tables.excerpt(int(calls.failure[row]), 120):
            return words
        if calls.outcome[row] == Outcome.TIMEOUT.value:
            return defer("timed out")
        code = calls.exit_code[row]
        return defer("no message") if code == NONE else defer("exit code {code}", code=code)


def _quoted(tool: str, subject: str) -> str:
    return f"`{tool} {subject}`" if subject else f"`{tool}`"


def position(table: StepTable, row: int) -> Message:
    turn, step = int(table.turn[row]), int(table.step[row])
    if turn == NONE:
        return f"seq {table.seq[row]}"
    if step == NONE:
        return defer("turn {turn}", turn=turn)
    return defer("turn {turn}, step {step}", turn=turn, step=step)
