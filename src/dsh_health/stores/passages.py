"""What was said in a session: its events as masked text. It needs no numpy."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypedDict, cast

from dsh_health._decoder import Sieve, StopFlag
from dsh_health.base.cores import usable_cores
from dsh_health.base.errors import HealthError
from dsh_health.base.masking import mask, mask_name
from dsh_health.stores.decoding import Columns, Decoded, decode
from dsh_health.stores.log import Log
from dsh_health.stores.refusals import unreadable_in

Kind = Literal["prompt", "notice", "reasoning", "reply", "call", "result", "summary", "failure", "end"]
"""A notice is a message that DSH or a plugin injected, and a summary is a compaction's. A failure is that of a request
or a compaction, and an end is that of a turn that was not completed."""


class Passage(TypedDict):
    """One text of an event. A model's message may have two, its reasoning and its reply."""

    seq: int
    turn: int | None
    step: int | None
    kind: Kind
    text: str  # of a call: its command, and its other arguments as `key: value`
    tool: str | None  # of a call or a result
    producer: str | None  # of a notice
    time_ms: int | None
    failed: bool  # a result that is an error, a non-zero exit or a timeout
    nested: bool  # a call or result inside a program that the model wrote
    inherited: bool  # a fork's copy of its parent's event


def read_passages(log: Log, seqs: Iterable[int] | None = None) -> list[Passage]:
    """Those of the live history, in order, in one pass over the log. An event without words has none."""
    sieve = Sieve(seqs=seqs)
    if not log.is_large:
        return list(passages_of(readable(decode([log], keep=sieve))))
    from dsh_health.stores.parts import decode_in_parts

    return list(passages_of(readable(decode_in_parts(log, usable_cores(), sieve, StopFlag()))))


def readable(of_one_log: Decoded) -> Columns:
    for log in unreadable_in(of_one_log).values():
        raise HealthError(f"{log['path']}: {log['error']}")
    return of_one_log.columns


def passages_of(columns: Columns, rows: slice = slice(None)) -> Iterator[Passage]:
    """Of one session that was decoded with a Sieve."""
    (own_from,) = columns.column("sessions", "own_from")
    names = ("seq", "turn", "step", "kind", "text", "name", "time", "failed", "nested")
    for seq, turn, step, kind_at, text, name_at, time, failed, nested in zip(
        *(columns.view("passages", name)[rows] for name in names), strict=True
    ):
        kind, name = cast(Kind, columns.text(kind_at)), mask_name(columns.text(name_at) or "") or None
        yield {
            "seq": seq,
            "turn": turn if turn >= 0 else None,
            "step": step if step >= 0 else None,
            "kind": kind,
            "text": mask(columns.text(text) or ""),
            "tool": name if kind in ("call", "result") else None,
            "producer": name if kind == "notice" else None,
            "time_ms": time if time >= 0 else None,
            "failed": failed == 1,
            "nested": nested == 1,
            "inherited": seq < own_from,
        }
