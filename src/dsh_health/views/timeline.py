"""The data of a report page's steps, cut to the room that a page has. report.js and timeline.js draw it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dsh_health.base.language import say
from dsh_health.base.numbers import duration, size
from dsh_health.formats.html import MOST_BYTES, Room
from dsh_health.queries.steps import Step, Steps
from dsh_health.queries.transcript import fold
from dsh_health.stores import Log
from dsh_health.stores.passages import Passage
from dsh_health.summary import LOOP_KINDS, Finding, is_alarm

_MOST_DRAWN = 100_000  # steps
_MOST_READ = 3_000  # steps
_MOST_LANES = 10
_COSTLIEST = 5
_SHORTEST_GAP_MS = 5 * 60_000
_TEXT_CHARS = 800, 60_000  # the least and the most that one text gets
_CHARS_A_LINE = 20
_OUTCOMES = ("ok", "pending", "cancelled", "denied", "nonzero", "timeout", "error")  # from the mildest to the worst


class Timeline(NamedTuple):
    data: dict[str, object]
    left_out: list[str]


def timeline(findings: Sequence[Finding], steps: Steps, log: Log) -> Timeline:
    cited = {seq: steps.position_of(seq) for finding in findings for seq in finding["evidence"]}
    costliest = sorted(range(len(steps)), key=lambda at: (-(steps[at].cost or 0), -steps[at].output))[:_COSTLIEST]
    # The step before holds what the agent was reacting to, and the one after holds a prompt that is cited.
    needed = [near for at in cited.values() for near in (at, at - 1, at + 1) if 0 <= near < len(steps)]
    by_claim = list(dict.fromkeys([*needed, *costliest, 0, *reversed(range(len(steps)))]))
    room, drawn = Room(), sorted(by_claim[:_MOST_DRAWN])
    while not room.take(chart := _chart([steps[at] for at in drawn], drawn)):
        drawn = sorted(by_claim[: len(drawn) // 2])
    index = {position: at for at, position in enumerate(drawn)}
    passages = steps.read(log, by_claim[: min(_MOST_READ, len(drawn))])
    cited |= {passage["seq"]: at for at, found in passages.items() for passage in found}
    texts = _texts(steps, passages, room)
    data = {
        **chart,
        "texts": {index[position]: rows for position, rows in texts.items()},
        "costliest": [index[at] for at in costliest if at in index and steps[at].context],
        "findings": [
            {
                "kind": finding["kind"],
                "loop": finding["kind"] in LOOP_KINDS and is_alarm(finding),
                "seqs": finding["evidence"],
                "steps": sorted({index[cited[seq]] for seq in finding["evidence"] if cited[seq] in index}),
            }
            for finding in findings
        ],
    }
    return Timeline(data, _left_out(len(steps), len(drawn), len(texts)))


def _chart(steps: Sequence[Step], positions: Sequence[int]) -> dict[str, object]:
    """Columns of small numbers. A step has one mark for each tool that it called: a lane and the worst outcome."""
    uses = Counter(call.tool or "?" for step in steps for call in step.calls)
    lanes = [name for name, _ in uses.most_common(_MOST_LANES - (len(uses) > _MOST_LANES))]
    lane_of = {name: lane for lane, name in enumerate(lanes)}

    def marks(step: Step) -> list[tuple[int, int]]:
        found = sorted((lane_of.get(c.tool or "?", len(lanes)), _OUTCOMES.index(c.outcome)) for c in step.calls)
        return list(dict(found).items())

    fields = ("seq", "turn", "number", "context", "cached", "output")
    return {
        "lanes": lanes + [say("others")] * (len(uses) > len(lanes)),
        "outcomes": _OUTCOMES,
        "steps": {
            **{name: [getattr(step, name) for step in steps] for name in fields},
            "cost": [step.cost and round(step.cost, 7) for step in steps],
            "marks": list(map(marks, steps)),
        },
        "compactions": [(at, outcome) for at, step in enumerate(steps) for outcome in dict.fromkeys(step.compactions)],
        "gaps": [
            (at, pause, duration(pause))
            for at, (before, step) in enumerate(pairwise(steps), 1)
            if before.time_ms and step.time_ms and (pause := step.time_ms - before.time_ms) >= _SHORTEST_GAP_MS
            if positions[at - 1] + 1 == positions[at]
        ],
    }


def _texts(steps: Steps, passages: dict[int, list[Passage]], room: Room) -> dict[int, list[list[object]]]:
    """For as many steps as fit, in the order of `passages`. Each row is as report.js unpacks it."""
    share = room.left // max(sum(map(len, passages.values())), 1)
    chars = min(max(share, _TEXT_CHARS[0]), _TEXT_CHARS[1])
    texts = {}
    for position, found in passages.items():
        outcomes = {seq: call.outcome for call in steps[position].calls for seq in (call.seq, call.result_seq)}
        rows: list[list[object]] = [
            [
                passage["seq"],
                passage["kind"],
                passage["tool"] or passage["producer"],
                outcomes.get(passage["seq"]),
                text := fold(passage["text"], chars, chars // _CHARS_A_LINE),
                text != passage["text"],
            ]
            for passage in found
        ]
        if room.take([position, rows]):
            texts[position] = rows
    return texts


def _left_out(steps: int, drawn: int, read: int) -> list[str]:
    lines = []
    if read < steps:
        text = say(
            "To stay quick and under {size}, this page has the text of {read:,} of {steps:step(s)}: the evidence, the "
            "costliest and the latest come first. Each of the others gives the command that shows it.",
            size=size(MOST_BYTES),
            read=read,
            steps=steps,
        )
        lines.append(text)
    if drawn < steps:
        lines.append(say("It leaves {count:early step(s)} off the timeline and the lists.", count=steps - drawn))
    return lines


def words() -> dict[str, str]:
    """For the scripts, which fill in what stands in braces."""
    return {
        "ok": say("ok"),
        "pending": say("no result"),
        "cancelled": say("cancelled"),
        "denied": say("denied"),
        "nonzero": say("non-zero exit"),
        "timeout": say("timed out"),
        "error": say("error"),
        "prompt": say("Prompt"),
        "notice": say("Notice"),
        "reasoning": say("Reasoning"),
        "reply": say("Reply"),
        "call": say("Call"),
        "result": say("Result"),
        "summary": say("Summary of a compaction"),
        "failure": say("Failed request"),
        "end": say("The turn ended early"),
        "turn": say("turn {turn}"),
        "step": say("step {step}"),
        "place": say("turn {turn}, step {step}"),
        "context": say("context {size} tokens, {cached} cached"),
        "output": say("{count} output tokens"),
        "share": say("{share} of the cost"),
        "grew": say("The context grew by {count} tokens after {place}:"),
        "gap": say("{time} after the step before"),
        "between": say("Steps in between: {count}"),
        "more": say("More steps: {count}"),
        "before": say("before"),
        "cited": say("evidence"),
        "blank": say("(no text)"),
        "folded": say("Long texts are folded here. To read them whole:"),
        "absent": say("This page had no room for the text of this step. To read it:"),
    }
