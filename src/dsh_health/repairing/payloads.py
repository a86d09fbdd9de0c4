"""The events of each format, and their data. From v3 on, DSH admits unknown fields and checks only what it uses."""

from dsh_health.repairing import old_payloads as old
from dsh_health.repairing.shapes import (
    OPEN,
    Choice,
    Shape,
    is_anything,
    is_count,
    is_name,
    is_positive,
    is_text,
    or_else,
)

SURFACE_TYPES = frozenset({"system/message", "developer/message", "user/message", "assistant/message", "tool/result"})

_TOOL_CHANGES = ("tool-addition", "tool-removal")
_TYPED = OPEN | {"type": is_name}
# Of a message that the model sees DSH takes the text's length, which a list has too. Other texts it leaves unread.
_MEASURED = {"text": or_else(lambda text: isinstance(text, str | list), "")}


def _content(other: Shape, text: dict[str, Shape]) -> Shape:
    """`other` is the shape of a block of an unknown type."""
    blocks: dict[str | None, Shape] = {
        **dict.fromkeys(("text", "reasoning"), OPEN | text),
        "tool-call": OPEN | {"id": old.CALL_ID, "name arguments": or_else(is_text, "")},
        **dict.fromkeys(("tool-result", *_TOOL_CHANGES), ()),
    }
    return old.content_of(Choice("type", blocks, other))


_V3_CHUNKS: dict[str | None, Shape] = {
    "block-start": OPEN | {"blockType": is_text},
    "block-end": OPEN | {"block": _TYPED},
}
_SOURCE = or_else(OPEN | {"kind": is_name}, {"kind": "plugin:unknown"})
_PLACE = OPEN | old.PLACE
_DISPATCH = OPEN | {"rootCallId parentCallId": old.CALL_ID, "subCallId": is_name}
_COMPACTION = OPEN | {"compactionId": is_name, "turn": lambda turn: turn is None or is_count(turn)}
_SHADOWED = OPEN | old.SHADOWED | {"shadowedRange": OPEN | {"start end": is_count}}


def _message(role: str, source: Shape, content: Shape) -> dict[str, Shape]:
    return OPEN | {"id": is_name, "role": or_else((role,), role), "source": source, "content": content}


def _with_content(other_block: Shape, streamed: Shape) -> dict[str, Shape]:
    content, stream = _content(other_block, _MEASURED), {"stream": or_else([streamed], [])}
    queued = OPEN | {"source": _SOURCE, "content?": _content(other_block, {})}
    return {
        "agent/inbox/spliced": OPEN | {"target": old.INBOXES, "start removedCount?": is_count, "inserted": [queued]},
        "assistant/attempt": _PLACE | stream,
        "assistant/message": _PLACE
        | stream
        | {
            "message": _message("assistant", or_else(OPEN | old.MODEL_SOURCE, old.UNKNOWN_MODEL), content),
            "usage?": OPEN | old.TOKENS,
        },
        "session/title-llm-request": OPEN | {"messageSeqs": [is_count], "messages": [queued]},
        "user/message": _message("user", _SOURCE, content),
    }


