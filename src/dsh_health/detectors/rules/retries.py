"""Model requests that had to be tried again."""

from collections.abc import Iterator

import numpy as np

from dsh_health.arrays import by_session, combine, commonest, is_among
from dsh_health.base.clock import deferred_span
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context
from dsh_health.detectors.provider_advice import advice_for
from dsh_health.detectors.rule import Explained, Fault, Rule, Threshold
from dsh_health.detectors.rules.turn_error import overcome_errors
from dsh_health.detectors.sample import Sample
from dsh_health.score import Points
from dsh_health.tables import NONE

RETRIES = Threshold("retries", 5, "Retried requests that raise an alarm")
RETRY_RATE = Threshold("retry_rate", 0.25, "The share of all requests that they must be")


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    tables = context.tables
    requests, turns = tables.requests, tables.turns
    failed, is_overcome = tables.among(turns.reason, {"error"}), context.shared(overcome_errors)
    last_steps = combine(turns.session, turns.turn, turns.step)
    for rows in by_session(requests.session, requests.back_off != NONE):
        total = int(context.request_counts[requests.session[rows[0]]])
        own = slice(*turns.session.searchsorted(requests.session[rows[0]] + np.arange(2)))
        steps = combine(requests.session[rows], requests.turn[rows], requests.step[rows])
        ran_out = is_among(steps, last_steps[own][failed[own]])
        counts = ~is_among(steps, last_steps[own][is_overcome[own]])  # one outage that the next turn got past
        is_frequent = counts.sum() >= max(context.limit(RETRIES), context.limit(RETRY_RATE) * total)
        usual = int(rows[commonest(requests.code[rows])[0]])
        code = tables.excerpt(int(requests.code[usual]), 40) or "UNKNOWN"
        waited = deferred_span(int(requests.back_off[rows].sum()))
        message = defer(
            "{count:,} of {total:model request(s)} failed and were retried, mostly with {code}; the waits "
            "took {waited}.",
            count=len(rows),
            total=total,
            code=code,
            waited=waited,
        )
        yield Fault(
            "warning" if (ran_out & counts).any() or is_frequent else "info",
            requests,
            rows,
            message=[message, defer(" The retries ran out.")] if ran_out.any() else message,
            advice=advice_for(code, tables.text(int(requests.text[usual])) or ""),
            share=len(rows) / total,
            waste=context.request_waste(rows),
        )


def _retry(sample: Sample, times: int) -> Sample:
    failure = {"code": "RATE_LIMIT", "message": "busy"}
    for retry in range(times):
        finish = {"type": "chunk", "chunk": {"type": "finish", "reason": {"kind": "error", "failure": failure}}}
        sample.event("assistant/attempt", **sample.place, stream=[finish])
        sample.event("llm/retry", **sample.place, retry=retry + 1, delayMs=2000, failure=failure)
    return sample


def _example(sample: Sample) -> Sample:
    """Eight of 21 requests meet a rate limit."""
    return _retry(sample.work(), 8).reply()


def _lookalike(sample: Sample) -> Sample:
    """One does."""
    return _retry(sample.work(), 1).reply()


RULE = Rule(
    kind="llm-retries",
    meaning=(
        "Retries run out and the next turn does not make up for it, or at least {retries} requests, and "
        "{retry_rate:.0%} of all, are retried. Fewer are `info`."
    ),
    thresholds=(RETRIES, RETRY_RATE),
    points=Points(10, 10, "requests"),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
