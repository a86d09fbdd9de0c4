"""One pass over a log's history, which writes each event as DSH will accept it and notes what that took."""

from collections.abc import Callable, Iterator
from copy import copy
from itertools import takewhile, tee

from dsh_health._decoder import Objection
from dsh_health.base.language import defer
from dsh_health.repairing.admission import admit
from dsh_health.repairing.calls import Calls, lost_reply, rename_streamed_calls
from dsh_health.repairing.draft import Draft, UnfitError
from dsh_health.repairing.early_shapes import EarlyShapes
from dsh_health.repairing.envelope import cited_ranges, is_packed, is_sound_run
from dsh_health.repairing.pairs import Pairs
from dsh_health.repairing.payloads import PAYLOADS, SYSTEM_SOURCES
from dsh_health.repairing.rows import Json
from dsh_health.repairing.shapes import is_integer, is_name
from dsh_health.repairing.surface import Surface
from dsh_health.repairing.survey import Entry, Survey
from dsh_health.stores.opening import explain

_BEYOND_A_REPLY = frozenset({"assistant/message", "step/start", "step/end", "turn/start", "turn/end"})


class Mender:
    def __init__(self, draft: Draft, survey: Survey, entries: list[Entry]) -> None:
        self._draft, self._entries = draft, entries
        (self._rows,) = tee(survey.rows(entries), 1)
        self._surface = Surface(draft)
        self._calls = Calls(draft, self._surface, entries)
        self._turns = turns = self._calls.turns
        self._pairs = pairs = Pairs(draft, self._calls)
        self._early_shapes = EarlyShapes()
        self._has_system_prompt = any(entry.type == "system/message" for entry in entries)
        self._system_prompt = ""  # up to v2, it is a part of the request's header
        self._offered_tools: dict[int, list[object]] = {}  # by the seq of that header
        self._pieces: list[int] = []  # the seqs of the attempt that is being streamed, in v0 and v1
        self._is_attempt_over = False
        self._keepers: dict[str, Callable[[Json], None]] = {
            "turn/start": turns.start_turn,
            "turn/end": turns.end_turn,
            "step/start": turns.start_step,
            "step/end": self._end_step,
            "assistant/chunk": self._keep_pieces,
            "assistant/message": self._keep_reply,
            "tool/call": self._keep_call,
            "tool/result": self._keep_result,
            "user/message": self._keep_user_message,
            "system/message": self._keep_instruction,
            "developer/message": self._keep_instruction,
            "compaction/start": turns.start_compaction,
            "compaction/end": turns.end_compaction,
        }
        self._menders: dict[str, Callable[[Json], None]] = {
            "assistant/attempt": turns.admit,
            "request/header": self._mend_request_header,
            "request/context": lambda _: turns.enter_turn(),
            "compaction/summary": self._mend_shadowed,
            "compaction/prune": self._mend_shadowed,
            "image/offload": self._mend_offload,
            "session/end-seed": self._mend_seed_marker,
            "agent/inbox/spliced": pairs.splice,
            "llm/retry": pairs.retry,
            "llm/retry-started": pairs.start_retry,
            **dict.fromkeys(("tool/code-dispatch-start", "tool/ptc-dispatch-start"), pairs.start_nested_call),
            **dict.fromkeys(("tool/code-dispatch", "tool/ptc-dispatch"), pairs.end_nested_call),
            "command/run": pairs.run_command,
            "command/done": pairs.end_command,
            "session/title": pairs.title,
            "session/title-llm-request": pairs.title_request,
            "session-log-deepseek/delivery-accepted": pairs.delivery,
            "subagent/catalog": pairs.catalogue_child,
        }
        self._first_own = self._find_first_own(survey)
        pairs.is_inherited = self._first_own is not None

    def run(self) -> None:
        """A last turn stays open: DSH closes it."""
        draft, expected = self._draft, 0
        for entry, row in self._rows:
            draft.old_seq = entry.seq
            if entry.seq > expected:
                self._note_gap(expected, entry.seq - 1)
            if self._pairs.is_inherited and self._first_own is not None and entry.seq >= self._first_own:
                self._end_inheritance(_is_inherited_marker(row))
            expected = entry.end
            try:
                self._take(row, entry)
            except UnfitError as error:
                draft.set_aside(row, error.args[0])
            if draft.last["type"] in ("step/end", "turn/end", "llm/retry", "llm/retry-started"):
                self._pieces = []
        if self._pairs.is_inherited:
            if draft.version < 2 and draft.header["seedLength"] > expected:
                draft.problems.add(defer("The log ends within what it inherits."), defer("It is made to match."))
            self._end_inheritance(False)

    def _take(self, row: Json, entry: Entry) -> None:
        draft = self._draft
        if is_packed(row, draft.version):
            row["seq0"] = entry.seq
            if not is_sound_run(row):
                raise UnfitError(defer("The event at seq {seq} is malformed.", seq=entry.seq))
            self._keep_pieces(row, entry.span)
            return
        row["seq"] = entry.seq
        if draft.version == 0:
            self._early_shapes.update(row)
        admit(row, draft)
        if row["type"] != "assistant/message":
            self._renumber_sources(row)
        if row["type"] not in PAYLOADS[draft.version]:
            draft.keep(row)
        elif keeper := self._keepers.get(row["type"]):
            keeper(row)
        else:
            if mender := self._menders.get(row["type"]):
                mender(row)
            draft.keep(row)

    def _upcoming(self) -> Iterator[Json]:
        """The next rows, up to the next reply or boundary."""
        return takewhile(lambda row: row["type"] not in _BEYOND_A_REPLY, (row for _, row in copy(self._rows)))

    def _note_gap(self, first: int, last: int) -> None:
        draft = self._draft
        change = defer("A record marks the gap, and the events are numbered anew, with all references to them.")
        draft.problems.add(explain(Objection.BROKEN_SEQUENCE, first), change)
        draft.problems.lose(
            defer(
                "{count:event(s)} from seq {seq} on, missing from the log already.", count=last - first + 1, seq=first
            )
        )
        draft.record(
            missing=f"Seqs {first} to {last} of the original log were lost here.", firstSeq=first, lastSeq=last
        )
        draft.gaps += 1

    def _cited(self, event: Json) -> list[int] | None:
        """Old seqs. A range is cut to the size of the log, whatever it claims."""
        ranges = cited_ranges(event["sourceEventSeqs"], self._draft.old_seq)
        if ranges is None:
            return None
        if sum(map(len, ranges)) <= self._draft.seq:
            return [seq for seqs in ranges for seq in seqs]
        return [seq for seq in self._draft.moved if any(seq in seqs for seqs in ranges)]

    def _renumber_sources(self, event: Json) -> None:
        if "sourceEventSeqs" not in event:
            return
        old = self._cited(event)
        new = self._draft.renumbered(old or [])
        if old is None or len(new) < len(old):
            self._draft.note_mismatch(event)
        event["sourceEventSeqs"] = new
        if not new and old != []:
            del event["sourceEventSeqs"]

    def _find_first_own(self, survey: Survey) -> int | None:
        """The old seq at which a fork's copy of its parent ends. Without a marker: copies are older than the fork."""
        header = self._draft.header
        if not header.get("isSeeded"):
            return header.get("seedLength")
        markers = [entry for entry in self._entries if entry.type == "session/end-seed"]
        if inherited := [entry.seq for entry, row in survey.rows(markers) if _is_inherited_marker(row)]:
            return inherited[-1]
        rows = survey.rows(self._entries)
        own = (entry.seq for entry, row in rows if is_integer(row.get("time")) and row["time"] >= header["createdAt"])
        return next(own, self._entries[-1].end if self._entries else 0)

    def _end_inheritance(self, is_marked: bool) -> None:
        draft = self._draft
        self._pairs.is_inherited = False
        if draft.version < 2:
            draft.header["seedLength"] = draft.seq
            self._turns.reopen()
        elif not is_marked:
            cause = defer("The log is a fork's, and nothing marks where its inherited events end.")
            draft.problems.add(cause, defer("The missing `{type}` is added.", type="session/end-seed"))
            draft.add("session/end-seed", {"inherited": True})
            self._turns.reopen()

    def _mend_seed_marker(self, event: Json) -> None:
        self._turns.reopen()
        if _is_inherited_marker(event) and not self._draft.header["isSeeded"]:
            self._draft.adjust(event, self._draft.header, isSeeded=True)

    def _end_step(self, event: Json) -> None:
        if self._calls.is_answered_late(self._upcoming()):
            raise UnfitError(explain(Objection.UNANSWERED_CALL, self._draft.old_seq))
        self._turns.end_step(event)

    def _keep_pieces(self, row: Json, span: int = 1) -> None:
        place = self._turns.place
        self._turns.admit(row)
        if self._is_attempt_over or place != self._turns.place:
            self._pieces = []
        first = self._draft.append(row, span)
        self._pieces += range(first, first + span)
        self._is_attempt_over = row["type"] == "assistant/chunk" and row["data"]["chunk"]["type"] == "finish"

    def _keep_reply(self, event: Json) -> None:
        draft, place = self._draft, self._turns.place
        self._turns.admit(event)
        self._begin_surface()
        has_new_ids = self._calls.ask(event["data"])
        if draft.version < 2:
            self._cite_pieces(event, self._pieces if place == self._turns.place else [], is_changed=has_new_ids)
        elif has_new_ids:
            rename_streamed_calls(event["data"])
        self._surface.keep(event)

    def _cite_pieces(self, event: Json, pieces: list[int], *, is_changed: bool) -> None:
        """A reply cites all pieces of its stream or none. Uncited pieces stay, as an attempt of their own."""
        self._pieces = []
        if "sourceEventSeqs" not in event and not pieces:
            return
        old = (self._cited(event) if "sourceEventSeqs" in event else None) or []
        if old != pieces and event.get("sourceEventSeqs") != []:
            self._draft.note_mismatch(event)
        event["sourceEventSeqs"] = pieces if len(old) == len(pieces) and not is_changed else []

    def _keep_call(self, event: Json) -> None:
        draft = self._draft
        if not self._calls.is_asked_for(event):
            change = defer("A reply that holds only the calls of this step is added.")
            draft.problems.add(defer("No reply asks for the tool call at seq {seq}.", seq=draft.old_seq), change)
            self._begin_surface()
            reply = self._turns.place | lost_reply(event, self._upcoming(), self._pairs.route, draft)
            self._calls.ask(reply)
            self._surface.add("assistant/message", reply, **({"sourceEventSeqs": []} if draft.version < 2 else {}))
            self._pieces = []
        self._calls.start(event)

    def _keep_result(self, event: Json) -> None:
        if event["surfaceOp"] == "append":
            self._calls.answer(event)
        else:
            self._turns.enter_turn()
            self._surface.keep(event)

    def _keep_user_message(self, event: Json) -> None:
        source = event["data"]["source"]
        self._begin_surface()
        self._pairs.deliver(event["data"])
        is_checkpoint = source["kind"] == "compact-checkpoint" or (source["kind"], source.get("plugin")) == (
            "plugin",
            "compact",
        )
        if is_checkpoint and event["surfaceOp"] != "append":
            if not is_name(source.get("compactionId")):
                self._draft.adjust(event, source, **self._turns.compaction_owner())
            self._turns.enter_compaction(source, is_summary=False)
        self._surface.keep(event)
        if source["kind"] == "user":
            self._pairs.prompts.add(self._draft.last["seq"])

    def _keep_instruction(self, event: Json) -> None:
        data = event["data"]
        if event["type"] == "developer/message":
            added = [block["toolName"] for block in data["message"]["content"] if block.get("type") == "tool-addition"]
            header_seq = self._draft.moved.get(data.get("headerSeq"), -1)
            offered = self._offered_tools.get(header_seq, [])
            if bool(added) != ("headerSeq" in data) or any(offered.count(name) != 1 for name in added):
                raise UnfitError(self._draft.unpaired(event))
            data |= {"headerSeq": header_seq} if added else {}
            self._begin_surface()
        elif self._surface.nodes and self._surface.head is None:
            raise UnfitError(self._draft.unpaired(event))
        self._turns.admit(event)
        self._surface.keep(event)

    def _begin_surface(self) -> None:
        """The system prompt is the first message. Up to v2, the conversion puts it into the first step."""
        draft = self._draft
        if self._surface.nodes:
            return
        if draft.version < 3 and (self._turns.turn, self._turns.step) in ((0, 0), (1, 0)):
            self._turns.enter_step()
        elif draft.version >= 3 and (self._has_system_prompt or draft.gaps):
            cause = defer("The system prompt is not the first message (seq {seq}).", seq=draft.old_seq)
            draft.problems.add(cause, defer("An empty one is added, which DSH replaces on resuming."))
            self._turns.enter_step()
            message = {
                "id": "repaired-system",
                "role": "system",
                "source": SYSTEM_SOURCES[draft.version],
                "content": [],
            }
            self._surface.add("system/message", self._turns.place | {"message": message})

    def _mend_request_header(self, event: Json) -> None:
        header = event["data"]["header"]
        self._turns.enter_turn()
        if header.get("system", "") != self._system_prompt:
            self._system_prompt = header.get("system", "")
            self._turns.enter_step()
        self._pairs.route = {name: header["config"][name] for name in ("provider", "model")}
        self._offered_tools[self._draft.seq] = [
            tool.get("name") for tool in header.get("tools", ()) if isinstance(tool, dict)
        ]

    def _mend_shadowed(self, event: Json) -> None:
        data = event["data"]
        bounds = data["shadowedRange"]
        seqs = self._surface.span(event, [bounds["start"], bounds["end"]], self._draft.renumbered(data["shadowedSeqs"]))
        if not seqs:
            raise UnfitError(self._draft.unpaired(event))
        if event["type"] == "compaction/summary":
            self._turns.enter_compaction(data, is_summary=True)
        self._draft.adjust(event, data, shadowedSeqs=seqs)
        bounds.update(start=seqs[0], end=seqs[-1])

    def _mend_offload(self, event: Json) -> None:
        targets = event["data"]["targets"]
        seqs = [self._draft.moved.get(target["seq"]) for target in targets]
        if not set(seqs) <= set(self._surface.nodes):
            raise UnfitError(self._draft.unpaired(event))
        for target, seq in zip(targets, seqs, strict=True):
            target["seq"] = seq


def _is_inherited_marker(row: Json) -> bool:
    data = row.get("data")
    return row["type"] == "session/end-seed" and isinstance(data, dict) and data.get("inherited") is True
