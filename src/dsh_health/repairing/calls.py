"""Tool calls: each is asked for in a reply, started once and answered once, within its step and under its own id."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dsh_health._decoder import Objection
from dsh_health.base.language import defer
from dsh_health.repairing.draft import Draft, UnfitError
from dsh_health.repairing.rows import Json
from dsh_health.repairing.shapes import is_text
from dsh_health.repairing.surface import Surface, result_holder
from dsh_health.repairing.survey import Entry
from dsh_health.repairing.turns import Turns
from dsh_health.stores.opening import explain

# DSH accepts a result with no call only in exactly these words.
_NOT_STARTED_TEXT = (
    "The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed."
)
_NOT_STARTED = {"name": "ToolNotStartedError", "code": "TOOL_NOT_STARTED"}
_UNKNOWN_TEXT = "The result of this call is missing from the session log, so its outcome is unknown."
_UNKNOWN = {"name": "ToolOutcomeUnknownError", "code": "TOOL_OUTCOME_UNKNOWN"}


@dataclass(eq=False)
class _Call:
    old_id: str
    block: Json  # in the reply
    gaps: int  # how many the log had when it was asked for
    seq: int | None = None  # of its start

    @property
    def fields(self) -> Json:
        return {"callId": self.block["id"], "name": self.block["name"], "arguments": self.block["arguments"]}


class Calls:
    def __init__(self, draft: Draft, surface: Surface, entries: list[Entry]) -> None:
        self._draft, self._surface = draft, surface
        self.turns = Turns(draft, entries, self._answer_all)
        self._pending: dict[str, _Call] = {}  # by new id
        self._by_old_id: dict[str, list[_Call]] = {}

    def running_id(self, old_id: str) -> str:
        return next((call.block["id"] for call in self._by_old_id.get(old_id, ()) if call.seq is not None), old_id)

    def ask(self, reply: Json) -> bool:
        """Whether any call needed a new id."""
        blocks = [block for block in reply["message"]["content"] if block.get("type") == "tool-call"]
        calls = [_Call(block["id"], block, self._draft.gaps) for block in blocks]
        for number, call in enumerate(calls):
            if not call.old_id or call.old_id in self._pending:
                objection = Objection.REPEATED_CALL_ID if call.old_id else Objection.EMPTY_CALL_ID
                change = defer("The call and its result get an id of their own.")
                self._draft.problems.add(explain(objection, self._draft.old_seq), change)
                call.block["id"] = f"call_repaired_{self._draft.seq}_{number}"
            self._pending[call.block["id"]] = call
            self._by_old_id.setdefault(call.old_id, []).append(call)
        return any(call.old_id != call.block["id"] for call in calls)

    def is_asked_for(self, event: Json) -> bool:
        """Of a `tool/call`, which this puts into its step."""
        if not self._asked_here(self._unstarted(event["data"])):
            self.turns.admit(event)
        return self._unstarted(event["data"]) is not None

    def start(self, event: Json) -> None:
        data = event["data"]
        call = self._unstarted(data)
        assert call is not None
        if not _agrees(call, data):
            self._draft.set_aside(event, self._draft.unpaired(event))
            event = event | {"data": (data := dict(data))}
        self._draft.adjust(event, data, **self.turns.place, **call.fields)
        call.seq = self._draft.keep(event)

    def answer(self, event: Json) -> None:
        draft, data = self._draft, event["data"]
        message = data["message"]
        holder = result_holder(message, draft.version)
        calls = self._by_old_id.get(message["source"]["callId"]) or self._by_old_id.get(holder["toolCallId"], [])
        cited = event.get("sourceEventSeqs", [])
        call = next((call for call in calls if call.seq in cited), calls[0] if calls else None)
        is_in_step = (data["turn"], data["step"]) == (self.turns.turn_label, self.turns.step_label)
        if call is None or not (is_in_step or self._asked_here(call)):  # across a gap, an id may be another call's
            raise UnfitError(draft.unpaired(event))
        call_id = call.block["id"]
        draft.adjust(event, data, **self.turns.place)
        draft.adjust(event, message["source"], callId=call_id)
        draft.adjust(event, holder, toolCallId=call_id)
        is_unstarted = self._mend_not_started(event, call)
        if call.seq is None and not is_unstarted:
            draft.problems.add(draft.unpaired(event), defer("The missing `{type}` is added.", type="tool/call"))
            event["sourceEventSeqs"] = [draft.add("tool/call", self.turns.place | call.fields)]
        self._forget(call)
        self._surface.keep(event)

    def is_answered_late(self, upcoming: Iterator[Json]) -> bool:
        """Whether a result for this step stands behind its end."""
        for row in upcoming if self._pending else ():
            match row:
                case {"type": "tool/result", "data": {"message": {"source": {"callId": str(call_id)}}}}:
                    return call_id in self._by_old_id and row.get("surfaceOp") == "append"
        return False

    def _mend_not_started(self, event: Json, call: _Call) -> bool:
        """Whether this is DSH's own result for a call that never started. Its id ends in its seq."""
        draft, error, message = self._draft, event["data"].get("error"), event["data"]["message"]
        if not isinstance(error, dict) or error.get("code") != _NOT_STARTED["code"]:
            return False
        is_forked = message["id"].startswith("forked-tool-result-") and draft.version == 4
        prefix = f"{'forked' if is_forked else 'interrupted'}-tool-result-{call.block['id']}-"
        is_well_named = bool(re.fullmatch(f"{re.escape(prefix)}(0|[1-9][0-9]*)", message["id"]))
        if is_forked or (not is_well_named and (call.seq is None or draft.version < 3)):
            draft.adjust(event, message, id=f"{prefix}{draft.seq}")
        texts = [block.get("text") for block in result_holder(message, draft.version)["content"]]
        is_exact = error.get("name") == _NOT_STARTED["name"] and (is_forked or texts == [_NOT_STARTED_TEXT])
        return is_exact and "sourceEventSeqs" not in event

    def _unstarted(self, data: Json) -> _Call | None:
        calls = [call for call in self._by_old_id.get(data["callId"], ()) if call.seq is None]
        return next((call for call in calls if _agrees(call, data)), calls[0] if calls else None)

    def _asked_here(self, call: _Call | None) -> bool:
        return call is not None and call.gaps == self._draft.gaps

    def _forget(self, call: _Call) -> None:
        del self._pending[call.block["id"]]
        self._by_old_id[call.old_id].remove(call)
        if not self._by_old_id[call.old_id]:
            del self._by_old_id[call.old_id]

    def _answer_all(self) -> None:
        draft = self._draft
        for call_id, call in list(self._pending.items()):
            change = defer("It gets an error result that says that the outcome is missing. No output is made up.")
            draft.problems.add(explain(Objection.UNANSWERED_CALL, draft.old_seq), change)
            if call.seq is None and not self._asked_here(call):  # its start may have been lost too
                call.seq = draft.add("tool/call", self.turns.place | call.fields)
            text, error = (_NOT_STARTED_TEXT, _NOT_STARTED) if call.seq is None else (_UNKNOWN_TEXT, _UNKNOWN)
            result: Json = {"toolCallId": call_id, "content": [{"type": "text", "text": text}], "isError": True}
            message = {
                "id": f"interrupted-tool-result-{call_id}-{draft.seq}",
                "source": {"kind": "tool", "callId": call_id},
            }
            wrapped = {"role": "user", "content": [{"type": "tool-result"} | result]}
            data = self.turns.place | {
                "message": message | ({"role": "tool"} | result if draft.version == 4 else wrapped)
            }
            cited = {} if call.seq is None else {"sourceEventSeqs": [call.seq]}
            self._surface.add("tool/result", data | {"error": error}, **cited)
            self._forget(call)


