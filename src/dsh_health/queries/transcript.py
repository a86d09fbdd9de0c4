"""A session, or a stretch of it, as a transcript with its findings."""

from bisect import bisect_left, bisect_right
from contextlib import suppress
from typing import NamedTuple, TypedDict

from dsh_health._decoder import DamageKind, Sieve
from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.settings import Settings
from dsh_health.scanning.scan import only_session, remembered, scan
from dsh_health.stores import Discovery, Log
from dsh_health.stores.decoding import LOG_FAILURES, decode
from dsh_health.stores.headers import id_from_path
from dsh_health.stores.passages import Passage, passages_of, readable
from dsh_health.stores.seeking import Stretch, Window, window_around
from dsh_health.summary import LOOP_KINDS, Cost, Finding, Summary

EVENTS_PER_STRIDE = 10  # a low guess
FOLD_CHARS = 2400
FOLD_LINES = 24


class Transcript(TypedDict):
    schema: int
    id: str
    path: str
    member: str | None
    title: str | None
    cwd: str | None
    parent: str | None
    score: int | None  # None when the log was not diagnosed
    cost: Cost | None
    findings: list[Finding]  # those that bear on these events
    gaps: list[list[int]]  # the first and last of each run of seqs that damage has cost
    notes: list[str]
    folded: int  # how many texts lack their middle
    events: list[Passage]


class Folds(NamedTuple):
    head: str
    middle: str
    tail: str

    def gist(self) -> str:
        """What the middle holds."""
        if lines := self.middle.strip("\n").count("\n"):
            return say("… {count:more line(s)} …", count=lines + 1)
        return say("… {count:more character(s)} …", count=len(self.middle))


def folds_of(text: str, most_chars: int = FOLD_CHARS, most_lines: int = FOLD_LINES) -> Folds:
    """A long text keeps its start and its end, where a failure is. The middle is empty unless it is worth hiding."""
    if len(text) <= most_chars and text.count("\n") < most_lines:
        return Folds(text, "", "")
    head = "\n".join(text[: most_chars // 2].split("\n")[: most_lines // 2])
    tail = "\n".join(text[-(most_chars // 3) :].split("\n")[-(most_lines // 3) :])
    return Folds(head, text[len(head) : len(text) - len(tail)], tail)


def fold(text: str, most_chars: int = FOLD_CHARS, most_lines: int = FOLD_LINES) -> str:
    folds = folds_of(text, most_chars, most_lines)
    return f"{folds.head}\n{folds.gist()}\n{folds.tail}" if folds.middle else text


def stretch_of(seqs: tuple[int, int] | None, turn: int | None) -> Stretch | None:
    return Stretch("seq", *seqs) if seqs else None if turn is None else Stretch("turn", turn, turn)


def transcript(
    log: Log,
    settings: Settings,
    stretch: Stretch | None = None,
    *,
    context: int = 0,
    full: bool = False,
    cache: bool = True,
    summary: Summary | None = None,
) -> Transcript:
    """`context` adds so many events with text on either side of `stretch`. `summary` spares the diagnosis."""
    notes: list[str] = []
    seeks = stretch is not None and log.is_large
    window, rows = _read(log, stretch, context, seeks)
    columns = window.columns
    events = list(passages_of(columns, rows))
    if stretch and not any(stretch.first <= (e[stretch.field] or 0) <= stretch.last for e in events):
        notes.append(say("Nothing is said there. These are the nearest events with text."))
    long = [] if full else [event for event in events if folds_of(event["text"]).middle]
    for event in long:
        event["text"] = fold(event["text"])

    if summary is None:
        summary = _diagnose(log, settings) if not seeks else remembered(log, settings) if cache else None
    if summary is None:
        notes.append(say("Findings are not marked: this log is large, and was not read whole. Run `report` first."))
    else:
        notes += [damage["message"] for damage in summary["damage"]]
    shown = [event["seq"] for event in events] + ([*stretch[1:]] if stretch and stretch.field == "seq" else [])
    span = (min(shown), max(shown)) if stretch and shown else None
    id, title, cwd, parent = (columns.column("sessions", name)[0] for name in ("id", "title", "cwd", "parent"))
    return {
        "schema": 1,
        "id": columns.text(id) or id_from_path(log),
        "path": log.path,
        "member": log.member if log.kind == "zip" else None,
        "title": summary["title"] if summary else columns.excerpt(title, whole=True) or None,
        "cwd": columns.text(cwd),
        "parent": columns.text(parent),
        "score": summary["score"] if summary else None,
        "cost": summary["cost"] if summary else None,
        "findings": [finding for finding in summary["findings"] if _bears_on(finding, span)] if summary else [],
        "gaps": _gaps(window, span),
        "notes": notes,
        "folded": len(long),
        "events": events,
    }


def _diagnose(log: Log, settings: Settings) -> Summary:
    return only_session(scan(Discovery([log], [], []), settings, cache=False))


def _read(log: Log, stretch: Stretch | None, context: int, seeks: bool) -> tuple[Window, slice]:
    if stretch and seeks:
        with suppress(*LOG_FAILURES):  # the whole reading meets it too, and explains it
            window = window_around(log, stretch, 1 + context // EVENTS_PER_STRIDE)
            if window and (rows := _rows_of(window, stretch, context)):
                return window, rows
    window = Window(readable(decode([log], keep=Sieve())))
    return window, (stretch and _rows_of(window, stretch, context)) or slice(None)


def _rows_of(window: Window, stretch: Stretch, context: int) -> slice | None:
    """None when the window may lack some of them."""
    seqs = window.columns.column("passages", "seq")
    values = window.columns.column("passages", stretch.field)
    start = bisect_left(seqs, window.first_seq)
    chosen = [seqs[row] for row in range(start, len(seqs)) if stretch.first <= values[row] <= stretch.last]
    events = list(dict.fromkeys(seqs[start:]))
    if chosen:
        first, end = bisect_left(events, chosen[0]) - context, bisect_right(events, chosen[-1]) + context
    else:
        (last_seq,) = window.columns.column("sessions", "last_seq")
        if stretch.field == "turn":
            raise HealthError(say("Nothing is said in turn {turn} of this session.", turn=stretch.first))
        if stretch.first > last_seq and window.reaches_end:
            raise HealthError(say("This session ends at seq {seq}.", seq=max(0, last_seq)))
        place = bisect_left(events, stretch.first)
        first, end = place - max(1, context), place + max(1, context)
    if (first < 0 and window.first_seq) or (end > len(events) and not window.reaches_end):
        return None
    kept = events[max(0, first) : end]
    return slice(bisect_left(seqs, kept[0]), bisect_right(seqs, kept[-1])) if kept else slice(0)


def _bears_on(finding: Finding, span: tuple[int, int] | None) -> bool:
    if span is None:
        return True
    evidence = finding["evidence"]
    if evidence and finding["kind"] in LOOP_KINDS:  # a long loop lists only its first calls and its last
        return evidence[0] <= span[1] and evidence[-1] >= span[0]
    return any(span[0] <= seq <= span[1] for seq in evidence)


def _gaps(window: Window, span: tuple[int, int] | None) -> list[list[int]]:
    rows = zip(*(window.columns.column("damage", name) for name in ("kind", "first_seq", "last_seq")), strict=True)
    gaps = [[first, last] for kind, first, last in rows if kind != DamageKind.SEQ_REWIND and 0 <= first <= last]
    return [gap for gap in gaps if span is None or (gap[0] <= span[1] and gap[1] >= span[0])]
