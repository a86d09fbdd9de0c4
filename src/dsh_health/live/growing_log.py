"""Diagnosing a log that grows, for the price of its new bytes."""

from collections.abc import Iterator
from contextlib import contextmanager

from dsh_health._decoder import LogReader
from dsh_health.base.errors import HealthError
from dsh_health.base.language import speaking
from dsh_health.base.settings import Settings
from dsh_health.scanning.scan import assemble, only_session
from dsh_health.stores import Log
from dsh_health.stores.decoding import LOG_FAILURES, Decoded, decode_reader
from dsh_health.stores.refusals import failed
from dsh_health.stores.tail import Tail
from dsh_health.summary import Summary


class GrowingLog:
    """Its summary always equals that of a fresh read."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tail = Tail()
        self._current: tuple[Log, LogReader]

    @property
    def decoded_bytes(self) -> int:
        return self._tail.decoded_bytes

    def update(self, log: Log) -> None:
        with self._reading(log):
            self._current = log, self._tail.catch_up(log)

    def decoded(self, up_to_seq: int | None = None) -> Decoded:
        """What the last `update` read."""
        log, reader = self._current
        with self._reading(log):
            return decode_reader(log, reader, up_to_seq)

    @contextmanager
    def _reading(self, log: Log) -> Iterator[None]:
        with speaking(self._settings.language):
            try:
                yield
            except LOG_FAILURES as error:
                raise HealthError(f"{log.label}: {failed(log, error)['error']}") from error

    def summary(self, *, now_ms: int | None = None, up_to_seq: int | None = None) -> Summary:
        from dsh_health.diagnose.batch import diagnose

        with speaking(self._settings.language):
            results = diagnose(self.decoded(up_to_seq), self._settings).results
            return only_session(assemble(results.values(), self._settings, now_ms))
