"""DSH's sessions, by exact id. An id is only compared with those of the stores' logs; it never becomes a path."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.base.home import dsh_home
from dsh_health.base.language import Language, current_language, say
from dsh_health.base.settings import Settings, load_settings, nearest_config
from dsh_health.bundle.protocol import NotFoundError, Request
from dsh_health.live.growing_log import GrowingLog
from dsh_health.scanning.scan import scan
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


def _all_logs(request: Request) -> Discovery:
    found = discover(request.roots, request.sqlite)
    mirror = dsh_home() / MIRROR_FOLDER
    if not mirror.is_dir():
        return found
    stored = set(map(id_from_path, found.logs))
    return found._replace(logs=found.logs + [log for log in discover([mirror]).logs if id_from_path(log) not in stored])


class Followed:
    """One session, of which only what was appended is decoded again."""

    def __init__(self, id: str, language: Language) -> None:
        self._id = id
        self._lock = threading.Lock()
        self._log: Log | None = None
        self._cwd: str | None = None
        self.settings = Settings(language)
        self._follower = GrowingLog(self.settings)

    @contextmanager
    def reading(self, request: Request) -> Iterator[GrowingLog]:
        """The follower, caught up with the log, for this thread alone."""
        with self._lock:
            self._log = log = self._find(request)
            self._cwd = self._cwd or read_headers([log])[0].cwd
            if (settings := settings_in(self._cwd)) != self.settings:
                self.settings, self._follower = settings, GrowingLog(settings)
            self._follower.update(log)
            yield self._follower

    def _find(self, request: Request) -> Log:
        log = self._among(self._where_it_was()) or self._among(_all_logs(request).logs)
        if log is None:
            raise NotFoundError(
                say("No log of this session was found. If DSH stores it elsewhere, set `mirror: true` for this plugin.")
            )
        return log

    def _where_it_was(self) -> list[Log]:
        """Spares a walk over every session. A new generation appears in the same folder; a mirror is a last resort."""
        if self._log is None or not (path := Path(self._log.path)).exists() or path.parent.name == MIRROR_FOLDER:
            return []
        return discover([path.parent if path.name.startswith("session.") else path]).logs

    def _among(self, logs: list[Log]) -> Log | None:
        return next((log for log in logs if id_from_path(log) == self._id), None)


_kept = lru_cache(_MOST_FOLLOWED)(Followed)


def followed(id: str) -> Followed:
    return _kept(id, current_language())


def scan_all(request: Request) -> Scan:
    """Every session, each scored by the settings of its own workspace, as its cards are."""
    found, usual = _all_logs(request), settings_in(None)
    first = scan(found, usual)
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
    return Scan(list(sessions.values()), first.unreadable, list(dict.fromkeys(notes)))
