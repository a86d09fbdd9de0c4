"""Following live sessions, and telling what is new about them."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Self

from dsh_health.base.clock import now_ms
from dsh_health.base.errors import HealthError
from dsh_health.base.settings import Settings
from dsh_health.diagnose.overdue import is_overdue
from dsh_health.live.announcements import Alarm, Announcements, identity
from dsh_health.live.growing_log import GrowingLog
from dsh_health.live.store_poller import Changes, LogKey, StorePoller, key_of
from dsh_health.scanning.scan import scan
from dsh_health.stores import Discovery, Log, discover
from dsh_health.summary import Summary, Unreadable

# Of all sessions, those written to lately are followed from the start. Any other joins when its log changes.
_RECENT_MS = 3_600_000
_MOST_AT_START = 100
# A session is let go after this long without a change, unless a step of it is still running.
_KEEP_S = 900

State = Literal["running", "waiting", "silent", "idle"]


class Status(NamedTuple):
    session: Summary
    state: State
    decoded_bytes: int


class Update(NamedTuple):
    status: Status
    notable: bool  # the session is new, or its state or score changed


class Removed(NamedTuple):
    session: Summary


class Failure(NamedTuple):
    log: Unreadable


Event = Alarm | Update | Removed | Failure


def state_of(session: Summary, at_ms: int) -> State:
    turn = session["open_turn"]
    if turn is None:
        return "idle"
    if is_overdue(turn, at_ms):
        return "silent"
    return "waiting" if turn["waiting_for"] == "person" else "running"


@dataclass
class _Followed:
    growing: GrowingLog
    changed_at: float = 0
    status: Status | None = None

    def is_dormant(self) -> bool:
        is_running = self.status is not None and self.status.state == "running"
        return not is_running and time.monotonic() - self.changed_at > _KEEP_S


class Watch:
    """Each `poll` yields what happened since the last one; the first yields the history."""

    def __init__(self, poller: StorePoller, settings: Settings, *, everything: bool) -> None:
        self.poller = poller
        self._settings, self._everything = settings, everything
        self._followed: dict[LogKey, _Followed] = {}
        self._announcements = Announcements()
        self._failures: set[tuple[str, str]] = set()
        found = poller.start()
        recent = [log for log in found.changed if not everything or time.time() * 1000 - log.modified_ms < _RECENT_MS]
        self._history: Changes | None = found._replace(changed=recent[:_MOST_AT_START][::-1])

    @classmethod
    def of_all(cls, roots: Sequence[Path], sqlite: Sequence[Path], settings: Settings) -> Self:
        return cls(StorePoller(roots, sqlite), settings, everything=True)

    @classmethod
    def of_one(cls, log: Log, settings: Settings) -> Self:
        path = Path(log.path)

        def is_generation(other: Log) -> bool:
            return other.kind == "file" and other.path.startswith(os.path.join(path.parent, "session."))

        # DSH writes a session's next generation beside this one, under another name.
        siblings = discover([path.parent]).logs if is_generation(log) else []
        if [key_of(other) for other in siblings if is_generation(other)] == [key_of(log)]:
            return cls(StorePoller([path.parent], [], is_generation), settings, everything=False)
        return cls(StorePoller([path], [], lambda other: other.member == log.member), settings, everything=False)

    def pass_over_history(self, *, cache: bool = True) -> None:
        """Take the alarms so far as known, also those of old sessions that may yet resume."""
        found = Discovery(list(self.poller.logs.values()), [], self.poller.searched)
        for session in scan(found, self._settings, cache=cache and self._everything).sessions:
            self._announcements.news(session)

    @property
    def statuses(self) -> list[Status]:
        """The sessions being followed, the most recently updated first."""
        found = [followed.status for followed in self._followed.values() if followed.status]
        return sorted(found, key=lambda status: status.session["updated_ms"] or 0, reverse=True)

    def poll(self) -> Iterator[Event]:
        changes = self._history or self.poller.poll({path for path, _ in self._followed})
        self._history = None
        if self._everything:
            for log in changes.unreadable:
                yield from self._fail(log)
        for changed in changes.changed:
            followed = self._followed.setdefault(key_of(changed), _Followed(GrowingLog(self._settings)))
            followed.changed_at = time.monotonic()
            yield from self._read(followed, changed)
        yield from self._remove(changes.gone)
        at_ms = now_ms()
        for key, followed in list(self._followed.items()):
            status = followed.status
            if status and state_of(status.session, at_ms) != status.state:
                yield from self._read(followed, self.poller.logs[key])
            elif self._everything and followed.is_dormant():
                del self._followed[key]

    def _read(self, followed: _Followed, log: Log) -> Iterator[Event]:
        at_ms = now_ms()
        try:
            followed.growing.update(log)
            session = followed.growing.summary(now_ms=at_ms)
        except (HealthError, OSError) as error:
            if log.size:  # an empty log is about to get its header
                yield from self._fail({"path": log.path, "error": str(error)})
            return
        before, status = followed.status, Status(session, state_of(session, at_ms), followed.growing.decoded_bytes)
        followed.status = status
        yield from self._announcements.news(session)
        same = before is not None and (before.state, before.session["score"]) == (status.state, session["score"])
        yield Update(status, notable=not same)

    def _remove(self, gone: Sequence[LogKey]) -> Iterator[Removed]:
        lost = [status.session for key in gone if key in self._followed and (status := self._followed.pop(key).status)]
        remaining = {identity(status.session) for status in self.statuses} if lost else set()
        return (Removed(session) for session in lost if identity(session) not in remaining)

    def _fail(self, log: Unreadable) -> Iterator[Failure]:
        if (failure := (log["path"], log["error"])) not in self._failures:
            self._failures.add(failure)
            yield Failure(log)
