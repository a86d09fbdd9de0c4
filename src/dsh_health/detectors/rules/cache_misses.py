"""A prompt cache that does not hit."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Purpose
from dsh_health.arrays import by_session, changes, combine
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Explained, Fault, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.score import Points

CACHE_MISS_TOKENS = Threshold("cache_miss_tokens", 30_000, "Tokens that must miss the cache")
CACHE_MISS_RATE = Threshold("cache_miss_rate", 0.5, "The share of the cacheable tokens that they must be")
SMALLEST_MISS = 4000  # tokens; providers do not cache short prompts
FEWEST_MISSES = 3
CACHE_LIFE_MS = 3_600_000  # after a longer pause, a miss is no fault of the setup


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    tables, requests, bill = context.tables, context.tables.requests, context.bill
    rows = np.flatnonzero((requests.purpose == Purpose.ANSWERED.value) & (requests.has_usage == 1))
    session, prompt = requests.session[rows], bill.prompt_tokens[rows]
    # The previous prompt is the start of this one, unless the model changed or the history was rewritten.
    continues = ~changes(combine(session, requests.model[rows], requests.context[rows]))
    continues &= np.diff(requests.time[rows], prepend=0) < CACHE_LIFE_MS
    reusable = np.minimum(np.roll(prompt, 1), prompt) * continues
    missed = reusable - requests.cache_read[rows]
    is_miss = (missed >= SMALLEST_MISS) & (missed > requests.cache_read[rows])
    lost, possible = tables.count(session, missed * is_miss), tables.count(session, reusable)
    is_costly = (lost >= context.limit(CACHE_MISS_TOKENS)) & (lost >= context.limit(CACHE_MISS_RATE) * possible)
    for misses in by_session(session, is_miss & is_costly[session]):
        if len(misses) >= FEWEST_MISSES:
            tokens, rate = int(missed[misses].sum()), float(missed[misses].sum() / possible[session[misses[0]]])
            yield Fault(
                "warning",
                requests,
                rows[misses],
                message=defer(
                    "The prompt cache missed in {count:,} requests: {tokens:,} tokens, {rate:.0%} of what it could "
                    "have served, were billed in full.",
                    count=len(misses),
                    tokens=tokens,
                    rate=rate,
                ),
                advice=defer(
                    "Look for a plugin that changes the system prompt or the tools at each step, and check that your "
                    "provider or proxy caches prompts and reports it."
                ),
                share=rate,
                waste=(missed[misses], missed[misses] * bill.cache_miss_price[rows[misses]]),
            )


def _long_prompts(sample: Sample, uncached: int, cached: int) -> Sample:
    for name in NAMES:
        sample.request(uncached=uncached, cached=cached).call("read", f"int {name}(void);", file_path=f"{name}.c")
    return sample.reply()


def _example(sample: Sample) -> Sample:
    """Twelve long prompts are billed in full."""
    return _long_prompts(sample, 400_000, 1000)


def _lookalike(sample: Sample) -> Sample:
    """They come from the cache."""
    return _long_prompts(sample, 1000, 400_000)


RULE = Rule(
    kind="token-cost",
    meaning=(
        "3 or more requests miss the prompt cache, for {cache_miss_tokens:,} tokens and {cache_miss_rate:.0%} of what "
        "it could have served. A miss after a compaction, a change of model or an hour's pause is expected."
    ),
    thresholds=(CACHE_MISS_TOKENS, CACHE_MISS_RATE),
    points=Points(12, 16, "cacheable tokens"),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
