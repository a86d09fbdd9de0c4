"""How a log is stored."""

import json

from dsh_health.base.language import say
from dsh_health.base.numbers import size
from dsh_health.formats.document import Block, Cell, Column, Heading, Item, Paragraph, Span, Table
from dsh_health.summary import Diagnostics, Provenance
from dsh_health.views import phrases


def diag_view(log: Diagnostics, *, with_provenance: bool = False) -> list[Block]:
    header = [
        Item(Span(key, "dim"), [value if isinstance(value, str) else json.dumps(value)])
        for key, value in log["header"].items()
    ]
    notes = [Span(note, "yellow") for note in log["notes"]]
    return [
        Heading([log["id"], "  ", _state(log)], level=1),
        Paragraph([Span(phrases.location(log["path"], log["member"]), "code"), *_refusal(log), *notes]),
        *phrases.damage_section(log["damage"], most=None),
        *phrases.section(say("Header"), header),
        *phrases.section(say("Storage"), _storage(log)),
        *phrases.section(say("Events"), [_event_types(log)] if log["events"] else []),
        *(_provenance(log["provenance"]) if with_provenance else []),
    ]


def _state(log: Diagnostics) -> Span:
    if log["dsh_refuses"]:
        return Span(say("DSH refuses it"), "red")
    return Span(say("damaged"), "yellow") if log["damage"] else Span(say("no damage"), "green")


def _refusal(log: Diagnostics) -> list[Span]:
    if not (cause := log["dsh_refuses"]):
        return []
    session = [log["id"], "--root", log["path"]] if log["member"] else [log["path"]]
    return [Span(cause, "yellow"), phrases.shell_command("dsh-health", "repair", *session)]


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
        for event in provenance
    ]
    return [Heading(say("Provenance")), Table(columns, rows)]
