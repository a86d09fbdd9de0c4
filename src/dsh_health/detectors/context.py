"""What every detector gets, and the one way to turn rows into a fault."""

import math
from fnmatch import fnmatchcase
from functools import cached_property
from os.path import commonprefix

import numpy as np

from dsh_health._decoder import EXCERPT_BYTES, Outcome
from dsh_health.base.language import say
from dsh_health.base.masking import shorten
from dsh_health.base.settings import Settings
from dsh_health.detectors.novelty import Novelty
from dsh_health.pricing.bill import Bill
from dsh_health.score import Fault
from dsh_health.summary import Finding, Severity
from dsh_health.tables import NONE, Floats, Ints, Mask, StepTable, Tables

MOST_EVIDENCE = 50


class Context:
    def __init__(self, tables: Tables, settings: Settings) -> None:
        calls = tables.calls
        self.tables = tables
        self.thresholds = settings.thresholds
        self.bill = Bill(tables, settings)
        self.judged: Mask = (calls.result_seq != NONE) & (calls.outcome != Outcome.CANCELLED.value)
        """Calls that ran to a result, of tools that the user does not ignore."""
        if settings.ignored_tools:
            patterns = settings.ignored_tools
            self.judged &= ~tables.where(calls.tool, lambda tool: any(fnmatchcase(tool, each) for each in patterns))
        self.judged_calls: Ints = tables.count(calls.session, self.judged)
        self.novelty = Novelty(tables, self.judged)
        self.explained: Mask = np.zeros(len(calls), np.bool_)
        """Calls that belong to a reported loop. One episode gives one finding."""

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

    def fault(
        self,
        kind: str,
        severity: Severity,
        table: StepTable,
        rows: Ints,
        *,
        message: str,
        advice: str,
        seqs: Ints | None = None,
        share: float = 0,
        waste: tuple[Ints, Floats] | None = None,
    ) -> Fault:
        """`share` is the part of the session's work that it took; `waste` holds tokens and their cost.

        `seqs` is the column that holds the evidence, when that is not the table's `seq`.
        """
        session = int(table.session[rows[0]])
        shown = rows if len(rows) <= MOST_EVIDENCE else np.append(rows[: MOST_EVIDENCE - 1], rows[-1])
        evidence = (table.seq if seqs is None else seqs)[shown].tolist()
        turn, step = int(table.turn[rows[0]]), int(table.step[rows[0]])
        tokens, cost = 0, 0.0
        if waste is not None and waste[0].any():
            known = waste[1][~np.isnan(waste[1])]
            tokens, cost = int(waste[0].sum()), float(known.sum()) if len(known) else math.nan
        finding: Finding = {
            "kind": kind,
            "severity": severity,
            "message": message,
            "advice": advice,
            "evidence": evidence,
            "turn": None if turn == NONE else turn,
            "step": None if step == NONE else step,
            "wasted_tokens": tokens,
            "wasted_cost": round(cost, 9) if self.bill.is_priced[session] and not math.isnan(cost) else None,
        }
        return Fault(session, finding, min(1.0, share), evidence[-1])

    def loop(self, kind: str, rows: Ints, wasted: Ints, *, message: str, advice: str) -> Fault:
        """A loop over the calls `rows`, of which `wasted` brought nothing."""
        calls = self.tables.calls
        self.explained[rows] = True
        share = len(rows) / max(1, int(self.novelty.work_calls[calls.session[rows[0]]]))
        severity: Severity = "critical" if len(wasted) >= 8 or (share >= 0.5 and len(wasted) >= 4) else "warning"
        return self.fault(
            kind, severity, calls, rows, message=message, advice=advice, share=share, waste=self.call_waste(wasted)
        )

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

    def describe_failure(self, row: int) -> str:
        calls = self.tables.calls
        if words := self.tables.excerpt(int(calls.failure[row])):
            return words
        if calls.outcome[row] == Outcome.TIMEOUT.value:
            return say("timed out")
        code = calls.exit_code[row]
        return say("no message") if code == NONE else say("exit code {code}", code=code)


def _quoted(tool: str, subject: str) -> str:
    return f"`{tool} {subject}`" if subject else f"`{tool}`"


def position(table: StepTable, row: int) -> str:
    turn, step = int(table.turn[row]), int(table.step[row])
    if turn == NONE:
        return f"seq {table.seq[row]}"
    if step == NONE:
        return say("turn {turn}", turn=turn)
    return say("turn {turn}, step {step}", turn=turn, step=step)
