"""What must hold of an event by itself: a known type, the right envelope, and data of the right shape."""

from collections.abc import Iterator
from typing import Any

from dsh_health._decoder import OLD_SOURCE_KINDS, Objection
from dsh_health.base.language import Message, defer
from dsh_health.base.masking import mask_name
from dsh_health.repairing.draft import Draft, UnfitError
from dsh_health.repairing.envelope import envelope_of
from dsh_health.repairing.payloads import PAYLOADS, SURFACE_TYPES
from dsh_health.repairing.rows import Json
from dsh_health.repairing.shapes import Change, MisfitError, Shape, conformed, is_integer, is_name
from dsh_health.repairing.surface import result_holder
from dsh_health.stores.opening import explain

_V4_KINDS = {"compact": "compact-checkpoint", "dsh-session-title-llm": "dsh-session-title-llm"}


def admit(event: Json, draft: Draft) -> None:
    """Mends the event in place, or raises UnfitError."""
    event_type, version = event["type"], draft.version
    if event_type not in PAYLOADS[version] and (version < 3 or event.get("ignorable") is not True):
        cause = explain(Objection.FOREIGN_EVENT, draft.old_seq, mask_name(event_type))
        if version < 3:  # the conversion knows no `ignorable`
            raise UnfitError(cause)
        draft.problems.add(cause, defer("It is marked ignorable."))
        event["ignorable"] = True
    if not is_integer(event.get("time")):
        draft.problems.add(_misshapen(event, ".time", draft), defer("It gets a neutral value."))
        event["time"] = draft.time
    _conform(event, event, envelope_of(event_type, version), "", draft)
    if event_type not in PAYLOADS[version]:
        return
    for number, message in enumerate(_messages_in(event)):
        _mend_source(message, draft)
        if not is_name(message.get("id")) and (version < 3 or event_type in SURFACE_TYPES):
            draft.problems.add(defer("A message has no id (seq {seq}).", seq=draft.old_seq), defer("It gets one."))
            message["id"] = f"repaired-message-{draft.seq}-{number}"
    data = event["data"]
    if event_type == "subagent/descriptor" and version < 3 and isinstance(data, dict) and data.get("version") in (1, 2):
        draft.problems.add(explain(Objection.OLD_DESCRIPTOR, draft.old_seq), defer("It is given as version 3."))
        event["data"] = data = {"mode": "continuable"} | data | {"version": 3}
    _conform(event, data, PAYLOADS[version][event_type], ".data", draft)
    if event_type == "tool/result":
        _mend_result(event, draft)
    elif event_type == "request/header" and "adapterDefaults" in (header := data["header"]):
        defaults = header["adapterDefaults"]
        if not defaults.keys() <= header["config"].keys() or (version >= 3 and not defaults):
            _conform(event, header, {"*": None, "adapterDefaults?": ()}, ".data.header", draft)


def _conform(event: Json, value: Any, shape: Shape, path: str, draft: Draft) -> None:
    changes: list[Change] = []
    try:
        conformed(value, shape, path, changes)
    except MisfitError as error:
        raise UnfitError(_misshapen(event, error.args[0], draft)) from None
    finally:
        for change in changes:
            remedy = defer("The field is dropped or given a plain value, and a record keeps what it held.")
            draft.problems.add(_misshapen(event, change.path, draft), remedy)
        if old := [{"field": change.path[1:], "value": change.old} for change in changes if change.old is not None]:
            draft.record(takenFrom=event["type"], fields=old)


def _misshapen(event: Json, path: str, draft: Draft) -> Message:
    names = {"field": mask_name(path[1:]), "type": mask_name(event["type"]), "seq": draft.old_seq}
    for message in _messages_in(event):
        if isinstance(source := message.get("source"), dict) and source.get("plugin") not in (None, "", "unknown"):
            return defer(
                "The plugin `{plugin}` wrote a `{type}` (seq {seq}) whose `{field}` DSH does not accept.",
                plugin=mask_name(str(source["plugin"])),
                **names,
            )
    return defer("In the `{type}` at seq {seq}, `{field}` is missing, unknown or of the wrong kind.", **names)


def _messages_in(event: Json) -> Iterator[Json]:
    data = event.get("data")
    if isinstance(data, dict):
        lists = {"agent/inbox/spliced": "inserted", "session/title-llm-request": "messages"}
        if event["type"] in SURFACE_TYPES:
            messages: Any = [data if event["type"] == "user/message" else data.get("message")]
        else:
            messages = data.get(lists[event["type"]]) if event["type"] in lists else []
        yield from (message for message in messages if isinstance(message, dict)) if isinstance(messages, list) else ()


def _mend_source(message: Json, draft: Draft) -> None:
    """Up to v2 a plugin must say `plugin`, and in v4 it must not."""
    source = message.get("source")
    if message.get("role") in ("assistant", "tool", "system") or not isinstance(source, dict):
        return
    kind, plugin = source.get("kind"), source.get("plugin")
    if draft.version < 3 and isinstance(kind, str) and kind and kind not in OLD_SOURCE_KINDS and "callId" not in source:
        source.update(kind="plugin", plugin=plugin if is_name(plugin) else kind)
        name = kind
    elif draft.version == 4 and kind == "plugin":
        name = str(source.pop("plugin", "unknown"))
        source["kind"] = _V4_KINDS.get(name, f"plugin:{name}")
    else:
        return
    cause = explain(Objection.FOREIGN_SOURCE, draft.old_seq, mask_name(name))
    draft.problems.add(cause, defer("The message stays, with its plugin named in the way that the format asks."))


def _mend_result(event: Json, draft: Draft) -> None:
    data = event["data"]
    if draft.version < 4 and len(data["message"]["content"]) != 1:
        raise UnfitError(_misshapen(event, ".data.message.content", draft))
    holder = result_holder(data["message"], draft.version)
    if "error" in data and holder.get("isError") is not True:
        draft.problems.add(_misshapen(event, ".data.message.isError", draft), defer("It is made to match."))
        holder["isError"] = True
