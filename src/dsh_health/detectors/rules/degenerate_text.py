"""Replies whose text or reasoning repeats without end."""

from collections.abc import Iterator

from dsh_health.arrays import by_session
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.loops import LOOP_POINTS
from dsh_health.detectors.rule import Explained, Fault, Rule, Threshold
from dsh_health.detectors.sample import Sample

DEGENERATE_BYTES = Threshold("degenerate_bytes", 1000, "Repeated text in one reply that raises an alarm")
BYTES_PER_TOKEN = 4
CRITICAL_BYTES = 20_000


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    tables, requests = context.tables, context.tables.requests
    for rows in by_session(requests.session, requests.repeated_bytes >= context.limit(DEGENERATE_BYTES)):
        sizes = requests.repeated_bytes[rows]
        worst = int(rows[sizes.argmax()])
        tokens = (sizes // BYTES_PER_TOKEN).clip(max=requests.output[rows])
        part = defer("reasoning") if requests.in_reasoning[worst] else defer("reply")
        where, sample = position(requests, worst), tables.excerpt(int(requests.text[worst]), 60)
        times, size = requests.repeated_times[worst], requests.repeated_bytes[worst]
        message = defer(
            "The model's {part} at {where} repeats itself about {times:,} times, over {size:,} bytes: “{sample}”",
            part=part,
            where=where,
            times=times,
            size=size,
            sample=sample,
        )
        if len(rows) > 1:
            message = [message, defer(" In all, {count:,} replies do.", count=len(rows))]
        yield Fault(
            "critical" if sizes.sum() >= CRITICAL_BYTES else "warning",
            requests,
            rows,
            message=message,
            advice=defer(
                "Fork from before this step, since repeated text in the context invites more. If it recurs, "
                "lower `maxTokens` or the reasoning effort, or change the model."
            ),
            share=int(tokens.sum()) / max(1, int(context.output_tokens[requests.session[worst]])),
            waste=(tokens, tokens * context.bill.output_price[rows]),
        )


def _example(sample: Sample) -> Sample:
    """The reasoning says two sentences 200 times."""
    return sample.reply(reasoning="Let me look at the linker again. No, wait. " * 200)


def _lookalike(sample: Sample) -> Sample:
    """A table with 200 equal rows."""
    return sample.reply("| lexer | builds without a warning |\n" * 200)


RULE = Rule(
    kind="degenerate-text",
    meaning=(
        "A reply or its reasoning holds {degenerate_bytes:,} bytes of phrases that it has already said 3 times. "
        "Tables, dividers and code quoted twice do not count."
    ),
    thresholds=(DEGENERATE_BYTES,),
    family="loop",
    points=LOOP_POINTS._replace(share_of="output tokens"),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
