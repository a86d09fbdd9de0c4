"""Compactions that keep coming, and leave the prompt as large as it was."""

from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import CompactionStatus, Purpose
from dsh_health.arrays import by_session, is_among, runs
from dsh_health.base.clock import deferred_span
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.rule import Explained, Fault, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.score import Points
from dsh_health.tables import Ints

FUTILE = Threshold("futile_compactions", 3, "Compactions in a row with no gain that raise an alarm", least=2)
LEAST_GAIN = 0.15  # of the prompt
LARGE_TOKENS, LARGE_FILL = 20_000, 0.4  # a smaller prompt has little to lose


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    requests, compactions = context.tables.requests, context.tables.compactions
    done = compactions.status == CompactionStatus.COMPACTED.value
    for rows in by_session(compactions.session, done):
        if len(rows) < context.limit(FUTILE):
            continue
        session = compactions.session[rows[0]]
        own = np.arange(*requests.session.searchsorted((session, session + 1)))
        answered = own[(requests.purpose[own] == Purpose.ANSWERED.value) & (context.bill.prompt_tokens[own] > 0)]
        following = requests.seq[answered].searchsorted(compactions.seq[rows])
        is_measured = (following > 0) & (following < len(answered))
        rows, following = rows[is_measured], following[is_measured]
        before, after = (context.bill.prompt_tokens[answered[at]] for at in (following - 1, following))
        window = requests.window[answered[following]]
        is_large = (after >= LARGE_TOKENS) | ((window > 0) & (after >= LARGE_FILL * window))
        futile = np.flatnonzero(is_large & (after >= (1 - LEAST_GAIN) * before))
        streaks = runs(futile, np.diff(futile, prepend=-2) > 1)
        # One trigger may run two compactions.
        streaks = [streak for streak in streaks if len(set(following[streak].tolist())) >= context.limit(FUTILE)]
        if streaks:
            futile = np.concatenate(streaks)
            summaries = own[requests.purpose[own] == Purpose.SUMMARISED.value]
            latest = compactions.seq[rows].searchsorted(requests.seq[summaries], "right") - 1
            paid = summaries[is_among(latest, futile) & (requests.seq[summaries] <= compactions.end_seq[rows][latest])]
            yield _describe(context, rows[futile], paid, int(after[futile].min()), len(futile) / len(answered))


def _describe(context: Context, rows: Ints, summaries: Ints, smallest: int, share: float) -> Fault:
    compactions = context.tables.compactions
    return Fault(
        "critical" if len(rows) >= 3 * context.limit(FUTILE) else "warning",
        compactions,
        rows,
        message=defer(
            "{count:,} compactions from {where} on gained next to nothing: after each, the prompt still had at least "
            "{tokens:,} tokens. They took {time}.",
            count=len(rows),
            where=position(compactions, int(rows[0])),
            tokens=smallest,
            time=deferred_span(int((compactions.end_time[rows] - compactions.time[rows]).clip(min=0).sum())),
        ),
        advice=defer(
            "What a summary cannot drop nearly fills the window: the tools, the instructions or the latest results. "
            "Turn off unused plugins, have large files read in parts, or choose a model with a larger window."
        ),
        share=share,
        waste=context.request_waste(summaries),
    )


def _compact(sample: Sample, before: int, after: int) -> Sample:
    for name in NAMES[:4]:
        for size in (after, before):
            sample.request(cached=size).call("bash", name, command=f"cat {name}-{size}.log")
        sample.event("step/end").event("compaction/start").event("compaction/summary").event("compaction/end")
    return sample.reply(cached=after)


def _example(sample: Sample) -> Sample:
    """Four compactions each take the prompt from 80k to 78k tokens."""
    return _compact(sample, 80_000, 78_000)


def _lookalike(sample: Sample) -> Sample:
    """They take it to 20k."""
    return _compact(sample, 80_000, 20_000)


RULE = Rule(
    kind="compaction-thrash",
    meaning=f"{{futile_compactions}} compactions in a row each shrink the prompt by less than {LEAST_GAIN:.0%}.",
    thresholds=(FUTILE,),
    points=Points(22, 25, "requests"),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
