"""What every detector gets, and the one way to turn rows into a fault."""

import math
from fnmatch import fnmatchcase

import numpy as np

from dsh_health._decoder import Outcome
from dsh_health.detectors.novelty import Novelty
from dsh_health.language import say
from dsh_health.pricing.bill import Bill
from dsh_health.score import Fault
from dsh_health.settings import Settings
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
            self.judged &= ~tables.where(calls.tool, lambda tool: any(fnmatchcase(tool, p) for p in settings.ignored_tools))
        self.judged_calls: Ints = tables.count(calls.session, self.judged)
        self.novelty = Novelty(tables, self.judged)
        self.explained: Mask = np.zeros(len(calls), np.bool_)
        """Calls that belong to a reported loop. One episode gives one finding."""

    def fault(
        self,
        kind: str,
        severity: Severity,
        table: StepTable,
        rows: Ints,
        *,
        message: str,
        advice: str,
        share: float = 0,
        waste: tuple[Ints, Floats] | None = None,
    ) -> Fault:
        """`share` is the part of the session's work that it took; `waste` holds tokens and their cost."""
        session = int(table.session[rows[0]])
        seqs = table.seq[rows if len(rows) <= MOST_EVIDENCE else np.append(rows[: MOST_EVIDENCE - 1], rows[-1])].tolist()
        turn, step = int(table.turn[rows[0]]), int(table.step[rows[0]])
        tokens, cost = 0, 0.0
        if waste is not None and len(waste[1]):
            known = waste[1][~np.isnan(waste[1])]
            tokens, cost = int(waste[0].sum()), float(known.sum()) if len(known) else math.nan
        finding: Finding = {
            "kind": kind,
            "severity": severity,
            "message": message,
            "advice": advice,
            "evidence": seqs,
            "turn": None if turn == NONE else turn,
            "step": None if step == NONE else step,
            "wasted_tokens": tokens,
            "wasted_cost": round(cost, 9) if self.bill.is_priced[session] and not math.isnan(cost) else None,
        }
        return Fault(session, finding, min(1.0, share), seqs[-1])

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

    def describe_call(self, row: int, width: int = 60) -> str:
        calls = self.tables.calls
        tool, subject = (self.tables.excerpt(int(column[row]), width) for column in (calls.tool, calls.subject))
        return f"`{tool} {subject}`" if subject else f"`{tool}`"

    def describe_failure(self, row: int) -> str:
        calls = self.tables.calls
        if words := self.tables.excerpt(int(calls.failure[row])):
            return words
        if calls.outcome[row] == Outcome.TIMEOUT.value:
            return say("timed out", "超时")
        code = calls.exit_code[row]
        return say("no message", "没有错误信息") if code == NONE else say(f"exit code {code}", f"退出码 {code}")


def position(table: StepTable, row: int) -> str:
    turn, step = int(table.turn[row]), int(table.step[row])
    if turn == NONE:
        return f"seq {table.seq[row]}"
    if step == NONE:
        return say(f"turn {turn}", f"第 {turn} 轮")
    return say(f"turn {turn}, step {step}", f"第 {turn} 轮第 {step} 步")
