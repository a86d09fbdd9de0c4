"""Automatic goal rounds that do no work."""

from collections.abc import Iterator

import numpy as np

from dsh_health.arrays import changes, combine, previous_equal, running_total, runs
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.loops import LOOP_POINTS
from dsh_health.detectors.novelty import REAL_PAUSE_MS
from dsh_health.detectors.rule import Explained, Fault, Precedence, Rule, Threshold
from dsh_health.detectors.sample import NAMES, Sample
from dsh_health.tables import NONE

IDLE_ROUNDS = Threshold("idle_rounds", 4, "Automatic turns in a row with no work that make a loop")


def _detect(context: Context, explained: Explained) -> Iterator[Fault]:
    tables, novelty = context.tables, context.novelty
    messages, calls, requests = tables.messages, tables.calls, tables.requests
    rounds = np.flatnonzero(tables.among(messages.producer, {"goal"}))
    if not len(rounds):
        return
    # A round lasts until the next one, a person's prompt, or the session's end.
    borders = np.flatnonzero(tables.among(messages.producer, {"goal", "user"}))
    following = np.append(borders, -1)[borders.searchsorted(rounds) + 1]
    session = messages.session[rounds]
    is_last = (following == -1) | (messages.session[following] != session)
    end_call = np.where(is_last, tables.bounds(calls.session)[session + 1], messages.next_call[following])
    end_request = np.where(is_last, tables.bounds(requests.session)[session + 1], messages.next_request[following])

    # A poll is work if it takes its time or has news.
    waits = np.flatnonzero(novelty.is_wait)
    took_time = np.maximum(calls.pause[waits], calls.result_time[waits] - calls.time[waits]) >= REAL_PAUSE_MS
    # A round whose calls are part of a reported loop needs no second finding.
    counts = explained(calls) | ~(context.judged | novelty.is_bookkeeping)
    counts[novelty.work[novelty.distance == 0]] = True
    counts[waits[took_time | (previous_equal(novelty.answer[waits]) == NONE)]] = True
    so_far = running_total(counts)
    is_idle = (so_far[end_call] == so_far[messages.next_call[rounds]]) & (end_request > messages.next_request[rounds])
    idle = np.flatnonzero(is_idle)
    starts = changes(combine(session[idle], messages.prompt[rounds[idle]])) | (np.diff(idle, prepend=0) > 1)
    for streak in runs(idle, starts, context.limit(IDLE_ROUNDS)):
        rows = rounds[streak]
        wasted = np.arange(messages.next_request[rows[0]], end_request[streak[-1]])
        start = position(requests, int(wasted[0]))
        share = len(wasted) / int(context.request_counts[session[streak[0]]])
        yield Fault(
            "critical" if len(rows) >= 8 else "warning",
            messages,
            rows,
            message=defer(
                "{count:,} automatic goal rounds in a row did no work, from {start}.", count=len(rows), start=start
            ),
            advice=defer(
                "Complete or pause the goal, or give the agent what it is waiting for. Lower `max_goal_rounds` "
                "to bound the cost next time."
            ),
            share=share,
            waste=context.request_waste(wasted),
        )


def _example(sample: Sample) -> Sample:
    """Eight goal rounds only say that the work goes on."""
    sample.work().reply()
    for _ in range(8):
        sample.prompt("Continue.", "goal").reply("Still on it.")
    return sample


def _lookalike(sample: Sample) -> Sample:
    """Each goal round edits another file."""
    for name in NAMES:
        sample.reply().prompt("Continue.", "goal").edit(f"{name}.c", "int", "long")
    return sample.reply()


RULE = Rule(
    kind="stuck",
    meaning="{idle_rounds} automatic goal rounds in a row do no new work. A quick poll with no news is none.",
    thresholds=(IDLE_ROUNDS,),
    family="loop",
    points=LOOP_POINTS._replace(share_of="requests"),
    precedence=Precedence.VARIED_LOOP,
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
