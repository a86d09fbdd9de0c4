"""The surface: the messages that the model sees, and the later ones that stand in for them."""

from typing import Any

from dsh_health.base.language import defer
from dsh_health.repairing.draft import Draft, UnfitError
from dsh_health.repairing.envelope import replaced_range
from dsh_health.repairing.rows import Json


def result_holder(message: Json, version: int) -> Json:
    """The part of a tool's message that has `toolCallId`, `content` and `isError`."""
    holder: Json = message if version == 4 else message["content"][0]
    return holder


class Surface:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.nodes: list[int] = []
        self.head: int | None = None  # the system prompt, which only another may replace
        self._results: dict[int, Json] = {}  # the data of tool results, without their content

    def add(self, event_type: str, data: Json, **envelope: object) -> None:
        self._appended(self._draft.add(event_type, data, surfaceOp="append", **envelope))

    def keep(self, event: Json) -> None:
        """`sourceEventSeqs` is renumbered already."""
        if event["surfaceOp"] == "append" or not (shadowed := self._shadowed_by(event)):
            self._draft.adjust(event, event, surfaceOp="append")
            self._appended(self._draft.keep(event))
            return
        draft, claim = self._draft, self._draft.last
        if claim["type"] in ("compaction/summary", "compaction/prune") and claim["data"]["shadowedSeqs"] != shadowed:
            draft.problems.add(draft.unpaired(event), defer("It is made to match."))
            draft.record(unpriced=claim["seq"])  # DSH holds the two to one range only when they are neighbours
        first, last = replaced_range(draft.version)
        event["surfaceOp"] = {"op": "replace", first: shadowed[0], last: shadowed[-1]}
        cited = event.get("sourceEventSeqs", [])
        draft.adjust(event, event, sourceEventSeqs=cited + sorted(set(shadowed).difference(cited)))
        at, seq = self.nodes.index(shadowed[0]), draft.keep(event)
        self.nodes[at : at + len(shadowed)] = [seq]
        if shadowed[0] == self.head:
            self.head = seq
        if event["type"] == "tool/result":
            self._results[seq] = self._results[shadowed[0]]

    def _appended(self, seq: int) -> None:
        event = self._draft.last
        if event["type"] == "system/message" and not self.nodes:
            self.head = seq
        elif event["type"] == "tool/result":
            self._results[seq] = self._with_content(event["data"], None)
        self.nodes.append(seq)

    def span(self, event: Json, old_bounds: list[int], members: list[int], *, may_be_head: bool = False) -> list[int]:
        """The nodes between two old seqs. If one is lost, those around the `members` that are left (new seqs)."""
        nodes = self.nodes if may_be_head or self.head is None else self.nodes[1:]
        try:
            first, last = (nodes.index(self._draft.moved[seq]) for seq in old_bounds)
            if first <= last:
                return nodes[first : last + 1]
        except (KeyError, ValueError):
            pass
        self._draft.problems.add(self._draft.unpaired(event), defer("It stands in for what is left of its range."))
        left = set(members)
        places = [at for at, node in enumerate(nodes) if node in left]
        if not places:
            return []
        first, last = places[0], places[-1]
        if event["type"] in ("user/message", "compaction/summary"):  # a call and its result must go together
            while first > 0 and nodes[first] in self._results:
                first -= 1
            while last + 1 < len(nodes) and nodes[last + 1] in self._results:
                last += 1
        return nodes[first : last + 1]

    def _shadowed_by(self, event: Json) -> list[int]:
        draft = self._draft
        bounds = [event["surfaceOp"][name] for name in replaced_range(draft.version)]
        is_system = event["type"] == "system/message"
        shadowed = self.span(event, bounds, event.get("sourceEventSeqs", []), may_be_head=is_system)
        if is_system and self.head is not None and (not shadowed or self.head in shadowed[:-1]):
            draft.note_mismatch(event)
            return [self.head]
        if event["type"] == "tool/result":
            if len(shadowed) != 1 or shadowed[0] not in self._results:
                raise UnfitError(draft.unpaired(event))
            content = result_holder(event["data"]["message"], draft.version)["content"]
            draft.adjust(event, event, data=self._with_content(self._results[shadowed[0]], content))
        return shadowed

    def _with_content(self, result: Json, content: Any) -> Json:
        """A shortened result may differ from the first in its content alone."""
        message = result["message"]
        if self._draft.version < 4:
            content = [message["content"][0] | {"content": content}]
        return result | {"message": message | {"content": content}}