def _agrees(call: _Call, data: Json) -> bool:
    return all(call.block[field] == data.get(field) for field in ("name", "arguments"))


def lost_reply(first: Json, upcoming: Iterator[Json], route: Json, draft: Draft) -> Json:
    """The data of a reply that asks for the calls of this step, from what each `tool/call` repeats of it."""
    calls = [first["data"]]
    for row in upcoming:
        data: Any = row.get("data")
        if row["type"] == "tool/call" and isinstance(data, dict) and is_text(data.get("callId")):
            calls.append(data)
    blocks = [
        {
            "type": "tool-call",
            "id": call["callId"],
            "name": str(call.get("name") or "unknown"),
            "arguments": str(call.get("arguments", "")),
        }
        for call in calls
    ]
    message = {
        "id": f"repaired-reply-{draft.seq}",
        "role": "assistant",
        "content": blocks,
        "source": {"kind": "model"} | route,
    }
    return {"message": message} | ({"stream": []} if draft.version >= 2 else {})


def rename_streamed_calls(reply: Json) -> None:
    """DSH checks a reply against its stream when it converts a log on disk."""
    ids = iter([block["id"] for block in reply["message"]["content"] if block.get("type") == "tool-call"])
    by_index: dict[str, str] = {}
    for record in (record for record in reply["stream"] if isinstance(record, dict)):
        piece = record["chunk"] if isinstance(record.get("chunk"), dict) else record
        call = piece["block"] if isinstance(piece.get("block"), dict) else piece
        if str(call.get("type")).startswith("tool-call"):
            index = str(piece.get("index"))
            call["id"] = by_index[index] = by_index.get(index) or next(ids, call.get("id", ""))
