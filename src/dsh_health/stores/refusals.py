"""Why a log could not be read, in words."""

from dsh_health._decoder import MAX_LINE_BYTES, MAX_NESTING, MAX_WINDOW_BYTES, Refusal, Refused
from dsh_health.base.language import say
from dsh_health.stores.log import Log, unreadable
from dsh_health.summary import Unreadable


def failed(log: Log, error: Exception) -> Unreadable:
    if isinstance(error, MemoryError):
        return {"path": log.label, "error": say("there is not enough memory to read it", "内存不足，无法读取")}
    if not isinstance(error, Refused):
        return unreadable(log.label, error)
    reason, offset = error.args
    where = say(f" (at byte {offset:,})", f"（第 {offset:,} 字节）") if offset > 0 else ""
    return {"path": log.label, "error": _reasons()[Refusal(reason)] + where}


def nothing_readable(log: Log) -> Unreadable:
    if log.size == 0:
        cause = say("the file is empty", "文件是空的")
    elif log.label.endswith(".gz"):
        cause = say("gzip is not a DSH encoding; decompress it first", "gzip 不是 DSH 的编码；请先解压")
    else:
        cause = say(
            "no session header and no event can be read: it is not a DSH log, or damaged throughout",
            "读不出会话头和任何事件：它不是 DSH 日志，或者已完全损坏",
        )
    return {"path": log.label, "error": cause}


def _reasons() -> dict[Refusal, str]:
    line, window = MAX_LINE_BYTES >> 20, MAX_WINDOW_BYTES >> 20
    return {
        Refusal.LONG_LINE: say(f"a line is longer than the limit of {line} MiB", f"有一行超过了 {line} MiB 的上限"),
        Refusal.DEEP_NESTING: say(
            f"JSON nesting is deeper than the limit of {MAX_NESTING:,} levels",
            f"JSON 嵌套超过了 {MAX_NESTING:,} 层的上限",
        ),
        Refusal.LARGE_WINDOW: say(
            f"a zstd frame needs a window past the limit of {window} MiB; compress it again without --long",
            f"有一个 zstd 帧需要的窗口超过了 {window} MiB 的上限；请不带 --long 重新压缩",
        ),
        Refusal.EXPANSION: say(
            "it expands past the limit, to far more than any log of its size holds",
            "解压后超过了上限，远多于同样大小的日志所能容纳的内容",
        ),
        Refusal.SECOND_SESSION: say(
            "a second session begins in this file; give each its own file",
            "文件中出现了第二个会话；请把每个会话存成单独的文件",
        ),
        Refusal.JSON_ARRAY: say(
            "it is a JSON array, and a log has one event a line; convert it with jq -c '.[]'",
            "这是 JSON 数组，而日志是每行一个事件；请用 jq -c '.[]' 转换",
        ),
        Refusal.UTF16: say(
            "it is UTF-16 text, as PowerShell's > writes; save it as UTF-8",
            "这是 UTF-16 文本（PowerShell 的 > 会这样写）；请另存为 UTF-8",
        ),
    }
