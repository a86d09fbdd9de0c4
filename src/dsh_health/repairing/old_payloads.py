"""The data of each event in formats v0 to v2. DSH converts these field by field, and refuses what it does not know."""

from typing import Any

from dsh_health.repairing.rows import to_json
from dsh_health.repairing.shapes import (
    OPEN,
    Choice,
    Default,
    Shape,
    is_anything,
    is_count,
    is_integer,
    is_name,
    is_number,
    is_positive,
    is_text,
    or_else,
)

BOOLEAN, TRUE = (True, False), (True,)
KNOWN_NAME = or_else(is_name, "unknown")
CALL_ID = or_else(is_text, "")  # an empty one is replaced with all of its uses
PLACE = {"turn step": or_else(is_count, 0)}  # a wrong one is replaced by the open turn and step
TOKENS = {
    "inputTokens outputTokens": or_else(is_count, 0),
    "cacheReadTokens? cacheWriteTokens?": is_count,
}
SHADOWED = {
    "shadowedRange": {"start end": is_count},
    "shadowedSeqs": [is_count],
    "shadowedTokenCount": or_else(is_count, 0),
}
TODOS = [{"content": is_text, "status": ("pending", "in_progress", "completed")}]
HEADER_REASON = or_else(("initial", "resume", "change", "series"), "change")
INBOXES = ("next-turn", "next-step")


def content_of(block: Shape) -> Default:
    """What is no block stays, as text."""

    def as_text(value: Any) -> dict[str, str]:
        return {"type": "text", "text": value if is_text(value) else to_json(value)}

    return Default([Default(block, as_text)], lambda value: [] if value is None else [as_text(value)])


def stream_record(chunks: dict[str | None, Shape]) -> Choice:
    return Choice("type", {"chunk": OPEN | {"chunk": Choice("type", chunks, OPEN)}}, OPEN)


def _plugin_source(source: Any) -> dict[str, str]:
    name = source.get("plugin") or source.get("kind") if isinstance(source, dict) else None
    return {"kind": "plugin", "plugin": str(name) if is_name(name) and name != "compact" else "unknown"}


_SIZE = {"width height": is_positive}
_BLOCKS: dict[str | None, Shape] = {
    **{kind: {"text": or_else(is_text, "")} for kind in ("text", "reasoning")},
    "image": {
        "attachment": {
            "attachmentId": is_name,
            "mediaType": ("image/png", "image/jpeg", "image/webp", "image/gif"),
            "bytes": is_count,
            "name?": is_text,
            "originalDimensions?": _SIZE,
            **_SIZE,
        }
    },
    "file": {"attachment": {"attachmentId": is_name, "name": is_text, "bytes": is_count}},
    "tool-call": {"id": CALL_ID, "name": KNOWN_NAME, "arguments": Default(is_text, to_json)},
}
_CONTENT = content_of(Choice("type", _BLOCKS))
_RESULT_BLOCK = {"type": ("tool-result",), "toolCallId": CALL_ID, "content": _CONTENT, "isError?": BOOLEAN}
_FAILURE = {
    "message code": KNOWN_NAME,
    "status?": lambda status: is_integer(status) and 100 <= status <= 599,
    "providerRetryAfterMs?": lambda wait: is_number(wait) and wait > 0,
    "requestId?": is_name,
}
_USAGE = TOKENS | {"totalTokens? reasoningTokens?": is_count}
_ROUTE = {"provider model": is_name}


def _plugin_forms(**more: Shape) -> Choice:
    plugin = {"kind": is_name, "plugin": is_name, **more}
    forms = {
        None: plugin | {"form?": (), "sections? summary?": is_anything},
        "snapshot": plugin | {"sections": or_else([{"name": is_name, "text": is_text}], [])},
        "notice": plugin | {"summary": or_else(is_text, "")},
    }
    return Choice("form", forms, plugin | {"form?": ("instructions", "catalog", "relay", "recall")})


