"""Noticing which logs change, at a cost that does not grow with the number of old sessions."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic, process_time
from typing import NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.stores import Discovery, Log, discover
from dsh_health.summary import Unreadable

# Shares of one core, for listing everything again and for sweeping over the quiet paths.
_LISTING_SHARE = 0.002
_SWEEP_SHARE = 0.007
_SWEEP_STRIDE = 100

LogKey = tuple[str, str | None]
_Stamp = tuple[int, int, int] | None


class Changes(NamedTuple):
    changed: list[Log]
    gone: list[LogKey]
    unreadable: list[Unreadable]


def key_of(log: Log) -> LogKey:
    return log.path, log.member


class StorePoller:
    """Polls with `stat`, which works on every file system.

    Busy logs and the folders where sessions appear are checked at each poll, the other paths in turn. A change to a
    folder has the stores listed again, and so does the passing of time, in case a clock's tick hid a change.
    """

    def __init__(
        self, roots: Sequence[Path], sqlite: Sequence[Path], wanted: Callable[[Log], bool] = lambda _: True
    ) -> None:
        self._roots, self._sqlite, self._wanted = roots, sqlite, wanted
        self.logs: dict[LogKey, Log] = {}
        self.searched: list[str] = []
        self._stamps: dict[str, _Stamp] = {}
        self._files: dict[str, str] = {}  # a path to check -> the store that it is part of
        self._nurseries: set[str] = set()
        self._quiet: deque[str] = deque()
        self._listing_due = self._polled_at = monotonic()

    def start(self) -> Changes:
        """Every log there is. A missing root is an error now; later it is a root without logs."""
        return self._list_all(lambda: discover(self._roots, self._sqlite))

    def poll(self, busy: Collection[str]) -> Changes:
        """What changed since the last poll. `busy` holds the paths of the logs that are likely to."""
        now = monotonic()
        budget, self._polled_at = (now - self._polled_at) * _SWEEP_SHARE, now
        if now >= self._listing_due:
            return self._list_all(self._discover_what_exists)
        eager = [path for store in busy for path in (store, f"{store}-wal", os.path.dirname(store))]
        moved = self._moved([*self._nurseries, *eager]) + self._sweep(budget)
        if any(path not in self._files for path in moved):
            changes = self._list_all(self._discover_what_exists)
            # A session's folder is made a moment before its log.
            self.list_again()
            return changes
        stores = {self._files[path] for path in moved}
        if not stores:
            return Changes([], [], [])
        found = _discover_each([([Path(store)], []) for store in stores])
        return self._compare(found, [key for key in self.logs if key[0] in stores])

    def list_again(self) -> None:
        """Have the next poll look at everything."""
        self._listing_due = monotonic()

    def _discover_what_exists(self) -> Discovery:
        try:
            return discover(self._roots, self._sqlite)
        except (HealthError, OSError):
            return _discover_each([([root], []) for root in self._roots] + [([], [path]) for path in self._sqlite])

    def _list_all(self, list_stores: Callable[[], Discovery]) -> Changes:
        began = process_time()
        # Stamps come first: a write between the two steps is then seen twice, not missed.
        self._moved(list(self._stamps))
        found = list_stores()
        self.searched = found.searched or self.searched
        changes = self._compare(found, list(self.logs))
        stamped = self._stamps.keys()
        self._choose_paths()
        self._listing_due = monotonic() + (process_time() - began) / _LISTING_SHARE
        if self._stamps.keys() - stamped:  # new paths got their stamps after they were listed
            self.list_again()
        return changes

    def _compare(self, found: Discovery, before: Iterable[LogKey]) -> Changes:
        logs = {key_of(log): log for log in found.logs if self._wanted(log)}
        gone = [key for key in before if key not in logs]
        changed = [log for key, log in logs.items() if log != self.logs.get(key)]
        for key in gone:
            del self.logs[key]
        self.logs |= logs
        return Changes(changed, gone, found.unreadable)

    def _choose_paths(self) -> None:
        self._files = {log.path: log.path for log in self.logs.values()}
        self._files |= {f"{log.path}-wal": log.path for log in self.logs.values() if log.kind == "sqlite"}
        folders = {os.path.dirname(path) for path in self._files}
        roots = tuple(root + os.sep for root in self.searched)
        self._nurseries = set(self.searched)
        level = folders
        while level := {parent for path in level if (parent := os.path.dirname(path)).startswith(roots)}:
            self._nurseries |= level
        for root in self.searched:  # a project's folder may hold no log yet
            with suppress(OSError), os.scandir(root) as entries:
                self._nurseries |= {entry.path for entry in entries if entry.is_dir()} - folders
        self._nurseries -= self._files.keys()
        self._quiet = deque([*self._files, *(folders - self._nurseries)])
        known = self._stamps
        self._stamps = {
            path: known[path] if path in known else _stamp(path) for path in (*self._nurseries, *self._quiet)
        }

    def _sweep(self, budget_s: float) -> list[str]:
        deadline = process_time() + budget_s
        moved: list[str] = []
        for done in range(0, len(self._quiet), _SWEEP_STRIDE):
            turn = [self._quiet.popleft() for _ in range(min(_SWEEP_STRIDE, len(self._quiet) - done))]
            self._quiet += turn
            moved += self._moved(turn)
            if process_time() >= deadline:
                break
        return moved

    def _moved(self, paths: Iterable[str]) -> list[str]:
        moved = []
        for path in paths:
            if path in self._stamps and (stamp := _stamp(path)) != self._stamps[path]:
                self._stamps[path] = stamp
                moved.append(path)
        return moved


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _discover_each(stores: Iterable[tuple[list[Path], list[Path]]]) -> Discovery:
    merged = Discovery([], [], [])
    for roots, sqlite in stores:
        with suppress(HealthError, OSError):  # it is gone, and its logs are reported as gone
            found = discover(roots, sqlite)
            merged.logs.extend(found.logs)
            merged.unreadable.extend(found.unreadable)
    return merged