SYSTEM_SOURCES = {3: {"kind": "plugin", "plugin": "@deepseek-ai/dsh-system-prompt"}, 4: {"kind": "system-prompt"}}
_V3_TYPES = {name.replace("/code-", "/ptc-") for name in old.V2_PAYLOADS} | {
    "deliverables/presented",
    "image/offload",
    "subagent/catalog",
    "workspace/changes",
}
_V3_RESULT_BLOCK = OPEN | {
    "type": ("tool-result",),
    "toolCallId": old.CALL_ID,
    "content": _content(_TYPED, _MEASURED),
    "isError?": old.BOOLEAN,
}
_V3: dict[str, Shape] = dict.fromkeys(_V3_TYPES, is_anything) | {
    **_with_content(_TYPED, old.stream_record(_V3_CHUNKS)),
    "command/done": OPEN | {"commandId": is_name, "sourceEventSeq?": is_count},
    "command/run": OPEN | {"commandId": is_name},
    "compaction/end": _COMPACTION,
    "compaction/prune": _SHADOWED,
    "compaction/start": _COMPACTION,
    "compaction/summary": _SHADOWED | {"compactionId": is_name, "summary rawOutput?": _content(_TYPED, {})},
    "image/offload": OPEN | {"targets": [OPEN | {"seq": is_count}]},
    "llm/retry": _PLACE | {"retryId": is_name, "retry": is_count},
    "llm/retry-started": _PLACE | {"retryId": is_name, "retry": is_count},
    "request/context": OPEN | {"contextWindow?": is_positive},
    "request/header": OPEN
    | {
        "header": OPEN
        | {
            "config": OPEN | {"provider model": old.KNOWN_NAME, "reasoningEffort?": is_name},
            "system?": (),
            "tools?": lambda tools: isinstance(tools, list) and bool(tools),
            "adapterDefaults?": {"reasoningEffort? maxTokens?": old.TRUE},
        },
        "reason": old.HEADER_REASON,
        "startsSeries?": old.TRUE,
    },
    "session-log-deepseek/delivery-accepted": OPEN | {"sessionFormatVersion?": is_count},
    "session/end-seed": OPEN,
    "session/title": OPEN | {"title": is_name, "messageSeqs": [is_count], "source": OPEN},
    "step/end": _PLACE,
    "step/start": _PLACE,
    "subagent/catalog": {
        "version": (0, 1, 2),
        "childId label?": is_text,
        "childCreatedAt": is_count,
        "mode": ("continuable", "one-shot", "external", "unknown"),
    },
    "system/message": old.PLACE
    | {
        "message": old.USER_MESSAGE
        | {
            "role": or_else(("system",), "system"),
            "source": or_else(Choice("kind", {"plugin": old.PLUGIN_SOURCE}), SYSTEM_SOURCES[3]),
        }
    },
    "tool/call": _PLACE | {"callId": old.CALL_ID},
    "tool/ptc-dispatch": _DISPATCH | {"content": _content(_TYPED, {})},
    "tool/ptc-dispatch-start": _DISPATCH,
    "tool/result": _PLACE | {"message": _message("user", OPEN | old.TOOL_SOURCE, [_V3_RESULT_BLOCK])},
    "turn/end": OPEN | {"turn": or_else(is_count, 0)},
    "turn/start": OPEN | {"turn": or_else(is_count, 0)},
}
_TOOL_CHANGE = OPEN | {"toolName": is_name, "tool?": ()}
_DEVELOPER_BLOCKS: dict[str | None, Shape] = {
    **dict.fromkeys(_TOOL_CHANGES, _TOOL_CHANGE),
    **dict.fromkeys(("text", "reasoning"), OPEN | _MEASURED),
}
_SYSTEM_MESSAGE = _message(
    "system",
    or_else(OPEN | {"kind": ("system-prompt",)}, SYSTEM_SOURCES[4]),
    _content(_TYPED, {"text": or_else(is_text, "")}),
)
_TOOL_MESSAGE = _message("tool", OPEN | old.TOOL_SOURCE, _content(OPEN, _MEASURED))
_V4 = _V3 | {
    **_with_content(OPEN, is_anything),
    "developer/message": _PLACE
    | {
        "message": _message("developer", _SOURCE, [Choice("type", _DEVELOPER_BLOCKS, OPEN)]),
        "headerSeq?": is_count,
    },
    "compaction/summary": _SHADOWED | {"compactionId": is_name},
    "tool/ptc-dispatch": _DISPATCH,
    "job/registered": is_anything,
    "job/settled": is_anything,
    "system/message": _PLACE | {"message": _SYSTEM_MESSAGE},
    "tool/result": _PLACE | {"message": _TOOL_MESSAGE | {"toolCallId": old.CALL_ID, "isError?": old.BOOLEAN}},
    "working-directory/change": OPEN | {"cwd": is_name},
}

PAYLOADS = (old.V0_PAYLOADS, old.V1_PAYLOADS, old.V2_PAYLOADS, _V3, _V4)
LATEST_FORMAT = len(PAYLOADS) - 1