PLUGIN_SOURCE = Choice(
    "plugin", {"compact": _plugin_forms(**{"compactionId sourceCommandId?": is_name})}, _plugin_forms()
)
_GOAL = {"id": is_name, "revision": is_positive}
_GOAL_CHANGE = Choice(
    "operation",
    {"clear": {"kind": ("goal/change",), "version": (1,), "cleared": _GOAL, "clearedAt": is_count}},
    {
        "kind": ("goal/change",),
        "version": (1,),
        "operation": ("create", "edit", "pause", "resume", "complete", "block"),
        "goal": _GOAL
        | {
            "objective": is_name,
            "phase": ("active", "paused", "blocked", "complete"),
            "maxGoalRounds": is_positive,
            "blockedReason?": {"code message": is_name},
        },
        "roundsStarted createdAt updatedAt": is_count,
    },
)
_REFERENCE = {
    "sessionId": is_name,
    "label": is_text,
    "capturedThroughSeq": lambda seq: seq is None or is_count(seq),
    "compacted truncated": BOOLEAN,
    "originalMessages retainedMessages omittedMessages omittedBytes inputIndex capturedFormatVersion?": is_count,
}
_SOURCES: dict[str | None, Shape] = {
    "user": {"rpcId? clientTimeZone?": is_name},
    "plugin": PLUGIN_SOURCE,
    "model": _ROUTE | {"replayState?": is_anything},
    "tool": {"callId": is_name},
    "agent-instructions": {
        "form": ("instructions",),
        "changes": [{"action": ("set", "replace", "remove"), "scope path digest?": is_text}],
        "baseline?": TRUE,
        "baselineIdentity?": is_name,
    },
    "session-reference": {"form": ("recall",), "version": (1,), "references": [_REFERENCE]},
    "team-message": {"teamId messageId senderId": is_name, "senderName": is_text},
    "goal": {"goalId": is_name, "revision": is_positive, "round": is_count, "change?": _GOAL_CHANGE},
    "skill-invocation": {"name": is_name, "form": ("instructions",)},
    "skill-catalog": {"form": ("catalog",), "entries": [{"name": is_name, "description": is_text}], "update?": TRUE},
    **{
        kind: {"form": ("relay",), "senderSessionId": is_name}
        for kind in ("coordinator", "subagent-report", "agent-message")
    },
    "subagent-settled": {"form": ("notice",), "summary": is_text, "senderSessionId": is_name},
    "webhook": {"provider source deliveryId ruleId": is_name, "form": ("notice",), "summary": is_text},
}
USER_MESSAGE = {
    "id": is_name,
    "role": or_else(("user",), "user"),
    "content": _CONTENT,
    "source": Default(Choice("kind", _SOURCES), _plugin_source),
}
MODEL_SOURCE = {"kind": or_else(("model",), "model"), "provider model": KNOWN_NAME, "replayState?": is_anything}
UNKNOWN_MODEL = {"kind": "model", "provider": "unknown", "model": "unknown"}
TOOL_SOURCE = {"kind": or_else(("tool",), "tool"), "callId": CALL_ID}
_REPLY = PLACE | {
    "message": {
        "id": is_name,
        "role": or_else(("assistant",), "assistant"),
        "content": _CONTENT,
        "source": or_else(MODEL_SOURCE, UNKNOWN_MODEL),
    },
    "usage?": _USAGE,
    "interrupted?": TRUE,
}
_CHUNKS: dict[str | None, Shape] = {
    "block-start": OPEN | {"blockType": tuple(_BLOCKS)},
    "block-end": OPEN
    | {"block": Choice("type", _BLOCKS | {"tool-call": {"id name": KNOWN_NAME, "arguments": is_text}})},
}
_V0_CHUNKS: dict[str | None, Shape] = {
    **dict.fromkeys(("text-delta", "reasoning-delta"), OPEN | {"index": is_count, "text": is_text}),
    "tool-call-delta": OPEN | {"index": is_count, "id name? argumentsDelta": is_text},
    "usage": OPEN | {"usage": OPEN},
    "finish": OPEN,
}
_STREAM = {"stream": or_else([stream_record(_CHUNKS)], [])}
_ABORT = Choice("kind", {"hook": {"reason": is_text}}, {"kind": ("user", "parent", "disposed", "legacy")})
_TURN_END_REASONS: dict[str | None, Shape] = {
    **{kind: {} for kind in ("completed", "blocked", "max-tokens", "interrupted")},
    "aborted": {"reason": or_else(_ABORT, {"kind": "legacy"})},
    "error": {"error": _FAILURE},
}
_RETRY = PLACE | {
    "retryId provider policyKey": is_name,
    "retry": is_positive,
    "delayMs": lambda delay: is_number(delay) and 0 <= delay < 2**31,
    "failure": _FAILURE,
}
_COMPACTION = {"compactionId sourceCommandId?": is_name, "turn": lambda turn: turn is None or is_count(turn)}
_DISPATCH = {"rootCallId parentCallId": CALL_ID, "subCallId name": is_name, "arguments": is_anything}
_DESCRIPTOR = {"version": (3,), "provider": is_name}
_SCHEDULE = {"id prompt scheduledAt": is_name}
_TEAM = {"version": (1,), "teamId": is_name}
_WORKFLOW_AGENT = {"runId": is_name, "seq": is_positive}
_DELEGATED = {"source?": ("delegation",)}

