"""DSH's sessions, by exact id. What the card, the badge and the panel all need is worked out once."""

import threading
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from weakref import WeakValueDictionary

from dsh_health.base.configuration import load_settings, nearest_config
from dsh_health.base.errors import HealthError
from dsh_health.base.language import Language, current_language, say
from dsh_health.base.settings import Settings
from dsh_health.bundle.protocol import NotFoundError, Request
from dsh_health.bundle.state import SessionState, states_of
from dsh_health.bundle.stores import all_logs, descendants
from dsh_health.live.growing_log import GrowingLog
from dsh_health.scanning.scan import scan
from dsh_health.scanning.threads import decoding
from dsh_health.stores import Discovery, Log, discover
from dsh_health.stores.discovery import MIRROR_FOLDER
from dsh_health.stores.headers import id_from_path, read_headers
from dsh_health.stores.log import log_of
from dsh_health.summary import Scan, Summary, place_of

_MOST_FOLLOWED = 16


def settings_in(folder: str | None) -> Settings:
    """Those that `dsh-health` has when it is run in `folder`."""
    config = nearest_config(Path(folder)) if folder else None
    return load_settings(config, language=current_language()) if config else Settings(current_language())


class Followed:
    """One session. Only what was appended is decoded again, and no state of it is diagnosed twice."""

    def __init__(self, id: str, language: Language) -> None:
        self._id = id
        self._lock = threading.RLock()
        self.log: Log | None = None
        self._cwd: str | None = None
        self._settings = Settings(language)
        self._growing = GrowingLog(self._settings)
        self._now: SessionState
        self._past: dict[int, SessionState] = {}
        self._past_rests_on: object = None
        self._descendants: dict[Log, SessionState] = {}
        _alive[id, language] = self

    def now(self, request: Request) -> SessionState:
        with self._lock:
            log = self._find(request)
            self._cwd = self._cwd or read_headers([log])[0].cwd
            if (settings := settings_in(self._cwd)) != self._settings:
                self._settings, self._growing, self.log, self._descendants = settings, GrowingLog(settings), None, {}
            if log != self.log:
                self._catch_up(log)
            return self._now

    def _catch_up(self, log: Log) -> None:
        self._growing.update(log)
        decoded = self._growing.decoded()
        columns = decoded.columns
        self._now, self.log = states_of(decoded, self._settings)[log], log
        # The past stands until the log is read anew, is damaged or goes back to an earlier seq.
        discarded_bytes = self._growing.decoded_bytes - sum(columns.column("sessions", "decoded_bytes"))
        rests_on = self._settings, discarded_bytes, columns.column("damage", "kind")
        if rests_on != self._past_rests_on:
            self._past, self._past_rests_on = {}, rests_on
        if self._now.turns and self._now.turns[-1].end_seq == self._now.last_seq:
            self._past[self._now.last_seq] = self._now._replace(turns=())

    def at(self, seq: int) -> Summary:
        """As it was at `seq`. Call `now` first."""
        with self._lock:
            if seq >= self._now.last_seq:
                return self._now.summary()
            if seq not in self._past:
                (then,) = states_of(self._growing.decoded(seq), self._settings).values()
                self._past[seq] = then._replace(turns=())
            return self._past[seq].summary()

    def descendants(self, request: Request, *, forks: bool = False, begun_by_ms: int = 0) -> list[SessionState]:
        """Scored with this session's settings, as `report` does. Call `now` first."""
        logs = descendants(request, self._id, forks=forks, begun_by_ms=begun_by_ms)
        with self._lock:
            if changed := [log for log in logs if log not in self._descendants]:
                labels = {log.label for log in changed}
                self._descendants = {log: known for log, known in self._descendants.items() if log.label not in labels}
                with decoding(changed) as batches:
                    for batch in batches:
                        self._descendants |= states_of(batch, self._settings)
            return [self._descendants[log] for log in logs]

    def _find(self, request: Request) -> Log:
        log = self._among(self._where_it_was()) or self._among(all_logs(request).logs)
        if log is None:
            raise NotFoundError(
                say("No log of this session was found. If DSH stores it elsewhere, set `mirror: true` for this plugin.")
            )
        return log

    def _where_it_was(self) -> list[Log]:
        """Spares a walk over every session. A new generation appears in the same folder; a mirror is a last resort."""
        if self.log is None or not (path := Path(self.log.path)).exists() or path.parent.name == MIRROR_FOLDER:
            return []
        return discover([path.parent if path.name.startswith("session.") else path]).logs

    def _among(self, logs: list[Log]) -> Log | None:
        return next((log for log in logs if id_from_path(log) == self._id), None)


_alive: WeakValueDictionary[tuple[str, Language], Followed] = WeakValueDictionary()
_kept = lru_cache(_MOST_FOLLOWED)(Followed)
_keeping = threading.Lock()


def followed(id: str) -> Followed:
    with _keeping:  # a page asks for its cards and its badge at the same moment
        return _kept(id, current_language())


def scan_all(request: Request) -> Scan:
    """Every session, each scored by the settings of its own workspace, as its cards are."""
    found, usual = all_logs(request), settings_in(None)
    large = _large_and_followed(request, found.logs)
    first = scan(found._replace(logs=[log for log in found.logs if log not in large]), usual)
    sessions = {place_of(session): session for session in first.sessions}
    logs = {log.label: log for log in found.logs}
    by_folder: defaultdict[str | None, list[Summary]] = defaultdict(list)
    for session in first.sessions:
        by_folder[session["cwd"]].append(session)
    notes = list(first.notes)
    for folder, members in by_folder.items():
        try:
            settings = settings_in(folder)
        except (HealthError, OSError) as error:
            notes.append(say("Scored without its settings: {error}", error=error))
            continue
        if settings != usual:
            again = scan(Discovery([logs[log_of(session).label] for session in members], [], found.searched), settings)
            sessions |= {place_of(session): session for session in again.sessions}
    newest_first = sorted([*sessions.values(), *large.values()], key=lambda session: -(session["updated_ms"] or 0))
    return Scan(newest_first, first.unreadable, list(dict.fromkeys(notes)))


def _large_and_followed(request: Request, logs: list[Log]) -> dict[Log, Summary]:
    """A scan would read these from their start whenever they grow."""
    large = [log for log in logs if log.is_large]
    ids = list(map(id_from_path, large))
    summaries = {}
    for log, id in zip(large, ids, strict=True):
        session = _alive.get((id, current_language()))
        if session and session.log and session.log.label == log.label and ids.count(id) == 1:
            with suppress(HealthError, OSError):  # the scan then says what is wrong
                summaries[log] = session.now(request).summary()
    return summaries
