"""A person who says again and again that it still does not work."""

from collections.abc import Iterator

import numpy as np

from dsh_health.arrays import by_session, runs
from dsh_health.base.language import defer
from dsh_health.detectors.complaints import Complaint, complaints_in
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.rule import Explained, Fault, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.score import Points
from dsh_health.tables import NONE, Ints

COMPLAINTS = Threshold(
    "complaints", 3, 'Complaints close together that raise an alarm; "still" counts one and a half', least=2
)
CLOSE_PROMPTS = 4  # from one complaint to the next


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    tables, messages = context.tables, context.tables.messages
    # The first prompt may describe a fault, but none of the agent's. A subagent's prompts are no person's.
    is_reaction = (messages.start != NONE) & (messages.prompt > 1) & (tables.sessions.subagent[messages.session] == 0)
    reactions = np.flatnonzero(is_reaction & (tables.count(messages.session, is_reaction)[messages.session] > 1))
    kinds = np.zeros(len(messages), np.int64)
    texts = zip(messages.start[reactions].tolist(), messages.end[reactions].tolist(), strict=True)
    prompts = [tables.encoded(start) + (b"" if end == NONE else b"\n" + tables.encoded(end)) for start, end in texts]
    for at, kind in complaints_in(prompts).items():
        kinds[reactions[at]] = kind
    for rows in by_session(messages.session, kinds != Complaint.NONE):
        is_apart = np.diff(messages.prompt[rows], prepend=-CLOSE_PROMPTS) > CLOSE_PROMPTS
        insisting = [run for run in runs(rows, is_apart) if _insists(context, kinds[run], messages.prompt[run])]
        if insisting:
            yield _describe(context, np.concatenate(insisting), kinds)
        elif (kinds[rows] == Complaint.STILL).sum() >= context.limit(COMPLAINTS):
            yield _describe(context, rows, kinds)


def _insists(context: Context, kinds: Ints, prompts: Ints) -> bool:
    """Without a "still", complaints with other prompts between them may be about different things."""
    stills = int((kinds == Complaint.STILL).sum())
    count = len(kinds) + stills / 2 if stills else max(map(len, runs(prompts, np.diff(prompts, prepend=-1) > 1)))
    return count >= context.limit(COMPLAINTS)


def _describe(context: Context, rows: Ints, kinds: Ints) -> Fault:
    tables, messages = context.tables, context.tables.messages
    session = messages.session[rows[0]]
    first, end = messages.session.searchsorted((session, session + 1))
    prompts = first + np.flatnonzero(messages.start[first:end] != NONE)
    # What the agent did between the prompt before a complaint and the complaint did not help.
    before = prompts[(prompts.searchsorted(rows) - 1).clip(min=0)]
    in_vain = np.concatenate(list(map(np.arange, messages.next_request[before], messages.next_request[rows])))
    quoted = rows[::-1][kinds[rows][::-1].argmax()]
    return Fault(
        "critical" if len(rows) >= 2 * context.limit(COMPLAINTS) else "warning",
        messages,
        rows,
        message=defer(
            "In {count:,} of {total:prompt(s)} the person said that it does not work, from {where}: “{words}”",
            count=len(rows),
            total=int(messages.prompt[end - 1]),
            where=position(messages, int(rows[0])),
            words=tables.excerpt(int(messages.start[quoted])),
        ),
        advice=defer(
            "Give the agent a way to see the fault itself: the exact steps, a failing test, a log or a screenshot. "
            "Add to AGENTS.md: reproduce a fault before fixing it, and check the fix the same way."
        ),
        share=len(rows) / int(messages.prompt[end - 1]),
        waste=context.request_waste(in_vain),
    )


def _answer(sample: Sample, *prompts: str) -> Sample:
    sample.work().reply()
    for name, prompt in zip(NAMES, prompts, strict=False):
        sample.prompt(prompt).edit(f"{name}.md", "old", "new").reply()
    return sample


def _example(sample: Sample) -> Sample:
    """The person says that the page is blank, and twice that it still is."""
    return _answer(sample, "The page is blank.", "It is still blank.", "还是不行")


def _lookalike(sample: Sample) -> Sample:
    """They correct the agent once, and move on."""
    return _answer(sample, "That does not work.", "Thanks. I still need a footer.", "用表格还是不用表格？")


RULE = Rule(
    kind="still-broken",
    family="stepped-in",
    meaning=(
        'The person said {complaints} times close together that it does not work, or twice that it "still" does not, '
        "in English or Chinese. The waste is the work that each complaint answers."
    ),
    thresholds=(COMPLAINTS,),
    points=Points(26, 25, "prompts", is_mended_by_work=False),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
