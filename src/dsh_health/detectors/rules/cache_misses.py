"""Prompts that the cache could have served, and that were billed in full."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import PartKind
from dsh_health.arrays import by_session
from dsh_health.base.language import Message, defer
from dsh_health.detectors.context import Context
from dsh_health.detectors.rule import Explained, Fault, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.score import Points
from dsh_health.tables import NONE, Floats, Ints, plugin_name

CACHE_MISS_TOKENS = Threshold("cache_miss_tokens", 30_000, "Tokens that must miss the cache")
CACHE_MISS_RATE = Threshold("cache_miss_rate", 0.1, "The share of the session's cost that the misses must have added")
FEWEST_MISSES = 3
HEAVY = 10  # times the threshold: so many tokens are an alarm after any cause, from the second miss on
PAUSE_MS = 300_000  # the shortest life that providers give a cached prompt
LONG_PAUSE_MS = 3_600_000
USUAL_READ, USUAL_OUTPUT = 0.1, 4  # prices over that of an uncached token, where the real ones are unknown
MOST_REASONS = 4

# What came just before a miss, the likeliest cause first.
MODEL, TOOLS, SYSTEM, REWRITE, LONG_PAUSE, INSTRUCTIONS, INJECTION, PAUSE, NOTHING = range(9)
_NO_PLUGINS = {"user": NOTHING, "user-question-reply": NOTHING, "": NOTHING}
_OF_PRODUCER = _NO_PLUGINS | {"agent-instructions": INSTRUCTIONS, "skill-catalog": INSTRUCTIONS}
Reason = tuple[int, str]  # with the plugin's name


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    tables, prompts, least = context.tables, context.prompts, context.limit(CACHE_MISS_TOKENS)
    missed = prompts.missed * context.bill.is_billed[prompts.rows]
    lost = tables.count(prompts.session, missed)
    for misses in by_session(prompts.session, (missed > 0) & (lost >= least)[prompts.session]):
        rows, tokens = prompts.rows[misses], int(missed[misses].sum())
        share, surcharge = _added_cost(context, misses)
        reasons = Counter(_reason(context, miss) for miss in misses.tolist())
        avoidable = sum(count for (kind, _), count in reasons.items() if kind not in (MODEL, LONG_PAUSE))
        recurs = avoidable >= FEWEST_MISSES or (len(misses) > 1 and tokens >= HEAVY * least)
        is_priced = not np.isnan(surcharge).all()
        yield Fault(
            "warning" if recurs and share >= context.limit(CACHE_MISS_RATE) else "info",
            tables.requests,
            rows,
            message=_message(len(misses), tokens, share if is_priced else None, reasons),
            advice=_advice(reasons.most_common(1)[0][0]),
            share=share,
            waste=(missed[misses], surcharge),
        )


def _added_cost(context: Context, misses: Ints) -> tuple[float, Floats]:
    """The share of the session's cost that the misses added, and what each added."""
    requests, prompts, bill = context.tables.requests, context.prompts, context.bill
    session = prompts.session[misses[0]]
    own = slice(*requests.session.searchsorted([session, session + 1]))
    surcharge = prompts.miss_surcharge[misses]
    if surcharge.any():
        is_unpriced = np.isnan(bill.request_cost[prompts.rows[misses]])
        return float(surcharge.sum() / np.nansum(bill.request_cost[own])), np.where(is_unpriced, np.nan, surcharge)
    read = requests.cache_read[own].sum()
    usual = bill.prompt_tokens[own].sum() - (1 - USUAL_READ) * read + USUAL_OUTPUT * requests.output[own].sum()
    return float((1 - USUAL_READ) * prompts.missed[misses].sum() / usual), np.full(len(misses), np.nan)


