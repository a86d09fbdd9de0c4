"""What a log has lost, and what else a reader should know about it, in words."""

import numpy as np

from dsh_health._decoder import DamageKind, Purpose
from dsh_health.base.language import counted, say
from dsh_health.summary import Damage
from dsh_health.tables import NONE, Tables

LATEST_FORMAT = 4


def damage_of(tables: Tables) -> dict[int, list[Damage]]:
    """By row of the sessions table."""
    table = tables.damage
    columns = (table.session, table.kind, table.offset, table.size, table.first_seq, table.last_seq, table.count)
    found: dict[int, list[Damage]] = {}
    for session, kind, offset, size, first, last, count in zip(*(column.tolist() for column in columns), strict=True):
        name, message = _describe(DamageKind(kind), size, first, count)
        found.setdefault(session, []).append(
            {
                "kind": name,
                "offset": None if offset == NONE else offset,
                "lost_seqs": None if last == NONE else [first, last],
                "message": message,
            }
        )
    return found


def _describe(kind: DamageKind, size: int, first_seq: int, count: int) -> tuple[str, str]:
    skipped = say(f"; {counted(size, 'byte')} skipped.", f"；跳过了 {size:,} 字节。") if size > 0 else say(".", "。")
    match kind:
        case DamageKind.TORN_TAIL:
            return "torn-tail", say(
                f"The last write is cut short, as is normal while DSH runs; seqs from {first_seq} on are missing.",
                f"最后一次写入不完整（DSH 运行期间属正常现象）；缺少 seq {first_seq} 及之后的事件。",
            )
        case DamageKind.CORRUPT_FRAME:
            return "corrupt-frame", say("These bytes are no valid zstd frame", "这些字节不是有效的 zstd 帧") + skipped
        case DamageKind.UNVERIFIED_FRAME:
            return "unverified", say(
                "A very large frame fails its check. Its events are kept, but any of them may be wrong.",
                "一个很大的帧未通过校验。其中的事件已保留，但都可能有误。",
            )
        case DamageKind.BAD_LINE:
            return "bad-line", say("This text is not an event", "这段文本不是事件") + skipped
        case DamageKind.BAD_ROW:
            return "bad-row", say("Rows of the database cannot be read.", "数据库中有些行无法读取。")
        case DamageKind.BAD_FIELD:
            where = say("the header", "会话头") if first_seq == NONE else f"seq {first_seq}"
            return "bad-field", say(
                f"A field of the wrong type counts as absent in {counted(count, 'event')}, first in {where}.",
                f"{count:,} 个事件中有类型错误的字段，已按缺失处理，最早见于 {where}。",
            )
        case DamageKind.NO_HEADER:
            return "no-header", say(
                "The header is missing, so the id is taken from the path.", "缺少会话头，id 取自路径。"
            )
        case DamageKind.SEQ_GAP:
            return "seq-gap", say("Events are missing here.", "此处缺少事件。")
        case DamageKind.SEQ_REWIND:
            return "seq-rewind", say(
                "These seqs were written again; only the later copy counts.", "这些 seq 被重复写入；只计入较晚的一份。"
            )


def notes_of(tables: Tables) -> dict[int, list[str]]:
    sessions, requests = tables.sessions, tables.requests
    notes: dict[int, list[str]] = {}
    for row in np.flatnonzero(sessions.version > LATEST_FORMAT).tolist():
        notes[row] = [
            say(
                f"Format v{sessions.version[row]} is newer than this release knows; it was read as v{LATEST_FORMAT}.",
                f"格式 v{sessions.version[row]} 比本版本已知的更新；已按 v{LATEST_FORMAT} 读取。",
            )
        ]
    unreported = tables.count(
        requests.session, (requests.has_usage == 0) & (requests.purpose != Purpose.FAILED_ATTEMPT.value)
    )
    for row in np.flatnonzero(unreported).tolist():
        count = int(unreported[row])
        notes.setdefault(row, []).append(
            say(
                f"The provider reported no usage for {counted(count, 'request')}, so tokens and cost are too low.",
                f"服务商没有上报 {count:,} 次请求的用量，因此 token 和费用偏低。",
            )
        )
    return notes
