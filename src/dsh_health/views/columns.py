"""A session as one flat row, the same in CSV, Parquet and the Python API."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any, Literal

from dsh_health.summary import is_alarm, total_tokens
from dsh_health.views.phrases import alarm_kinds

Kind = Literal["text", "texts", "int", "ints", "float", "bool", "time"]
Columns = dict[str, tuple[Kind, Callable[[Any], object]]]


def fields(kind: Kind, *names: str) -> Columns:
    return {name: (kind, itemgetter(name)) for name in names}


def _within(part: str, name: str) -> Callable[[Any], object]:
    return lambda row: row[part] and row[part][name]


TOKEN_COLUMNS = {name: f"{name}_tokens" for name in ("input", "cache_read", "cache_write", "output")}

SPENDING: Columns = {
    **{column: ("int", _within("tokens", name)) for name, column in TOKEN_COLUMNS.items()},
    "total_tokens": ("int", lambda row: total_tokens(row["tokens"])),
    "cost": ("float", _within("cost", "amount")),
    "currency": ("text", _within("cost", "currency")),
}

COST_MARKS: Columns = {"cost_estimated": ("bool", _within("cost", "estimated")), **fields("int", "unmetered_requests")}

SESSION: Columns = {
    **fields("text", "id", "title"),
    **fields("int", "score"),
    "alarms": ("int", lambda session: sum(map(is_alarm, session["findings"]))),
    "alarm_kinds": ("texts", alarm_kinds),
    **fields("time", "created_at", "updated_at"),
    **fields("int", "active_ms", "turns", "steps", "tool_calls", "nested_calls"),
    **fields("int", "tool_errors", "nonzero_exits", "timeouts"),
    **SPENDING,
    **fields("texts", "models", "unpriced_models"),
    **fields("bool", "partial"),
    "damage": ("texts", lambda session: list(dict.fromkeys(loss["kind"] for loss in session["damage"]))),
    **fields("text", "cwd", "parent"),
    **fields("bool", "subagent"),
    **fields("text", "format", "path", "member", "label", "dsh_refuses"),
    **fields("texts", "providers"),
    **COST_MARKS,
}
