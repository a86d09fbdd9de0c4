"""A context that is nearly full."""

from collections.abc import Iterator

from dsh_health._decoder import Purpose
from dsh_health.arrays import by_session
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.provider_advice import make_room
from dsh_health.detectors.rule import Explained, Fault, Rule
from dsh_health.detectors.sample import Sample

NEARLY_FULL = 0.9


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    requests, prompt = context.tables.requests, context.bill.prompt_tokens
    is_full = (requests.window > 0) & (prompt >= NEARLY_FULL * requests.window)
    for rows in by_session(requests.session, is_full & (requests.purpose == Purpose.ANSWERED.value)):
        worst = int(rows[(prompt[rows] / requests.window[rows]).argmax()])
        fill, window, where = prompt[worst] / requests.window[worst], requests.window[worst], position(requests, worst)
        yield Fault(
            "info",
            requests,
            rows,
            message=defer(
                "The prompt filled {fill:.0%} of the {window:,}-token window at {where}.",
                fill=fill,
                window=window,
                where=where,
            ),
            advice=make_room(),
        )


def _example(sample: Sample) -> Sample:
    """A prompt takes 95% of the window."""
    return sample.event("request/context", contextWindow=100_000).reply(cached=95_000)


def _lookalike(sample: Sample) -> Sample:
    """It takes half."""
    return sample.event("request/context", contextWindow=100_000).reply(cached=50_000)


RULE = Rule(
    kind="token-cost",
    meaning="A prompt fills 90% of the window.",
    points=None,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
