"""What DSH's earliest releases wrote under the number v0. DSH takes these shapes, so they are no problem."""

from typing import Any

from dsh_health.repairing.rows import Json


class EarlyShapes:
    """Gives events their later shapes, in place."""

    def __init__(self) -> None:
        self._compaction: Any = None

    def update(self, event: Json) -> None:
        if event["type"] in ("compact/start", "compact/summary", "compact/end", "compact/prune"):
            event["type"] = event["type"].replace("compact/", "compaction/")
        if not isinstance(data := event.get("data"), dict):
            return
        early_id = f"early-{event['seq']}"
        if event["type"] == "steering/message":
            data.pop("turn", None)
            event.update(type="user/message", data=data.get("message", data))
            self.update(event)
            return
        match event["type"], data:
            case "turn/start", {"trigger": {"kind": str()}}:
                del data["trigger"]
            case "turn/end", {"reason": dict(reason)}:
                data["reason"] = _later_reason(reason)
            case "request/header", {"header": {"messagePrefix": list()}}:
                del data["header"]["messagePrefix"]
            case "llm/retry", _:
                data.setdefault(
                    "retryId", "-".join(str(data.get(k)) for k in ("turn", "step", "provider", "policyKey"))
                )
            case "compaction/start", _:
                self._compaction = data.setdefault("compactionId", early_id)
            case "compaction/summary" | "compaction/end", _ if self._compaction:
                data.setdefault("compactionId", self._compaction)
            case "user/message", {"content": _, "source": source}:
                if not data.keys() & {"id", "role"}:
                    data.update(id=early_id, role="user")
                if isinstance(source, dict) and source.get("plugin") == "compact" and self._compaction:
                    source.setdefault("compactionId", self._compaction)
            case "assistant/message", {"content": _, "provenance": dict()} if "message" not in data:
                source = data.pop("provenance") | {"kind": "model"}
                data["message"] = {
                    "id": early_id,
                    "role": "assistant",
                    "content": data.pop("content"),
                    "source": source,
                }
            case "tool/result", {"callId": str(call), "isError": bool(), "content": _} if "message" not in data:
                block = {"type": "tool-result", "toolCallId": data.pop("callId")}
                block |= {"content": data.pop("content"), "isError": data.pop("isError")}
                replaced = event["surfaceOp"].get("start") if isinstance(event.get("surfaceOp"), dict) else event["seq"]
                source = {"kind": "tool", "callId": call}
                data["message"] = {"id": f"early-{replaced}", "role": "user", "content": [block], "source": source}


def _later_reason(reason: Json) -> Json:
    match reason:
        case {"kind": "aborted" | "disposed" as kind} if len(reason) == 1:
            return {"kind": "aborted", "reason": {"kind": "legacy" if kind == "aborted" else kind}}
        case {"kind": "error", "step": int(), "failure": failure}:
            return {"kind": "error", "error": failure}
        case {"kind": "error", "step": int(), "message": message}:
            return {"kind": "error", "error": {"message": message, "code": reason.get("code", "UNKNOWN")}}
    return reason
