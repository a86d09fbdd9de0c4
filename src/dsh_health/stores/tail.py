"""Reading on where the last read stopped, as long as what was read is still there."""

import sys
from itertools import islice

from dsh_health._decoder import LogReader
from dsh_health.stores.log import Log

CHECKED_BYTES = 4096  # at the start of a file, and before the place where reading goes on


class Tail:
    def __init__(self) -> None:
        self._reader = LogReader()
        self._landmark: object = None  # what must be unchanged for the reader to go on
        self._last_seq = 0  # of the last row fetched from a database
        self._earlier_bytes = 0

    @property
    def decoded_bytes(self) -> int:
        """By all reads so far."""
        return self._earlier_bytes + self._reader.decoded_bytes

    def catch_up(self, log: Log) -> LogReader:
        landmark, self._landmark = self._landmark, None  # a read that fails is not gone on from
        if log.kind == "file":
            self._follow_file(log, landmark)
        elif log.kind == "sqlite":
            self._follow_rows(log, landmark)
        else:
            from dsh_health.stores.archive import open_store

            with open_store(log.path) as archive:
                archive.read(log.member or "", self._start_over, sys.maxsize)
        return self._reader

    def _start_over(self) -> LogReader:
        self._earlier_bytes, self._reader = self.decoded_bytes, LogReader()
        return self._reader

    def _follow_file(self, log: Log, landmark: object) -> None:
        if landmark != self._file_landmark(log):
            self._start_over()
        self._reader.read_file(log.path)
        self._landmark = self._file_landmark(log)

    def _file_landmark(self, log: Log) -> object:
        settled = self._reader.settled_offset
        size = min(settled, CHECKED_BYTES)
        with open(log.path, "rb") as file:
            start = file.read(size)
            file.seek(settled - size)
            return log.path, log.identity[:1], start, file.read(size)

    def _follow_rows(self, log: Log, landmark: object) -> None:
        from dsh_health.stores.database import open_store

        session = log.member or ""
        with open_store(log.path) as database:
            header = database.header(session)
            rows = database.rows(session, self._last_seq)
            last = next(rows, None)
            if last is None or landmark != (log.path, log.identity[:1], header, last):
                self._start_over()
                rows, last = database.rows(session), None
            for some in iter(lambda: list(islice(rows, 4096)), []):
                self._reader.read_rows(header, some)
                last = some[-1]
            self._reader.read_rows(header, ())
            if last is not None and isinstance(last[0], int) and not database.was_overtaken():
                self._last_seq, self._landmark = last[0], (log.path, log.identity[:1], header, last)
