"""Turns, steps and compactions, which must nest and count from 1."""

from collections.abc import Callable
from itertools import pairwise

from dsh_health._decoder import Objection
from dsh_health.base.language import defer
from dsh_health.repairing.draft import Draft, UnfitError
from dsh_health.repairing.rows import Json
from dsh_health.repairing.survey import Entry
from dsh_health.stores.opening import explain

_OWNER_FIELDS = ("compactionId", "sourceCommandId")


class Turns:
    """The old number of a turn or step is its label; 0 is none."""

    def __init__(self, draft: Draft, entries: list[Entry], answer_calls: Callable[[], None]) -> None:
        self._draft, self._answer_calls = draft, answer_calls
        self.turn = self.step = 0  # the latest
        self.in_turn = self.in_step = False
        self.turn_label = self.step_label = 0
        self._replied_in = (0, 0)
        self._compaction: Json | None = None  # the data of its start
        self._is_summarised = self._is_abandoned = False
        marks = [e for e in entries if e.type in ("compaction/start", "compaction/end", "session/end-seed")]
        self._abandoned = {start.seq for start, following in pairwise(marks) if following.type == "session/end-seed"}

    @property
    def place(self) -> Json:
        return {"turn": self.turn, "step": self.step}

    def start_turn(self, event: Json) -> None:
        label = event["data"]["turn"]
        if self.in_turn and self.turn_label in (0, label) and self._replied_in[0] != self.turn:
            self.turn_label = label
            raise UnfitError(explain(Objection.BROKEN_NESTING, self._draft.old_seq))
        if self.in_turn and not (self._is_restart() and label == self.turn + 1):
            self._close_turn()
        self._leave_compaction()
        self._enter_new_turn(label)
        self._keep_numbered(event, turn=self.turn)

    def end_turn(self, event: Json) -> None:
        if not self.in_turn:
            raise UnfitError(explain(Objection.BROKEN_NESTING, self._draft.old_seq))
        self._close_step()
        self._leave_compaction()
        self.in_turn = False
        self._draft.adjust(event, event["data"], turn=self.turn)
        self._draft.keep(event)

    def start_step(self, event: Json) -> None:
        self.enter_turn(event["data"]["turn"])
        label = event["data"]["step"]
        if self.in_step and self.step_label in (0, label) and self._replied_in != (self.turn, self.step):
            self.step_label = label
            raise UnfitError(explain(Objection.BROKEN_NESTING, self._draft.old_seq))
        self._close_step()
        self._enter_new_step(label)
        self._draft.adjust(event, event["data"], turn=self.turn)
        self._keep_numbered(event, step=self.step)

    def end_step(self, event: Json) -> None:
        if not self.in_step:
            raise UnfitError(explain(Objection.BROKEN_NESTING, self._draft.old_seq))
        self._answer_calls()
        self.in_step = False
        self._draft.adjust(event, event["data"], **self.place)
        self._draft.keep(event)

    def enter_turn(self, label: int = 0) -> None:
        """Open the turn that an event needs, if it is not open."""
        if self.in_turn and 0 < self.turn_label < label:
            self._close_turn()
        if not self.in_turn:
            self._leave_compaction()
            self._enter_new_turn(label)
            self._supply("turn/start", {"turn": self.turn})
        self.turn_label = self.turn_label or label

    def enter_step(self, turn_label: int = 0, label: int = 0) -> None:
        self.enter_turn(turn_label)
        if 0 < self.step_label < label:
            self._close_step()
        if not self.in_step:
            self._enter_new_step(label)
            self._supply("step/start", self.place)
        self.step_label = self.step_label or label

    def admit(self, event: Json) -> None:
        """Put an event into its step."""
        data = event["data"]
        self.enter_step(data["turn"], data["step"])
        self._draft.adjust(event, data, **self.place)
        if event["type"] in ("assistant/message", "tool/call"):
            self._replied_in = self.turn, self.step

    def _is_restart(self) -> bool:
        """Older releases went on from a queued prompt without ending the turn, and the conversion ends it for them."""
        last = self._draft.last
        is_queued = last["type"] == "agent/inbox/spliced" and last["data"]["target"] == "next-turn"
        return self._draft.version < 4 and not self.in_step and is_queued and bool(last["data"]["inserted"])

    def _enter_new_turn(self, label: int) -> None:
        self.in_turn, self.turn, self.turn_label, self.step, self.step_label = True, self.turn + 1, label, 0, 0

    def _enter_new_step(self, label: int) -> None:
        self.in_step, self.step, self.step_label = True, self.step + 1, label

    def _close_step(self) -> None:
        if self.in_step:
            self._answer_calls()
            self._supply("step/end", self.place)
            self.in_step = False

    def _close_turn(self) -> None:
        self._close_step()
        self._leave_compaction()
        self._supply("turn/end", {"turn": self.turn, "reason": {"kind": "interrupted"}})
        self.in_turn = False

    def _supply(self, event_type: str, data: Json) -> None:
        change = defer("The missing `{type}` is added.", type=event_type)
        if event_type.startswith(("turn/", "step/")):
            self._draft.problems.add(explain(Objection.BROKEN_NESTING, self._draft.old_seq), change)
        else:
            cause = defer("A compaction does not open and close in order (seq {seq}).", seq=self._draft.old_seq)
            self._draft.problems.add(cause, change)
        self._draft.add(event_type, data)

    def _keep_numbered(self, event: Json, **number: int) -> None:
        if not number.items() <= event["data"].items():
            cause = explain(Objection.BROKEN_NESTING, self._draft.old_seq)
            self._draft.problems.add(cause, defer("Turns and steps are numbered anew."))
        event["data"].update(number)
        self._draft.keep(event)

    def start_compaction(self, event: Json) -> None:
        self._close_compaction()
        if event["data"]["turn"]:
            self.enter_turn(event["data"]["turn"])
        self._draft.adjust(event, event["data"], turn=self._owning_turn)
        self._compaction, self._is_summarised = event["data"], False
        self._is_abandoned = self._draft.old_seq in self._abandoned
        self._draft.keep(event)

    def enter_compaction(self, owned: Json, *, is_summary: bool) -> None:
        """Open the compaction that a summary or a checkpoint's source names, if it is not open."""
        if not self._owns(owned) or (is_summary and self._is_summarised):
            self._close_compaction()
            self._compaction = _owner(owned) | {"turn": self._owning_turn}
            self._is_summarised = self._is_abandoned = False
            self._supply("compaction/start", self._compaction)
        self._is_summarised |= is_summary

    def compaction_owner(self) -> Json:
        """The ids of the open compaction, or of a new one."""
        return _owner(self._compaction or {"compactionId": f"repaired-{self._draft.seq}"})

    def end_compaction(self, event: Json) -> None:
        data = event["data"]
        if not self._owns(data):
            raise UnfitError(self._draft.unpaired(event))
        self._draft.adjust(event, data, turn=self._owning_turn, **({} if "error" in data else self._outcome))
        self._draft.keep(event)
        self._compaction = None

    def reopen(self) -> None:
        """A `session/end-seed` ends any compaction."""
        self._compaction = None

    @property
    def _owning_turn(self) -> int | None:
        return self.turn if self.in_turn else None

    @property
    def _outcome(self) -> Json:
        return {} if self._is_summarised else {"error": "The log has no summary of this compaction."}

    def _owns(self, owned: Json) -> bool:
        start = self._compaction
        return start is not None and _owner(start) == _owner(owned) and start["turn"] == self._owning_turn

    def _leave_compaction(self) -> None:
        """One that a crash cut off may cross turns, since the reopening that follows ends it."""
        if not self._is_abandoned:
            self._close_compaction()

    def _close_compaction(self) -> None:
        if (start := self._compaction) is None:
            return
        if self._owns(start):
            self._supply("compaction/end", _owner(start) | {"turn": start["turn"]} | self._outcome)
        else:
            self._supply("session/end-seed", {})
        self._compaction = None


def _owner(fields: Json) -> Json:
    return {name: fields[name] for name in _OWNER_FIELDS if name in fields}
