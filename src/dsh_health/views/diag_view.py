"""How a log is stored."""

import json

from dsh_health.base.language import say
from dsh_health.base.numbers import size
from dsh_health.formats.document import Block, Cell, Column, Heading, Item, Paragraph, Span, Table
from dsh_health.summary import Diagnostics, Provenance
from dsh_health.views import phrases

_PROVENANCE_SHOWN = 20


def diag_view(log: Diagnostics) -> list[Block]:
    state = Span(say("damaged", "有损坏"), "yellow") if log["damage"] else Span(say("no damage", "没有损坏"), "green")
    header: list[Block] = [
        Item(Span(key, "dim"), [value if isinstance(value, str) else json.dumps(value)])
        for key, value in log["header"].items()
    ]
    return [
        Heading([str(log["header"].get("id") or ""), "  ", state], level=1),
        Paragraph([Span(phrases.location(log["path"], log["member"]), "code"), *_warnings(log)]),
        *phrases.damage_section(log["damage"], most=None),
        Heading(say("Header", "头部")),
        *(header or [Paragraph([say("None.", "无。")])]),
        Heading(say("Storage", "存储")),
        *_storage(log),
        Heading(say("Events", "事件")),
        _event_types(log),
        *_provenance(log["provenance"]),
    ]


def _warnings(log: Diagnostics) -> list[Span]:
    lines = list(log["notes"])
    if types := phrases.listed(list(log["unknown_types"])):
        lines.append(
            say(
                f"DSH may refuse this log: it has unknown event types that are not marked ignorable ({types}).",
                f"DSH 可能拒绝打开此日志：其中有未标记 ignorable 的未知事件类型（{types}）。",
            )
        )
    return [Span(line, "yellow") for line in lines]


def _storage(log: Diagnostics) -> list[Item]:
    inherited = log["inherited_events"]
    from_parent = say(f" ({inherited:,} inherited)", f"（{inherited:,} 个继承而来）") if inherited else ""
    facts = {
        say("encoding", "编码"): log["encoding"] + (f", schema {log['schema']}" if "schema" in log else ""),
        say("stored", "存储大小"): size(log["stored_bytes"]),
        say("decoded", "解码大小"): size(log["decoded_bytes"]),
        say("frames", "帧"): f"{log['frames']:,}",
        say("rows", "行") if log["encoding"] == "sqlite" else say("lines", "行"): f"{log['lines']:,}",
        say("events", "事件"): f"{log['events']:,}{from_parent}",
    }
    return [Item(Span(name, "dim"), [value]) for name, value in facts.items()]


def _event_types(log: Diagnostics) -> Table:
    counts = sorted((log["event_types"] | log["unknown_types"]).items(), key=lambda item: (-item[1], item[0]))
    rows: list[list[Cell]] = [
        [Span(name, "yellow" if name in log["unknown_types"] else "plain"), f"{count:,}"] for name, count in counts
    ]
    return Table([Column(say("Type", "类型"), shrink_to=20), Column(say("Count", "数量"), right=True)], rows)


def _provenance(provenance: list[Provenance]) -> list[Block]:
    if not provenance:
        return []
    columns = [
        Column("Seq", right=True),
        Column(say("Type", "类型"), shrink_to=20),
        Column(say("Derives from", "来源 seq"), shrink_to=20),
    ]
    rows = [
        [str(event["seq"]), event["type"], ", ".join(phrases.seq_range(*span) for span in event["sources"])]
        for event in provenance[:_PROVENANCE_SHOWN]
    ]
    blocks: list[Block] = [Heading(say("Provenance", "来源关系")), Table(columns, rows)]
    if (more := len(provenance) - len(rows)) > 0:
        text = say(f"{more:,} more: --format json has them.", f"另有 {more:,} 条：见 --format json。")
        blocks.append(Paragraph([Span(text, "dim")]))
    return blocks
