"""What each session's failed calls said. Summaries carry it, so that `errors` never reads a log again."""

import numpy as np

from dsh_health._decoder import EXCERPT_BYTES, Outcome, Trait
from dsh_health.arrays import Groups, combine
from dsh_health.base.masking.many import excerpts
from dsh_health.diagnose.columns import Data, amounts, integers, objects, per_session, sparse
from dsh_health.pricing.bill import Bill
from dsh_health.summary import TIMED_OUT
from dsh_health.tables import NONE, Tables


def failures(tables: Tables, bill: Bill) -> Data:
    """Of each session, a list of `Failure`."""
    calls = tables.calls
    failed = (
        (calls.outcome > Outcome.OK.value)
        & (calls.outcome != Outcome.CANCELLED.value)
        & ~calls.has(Trait.ANSWERS_NO)
        & (calls.result_seq != NONE)
    )
    timed_out = calls.outcome == Outcome.TIMEOUT.value
    rows = np.flatnonzero(failed | (calls.missing != NONE))
    alike = (calls.session, calls.failure, calls.missing, calls.code, failed, timed_out)
    groups = Groups(combine(*(column[rows] for column in alike)))
    first = rows[groups.first_rows]

    missing = {
        row: [line.encode() for line in (tables.text(text) or "").split("\n")]
        for row, text in enumerate(calls.missing[first].tolist())
        if text != NONE
    }
    lines = iter(excerpts([line for lines in missing.values() for line in lines], EXCERPT_BYTES, EXCERPT_BYTES))
    said, codes = (tables.excerpts(column[first], EXCERPT_BYTES) for column in (calls.failure, calls.code))
    return per_session(
        tables,
        calls.session[first],
        said=objects([text if is_said else None for text, is_said in zip(said, failed[first].tolist(), strict=True)]),
        missing=sparse({row: [next(lines) for _ in its] for row, its in missing.items()}, len(first), []),
        code=objects(
            [TIMED_OUT if late else code or None for code, late in zip(codes, timed_out[first].tolist(), strict=True)]
        ),
        calls=integers(groups.totals()),
        seq=integers(calls.result_seq[first]),
        tokens=integers(groups.totals(bill.call_tokens[rows])),
        cost=amounts(groups.amounts(bill.call_cost[rows])),
    )
