"""What a log has lost, and what else a reader should know about it. Messages are worded after the cache."""

from typing import Any

import numpy as np

from dsh_health._decoder import DamageKind, Purpose
from dsh_health.base.language import Message, defer, unworded
from dsh_health.summary import Damage
from dsh_health.tables import NONE, Floats, Tables

LATEST_FORMAT = 4
# The shortest loop has three steps. A smaller loss hides none.
FEWEST_STEPS = 3
FEWEST_EVENTS = 15
FEWEST_BYTES = 2000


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
                "message": unworded(message),
            }
        )
    return found


def _describe(kind: DamageKind, size: int, first_seq: int, count: int) -> tuple[str, Message]:
    skipped = defer("; {size:byte(s)} skipped.", size=size) if size > 0 else defer(".")
    match kind:
        case DamageKind.TORN_TAIL:
            return "torn-tail", defer(
                "The last write is cut short, as is normal while DSH runs; seqs from {first_seq} on are missing.",
                first_seq=first_seq,
            )
        case DamageKind.CORRUPT_FRAME:
            return "corrupt-frame", [defer("These bytes are no valid zstd frame"), skipped]
        case DamageKind.UNVERIFIED_FRAME:
            return "unverified", defer(
                "A very large frame fails its check. Its events are kept, but any of them may be wrong."
            )
        case DamageKind.BAD_LINE:
            return "bad-line", [defer("This text is not an event"), skipped]
        case DamageKind.BAD_ROW:
            return "bad-row", defer("Rows of the database cannot be read.")
        case DamageKind.BAD_FIELD:
            where = defer("the header") if first_seq == NONE else f"seq {first_seq}"
            return "bad-field", defer(
                "A field of the wrong type counts as absent in {count:event(s)}, first in {where}.",
                count=count,
                where=where,
            )
        case DamageKind.NO_HEADER:
            return "no-header", defer("The header is missing, so the id is taken from the path.")
        case DamageKind.SEQ_GAP:
            return "seq-gap", defer("Events are missing here.")
        case DamageKind.SEQ_REWIND:
            return "seq-rewind", defer(
                "These seqs were written again; the later copy is judged, and every request is billed once."
            )


def unjudged_shares(tables: Tables) -> Floats:
    """Of each session, the part that no detector saw: by seqs where they are known, else by bytes or by requests."""
    sessions, damage, requests = tables.sessions, tables.damage, tables.requests
    has_seqs = (damage.last_seq != NONE) & (damage.kind != DamageKind.SEQ_REWIND.value)
    seqs = tables.count(damage.session, (damage.last_seq - damage.first_seq + 1) * has_seqs)
    is_at_end = (damage.last_seq == NONE) & (damage.first_seq != NONE)
    skipped = tables.count(damage.session, damage.size.clip(min=0) * is_at_end)
    dead = tables.count(requests.session, requests.purpose == Purpose.DEAD_BRANCH.value)
    judged = (
        (1 - seqs * (seqs >= FEWEST_EVENTS) / (seqs + sessions.events).clip(min=1))
        * (1 - skipped * (skipped >= FEWEST_BYTES) / sessions.stored_bytes.clip(min=1))
        * (1 - dead * (dead >= FEWEST_STEPS) / (dead + sessions.steps).clip(min=1))
    )
    shares: Floats = (1 - judged).clip(0, 1).round(3)
    return shares


def notes_of(tables: Tables) -> dict[int, list[Any]]:
    sessions, requests = tables.sessions, tables.requests
    notes: dict[int, list[Any]] = {}
    for row in np.flatnonzero(sessions.version > LATEST_FORMAT).tolist():
        notes[row] = [
            defer(
                "Format v{version} is newer than this release knows; it was read as v{latest_format}.",
                version=int(sessions.version[row]),
                latest_format=LATEST_FORMAT,
            )
        ]
    unreported = tables.count(
        requests.session, (requests.has_usage == 0) & (requests.purpose != Purpose.FAILED_ATTEMPT.value)
    )
    for row in np.flatnonzero(unreported).tolist():
        count = int(unreported[row])
        notes.setdefault(row, []).append(
            defer("The provider reported no usage for {count:request(s)}, so tokens and cost are too low.", count=count)
        )
    return notes
