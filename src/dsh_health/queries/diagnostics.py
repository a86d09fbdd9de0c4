"""How one log is stored."""

from collections import Counter
from itertools import groupby
from operator import itemgetter

from dsh_health._decoder import KEEP_STRUCTURE, Encoding
from dsh_health.arrays import Groups
from dsh_health.base.errors import HealthError
from dsh_health.base.language import say, word
from dsh_health.detectors.wording import worded_damage
from dsh_health.diagnose.damage import damage_of, notes_of
from dsh_health.repairing.examination import dsh_refusal
from dsh_health.scanning.lookup import Located
from dsh_health.scanning.threads import decoding
from dsh_health.stores.headers import id_from_path
from dsh_health.stores.refusals import unreadable_in
from dsh_health.summary import Diagnostics, Provenance
from dsh_health.tables import NONE, Ints, Tables


def diagnostics(located: Located) -> Diagnostics:
    log = located.log
    with decoding([log], keep=KEEP_STRUCTURE) as batches:
        (decoded,) = batches
    if unreadable := unreadable_in(decoded).get(log):
        raise HealthError(f"{unreadable['path']}: {unreadable['error']}")
    tables = Tables(decoded.columns)
    session, events = tables.sessions, tables.events
    refusal, unread = dsh_refusal(located)
    found: Diagnostics = {
        "id": tables.text(int(session.id[0])) or id_from_path(log),
        "path": log.path,
        "member": log.member if log.kind == "zip" else None,
        "encoding": "sqlite" if log.kind == "sqlite" else "zstd" if session.encoding[0] == Encoding.ZSTD else "plain",
        "header": _header(tables),
        "stored_bytes": int(session.stored_bytes[0]),
        "decoded_bytes": int(session.decoded_bytes[0]),
        "frames": int(session.frames[0]),
        "lines": int(session.lines[0]),
        "events": int(session.events[0] + session.inherited_events[0]),
        "inherited_events": int(session.inherited_events[0]),
        "event_types": _count_types(tables, events.span),
        "unknown_types": _count_types(tables, events.span * events.is_unknown),
        "provenance": _provenance(tables),
        "damage": worded_damage(damage_of(tables).get(0, [])),
        "notes": list(map(word, notes_of(tables).get(0, []))),
        "dsh_refuses": refusal,
    }
    if unread:
        found["notes"].append(
            say(
                "DSH opens this log, but drops {count:sound event(s)} as a torn tail. `repair` saves them.",
                count=unread,
            )
        )
    if log.kind == "sqlite":
        from dsh_health.stores.database import open_store

        with open_store(log.path) as database:
            found["schema"] = database.pragma("user_version")
    return found


def _header(tables: Tables) -> dict[str, str | int | bool | None]:
    session = tables.sessions
    texts = {"id": session.id, "cwd": session.cwd, "parentSession": session.parent, "agentPreset": session.preset}
    numbers = {
        "version": session.version,
        "createdAt": session.created,
        "seedLength": session.seed_length,
        "delegationDepth": session.depth,
    }
    header: dict[str, str | int | bool | None] = {name: tables.text(int(column[0])) for name, column in texts.items()}
    header |= {name: int(column[0]) for name, column in numbers.items() if column[0] != NONE}
    header |= {"isSeeded": True if session.seeded[0] else None, "origin": "subagent" if session.subagent[0] else None}
    return {name: value for name, value in header.items() if value is not None}


def _count_types(tables: Tables, weights: Ints) -> dict[str, int]:
    groups = Groups(tables.events.type)
    counts: Counter[str] = Counter()
    for name, count in zip(
        tables.labels(tables.events.type[groups.first_rows], ""), groups.totals(weights).tolist(), strict=True
    ):
        counts[name] += count
    return {name: count for name, count in counts.most_common() if count}


def _provenance(tables: Tables) -> list[Provenance]:
    sources = tables.sources
    rows = zip(
        sources.seq.tolist(),
        tables.labels(sources.type, ""),
        sources.first.tolist(),
        sources.last.tolist(),
        strict=True,
    )
    return [
        {"seq": seq, "type": name, "sources": [[first, last] for _, _, first, last in ranges]}
        for (seq, name), ranges in groupby(rows, itemgetter(0, 1))
    ]
