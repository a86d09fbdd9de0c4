"""The fields around an event's data."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

from dsh_health.repairing.payloads import PAYLOADS, SURFACE_TYPES
from dsh_health.repairing.rows import Json
from dsh_health.repairing.shapes import Shape, fits, is_anything, is_count, is_integer, is_name, is_text, or_else

_PACKED_ROW: Shape = {"type": is_text, "seq0": is_count, "time0": is_integer}
_PACKED_DATA: Shape = {"turn step index": is_count, "dt": [is_integer]}
_PACKED = {
    "text-chunks": _PACKED_ROW | {"data": _PACKED_DATA | {"texts": [is_text]}},
    "reasoning-chunks": _PACKED_ROW | {"data": _PACKED_DATA | {"texts": [is_text]}},
    "tool-call-chunks": _PACKED_ROW | {"data": _PACKED_DATA | {"id": is_name, "name?": is_text, "args": [is_text]}},
}
_FIELDS = {"type seq time": is_anything, "ignorable?": (True,)}
_LOG_EVENT = _FIELDS | {"data": is_anything}
_OTHER_EVENT = _LOG_EVENT | {"surfaceOp? sourceEventSeqs?": is_anything}


def replaced_range(version: int) -> tuple[str, str]:
    """The names of a replacement's bounds."""
    return ("startSeq", "endSeq") if version >= 3 else ("start", "end")


def is_packed(row: Json, version: int) -> bool:
    return version < 2 and row["type"] in _PACKED


def span_of(row: Json, version: int) -> int:
    """How many seqs a row covers."""
    data = row.get("data")
    members = data.get("texts", data.get("args")) if is_packed(row, version) and isinstance(data, dict) else None
    return max(1, len(members)) if isinstance(members, list) else 1


def is_sound_run(row: Json) -> bool:
    """Of a packed row."""
    return fits(row, _PACKED[row["type"]]) and len(row["data"]["dt"]) + 1 == len(
        row["data"].get("texts", row["data"].get("args"))
    )


@lru_cache(maxsize=256)
def envelope_of(event_type: str, version: int) -> Shape:
    if event_type not in PAYLOADS[version] or event_type == "assistant/chunk":
        return _OTHER_EVENT
    if event_type not in SURFACE_TYPES:
        return _LOG_EVENT
    if event_type == "assistant/message":  # from v2 on it cites nothing, and so can replace nothing
        cited = {"sourceEventSeqs?": is_anything} if version < 2 else {}
        return _LOG_EVENT | {"surfaceOp": or_else(("append",), "append")} | cited
    replacement = {"op": ("replace",), " ".join(replaced_range(version)): is_count}
    return _LOG_EVENT | {
        "surfaceOp": or_else(lambda op: op == "append" or fits(op, replacement), "append"),
        "sourceEventSeqs?": bool,
    }


def is_decodable(row: Json, version: int) -> bool:
    """A row that is not is a bad row to DSH, and may pass for a torn tail. What else is wrong with one never passes."""
    if is_packed(row, version):
        return is_sound_run(row)
    if "sourceEventSeqs" in row and cited_ranges(row["sourceEventSeqs"], row["seq"]) is None:
        return False
    shape = envelope_of(row["type"], version) if version == 3 else _OTHER_EVENT
    return version < 2 or (is_integer(row.get("time")) and fits(dict(row), shape))


def cited_ranges(stored: Any, seq: int) -> list[range] | None:
    """None unless `stored` is a well-formed `sourceEventSeqs`: distinct earlier seqs, ascending if it has ranges."""
    if not isinstance(stored, list):
        return None
    pairs = [item if isinstance(item, list) else [item, item] for item in stored]
    if not all(len(pair) == 2 and all(map(is_count, pair)) and pair[0] <= pair[1] < seq for pair in pairs):
        return None
    ordered = pairs if any(isinstance(item, list) for item in stored) else sorted(pairs)
    if any(before[1] >= after[0] for before, after in pairwise(ordered)):
        return None
    return [range(first, last + 1) for first, last in pairs]
