"""Turns that count as completed, though they ended with no reply, or with a call that was written and never made."""

import re
from collections.abc import Iterator

import numpy as np

from dsh_health._decoder import Purpose, Trait
from dsh_health.arrays import by_session, is_among
from dsh_health.base.language import defer
from dsh_health.detectors.context import Context, position
from dsh_health.detectors.rule import Explained, Fault, Rule
from dsh_health.detectors.sample import Sample
from dsh_health.detectors.turn_rows import last_in_turn
from dsh_health.score import Points
from dsh_health.tables import NONE, Ints, Mask, Tables

# How models' templates close a call, at the very end of a text. Quotes and line ends are still escaped.
_CALL_MARKUP = r"""(?ix)
      </[^<>\s]{0,24}(?:tool_?(?:calls?|use|code)|function(?:_?calls?)?|invoke|parameter|arg_value)>
      (?:(?:\\n)*(?:</think>|<[|｜][^<>]{1,24}[|｜]>))*$
    | </?[|｜]+DSML[|｜][^<>]{0,80}>$
    | <[|｜][^<>]{0,24}(?:tool|call)[^<>]{0,24}[|｜]>(?:\w{0,12}<[|｜][^<>]{1,24}[|｜]>){0,3}$
    | <\|[a-z_]{1,16}\|>(?:call|tool)s?\b.*\|>$
    | \[/?TOOL_(?:CALLS?|REQUEST)\].*[\]}]$ | \[/TOOL_CALL\]$
    | (?:^|\\n)\[?\{\s?\\"(?:name|tool)\\":\s?\\"[\w.-]+\\",\s?\\"(?:arguments|parameters)\\":.*[\]}]$
    """


def _detect(context: Context, _: Explained) -> Iterator[Fault]:
    tables, turns, requests, calls = context.tables, context.tables.turns, context.tables.requests, context.tables.calls
    completed = np.flatnonzero(tables.among(turns.reason, {"completed"}))
    last = last_in_turn(tables, requests, completed, requests.purpose == Purpose.ANSWERED.value)
    completed, last = completed[last != NONE], last[last != NONE]
    is_suspect = (requests.is_empty[last] == 1) | (requests.markup[last] != NONE)
    if not is_suspect.any():
        return
    is_suspect &= ~is_among(last, calls.request)
    completed, last = completed[is_suspect], last[is_suspect]
    leaks = np.array(
        [bool(re.search(_CALL_MARKUP, tables.text(int(text)) or "")) for text in requests.markup[last]], bool
    )
    is_silent = (requests.is_empty[last] == 1) & _owes_a_reply(tables, completed)
    for found in by_session(turns.session[completed], leaks | is_silent):
        yield _describe(context, last[found], last[found[leaks[found]]])


def _owes_a_reply(tables: Tables, turns: Ints) -> Mask:
    """Not after a mere notice, such as that a job has ended, nor when the last call handed the answer over."""
    messages, calls = tables.messages, tables.calls
    if not len(turns):
        return np.zeros(0, np.bool_)
    was_asked = last_in_turn(tables, messages, turns, tables.among(messages.producer, {"user"})) != NONE
    hands_over = np.append(calls.has(Trait.MESSAGES_AGENT) | tables.among(calls.tool, {"present"}), False)
    owes: Mask = was_asked & ~hands_over[last_in_turn(tables, calls, turns)]
    return owes


def _describe(context: Context, rows: Ints, leaks: Ints) -> Fault:
    requests, session = context.tables.requests, context.tables.requests.session[rows[0]]
    shown = int(leaks[0] if len(leaks) else rows[0])
    where = position(requests, shown)
    if not len(leaks):
        message = defer("The turn ended at {where} with no reply and no call.", where=where)
        advice = defer(
            'Say "go on": the work is probably unfinished. If it recurs, lower the '
            "reasoning effort or change the model."
        )
    else:
        message = (
            defer("The turn ended at {where} with a call stuck in the model's reasoning, so it never ran.", where=where)
            if requests.is_empty[shown]
            else defer("The turn ended at {where} with a call written as text, so it never ran.", where=where)
        )
        advice = defer(
            'Say "go on". If it recurs, the provider does not parse the calls of this model: use another provider, or '
            "set the tool-call parser of your own server."
        )
    if len(rows) > 1:
        message = [message, defer(" In all, {count:,} turns ended without an answer.", count=len(rows))]
    return Fault(
        "warning" if context.last_completed_seq[session] > requests.seq[rows[-1]] else "critical",
        requests,
        rows,
        message=message,
        advice=advice,
        share=len(rows) / int(context.turn_counts[session]),
        waste=context.request_waste(rows),
    )


def _example(sample: Sample) -> Sample:
    """The last reply is only reasoning."""
    return sample.work().reply("", reasoning="Next I will run the tests.")


def _lookalike(sample: Sample) -> Sample:
    """It ends in a piece of HTML."""
    return sample.work().reply("Add this: <button>Pay</button>")


RULE = Rule(
    kind="silent-turn",
    meaning=(
        "A turn completes with no reply and no call, or with a call's markup at the end of its text or reasoning. "
        "Silence after a notice, or after a report to another agent, does not count."
    ),
    points=Points(15, 30, "turns"),
    detect=_detect,
    example=_example,
    lookalike=_lookalike,
)
