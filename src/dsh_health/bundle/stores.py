"""Which logs there are, and who started whom. An id is only compared with those of logs; it never becomes a path."""

import threading
import time
from collections import defaultdict
from contextlib import suppress

from dsh_health.base.home import dsh_home
from dsh_health.bundle.protocol import Request
from dsh_health.live.store_poller import LogKey, key_of
from dsh_health.stores import Discovery, Log, discover
from dsh_health.stores.discovery import MIRROR_FOLDER
from dsh_health.stores.headers import Header, id_from_path, read_headers
from dsh_health.stores.log import file_log

# A walk over the stores that took longer than this is repeated only so often that it takes this share of a core.
_CHEAP_S = 0.03
_WALKING_SHARE = 0.05


def all_logs(request: Request) -> Discovery:
    found = discover(request.roots, request.sqlite)
    mirror = dsh_home() / MIRROR_FOLDER
    if not mirror.is_dir():
        return found
    stored = set(map(id_from_path, found.logs))
    return found._replace(logs=found.logs + [log for log in discover([mirror]).logs if id_from_path(log) not in stored])


class _Lineage:
    """A log's header never changes, so each is read once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._headers: dict[LogKey, Header] = {}
        self._children: dict[str | None, list[Header]] = {}
        self._walked_at = self._good_until = 0.0

    def descendants(self, request: Request, id: str, *, forks: bool, begun_by_ms: int = 0) -> list[Log]:
        """Parents come before their children. Those that had begun by `begun_by_ms` are sure to be among them."""
        with self._lock:
            if not begun_by_ms / 1000 < self._walked_at <= time.time() < self._good_until:
                self._walk(request)
            children = self._children
        found: dict[str, Log] = {}
        parents = [id]
        for parent in parents:
            for child in children.get(parent, ()):
                if (forks or child.subagent) and child.id != id and child.id not in found:
                    with suppress(FileNotFoundError):
                        found[child.id] = file_log(child.log.path) if child.log.kind == "file" else child.log
                        parents.append(child.id)
        return list(found.values())

    def _walk(self, request: Request) -> None:
        self._walked_at, began = time.time(), time.thread_time()
        logs = {key_of(log): log for log in all_logs(request).logs}
        spent = time.thread_time() - began
        new = read_headers([log for place, log in logs.items() if place not in self._headers], whole=False)
        known = self._headers | {key_of(header.log): header for header in new}
        self._headers = {place: known[place] for place in logs if place in known}
        self._children = defaultdict(list)
        for place, header in self._headers.items():
            if header.parent:
                self._children[header.parent].append(header._replace(log=logs[place]))
        for siblings in self._children.values():
            siblings.sort(key=lambda header: header.created_ms or 0)
        self._good_until = time.time() + spent / _WALKING_SHARE * (spent > _CHEAP_S)


descendants = _Lineage().descendants