V0_PAYLOADS: dict[str, Shape] = {
    "agent-preset/selected": {"agentPreset": is_text},
    "agent/inbox/spliced": {
        "target": INBOXES,
        "start removedCount?": is_count,
        "inserted": [USER_MESSAGE],
        "outcome?": ("canceled",),
    },
    "approval/asked": {"id toolName callId?": is_name, "reason?": is_text},
    "approval/decided": {"id": is_name, "outcome": ("allowed-once", "rejected", "cancelled", "unavailable")},
    "approval/policy": {"policy": ("ask", "never")} | _DELEGATED,
    "assistant/chunk": OPEN | PLACE | {"chunk": Choice("type", _CHUNKS | _V0_CHUNKS)},
    "assistant/message": _REPLY,
    "command/done": {"commandId": is_name, "kind": ("success", "error"), "text?": is_text, "sourceEventSeq?": is_count},
    "command/run": {"commandId name": is_name, "args?": is_text, "source": {"kind": ("user",)}},
    "compaction/end": _COMPACTION | {"error?": is_text},
    "compaction/prune": SHADOWED,
    "compaction/start": _COMPACTION,
    "compaction/summary": SHADOWED
    | {
        "compactionId sourceCommandId?": is_name,
        "provider model": KNOWN_NAME,
        "summary rawOutput?": _CONTENT,
        "maxTokens?": is_count,
        "usage?": _USAGE,
        "llmStreamCall?": TRUE,
    },
    "feedback/record": {"text": is_name},
    "goal/change": _GOAL_CHANGE,
    "hook/invoked": {
        "turn": is_count,
        "point handlerId": is_name,
        "dialect": ("claude-code", "codex"),
        "matcher?": is_text,
    },
    "hook/result": {
        "turn": is_count,
        "point handlerId decision": is_name,
        "durationMs": lambda duration: is_number(duration) and duration >= 0,
        "exitCode?": is_integer,
        "stderrSummary?": is_text,
    },
    "llm/retry": Choice("mode", {"normal": _RETRY | {"maxRetries": is_positive}, "always": _RETRY}),
    "llm/retry-started": PLACE | {"retryId": is_name, "retry": is_positive},
    "model/selection": _ROUTE | {"reasoningEffort?": is_name},
    "permission/preset": {"preset": is_name},
    "plan/mode": {"active": BOOLEAN},
    "request/context": _ROUTE | {"contextWindow?": is_positive},
    "request/header": {
        "header": {
            "config": {
                "provider model": KNOWN_NAME,
                "reasoningEffort?": is_name,
                "temperature?": is_number,
                "maxTokens?": is_positive,
                "stop?": [is_text],
            },
            "adapterDefaults?": {"reasoningEffort? maxTokens?": TRUE},
            "system?": is_text,
            "tools?": [{"name": is_name, "description": or_else(is_text, ""), "parameters": or_else(OPEN, {})}],
        },
        "reason": HEADER_REASON,
        "startsSeries?": TRUE,
    },
    "sandbox/mode": {"mode": ("read-only", "workspace-write", "danger-full-access")} | _DELEGATED,
    "schedule/change": Choice(
        "operation",
        {
            "create": {
                "version": (1,),
                "schedule": Choice(
                    "kind",
                    {
                        "after": _SCHEDULE | {"afterSeconds": is_positive},
                        "at": _SCHEDULE,
                        "every": _SCHEDULE | {"everySeconds": lambda seconds: is_count(seconds) and seconds >= 300},
                    },
                ),
            },
            "delete": {"version": (1,), "id": is_name},
            "dispatch": {"version": (1,), "id acceptedAt?": is_name},
        },
    ),
    "session-log-deepseek/delivery-accepted": {"sessionId": is_name, "throughSeq": is_count},
    "session/end-seed": {},
    "session/title": {
        "title": is_name,
        "messageSeqs": [is_count],
        "source": Choice("kind", {"provider": {"provider": is_name, "model?": _ROUTE}, "fallback": {}, "user": {}}),
    },
    "session/title-llm-request": {
        "titleProvider": is_name,
        "messageSeqs": [is_count],
        "route": _ROUTE,
        "system": is_text,
        "messages": [USER_MESSAGE],
        "maxTokens": is_positive,
    },
    "step/end": PLACE,
    "step/start": PLACE,
    "subagent/descriptor": Choice(
        "mode",
        {
            "one-shot": _DESCRIPTOR | {"label?": is_text},
            "continuable": _DESCRIPTOR
            | {
                "label": KNOWN_NAME,
                "agentProvider? agentModel? agentReasoningEffort? persona?": is_name,
                "toolFilter?": {"allow? deny?": [is_name]},
            },
        },
    ),
    "subagent/model-selection-policy": {"allowedModels": [_ROUTE]},
    "team/member": _TEAM
    | {
        "member": {
            "id": is_name,
            "name description provider error?": is_text,
            "context": ("fresh", "fork"),
            "phase": ("provisioning", "active", "failed"),
        }
    },
    "team/message/delivered": _TEAM | {"messageId targetId": is_name},
    "team/message/queued": _TEAM
    | {
        "message": {
            "id senderId targetId": is_name,
            "senderName": is_text,
            "delivery": ("quiet", "wakeup"),
            "content": _CONTENT,
        }
    },
    "team/task": _TEAM
    | {
        "task": {
            "id ownerId?": is_name,
            "revision": is_positive,
            "subject description": is_text,
            "status": ("pending", "in_progress", "completed", "deleted"),
            "blockedBy": [is_name],
            "writeScopes": [is_text],
        }
    },
    "todo/write": {"todos": TODOS},
    "tool-workflow/agent-end": _WORKFLOW_AGENT | {"outcome": ("completed", "failed", "cancelled")},
    "tool-workflow/agent-start": _WORKFLOW_AGENT | {"label phase?": is_text, "childId": is_name},
    "tool-workflow/run-end": {"runId": is_name, "stopReason": ("completed", "cancelled", "error")},
    "tool-workflow/run-start": {"runId name": is_name},
    "tool/call": PLACE | {"callId": CALL_ID, "name": KNOWN_NAME, "arguments": Default(is_text, to_json)},
    "tool/code-dispatch": _DISPATCH | {"isError": BOOLEAN, "content": _CONTENT},
    "tool/code-dispatch-start": _DISPATCH,
    "tool/result": PLACE
    | {
        "message": {
            "id": is_name,
            "role": or_else(("user",), "user"),
            "content": [_RESULT_BLOCK],
            "source": TOOL_SOURCE,
        },
        "error?": {"name code": is_name},
        "meta?": is_anything,
    },
    "turn/end": {
        "turn": or_else(is_count, 0),
        "reason": or_else(Choice("kind", _TURN_END_REASONS, OPEN | {"kind": is_name}), {"kind": "interrupted"}),
    },
    "turn/start": {"turn": or_else(is_count, 0)},
    "user/message": USER_MESSAGE,
    "web/deepseek-search-llm-request": {
        "endpoint apiVersion": is_name,
        "body": {
            "model": is_name,
            "max_tokens": is_positive,
            "messages": [{"role": ("user",), "content": [{"type": ("text",), "text": is_text}]}],
            "tools": [{"type": ("web_search_20250305",), "name": ("web_search",), "max_uses": is_positive}],
        },
    },
}
V1_PAYLOADS = V0_PAYLOADS | {
    "session-log-deepseek/delivery-accepted": {"sessionId": is_name, "throughSeq sessionFormatVersion?": is_count}
}
V2_PAYLOADS = {name: shape for name, shape in V1_PAYLOADS.items() if name != "assistant/chunk"} | {
    "assistant/attempt": PLACE | _STREAM,
    "assistant/message": _REPLY | _STREAM,
    "feedback/message-delete": {"sessionId messageId": is_text},
    "feedback/message-put": {
        "sessionId": is_text,
        "item": {
            "messageId version note?": is_text,
            "rating": ("positive", "negative"),
            "createdAt updatedAt": is_count,
        },
    },
    "session/end-seed": {"inherited?": TRUE},
}
