"""Why a log could not be read, in words."""

from dsh_health._decoder import MAX_LINE_BYTES, MAX_NESTING, MAX_WINDOW_BYTES, Refusal, Refused
from dsh_health.base.language import say
from dsh_health.stores.decoding import Decoded
from dsh_health.stores.log import Log, unreadable
from dsh_health.summary import Unreadable


def unreadable_in(decoded: Decoded) -> dict[Log, Unreadable]:
    signs = (decoded.columns.column("sessions", name) for name in ("has_header", "events", "inherited_events"))
    empty = {log: nothing_readable(log) for log, *found in zip(decoded.logs, *signs, strict=True) if not any(found)}
    return empty | {log: failed(log, error) for log, error in decoded.failures.items()}


def failed(log: Log, error: Exception) -> Unreadable:
    if isinstance(error, MemoryError):
        return {"path": log.label, "error": say("there is not enough memory to read it")}
    if not isinstance(error, Refused):
        return unreadable(log.label, error)
    reason, offset = error.args
    where = say(" (at byte {offset:,})", offset=offset) if offset > 0 else ""
    return {"path": log.label, "error": _reasons()[Refusal(reason)] + where}


def nothing_readable(log: Log) -> Unreadable:
    if log.size == 0:
        cause = say("the file is empty")
    elif log.label.endswith(".gz"):
        cause = say("gzip is not a DSH encoding; decompress it first")
    else:
        cause = say("no session header and no event can be read: it is not a DSH log, or damaged throughout")
    return {"path": log.label, "error": cause}


def _reasons() -> dict[Refusal, str]:
    line, window = MAX_LINE_BYTES >> 20, MAX_WINDOW_BYTES >> 20
    return {
        Refusal.LONG_LINE: say("a line is longer than the limit of {line} MiB", line=line),
        Refusal.DEEP_NESTING: say(
            "JSON nesting is deeper than the limit of {max_nesting:,} levels", max_nesting=MAX_NESTING
        ),
        Refusal.LARGE_WINDOW: say(
            "a zstd frame needs a window past the limit of {window} MiB; compress it again without --long",
            window=window,
        ),
        Refusal.EXPANSION: say("it expands past the limit, to far more than any log of its size holds"),
        Refusal.SECOND_SESSION: say("a second session begins in this file; give each its own file"),
        Refusal.JSON_ARRAY: say("it is a JSON array, and a log has one event a line; convert it with jq -c '.[]'"),
        Refusal.UTF16: say("it is UTF-16 text, as PowerShell's > writes; save it as UTF-8"),
    }
