"""Summaries of logs that have not changed. The cache is disposable: whatever is wrong with it, logs are read again."""

import marshal
import os
import sys
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from mmap import ACCESS_READ, mmap

from dsh_health._rows import Column, gathered, rows_of
from dsh_health.base.settings import Settings
from dsh_health.stores import Log
from dsh_health.stores.log import FileIdentity
from dsh_health.summary import Summary

UNUSED_FOR_S = 30 * 86_400
UNFINISHED_FOR_S = 600  # what a killed process left
CLOCK_TICK_NS = 12_000_000  # a file's times move in steps of up to this,
COARSE_TICK_NS = 2_000_000_000  # or this on file systems that keep whole seconds

_Key = tuple[object, ...]
_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_AFTER_THE_CACHE = ("__pycache__", "bundle", "cli", "compare", "formats", "live", "locale", "verdict", "views")


def cache_folder() -> str:
    if folder := os.environ.get("DSH_HEALTH_CACHE_DIR"):
        return folder
    from platformdirs import user_cache_dir

    return os.path.join(user_cache_dir("dsh-health", appauthor=False), "summaries")


def _code_version() -> list[tuple[str, int, int]]:
    """Of the files themselves, since a checkout changes without a new version number."""
    files, folders = [], [_PACKAGE]
    for folder in folders:
        for entry in os.scandir(folder):
            if entry.is_file():
                files.append((entry.name, entry.stat().st_size, entry.stat().st_mtime_ns))
            elif entry.name not in _AFTER_THE_CACHE:
                folders.append(entry.path)
    if (prices := find_spec("genai_prices")) and prices.origin:  # a new release brings new prices
        files.append((prices.origin, 0, os.stat(prices.origin).st_mtime_ns))
    return sorted(files)


class SummaryCache:
    """A file for each set of roots and settings, replaced whole, so that processes need no lock.

    What it lacks is looked for in the files of other roots that hold the same logs.
    """

    def __init__(self, searched: Sequence[str], settings: Settings) -> None:
        purpose = ascii((settings._replace(language="en"), sys.version, _PACKAGE))
        self._stamp, self._roots = (purpose, _code_version()), sorted(searched)
        self._family = f"{zlib.crc32(purpose.encode()):08x}"
        self._path = os.path.join(
            cache_folder(), f"{self._family}-{zlib.crc32(ascii(self._roots).encode()):08x}.summaries"
        )
        self._databases: dict[str, object] = {}
        self._entries = self._load(self._path)
        self._borrowed: dict[_Key, Summary] = {}

    def _load(self, path: str) -> dict[_Key, Summary]:
        # Mapped, since fresh memory costs more than all the rest. No writer ever shortens the file.
        with (
            suppress(OSError, ValueError, EOFError),
            open(path, "rb") as file,
            mmap(file.fileno(), 0, access=ACCESS_READ) as content,
            memoryview(content)[len(content.readline()) + 4 :] as data,
        ):
            if zlib.crc32(data) == int.from_bytes(content.read(4)):
                stamp, keys, table = marshal.loads(data)
                return dict(zip(keys, rows_of(Column(table)), strict=True)) if stamp == self._stamp and keys else {}
        return {}

    def _related_files(self) -> Iterator[str]:
        """Those with a root above or below one of ours. A file's first line names its roots."""
        ours = tuple(os.fsencode(os.path.join(root, "")) for root in self._roots)
        with suppress(OSError):
            for entry in list(os.scandir(cache_folder())):
                if (
                    entry.name.startswith(self._family)
                    and entry.name.endswith(".summaries")
                    and entry.path != self._path
                ):
                    with suppress(OSError), open(entry.path, "rb") as file:
                        theirs = tuple(filter(None, file.readline().rstrip(b"\n").split(b"\0")))
                        if any(root.startswith(theirs) for root in ours) or any(
                            root.startswith(ours) for root in theirs
                        ):
                            yield entry.path

    def _key(self, log: Log) -> _Key:
        if log.kind != "sqlite":
            return log.path, log.member, log.identity
        if log.path not in self._databases:  # damage to a database changes no session's revision
            from dsh_health.stores.read_only import files_identity

            self._databases[log.path] = files_identity(log.path)
        return log.path, log.member, log.identity, self._databases[log.path]

    def look_up(self, logs: list[Log]) -> dict[Log, Summary]:
        entries, key = self._entries, self._key
        found = {log: summary for log in logs if (summary := entries.get(key(log))) is not None}
        for path in self._related_files() if len(found) < len(logs) else ():
            others = self._load(path)
            more = {log: others[key(log)] for log in logs if log not in found and key(log) in others}
            self._borrowed |= {key(log): summary for log, summary in more.items()}
            found |= more
            if len(found) == len(logs):
                break
        return found

    def store(self, fresh: Mapping[Log, object], present: list[Log]) -> None:
        """`fresh` has summaries as the diagnosis made them. Entries of logs that are no longer `present` go."""
        if not fresh and not self._borrowed and len(self._entries) <= len(present):
            return
        kept = set(map(self._key, present)) if self._entries else set()
        entries: dict[_Key, object] = {key: summary for key, summary in self._entries.items() if key in kept}
        entries |= self._borrowed | {self._key(log): summary for log, summary in fresh.items()}
        data = marshal.dumps((self._stamp, list(entries), gathered(entries.values()) if entries else None))
        roots = b"\0".join(os.fsencode(os.path.join(root, "")) for root in self._roots if "\n" not in root)
        folder, unfinished = os.path.dirname(self._path), f"{self._path}.{os.urandom(6).hex()}"
        with suppress(OSError):
            os.makedirs(folder, 0o700, exist_ok=True)
            try:
                with open(unfinished, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    file.write(roots + b"\n" + zlib.crc32(data).to_bytes(4))
                    file.write(data)
                os.replace(unfinished, self._path)
            finally:
                with suppress(FileNotFoundError):
                    os.remove(unfinished)
            for entry in os.scandir(folder):
                kept_for_s = UNUSED_FOR_S if entry.name.endswith(".summaries") else UNFINISHED_FOR_S
                if ".summaries" in entry.name and time.time() - entry.stat().st_mtime > kept_for_s:
                    os.remove(entry.path)


def settle(logs: list[Log]) -> set[Log]:
    """Wait until any further change to these logs would show in their times. Returns those for which it might not.

    A file that is rewritten at the same size within one tick of its file system's clock keeps its identity.
    """
    now, wait_ns, unsettled = time.time_ns(), 0, set()
    for log in logs:
        if log.kind != "sqlite":
            file = FileIdentity(*map(int, log.identity))
            changed = file.modified_ns if os.name == "nt" else file.changed_ns  # there, ctime is the time of creation
            if changed % 1_000_000_000 == 0 and now - changed < COARSE_TICK_NS:
                unsettled.add(log)
            elif changed <= now:
                wait_ns = max(wait_ns, changed + CLOCK_TICK_NS - now)
    time.sleep(wait_ns / 1e9)
    return unsettled
