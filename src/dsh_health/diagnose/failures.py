"""What each session's failed calls said. Summaries carry it, so that `errors` never reads a log again."""

from functools import lru_cache

import numpy as np
import re2

from dsh_health._decoder import EXCERPT_BYTES, Outcome, Trait
from dsh_health.arrays import Groups, combine
from dsh_health.base.masking import SUSPECT, excerpt
from dsh_health.pricing.bill import Bill
from dsh_health.summary import TIMED_OUT, Failure
from dsh_health.tables import NONE, Tables

_FAILED = [outcome.value for outcome in (Outcome.NONZERO, Outcome.TIMEOUT, Outcome.ERROR_RESULT, Outcome.DENIED)]
_SUSPECT = re2.compile(SUSPECT.encode())


def failures(tables: Tables, bill: Bill) -> dict[int, list[Failure]]:
    """By session."""
    calls = tables.calls
    failed = np.isin(calls.outcome, _FAILED) & ~calls.has(Trait.ANSWERS_NO) & (calls.result_seq != NONE)
    timed_out = calls.outcome == Outcome.TIMEOUT.value
    rows = np.flatnonzero(failed | (calls.missing != NONE))
    alike = (calls.session, calls.failure, calls.missing, calls.code, failed, timed_out)
    groups = Groups(combine(*(column[rows].astype(np.int64) for column in alike)))
    found: dict[int, list[Failure]] = {}
    for session, failure, missing, code, has_failed, is_timeout, seq, count, tokens, cost in zip(
        *(column[rows[groups.first_rows]].tolist() for column in (*alike, calls.result_seq)),
        groups.totals(),
        groups.totals(bill.call_tokens[rows]),
        groups.amounts(bill.call_cost[rows]),
        strict=True,
    ):
        found.setdefault(session, []).append(
            {
                "said": _masked(tables.text(failure) or "") if has_failed else None,
                "missing": [*map(_masked, (tables.text(missing) or "").split("\n"))] if missing != NONE else [],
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
    return excerpt(line, EXCERPT_BYTES, is_cut=len(encoded) >= EXCERPT_BYTES, is_suspect=bool(_SUSPECT.search(encoded)))
