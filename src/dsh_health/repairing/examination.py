"""Whether DSH opens a log, by all of its rules, and the log that it would open."""

import os
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

from zstandard import ZstdCompressor

from dsh_health._decoder import Objection
from dsh_health.base.errors import HealthError
from dsh_health.base.language import Message, defer, say, word
from dsh_health.repairing.draft import Draft
from dsh_health.repairing.header import bad_field, mended_header
from dsh_health.repairing.mending import Mender
from dsh_health.repairing.payloads import LATEST_FORMAT
from dsh_health.repairing.problems import Problems
from dsh_health.repairing.rows import Json, Zone, is_compressed, read_rows, to_line
from dsh_health.repairing.shapes import is_count
from dsh_health.repairing.survey import Entry, Survey
from dsh_health.scanning.lookup import Located
from dsh_health.stores import Log
from dsh_health.stores.headers import version_from_path
from dsh_health.stores.layout import misplaced, place_in_store, plain_among_compressed, rightful_path, store_around
from dsh_health.stores.opening import explain, misnamed

_FRAME_BYTES = 128 << 10  # later damage then costs one frame, and readers can seek


class UnrepairableError(HealthError):
    def __init__(self, refusal: Message, reason: str) -> None:
        super().__init__(reason)
        self.refusal = word(refusal)


def stored_bytes(log: Log) -> bytes:
    if log.kind == "file":
        return Path(log.path).read_bytes()
    from zipfile import ZipFile

    with ZipFile(log.path) as archive:
        return archive.read(log.member or "")


class Examination:
    """Of a file or an archive's entry that the decoder could read, and whose size it has thereby vouched for."""

    def __init__(self, data: bytes, located: Located) -> None:
        self.data, self.problems, self._located = data, Problems(), located
        self.header, refusal = self._read_header()
        header_problems = self.problems.found
        self._survey = Survey(data, self.header["version"], self.problems)
        refusal = refusal or (header_problems[0]["cause"] if header_problems else self._survey.refusal)
        if not refusal:
            in_what_dsh_reads = Problems()
            self._mend(self._survey.read_by_dsh, in_what_dsh_reads, write=lambda _: None)
            refusal = in_what_dsh_reads.found[0]["cause"] if in_what_dsh_reads else None
        self.refusal = word(refusal) if refusal else None  # of the content, wherever it lies
        self.unread_events = sum(e.span for e in self._survey.live) - sum(e.span for e in self._survey.read_by_dsh)

    def _read_header(self) -> tuple[Json, Message | None]:
        lost = explain(Objection.HEADER_LOST)
        first = next(read_rows(self.data), None)
        rows = (found.row for found in read_rows(self.data) if found.row)
        stored = row if (row := next(rows, None)) and row["type"] == "session" else None
        if stored and is_count(version := stored.get("version")) and version > LATEST_FORMAT:  # type: ignore[operator]
            raise UnrepairableError(explain(Objection.NEWER_FORMAT), say("its format is newer than this release knows"))
        try:
            header = mended_header(stored, self.data, self._located, self.problems)
        except HealthError as error:
            raise UnrepairableError(bad_field("cwd") if stored else lost, str(error)) from None
        if not stored:
            self.problems.add(lost, defer("One is made from the log's path and its events."))
        zone = Zone.VERIFIED if is_compressed(self.data) else Zone.TAIL
        return header, None if stored and first and first.row and first.zone == zone else lost

    def _mend(self, entries: list[Entry], problems: Problems, write: Callable[[Json], object]) -> Json:
        draft = Draft(dict(self.header), problems, write)
        Mender(draft, self._survey, entries).run()
        return draft.header

    def repaired(self, *, compress: bool) -> bytes:
        """Completes `problems`. The result has passed the same examination."""
        encode = ZstdCompressor(write_checksum=True).compress if compress else bytes
        body, frame = BytesIO(), bytearray()

        def write(event: Json) -> None:
            frame.extend(to_line(event))
            if len(frame) >= _FRAME_BYTES:
                body.write(encode(frame))
                frame.clear()

        header = self._mend(self._survey.live, self.problems, write)
        repaired = encode(to_line(header)) + body.getvalue() + (encode(frame) if frame else b"")
        again = Examination(repaired, self._located)
        if again.refusal or again.problems:
            left = again.refusal or again.problems.found[0]["cause"]
            raise HealthError(say("DSH would still refuse the repaired log: {cause}", cause=left))
        return repaired

    def place(self, store: str, *, compress: bool) -> str:
        header = self.header
        return os.path.join(
            store, place_in_store(header["id"], header.get("cwd"), header["version"], is_compressed=compress)
        )

    def misplacement(self) -> Message | None:
        """What is wrong with this log's own name and place."""
        log, header = self._located.log, self.header
        if log.kind != "file" or (store := store_around(log.path)) is None:
            return None
        if rightful_path(log.path, header["id"], header.get("cwd"), header["version"]):
            return misplaced()
        if log.path.endswith(".zstd") != is_compressed(self.data):
            return misnamed()
        if not log.path.endswith(".zstd") and holds_compressed_logs(store):
            return plain_among_compressed(log.path)
        return None

    def why_refused(self) -> str | None:
        """For its place, its content or its neighbours."""
        return word(self.misplacement() or "") or self.refusal or self._trouble_nearby()

    def _trouble_nearby(self) -> str | None:
        """Another log of the store for which DSH refuses this one. Converting an older log needs the whole listing."""
        log = self._located.log
        if log.kind != "file" or (store := store_around(log.path)) is None:
            return None
        if (
            log.path.endswith(".zstd")
            and (plain := next(Path(store).glob("*/*/session*.jsonl"), None))
            and store_around(str(plain))
        ):
            return word(plain_among_compressed(str(plain)))
        for other in self._located.neighbours:
            path, version = other.log.path, version_from_path(other.log)
            matters = self.header["version"] < LATEST_FORMAT or Path(path).parent.name == Path(log.path).parent.name
            is_other = path != log.path and other.created_ms is not None and store_around(path) == store
            if matters and is_other and version is not None and rightful_path(path, other.id, other.cwd, version):
                return say(
                    "A log that disagrees with its path hides every session in the store from DSH: {path}", path=path
                )
        return None


def holds_compressed_logs(store: str) -> bool:
    return any(Path(store).glob("*/*/session*.jsonl.zstd"))


def dsh_refusal(located: Located) -> tuple[str | None, int]:
    """Why DSH will not open a log; and if it will, how many sound events it drops as a torn tail."""
    if located.log.kind == "sqlite":  # only old releases open a database, and they check little
        return None, 0
    try:
        examination = Examination(stored_bytes(located.log), located)
    except UnrepairableError as error:
        return error.refusal, 0
    refusal = examination.why_refused()
    return refusal, 0 if refusal else max(0, examination.unread_events)
