"""Events that answer to earlier ones: the inbox, retries, nested calls, commands, titles and DSH's own bookkeeping."""

from dsh_health.base.language import defer
from dsh_health.repairing.calls import Calls
from dsh_health.repairing.draft import Draft, UnfitError
from dsh_health.repairing.old_payloads import INBOXES
from dsh_health.repairing.rows import Json, to_json

_DISPATCH_FIELDS = ("rootCallId", "parentCallId", "subCallId", "name", "arguments")


class Pairs:
    """Each method mends an event, or raises UnfitError. The caller keeps it."""

    def __init__(self, draft: Draft, calls: Calls) -> None:
        self._draft, self._calls, self._turns = draft, calls, calls.turns
        self.route: Json = {"provider": "unknown", "model": "unknown"}
        self.prompts: set[int] = set()  # the seqs of a person's messages
        self.is_inherited = False
        self._inboxes: dict[str, list[object]] = {name: [] for name in INBOXES}  # the ids of waiting messages
        self._retry_chains: dict[str, Json] = {}  # the latest of each
        self._retry_ids: set[str] = set()
        self._awaited_retries: dict[tuple[str, int], Json] = {}  # by old id and number
        self._running: dict[str, Json] = {}  # nested calls, by old id
        self._roots: dict[str, str] = {}  # of all nested calls, by new id
        self._commands: set[str] = set()
        self._command_seqs: set[int] = set()
        self._children: set[str] = set()

    def _require(self, event: Json, condition: object) -> None:
        if not condition:
            raise UnfitError(self._draft.unpaired(event))

    def splice(self, event: Json) -> None:
        data = event["data"]
        inbox = self._inboxes[data["target"]]
        start = min(data["start"], len(inbox))
        end = min(start + data.get("removedCount", 0), len(inbox))
        ids = [message.get("id") for message in data["inserted"]]
        others = [name for waiting in self._inboxes.values() if waiting is not inbox for name in waiting]
        waiting = [*others, *inbox[:start], *ids, *inbox[end:]]
        self._require(event, len(set(map(to_json, waiting))) == len(waiting))
        self._draft.adjust(
            event, data, start=start, **({"removedCount": end - start} if "removedCount" in data else {})
        )
        inbox[start:end] = ids

    def deliver(self, message: Json) -> None:
        """If damage took its removal from the inbox, DSH would send the message again on resuming."""
        for target, inbox in self._inboxes.items():
            if self._draft.gaps and message["id"] in inbox:
                cause = defer("The message at seq {seq} is delivered, and still in the inbox.", seq=self._draft.old_seq)
                self._draft.problems.add(cause, defer("The missing `{type}` is added.", type="agent/inbox/spliced"))
                start = inbox.index(message["id"])
                self._draft.add(
                    "agent/inbox/spliced", {"target": target, "start": start, "removedCount": 1, "inserted": []}
                )
                del inbox[start]

    def retry(self, event: Json) -> None:
        data, turns = event["data"], self._turns
        is_in_place = turns.in_turn and (data["turn"], data["step"]) == (turns.turn_label, turns.step_label)
        self._require(event, is_in_place and data.get("provider") == self.route["provider"])
        self._require(event, self._draft.version > 2 or data["retry"] <= data.get("maxRetries", data["retry"]))
        chain, old = to_json([turns.place, data["provider"], data.get("policyKey")]), (data["retryId"], data["retry"])
        before = self._retry_chains.get(chain)
        self._require(event, before or data["retryId"] not in self._retry_ids)
        before = before or {"retryId": data["retryId"], "retry": 0}
        numbers = turns.place | {"retryId": before["retryId"], "retry": before["retry"] + 1}
        self._draft.adjust(event, data, **numbers)
        self._retry_chains[chain] = self._awaited_retries[old] = numbers
        self._retry_ids.add(data["retryId"])

    def start_retry(self, event: Json) -> None:
        data = event["data"]
        self._require(event, numbers := self._awaited_retries.pop((data["retryId"], data["retry"]), {}))
        self._draft.adjust(event, data, **numbers)

    def start_nested_call(self, event: Json) -> None:
        self._turns.enter_turn()
        data = event["data"]
        old_id, root = data["subCallId"], self._calls.running_id(data["rootCallId"]) or "unknown"
        parent = self._running.get(data["parentCallId"], {}).get("subCallId", data["parentCallId"])
        if old_id in self._roots:
            cause = defer("Two nested calls have one id (seq {seq}).", seq=self._draft.old_seq)
            self._draft.problems.add(cause, defer("The call and its result get an id of their own."))
            data["subCallId"] = f"{old_id}:{self._draft.seq}"
        self._draft.adjust(
            event, data, rootCallId=root, parentCallId=parent if self._roots.get(parent) == root else root
        )
        self._roots[data["subCallId"]] = root
        self._running[old_id] = {name: data[name] for name in _DISPATCH_FIELDS if name in data}

    def end_nested_call(self, event: Json) -> None:
        data, start_type = event["data"], event["type"] + "-start"
        self._turns.enter_turn()
        if (old_id := data["subCallId"]) not in self._running:
            self._draft.problems.add(
                self._draft.unpaired(event), defer("The missing `{type}` is added.", type=start_type)
            )
            start = {"type": start_type, "data": {name: data[name] for name in _DISPATCH_FIELDS if name in data}}
            self.start_nested_call(start)
            self._draft.add(start_type, self._running[old_id])
        fields = self._running.pop(old_id)
        self._require(event, all(name in fields or name not in data for name in _DISPATCH_FIELDS))
        self._draft.adjust(event, data, **fields)

    def run_command(self, event: Json) -> None:
        self._require(event, event["data"]["commandId"] not in self._commands)
        self._commands.add(event["data"]["commandId"])
        self._command_seqs.add(self._draft.seq)

    def end_command(self, event: Json) -> None:
        data = event["data"]
        self._require(event, data["commandId"] in self._commands)
        if "sourceEventSeq" in data:
            source = self._draft.moved.get(data["sourceEventSeq"])
            self._require(
                event, source is not None and source not in self._command_seqs and data.get("kind") == "success"
            )
            data["sourceEventSeq"] = source
        self._command_seqs.add(self._draft.seq)

    def title(self, event: Json) -> None:
        data = event["data"]
        cited = [seq for seq in self._draft.renumbered(data["messageSeqs"]) if seq in self.prompts]
        is_given = event["type"] == "session/title" and data["source"].get("kind") == "user"
        self._require(event, bool(cited) != is_given)
        self._draft.adjust(event, data, messageSeqs=cited)

    def title_request(self, event: Json) -> None:
        match event["data"]["messages"]:
            case [{"role": "user", "content": [{"type": "text"}], "source": source}] if "dsh-session-title-llm" in (
                source["kind"],
                source.get("plugin"),
            ):
                self.title(event)
            case _:
                self._require(event, False)

    def delivery(self, event: Json) -> None:
        """A marker counts only in the format that it names."""
        draft, data = self._draft, event["data"]
        version = data.get("sessionFormatVersion", 0)
        self._require(event, not draft.version < version <= 4)
        if version == draft.version:
            through = data.get("throughSeq")
            is_parents = self.is_inherited and "parentSession" in draft.header
            self._require(event, is_parents or data.get("sessionId") == draft.header["id"])
            self._require(event, type(through) is int and 0 <= through < draft.old_seq)
            data["throughSeq"] = draft.moved.get(through, min(through, draft.seq - 1))

    def catalogue_child(self, event: Json) -> None:
        if not self.is_inherited:
            self._require(event, event["data"]["childId"] not in self._children)
            self._children.add(event["data"]["childId"])
