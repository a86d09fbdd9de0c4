"""How a log is stored."""

import json

from dsh_health.base.language import say
from dsh_health.base.numbers import size
from dsh_health.formats.document import Block, Cell, Column, Heading, Item, Paragraph, Span, Table
from dsh_health.summary import Diagnostics, Provenance
from dsh_health.views import phrases

_PROVENANCE_SHOWN = 20


def diag_view(log: Diagnostics) -> list[Block]:
    state = Span(say("damaged"), "yellow") if log["damage"] else Span(say("no damage"), "green")
    header: list[Block] = [
        Item(Span(key, "dim"), [value if isinstance(value, str) else json.dumps(value)])
        for key, value in log["header"].items()
    ]
    return [
        Heading([str(log["header"].get("id") or ""), "  ", state], level=1),
        Paragraph([Span(phrases.location(log["path"], log["member"]), "code"), *_warnings(log)]),
        *phrases.damage_section(log["damage"], most=None),
        Heading(say("Header")),
        *(header or [Paragraph([say("None.")])]),
        Heading(say("Storage")),
        *_storage(log),
        Heading(say("Events")),
        _event_types(log),
        *_provenance(log["provenance"]),
    ]


def _warnings(log: Diagnostics) -> list[Span]:
    lines = list(log["notes"])
    if types := phrases.listed(list(log["unknown_types"])):
        lines.append(
            say(
                "DSH may refuse this log: it has unknown event types that are not marked ignorable ({types}).",
                types=types,
            )
        )
    return [Span(line, "yellow") for line in lines]


def _storage(log: Diagnostics) -> list[Item]:
    inherited = log["inherited_events"]
    from_parent = say(" ({inherited:,} inherited)", inherited=inherited) if inherited else ""
    facts = {
        say("encoding"): log["encoding"] + (f", schema {log['schema']}" if "schema" in log else ""),
        say("stored"): size(log["stored_bytes"]),
        say("decoded"): size(log["decoded_bytes"]),
        say("frames"): f"{log['frames']:,}",
        say("rows") if log["encoding"] == "sqlite" else say("lines"): f"{log['lines']:,}",
        say("events"): f"{log['events']:,}{from_parent}",
    }
    return [Item(Span(name, "dim"), [value]) for name, value in facts.items()]


def _event_types(log: Diagnostics) -> Table:
    counts = sorted((log["event_types"] | log["unknown_types"]).items(), key=lambda item: (-item[1], item[0]))
    rows: list[list[Cell]] = [
        [Span(name, "yellow" if name in log["unknown_types"] else "plain"), f"{count:,}"] for name, count in counts
    ]
    return Table([Column(say("Type"), shrink_to=20), Column(say("Count"), right=True)], rows)


def _provenance(provenance: list[Provenance]) -> list[Block]:
    if not provenance:
        return []
    columns = [
        Column("Seq", right=True),
        Column(say("Type"), shrink_to=20),
        Column(say("Derives from"), shrink_to=20),
    ]
    rows = [
        [str(event["seq"]), event["type"], ", ".join(phrases.seq_range(*span) for span in event["sources"])]
        for event in provenance[:_PROVENANCE_SHOWN]
    ]
    blocks: list[Block] = [Heading(say("Provenance")), Table(columns, rows)]
    if (more := len(provenance) - len(rows)) > 0:
        text = say("{more:,} more: --format json has them.", more=more)
        blocks.append(Paragraph([Span(text, "dim")]))
    return blocks
