"""A slow, plain reading of a valid log, straight from DSH's format. The native decoder must agree with it."""

import io
import json
import re
from collections import Counter

import zstandard

BUCKETS = {
    "input": "inputTokens",
    "cache_read": "cacheReadTokens",
    "cache_write": "cacheWriteTokens",
    "output": "outputTokens",
}
COUNTED = {
    "turns": ["turn/start"],
    "steps": ["step/start"],
    "tool_calls": ["tool/call"],
    "nested_calls": ["tool/code-dispatch-start", "tool/ptc-dispatch-start"],
}
NOT_THE_TOOLS_FAULT = re.compile(r"ABORTED|CANCELLED|TOOL_OUTCOME_UNKNOWN|TOOL_NOT_STARTED")


def text_of(stored):
    if not stored.startswith(zstandard.FRAME_HEADER):
        return stored
    return zstandard.ZstdDecompressor().stream_reader(io.BytesIO(stored), read_across_frames=True).read()


def own_rows(header, rows):
    if header["version"] < 2:
        return [row for row in rows if row.get("seq", row.get("seq0")) >= header.get("seedLength", 0)]
    cuts = [at for at, row in enumerate(rows, 1) if row["type"] == "session/end-seed" and row["data"].get("inherited")]
    return rows[max(cuts, default=0) :]


def usages(rows):
    """The usage of each attempt, once."""
    remembered = None
    for row in rows:
        kind, data = row["type"], row["data"]
        ended = kind in ("assistant/message", "assistant/attempt", "llm/retry", "step/end")
        for record in [data] if kind == "assistant/chunk" else data.get("stream", []):
            chunk = record.get("chunk", {})
            remembered = chunk.get("usage", remembered)
            ended |= kind == "assistant/chunk" and chunk.get("reason", {}).get("kind") in ("error", "aborted")
        if kind == "compaction/summary":
            yield data.get("usage")
        elif ended:
            yield data.get("usage", remembered)
            remembered = None
    yield remembered


def tool_errors(rows):
    refused = False
    for row in rows:
        kind, data = row["type"], row["data"]
        if kind == "approval/decided":
            refused = data["outcome"] != "allowed-once"
        elif kind in ("tool/code-dispatch", "tool/ptc-dispatch") or (kind, row.get("surfaceOp")) == (
            "tool/result",
            "append",
        ):
            outcome = data.get("message", data)
            failed = outcome.get("isError") or any(block.get("isError") for block in outcome["content"])
            yield failed and not refused and not NOT_THE_TOOLS_FAULT.search(data.get("error", {}).get("code", ""))
            refused = False


def read(stored):
    """Some fields of the log's summary."""
    header, *rows = map(json.loads, text_of(stored).rstrip(b"\n").split(b"\n"))
    own = own_rows(header, rows)
    types = Counter(row["type"] for row in own)
    reports = [usage for usage in usages(own) if usage]
    ends = [row["data"] for row in own if row["type"] == "compaction/end"]
    shadowing = [row["data"] for row in own if row["type"] in ("compaction/summary", "compaction/prune")]
    return {
        "id": header["id"],
        "cwd": header.get("cwd"),
        "parent": header.get("parentSession"),
        "subagent": header.get("origin") == "subagent",
        "format": f"v{header['version']}",
        "events": sum(len(row["data"]["dt"]) + 1 if "seq0" in row else 1 for row in own),
        **{field: sum(types[kind] for kind in kinds) for field, kinds in COUNTED.items()},
        "tool_errors": sum(map(bool, tool_errors(own))),
        "tokens": {bucket: sum(usage.get(key, 0) for usage in reports) for bucket, key in BUCKETS.items()},
        "compaction": {
            "done": sum("error" not in end for end in ends),
            "failed": sum("error" in end for end in ends),
            "prunes": types["compaction/prune"],
            "shadowed_tokens": sum(data["shadowedTokenCount"] for data in shadowing),
        },
    }
