"""A session that goes on without doing anything: goal rounds with no work, and a long wait in which nothing changes."""

from collections.abc import Iterator

import numpy as np

from dsh_health.arrays import changes, combine, running_total, runs
from dsh_health.base.clock import span
from dsh_health.base.language import say
from dsh_health.detectors.context import Context, position
from dsh_health.score import Fault

FEWEST_POLLS = 5


def detect(context: Context) -> Iterator[Fault]:
    yield from _idle_rounds(context)
    yield from _long_waits(context)


def _idle_rounds(context: Context) -> Iterator[Fault]:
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

    # A round whose calls are part of a reported loop needs no second finding.
    counts = novelty.is_wait | context.explained | ~(context.judged | novelty.is_bookkeeping)
    counts[novelty.work[novelty.distance == 0]] = True
    so_far = running_total(counts)
    is_idle = (so_far[end_call] == so_far[messages.next_call[rounds]]) & (end_request > messages.next_request[rounds])
    idle = np.flatnonzero(is_idle)
    starts = changes(combine(session[idle], messages.prompt[rounds[idle]])) | (np.diff(idle, prepend=0) > 1)
    for streak in runs(idle, starts, context.thresholds.idle_rounds):
        rows = rounds[streak]
        wasted = np.arange(messages.next_request[rows[0]], end_request[streak[-1]])
        start = position(requests, int(wasted[0]))
        share = len(wasted) / int(context.request_counts[session[streak[0]]])
        yield context.fault(
            "stuck",
            "critical" if len(rows) >= 8 else "warning",
            messages,
            rows,
            message=say(
                "{count:,} automatic goal rounds in a row did no work, from {start}.", count=len(rows), start=start
            ),
            advice=say(
                "Complete or pause the goal, or give the agent what it is waiting for. Lower `max_goal_rounds` "
                "to bound the cost next time."
            ),
            share=share,
            waste=context.request_waste(wasted),
        )


def _long_waits(context: Context) -> Iterator[Fault]:
    calls = context.tables.calls
    waits = np.flatnonzero(context.novelty.is_wait & ~context.novelty.asks_person)
    starts = changes(context.novelty.answer[waits]) | (np.diff(waits, prepend=0) > 2)
    for rows in runs(waits, starts, FEWEST_POLLS):
        waited = int(calls.result_time[rows[-1]] - calls.time[rows[0]])
        if waited >= context.thresholds.long_wait_minutes * 60_000:
            call, start = context.describe_call(int(rows[0])), position(calls, int(rows[0]))
            yield context.fault(
                "stuck",
                "info",
                calls,
                rows,
                message=say(
                    "{call} polled {count:,} times over {waited} and saw no change, from {start}.",
                    call=call,
                    count=len(rows),
                    waited=span(waited),
                    start=start,
                ),
                advice=say("Check that the job is alive. Each poll costs a request, so longer waits are cheaper."),
                waste=context.call_waste(rows[1:]),
            )
