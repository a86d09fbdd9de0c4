"""What a log says, by `json.loads` and nothing else."""

import json
import zipfile
from pathlib import Path

import zstandard


def rows_of(path, member=None):
    data = zipfile.ZipFile(path).read(member) if member else Path(path).read_bytes()
    if data[:1] != b"{":
        data = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read()
    return [json.loads(line) for line in data.split(b"\n") if line]


def blocks_text(blocks, kind="text"):
    texts = [
        blocks_text(b["content"]) if "content" in b else b["text"] for b in blocks if b["type"] in (kind, "tool-result")
    ]
    return "\n".join(texts)


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def value_text(value, is_top=False):
    if isinstance(value, str):
        return value
    if '"' not in compact(value):
        return compact(value)
    if isinstance(value, list):
        return "\n".join(map(value_text, value))
    texts = {key: value_text(member) for key, member in value.items()}
    return "\n".join(
        text if is_top and key == "command" else f"{key}:{chr(10) if chr(10) in text else ' '}{text}"
        for key, text in texts.items()
    )


def arguments_text(arguments):
    try:
        parsed = json.loads(arguments) if isinstance(arguments, str) else arguments
    except ValueError:
        return arguments
    return value_text(parsed, is_top=True) if isinstance(parsed, dict) else arguments


def said(rows):
    """(seq, kind, text) of prompts, notices, reasoning, replies, calls, results and summaries."""
    for row in rows:
        kind, data = row["type"], row.get("data")
        if isinstance(row.get("surfaceOp"), dict):
            continue
        if kind == "user/message":
            yield row["seq"], "prompt" if data["source"]["kind"] == "user" else "notice", blocks_text(data["content"])
        elif kind == "assistant/message":
            for name, block in (("reasoning", "reasoning"), ("reply", "text")):
                if any(b["type"] == block for b in data["message"]["content"]):
                    yield row["seq"], name, blocks_text(data["message"]["content"], block)
        elif kind == "tool/call" or kind.endswith("-dispatch-start"):
            yield row["seq"], "call", arguments_text(data["arguments"])
        elif kind == "tool/result" or kind.endswith("-dispatch"):
            yield row["seq"], "result", blocks_text(data.get("message", data)["content"])
        elif kind == "compaction/summary":
            yield row["seq"], "summary", blocks_text(data["summary"])


def own_from(rows):
    markers = [row["seq"] + 1 for row in rows if row["type"] == "session/end-seed" and row["data"].get("inherited")]
    return rows[0].get("seedLength") or (markers[-1] if rows[0].get("isSeeded") else 0)