def _reason(context: Context, miss: int) -> Reason:
    tables, prompts = context.tables, context.prompts
    parts, before, row = tables.parts, prompts.rows[miss - 1], prompts.rows[miss]
    pause = tables.requests.time[row] - tables.requests.time[before]
    found = [(LONG_PAUSE if pause >= LONG_PAUSE_MS else PAUSE if pause >= PAUSE_MS else NOTHING, "")]
    if prompts.is_on_new_route[miss]:
        return MODEL, ""
    for part in range(*parts.first_request.searchsorted([before, row], "right")):
        producer = plugin_name(tables.excerpt(int(parts.producer[part])))
        if parts.kind[part] in (PartKind.TOOLS_PART, PartKind.SYSTEM_PART):
            found.append((TOOLS if parts.kind[part] == PartKind.TOOLS_PART else SYSTEM, ""))
        elif parts.place[part] not in (NONE, parts.seq[part]):
            found.append((REWRITE, ""))
        elif parts.kind[part] == PartKind.MESSAGE_PART:
            kind = _OF_PRODUCER.get(producer, INJECTION)
            found.append((kind, producer if kind == INJECTION else ""))
    return min(found)


def _message(count: int, tokens: int, share: float | None, reasons: Counter[Reason]) -> Message:
    words = [
        defer(
            "The prompt cache missed in {count:request(s)}, and {tokens:,} tokens were read anew.",
            count=count,
            tokens=tokens,
        )
    ]
    if share is not None:
        words.append(defer(" The surcharge was {share:.0%} of the session's cost.", share=share))
    listed: list[Message] = []
    for reason, times in reasons.most_common(MOST_REASONS):
        listed += [defer("; "), defer("{reason} ({times:,})", reason=_describe(*reason), times=times)]
    if set(reasons) == {(NOTHING, "")}:
        return [*words, defer(" The log shows no change before them.") if count > 1 else ""]
    return [*words, defer(" Just before came: {reasons}.", reasons=listed[1:])]


def _describe(kind: int, plugin: str) -> Message:
    return (
        defer("a change of model or provider"),
        defer("changed tools"),
        defer("a changed system prompt"),
        defer("a rewritten message"),
        defer("a pause of an hour or more"),
        defer("changed instructions or skills"),
        defer("an injection by `{plugin}`", plugin=plugin),
        defer("a pause of 5 minutes or more"),
        defer("nothing that the log shows"),
    )[kind]


def _advice(reason: Reason) -> Message:
    kind, plugin = reason
    if kind == MODEL:
        return defer("Each model has a cache of its own. Keep to one in a long session, or compact before you switch.")
    if kind in (PAUSE, LONG_PAUSE):
        return defer("A cached prompt expires. After a break, start a new session instead of resuming a long one.")
    if kind == INJECTION:
        return defer(
            "Try a session without `{plugin}`, to see whether it changes the start of the prompt.", plugin=plugin
        )
    if kind == NOTHING:
        return defer(
            "Check that your provider or proxy caches prompts and keeps a session on one server, and that no plugin "
            "edits the request as it is sent."
        )
    return defer(
        "A change near the start of the prompt voids the cache for all that follows. Find the plugin or setting that "
        "makes it, and keep the tools and instructions fixed during a session."
    )


def _long_prompts(sample: Sample, miss_every: int) -> Sample:
    for number, name in enumerate(NAMES, 1):
        cached = 0 if number % miss_every == 0 else 400_000
        sample.request(uncached=401_000 - cached, cached=cached).call("read", f"int {name}();", file_path=f"{name}.c")
    return sample.reply()


def _example(sample: Sample) -> Sample:
    """Every third of twelve long prompts is billed in full."""
    return _long_prompts(sample, 3)


def _lookalike(sample: Sample) -> Sample:
    """They all come from the cache."""
    return _long_prompts(sample, len(NAMES) + 1)


RULE = Rule(
    kind="token-cost",
    meaning=(
        "{cache_miss_tokens:,} tokens or more [missed the prompt cache](prices.md#cache-misses). It is an alarm if "
        "that added {cache_miss_rate:.0%} of the session's cost, in 3 misses that follow neither a change of model "
        "nor an hour's pause, or in any 2 of ten times as many tokens."
    ),
    thresholds=(CACHE_MISS_TOKENS, CACHE_MISS_RATE),
    points=Points(12, 16, "cost"),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
