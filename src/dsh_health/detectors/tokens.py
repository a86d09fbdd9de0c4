"""Tokens that cost more than they had to: a prompt cache that does not hit, and a context that is nearly full."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Purpose
from dsh_health.arrays import by_session, changes, combine
from dsh_health.base.language import say
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.provider_advice import make_room
from dsh_health.score import Fault

SMALLEST_MISS = 4000  # tokens; providers do not cache short prompts
FEWEST_MISSES = 3
CACHE_LIFE_MS = 3_600_000  # after a longer pause, a miss is no fault of the setup
NEARLY_FULL = 0.9


def detect(context: Context) -> Iterator[Fault]:
    yield from _cache_misses(context)
    yield from _full_contexts(context)


def _cache_misses(context: Context) -> Iterator[Fault]:
    tables, requests, bill, limits = context.tables, context.tables.requests, context.bill, context.thresholds
    rows = np.flatnonzero((requests.purpose == Purpose.ANSWERED.value) & (requests.has_usage == 1))
    session, prompt = requests.session[rows], bill.prompt_tokens[rows]
    # The previous prompt is the start of this one, unless the model changed or the history was rewritten.
    continues = ~changes(combine(session, requests.model[rows], requests.context[rows]))
    continues &= np.diff(requests.time[rows], prepend=0) < CACHE_LIFE_MS
    reusable = np.minimum(np.roll(prompt, 1), prompt) * continues
    missed = reusable - requests.cache_read[rows]
    is_miss = (missed >= SMALLEST_MISS) & (missed > requests.cache_read[rows])
    lost, possible = tables.count(session, missed * is_miss), tables.count(session, reusable)
    is_costly = (lost >= limits.cache_miss_tokens) & (lost >= limits.cache_miss_rate * possible)
    for misses in by_session(session, is_miss & is_costly[session]):
        if len(misses) >= FEWEST_MISSES:
            tokens, rate = int(missed[misses].sum()), float(missed[misses].sum() / possible[session[misses[0]]])
            yield context.fault(
                "token-cost",
                "warning",
                requests,
                rows[misses],
                message=say(
                    "The prompt cache missed in {count:,} requests: {tokens:,} tokens, {rate:.0%} of what it could "
                    "have served, were billed in full.",
                    count=len(misses),
                    tokens=tokens,
                    rate=rate,
                ),
                advice=say(
                    "Look for a plugin that changes the system prompt or the tools at each step, and check that your "
                    "provider or proxy caches prompts and reports it."
                ),
                share=rate,
                waste=(missed[misses], missed[misses] * bill.cache_miss_price[rows[misses]]),
            )


def _full_contexts(context: Context) -> Iterator[Fault]:
    requests, prompt = context.tables.requests, context.bill.prompt_tokens
    is_full = (requests.window > 0) & (prompt >= NEARLY_FULL * requests.window)
    for rows in by_session(requests.session, is_full & (requests.purpose == Purpose.ANSWERED.value)):
        worst = int(rows[(prompt[rows] / requests.window[rows]).argmax()])
        fill, window, where = prompt[worst] / requests.window[worst], requests.window[worst], position(requests, worst)
        yield context.fault(
            "token-cost",
            "info",
            requests,
            rows,
            message=say(
                "The prompt filled {fill:.0%} of the {window:,}-token window at {where}.",
                fill=fill,
                window=window,
                where=where,
            ),
            advice=make_room(),
        )
