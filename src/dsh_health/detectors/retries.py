"""Model requests that had to be tried again."""

from collections.abc import Iterator

from dsh_health.arrays import by_session, commonest
from dsh_health.base.clock import span
from dsh_health.base.language import say
from dsh_health.detectors.context import Context
from dsh_health.detectors.provider_advice import advice_for
from dsh_health.score import Fault
from dsh_health.tables import NONE


def detect(context: Context) -> Iterator[Fault]:
    tables, limits = context.tables, context.thresholds
    requests, turns = tables.requests, tables.turns
    failed = tables.among(turns.reason, {"error"})
    fatal_steps = set(
        zip(*(column[failed].tolist() for column in (turns.session, turns.turn, turns.step)), strict=True)
    )
    for rows in by_session(requests.session, requests.back_off != NONE):
        session = int(requests.session[rows[0]])
        total = int(context.request_counts[session])
        steps = zip(requests.turn[rows].tolist(), requests.step[rows].tolist(), strict=True)
        ran_out = any((session, *step) in fatal_steps for step in steps)
        is_frequent = len(rows) >= limits.retries and len(rows) >= limits.retry_rate * total
        code = tables.excerpt(int(requests.code[rows[commonest(requests.code[rows])[0]]]), 40) or "UNKNOWN"
        waited = span(int(requests.back_off[rows].sum()))
        message = say(
            "{count:,} of {total:model request(s)} failed and were retried, mostly with {code}; the waits "
            "took {waited}.",
            count=len(rows),
            total=total,
            code=code,
            waited=waited,
        )
        yield context.fault(
            "llm-retries",
            "warning" if ran_out or is_frequent else "info",
            requests,
            rows,
            message=message + (say(" The retries ran out.") if ran_out else ""),
            advice=advice_for(code),
            share=len(rows) / total,
            waste=context.request_waste(rows),
        )
