"""Replies whose text or reasoning repeats without end."""

from collections.abc import Iterator

from dsh_health.arrays import by_session
from dsh_health.base.language import say
from dsh_health.detectors.context import Context, position
from dsh_health.score import Fault

BYTES_PER_TOKEN = 4
CRITICAL_BYTES = 20_000


def detect(context: Context) -> Iterator[Fault]:
    tables, requests = context.tables, context.tables.requests
    for rows in by_session(requests.session, requests.repeated_bytes >= context.thresholds.degenerate_bytes):
        sizes = requests.repeated_bytes[rows]
        worst = int(rows[sizes.argmax()])
        tokens = (sizes // BYTES_PER_TOKEN).clip(max=requests.output[rows])
        part = say("reasoning") if requests.in_reasoning[worst] else say("reply")
        where, sample = position(requests, worst), tables.excerpt(int(requests.text[worst]), 60)
        times, size = requests.repeated_times[worst], requests.repeated_bytes[worst]
        message = say(
            "The model's {part} at {where} repeats itself about {times:,} times, over {size:,} bytes: “{sample}”",
            part=part,
            where=where,
            times=times,
            size=size,
            sample=sample,
        )
        if len(rows) > 1:
            message += say(" In all, {count:,} replies do.", count=len(rows))
        yield context.fault(
            "degenerate-text",
            "critical" if sizes.sum() >= CRITICAL_BYTES else "warning",
            requests,
            rows,
            message=message,
            advice=say(
                "Fork from before this step, since repeated text in the context invites more. If it recurs, "
                "lower `maxTokens` or the reasoning effort, or change the model."
            ),
            share=int(tokens.sum()) / max(1, int(context.output_tokens[requests.session[worst]])),
            waste=(tokens, tokens * context.bill.output_price[rows]),
        )
