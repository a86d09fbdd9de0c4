"""What each session's failed calls said. Summaries carry it, so that `errors` never reads a log again."""

from functools import lru_cache

import numpy as np
import re2

from dsh_health._decoder import EXCERPT_BYTES, Outcome
from dsh_health.arrays import Groups, combine
from dsh_health.base.masking import SUSPECT, excerpt
from dsh_health.pricing.bill import Bill
from dsh_health.summary import TIMED_OUT, Failure
from dsh_health.tables import NONE, Tables

LINE_WIDTH = 200
_FAILED = [outcome.value for outcome in (Outcome.NONZERO, Outcome.TIMEOUT, Outcome.ERROR_RESULT, Outcome.DENIED)]
_SUSPECT = re2.compile(SUSPECT.encode())


def failures(tables: Tables, bill: Bill) -> dict[int, list[Failure]]:
    """By session."""
    calls = tables.calls
    rows = np.flatnonzero(np.isin(calls.outcome, _FAILED) & (calls.result_seq != NONE))
    timed_out = calls.outcome == Outcome.TIMEOUT.value
    groups = Groups(combine(*(column[rows] for column in (calls.session, calls.failure, calls.code, calls.outcome))))
    first = rows[groups.first_rows]
    found: dict[int, list[Failure]] = {}
    for session, failure, code, is_timeout, seq, count, tokens, cost in zip(
        *(column[first].tolist() for column in (calls.session, calls.failure, calls.code, timed_out, calls.result_seq)),
        groups.totals(),
        groups.totals(bill.call_tokens[rows]),
        groups.amounts(bill.call_cost[rows]),
        strict=True,
    ):
        found.setdefault(session, []).append(
            {
                "said": _masked(tables.text(failure) or ""),
                "code": TIMED_OUT if is_timeout else _masked(tables.text(code) or "") or None,
                "calls": count,
                "seq": seq,
                "tokens": tokens,
                "cost": cost,
            }
        )
    return found


@lru_cache(maxsize=4096)
def _masked(line: str) -> str:
    encoded = line.encode()
    return excerpt(line, LINE_WIDTH, is_cut=len(encoded) >= EXCERPT_BYTES, is_suspect=bool(_SUSPECT.search(encoded)))
