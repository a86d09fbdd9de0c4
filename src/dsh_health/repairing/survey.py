"""A first reading of a log: how far DSH would read it, and which rows make up its live history."""

from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from dsh_health._decoder import Objection
from dsh_health.base.language import Message, defer
from dsh_health.repairing.envelope import is_decodable, is_packed, span_of
from dsh_health.repairing.problems import Problems
from dsh_health.repairing.rows import Found, Json, Zone, is_compressed, read_rows
from dsh_health.repairing.shapes import is_count
from dsh_health.stores.opening import explain

_SEQ = attrgetter("seq")


class Entry(NamedTuple):
    """A row without its content."""

    position: int  # among all that `read_rows` finds
    seq: int  # -1 when it has none
    span: int
    type: str
    digest: int

    @property
    def end(self) -> int:
        return self.seq + self.span


class Survey:
    def __init__(self, data: bytes, version: int, problems: Problems) -> None:
        self.refusal: Message | None = None  # by DSH's rules for frames and rows
        self.read_by_dsh: list[Entry] = []
        self._data, self._version, self._problems = data, version, problems
        self._is_framed = is_compressed(data)
        self._bad_row: Message | None = None  # the first
        self._entries: list[Entry] = []
        for position, found in enumerate(read_rows(data)):
            if found.row is None:
                self._pass_junk(found)
            elif found.row["type"] != "session" or "seq" in found.row:
                self._take(position, found, found.row)
            elif position > 0:
                self._meet_bad_row(found, explain(Objection.BROKEN_LINE, self._next_seq))
                problems.add(defer("A header stands elsewhere than on the first line."), defer("Only one is kept."))
        self.live = self._live_history()

    @property
    def _next_seq(self) -> int:
        return self._entries[-1].end if self._entries else 0

    def rows(self, entries: list[Entry]) -> Iterator[tuple[Entry, Json]]:
        """Reads the log again. Only rows that come before their turn are held in memory."""
        wanted, early = {entry.position for entry in entries}, {}
        found = ((at, each.row) for at, each in enumerate(read_rows(self._data)) if at in wanted and each.row)
        for entry in entries:
            while entry.position not in early:
                position, row = next(found)
                early[position] = row
            yield entry, early.pop(entry.position)

    def _pass_junk(self, junk: Found) -> None:
        if junk.zone == Zone.UNVERIFIED:
            cause = explain(Objection.BROKEN_FRAME, junk.offset)
            self.refusal = self.refusal or cause
        elif junk.zone == Zone.HIDDEN:
            cause = defer("A write is cut short where seq {seq} should be.", seq=self._next_seq)
        else:
            self._meet_bad_row(junk, cause := explain(Objection.BROKEN_LINE, self._next_seq))
        self._problems.add(cause, defer("The junk is dropped, and every event that can be read is kept."))
        if junk.size:
            loss = defer("{size:unreadable byte(s)} before seq {seq}.", size=junk.size, seq=self._next_seq)
            self._problems.lose(loss)

    def _take(self, position: int, found: Found, row: Json) -> None:
        seq = row.get("seq0" if is_packed(row, self._version) else "seq")
        entry = Entry(
            position,
            seq if seq is not None and is_count(seq) else -1,
            span_of(row, self._version),
            row["type"],
            found.digest,
        )
        had_bad_row = self._bad_row is not None
        if self._is_framed and found.offset == 0:
            self.refusal = self.refusal or explain(Objection.HEADER_NOT_ALONE)
            self._problems.add_unless_explained(explain(Objection.HEADER_NOT_ALONE), defer("The log is framed anew."))
        if found.zone == Zone.UNVERIFIED:
            self._problems.lose(defer("Events from a frame that fails its check are kept, but any may be wrong."))
        elif found.zone != Zone.HIDDEN:
            if is_out_of_order := entry.seq != self._next_seq:
                self._meet_bad_row(found, explain(Objection.BROKEN_SEQUENCE, self._next_seq))
            elif not is_decodable(row, self._version):
                self._meet_bad_row(found, defer("The event at seq {seq} is malformed.", seq=entry.seq))
            if self._bad_row is None:
                self.read_by_dsh.append(entry)
            elif (
                entry.type == "turn/end"
                and found.is_whole_line
                and (had_bad_row or is_out_of_order or self._version == 4)
            ):
                self.refusal = self.refusal or self._bad_row
        self._entries.append(entry)

    def _meet_bad_row(self, found: Found, cause: Message) -> None:
        """DSH drops all from here on as a torn tail, unless a turn ends in it, or a whole frame of v4 holds it."""
        self._bad_row = self._bad_row or cause
        if found.zone == Zone.VERIFIED and (self._version == 4 or found.is_unended):
            self.refusal = self.refusal or self._bad_row

    def _live_history(self) -> list[Entry]:
        """When seqs step back the later copy is the live one, until the earlier branch is taken up again."""
        live: list[Entry] = []
        abandoned: dict[int, list[Entry]] = {}  # by the seq that would continue them
        distinct = []
        for index, entry in enumerate(self._entries):
            expected = live[-1].end if live else 0
            if entry.seq != expected:
                cause = explain(Objection.BROKEN_SEQUENCE, expected)
                cut = bisect_left(live, entry.seq, key=_SEQ)
                following = self._entries[index + 1].seq if index + 1 < len(self._entries) else None
                if cut < len(live) and live[cut].digest == entry.digest:
                    self._problems.add(cause, defer("Second copies of events are dropped."))
                    continue
                if entry.seq < 0 or (following == expected + entry.span and entry.seq not in abandoned):
                    self._problems.add(cause, defer("The events are numbered anew, with all references to them."))
                    entry = entry._replace(seq=expected)
                elif entry.seq < expected or entry.seq in abandoned:
                    self._problems.add(cause, defer("The branch that was written last is kept."))
                    abandoned[expected], live = live, abandoned.pop(entry.seq, []) or live[:cut]
            live.append(entry)
            distinct.append(entry)
        return self._with_strays(live, distinct) if abandoned else live

    def _with_strays(self, live: list[Entry], entries: list[Entry]) -> list[Entry]:
        """A run of rows that fits into a gap was only written out of order. Any other is a dead branch."""
        kept = {entry.position for entry in live}
        runs: list[list[Entry]] = []
        for entry in entries:
            if entry.position not in kept:
                if not runs or runs[-1][-1].end != entry.seq:
                    runs.append([])
                runs[-1].append(entry)
        for run in runs:
            first, end = run[0].seq, run[-1].end
            at = bisect_left(live, first, key=_SEQ)
            if at < len(live) and end <= live[at].seq and (at == 0 or live[at - 1].end <= first):
                live[at:at] = run
                continue
            types = [entry.type for entry in run]
            self._problems.lose(
                defer(
                    "The dead branch at seqs {first} to {last}: {messages:user message(s)}, "
                    "{replies:model message(s)} and {calls:tool call(s)}.",
                    first=first,
                    last=end - 1,
                    messages=types.count("user/message"),
                    replies=types.count("assistant/message"),
                    calls=types.count("tool/call"),
                )
            )
        return live
