"""The repaired log, as it is being written."""

from collections.abc import Callable
from typing import Any

from dsh_health.base.language import Message, defer
from dsh_health.base.masking import mask_name
from dsh_health.repairing.payloads import SURFACE_TYPES
from dsh_health.repairing.problems import Problems
from dsh_health.repairing.rows import Json, to_json

RECORD_TYPE = "plugin:dsh-health/repair"


class UnfitError(Exception):
    """The event at hand cannot stay as an event. The argument is the cause."""


class Draft:
    def __init__(self, header: Json, problems: Problems, write: Callable[[Json], object]) -> None:
        self.header, self.problems, self._write = header, problems, write
        self.version: int = header["version"]
        self.seq = 0  # of the next event
        self.time: int = header["createdAt"]
        self.last: Json = {"type": "session"}
        self.moved: dict[int, int] = {}  # from old seqs to new ones, but for stream pieces
        self.old_seq = 0  # of the event at hand
        self.gaps = 0

    def keep(self, event: Json) -> int:
        self.moved[self.old_seq] = self.seq
        return self.append(event)

    def add(self, event_type: str, data: Json, **envelope: object) -> int:
        return self.append({"type": event_type, "seq": self.seq, "time": self.time, "data": data, **envelope})

    def append(self, row: Json, span: int = 1) -> int:
        seq = row["seq0" if "seq0" in row else "seq"] = self.seq
        self.time = row.get("time", self.time)
        self.seq += span
        self.last = row
        self._write(row)
        return seq

    def record(self, **facts: object) -> None:
        """A note that DSH passes over. Before v3 it admits no unknown event, so a hook's result is the carrier."""
        if self.version >= 3:
            self.add(RECORD_TYPE, facts, ignorable=True)
        else:
            carrier = {"turn": 0, "point": "repair", "handlerId": RECORD_TYPE, "decision": "pass", "durationMs": 0}
            self.add("hook/result", carrier | {"stderrSummary": to_json(facts)})

    def set_aside(self, event: Json, cause: Message) -> None:
        self.problems.add(cause, defer("The event is kept whole inside a record that DSH passes over."))
        if event["type"] in SURFACE_TYPES:
            loss = defer("The model no longer sees the `{type}` at seq {seq}.", type=event["type"], seq=self.old_seq)
            self.problems.lose(loss)
        self.record(setAside=event)

    def unpaired(self, event: Json) -> Message:
        return defer(
            "The `{type}` at seq {seq} does not match the events before it.",
            type=mask_name(event["type"]),
            seq=self.old_seq,
        )

    def adjust(self, event: Json, fields: Json, **values: Any) -> None:
        """Give `fields`, a part of `event`, the values that the events before it call for."""
        if any(fields.get(name) != value for name, value in values.items()):
            self.note_mismatch(event)
            fields.update(values)

    def note_mismatch(self, event: Json) -> None:
        self.problems.add_unless_explained(self.unpaired(event), defer("It is made to match."))

    def renumbered(self, old_seqs: list[int]) -> list[int]:
        """Without those that are lost."""
        return [self.moved[seq] for seq in dict.fromkeys(old_seqs) if seq in self.moved]
