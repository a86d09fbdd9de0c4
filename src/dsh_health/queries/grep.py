"""The lines of all sessions that match a pattern.

The decoder's threads keep only the texts that hold a word which a match needs, and RE2 searches those. It searches
them as they were logged, so that one can ask where a credential went, and a line is taken from the whole masked text.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import accumulate, groupby, islice
from operator import itemgetter
from typing import NamedTuple, TypedDict, cast, get_args

from dsh_health._decoder import DamageKind, Sieve
from dsh_health.base.language import say
from dsh_health.base.masking import line_masker
from dsh_health.base.settings import Settings
from dsh_health.queries.grep_pattern import Pattern
from dsh_health.scanning.threads import finishing
from dsh_health.stores import Discovery, Log
from dsh_health.stores.decoding import Columns, Decoded
from dsh_health.stores.headers import id_from_path
from dsh_health.stores.log import log_of
from dsh_health.stores.passages import Kind
from dsh_health.stores.refusals import unreadable_in
from dsh_health.summary import Summary, Unreadable

PLACES: dict[str, tuple[Kind, ...]] = {
    "prompts": ("prompt",),
    "replies": ("reply", "reasoning"),
    "calls": ("call",),
    "results": ("result",),
    "other": ("notice", "summary", "failure", "end"),
}
_LOSSES = (DamageKind.CORRUPT_FRAME, DamageKind.BAD_LINE, DamageKind.BAD_ROW, DamageKind.SEQ_GAP)

Choose = Callable[[list[Summary]], list[Summary]]
"""A filter that goes by `cwd`, `created_ms` and `updated_ms`, which is all that a search learns of a session."""


class Match(TypedDict):
    id: str
    path: str
    member: str | None
    seq: int
    kind: Kind
    text: str  # the whole line, masked


class Search(TypedDict):
    schema: int
    matches: list[Match]  # the most recently updated session first, and each in its own order
    searched: int  # logs
    unreadable: list[Unreadable]
    notes: list[str]


class _Searched(NamedTuple):
    log: Log
    id: str
    created_ms: int | None
    updated_ms: int
    is_damaged: bool
    matches: list[Match]


class Query(NamedTuple):
    pattern: Pattern
    kinds: Collection[Kind] = get_args(Kind)
    first_only: bool = False  # of each session
    choose: Choose = list


def kinds_in(listings: Iterable[str]) -> list[Kind]:
    """Each listing has places with commas between them. With none, all are searched."""
    places = [place.strip() for listing in listings for place in listing.split(",")]
    if unknown := [place for place in places if place not in PLACES]:
        raise ValueError(say("{place!r} is none of {places}.", place=unknown[0], places=", ".join(PLACES)))
    return [kind for place in places or PLACES for kind in PLACES[place]]


def search(found: Discovery, query: Query, settings: Settings) -> Search:
    unreadable = list(found.unreadable)
    sessions: list[_Searched] = []
    with finishing(found.logs, partial(_search_batch, query), keep=Sieve(query.pattern.needles)) as batches:
        try:
            for searched, failures in batches:
                sessions += searched
                unreadable += failures.values()
        except BaseException:
            query.pattern.is_cancelled = True
            raise
    notes = list(found.notes)
    if damaged := sorted(session.id for session in sessions if session.is_damaged):
        notes.append(
            say(
                "Damage hides a part of {count:log(s)}, such as {example}; the rest was searched.",
                count=len(damaged),
                example=damaged[0],
            )
        )
    matching = sorted(_without_copies(sessions, settings), key=lambda s: (-s.updated_ms, s.id, s.log.label))
    return {
        "schema": 1,
        "matches": [match for session in matching for match in session.matches],
        "searched": len(sessions),
        "unreadable": sorted(unreadable, key=itemgetter("path")),
        "notes": notes,
    }


def _search_batch(query: Query, batch: Decoded) -> tuple[list[_Searched], dict[Log, Unreadable]]:
    columns, unreadable = batch.columns, unreadable_in(batch)
    ids, own_from = columns.column("sessions", "id"), columns.column("sessions", "own_from")
    damage = zip(columns.column("damage", "session"), columns.column("damage", "kind"), strict=True)
    damaged = {session for session, kind in damage if kind in _LOSSES}
    owners, seqs, kinds, texts = (columns.column("passages", name) for name in ("session", "seq", "kind", "text"))
    wanted = {number: kind for number in set(kinds) if (kind := cast(Kind, columns.text(number))) in query.kinds}
    searched = []
    for session, created, updated in _chosen(columns, query.choose):
        if (log := batch.logs[session]) in unreadable:
            continue
        id, member = columns.text(ids[session]) or id_from_path(log), log.member if log.kind == "zip" else None
        rows = [
            row
            for row in range(bisect_left(owners, session), bisect_right(owners, session))
            if kinds[row] in wanted and seqs[row] >= own_from[session]
        ]
        lines = _matching_lines([columns.encoded(texts[row]) for row in rows], query.pattern) if rows else iter(())
        matches: list[Match] = [
            {"id": id, "path": log.path, "member": member, "seq": seqs[row], "kind": wanted[kinds[row]], "text": line}
            for at, line in islice(lines, 1 if query.first_only else None)
            for row in [rows[at]]
        ]
        searched.append(_Searched(log, id, created, updated or 0, session in damaged, matches))
    return searched, unreadable


def _chosen(columns: Columns, choose: Choose) -> list[tuple[int, int | None, int | None]]:
    """The row of each session that passes the filter, and when it was created and updated."""
    facts = zip(*(columns.column("sessions", name) for name in ("cwd", "created", "updated")), strict=True)
    outlines = [
        {"cwd": columns.text(cwd), "created_ms": _time(created), "updated_ms": _time(updated), "row": row}
        for row, (cwd, created, updated) in enumerate(facts)
    ]
    return list(map(itemgetter("row", "created_ms", "updated_ms"), choose(cast(list[Summary], outlines))))


def _time(value: int) -> int | None:
    return value if value >= 0 else None


def _matching_lines(texts: list[bytes], pattern: Pattern) -> Iterator[tuple[int, str]]:
    """Each masked line, behind the position of its text. One search of all texts saves a call of RE2 for each."""
    joined = b"\n".join(texts)
    starts = [0, *accumulate(len(text) + 1 for text in texts)]
    for position, offsets in groupby(pattern.lines_in(joined), lambda offset: bisect_right(starts, offset) - 1):
        masked = line_masker(texts[position].decode(errors="replace"))
        line, counted_to = 0, starts[position]
        for offset in offsets:
            line, counted_to = line + joined.count(b"\n", counted_to, offset), offset
            yield position, masked(line).removesuffix("\r")


def _without_copies(sessions: list[_Searched], settings: Settings) -> list[_Searched]:
    """Those with a match. Of several logs of one session, a scan tells which count."""
    logs_of = Counter((session.id, session.created_ms) for session in sessions)
    matching = [session for session in sessions if session.matches]
    doubtful = {
        key for session in matching if session.created_ms and logs_of[key := (session.id, session.created_ms)] > 1
    }
    if not doubtful:
        return matching
    from dsh_health.scanning.scan import scan

    copies = [session.log for session in sessions if (session.id, session.created_ms) in doubtful]
    kept = {log_of(summary).label for summary in scan(Discovery(copies, [], []), settings, cache=False).sessions}
    return [s for s in matching if (s.id, s.created_ms) not in doubtful or s.log.label in kept]
