"""Finding every log under some roots, in any layout."""

import os
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from threading import Thread

from dsh_health._folders import lone_files
from dsh_health.base.cores import usable_cores
from dsh_health.base.errors import HealthError
from dsh_health.base.home import desktop_homes, dsh_home, is_home_chosen
from dsh_health.base.language import say, word
from dsh_health.stores.layout import plain_among_compressed, store_around
from dsh_health.stores.log import Discovery, Log, file_log, log_with, unreadable
from dsh_health.stores.recognition import SNIFFED_BYTES, generation, is_never_a_log, recognise
from dsh_health.summary import Unreadable

_LoneFile = tuple[str, tuple[int, int, int, int]] | None

_FOLDERS_A_THREAD = 200
MIRROR_FOLDER = ".dsh-health"  # the bundle's copies of live events
SKIPPED_FOLDERS = frozenset({"node_modules", ".git", ".venv", "__pycache__", "__MACOSX", MIRROR_FOLDER})
# What a broken link led to cannot be seen, so it counts as a lost run unless its name says otherwise.
_OTHER_FILES = (".md", ".txt", ".log", ".json", ".yml", ".yaml", ".toml", ".html", ".png", ".py", ".js", ".sh", ".so")


def discover(roots: Sequence[Path] = (), sqlite: Sequence[Path] = ()) -> Discovery:
    """With neither argument, DSH's own sessions folder is searched, and if that is empty, DSH Desktop's."""
    search = _Search()
    searched = [os.path.abspath(os.path.expanduser(place)) for place in (*roots, *sqlite)]
    for position, path in enumerate(searched):
        if not os.path.exists(path):
            raise HealthError(say("{path} does not exist.", path=path))
        if position >= len(roots):
            search.add_named_database(path)
        elif os.path.isdir(path):
            search.walk(path)
        else:
            search.add_named_file(path)
    if not searched:
        searched = search.walk_homes()
    logs = list(dict.fromkeys(search.logs)) if len(searched) > 1 else search.logs
    logs.sort(key=attrgetter("path"))  # the members of one store keep its order
    logs.sort(key=attrgetter("modified_ms"), reverse=True)
    return Discovery(
        logs,
        sorted(search.unreadable, key=lambda entry: entry["path"]),
        searched,
        [*_mixed_stores(logs), *search.notes()],
    )


def _mixed_stores(logs: list[Log]) -> list[str]:
    plain = {store_around(log.path): log.path for log in logs if log.path.endswith(".jsonl")}
    plain.pop(None, None)
    compressed = {store_around(log.path) for log in logs if log.path.endswith(".zstd")} if plain else set()
    return [word(plain_among_compressed(path)) for store, path in plain.items() if store in compressed]


def _require_regular_file(path: str) -> None:
    if os.path.isdir(path):
        raise HealthError(say("a folder, not a file; search it with --root"))
    if not os.path.isfile(path):
        raise HealthError(say("not a regular file; save the log first"))


def _look_into(folders: list[str]) -> list[_LoneFile]:
    """Importing concurrent.futures would take as long as this does."""
    count = min(usable_cores(), len(folders) // _FOLDERS_A_THREAD)
    if count < 2:
        return lone_files(folders)
    found: list[_LoneFile] = [None] * len(folders)

    def look(first: int) -> None:
        found[first::count] = lone_files(folders[first::count])

    threads = [Thread(target=look, args=[first]) for first in range(1, count)]
    for thread in threads:
        thread.start()
    look(0)
    for thread in threads:
        thread.join()
    return found


class _Search:
    def __init__(self) -> None:
        self.logs: list[Log] = []
        self.unreadable: list[Unreadable] = []
        self._passed_over: list[str] = []
        self._linked_folders: set[str] = set()
        self._notes: list[str] = []

    def notes(self) -> list[str]:
        if not self._passed_over:
            return self._notes
        count, first = len(self._passed_over), min(self._passed_over)
        return [
            *self._notes,
            say(
                "Passed over {count:.jsonl or zstd file(s)} with no DSH session inside, such as {first}.",
                count=count,
                first=first,
            ),
        ]

    def _add_database(self, path: str, *, named: bool) -> None:
        from dsh_health.stores import database, read_only

        logs = database.list_sessions(path, skip_foreign=not named)
        self.logs += logs or []
        if logs == [] and read_only.files_identity(path)[1] is None:
            self._notes.append(say("{path} holds no session. If it is a copy, copy its -wal file too.", path=path))

    def add_named_database(self, path: str) -> None:
        try:
            _require_regular_file(path)
            self._add_database(path, named=True)
        except (OSError, HealthError) as error:
            raise HealthError(f"{path}: {unreadable(path, error)['error']}") from error

    def add_named_file(self, path: str) -> None:
        try:
            _require_regular_file(path)
            self._add_by_content(path, named=True)
        except (OSError, HealthError) as error:
            self.unreadable.append(unreadable(path, error))

    def walk_homes(self) -> list[str]:
        """Gives the folders that it looked in."""
        searched = [str(dsh_home() / "sessions")]
        if os.path.lexists(searched[0]):
            self.walk(searched[0])
        if self.logs or self.unreadable:
            return searched
        for folder in filter(os.path.isdir, (str(home / "sessions") for home in desktop_homes())):
            if is_home_chosen():
                self._notes.append(
                    say("DSH Desktop keeps its sessions in {folder}; name it with --root.", folder=folder)
                )
            else:
                self._notes.append(
                    say("DSH's home has no sessions, so DSH Desktop's were read: {folder}", folder=folder)
                )
                searched.append(folder)
                self.walk(folder)
        return searched

    def walk(self, root: str) -> None:
        folders = [root]
        self._linked_folders.add(os.path.realpath(root))
        while folders:
            folder = folders.pop()
            inner: list[str] = []
            try:
                with os.scandir(folder) as entries:
                    self._add_entries(list(entries), inner)
            except OSError as error:
                self._add_failure(folder, error)
            folders += self._add_session_folders(inner)

    def _add_session_folders(self, folders: list[str]) -> list[str]:
        """Those that hold one log and nothing else. Returns the others."""
        others, add = [], self.logs.append
        for folder, found in zip(folders, _look_into(folders), strict=True):
            if found and generation(found[0]) is not None:
                add(log_with(f"{folder}{os.sep}{found[0]}", found[1]))
            else:
                others.append(folder)
        return others

    def _add_failure(self, path: str, error: Exception) -> None:
        if not isinstance(error, FileNotFoundError):
            self.unreadable.append(unreadable(path, error))
        elif os.path.lexists(path):  # else DSH has just deleted it
            self.unreadable.append({"path": path, "error": say("a broken link")})

    def _add_entries(self, entries: list[os.DirEntry[str]], folders: list[str]) -> None:
        generations: list[tuple[int, Log]] = []
        for entry in entries:
            try:
                if entry.name in SKIPPED_FOLDERS:
                    continue
                if entry.is_dir():
                    if not entry.is_symlink() or self._is_new_link(entry.path):
                        folders.append(entry.path)
                elif (version := generation(entry.name)) is not None:
                    log = file_log(entry.path)
                    if not entry.is_file():  # opening a pipe would hang
                        _require_regular_file(entry.path)
                    generations.append((version, log))
                elif is_never_a_log(entry.name):
                    continue
                elif entry.is_file():
                    self._add_by_content(entry.path, named=False)
                elif not entry.name.endswith(_OTHER_FILES):
                    entry.stat()  # fails for a broken link
            except (OSError, HealthError) as error:
                self._add_failure(entry.path, error)
        if len(generations) == 1:
            self.logs.append(generations[0][1])
        elif generations:
            from dsh_health.stores.headers import current_generations

            self.logs += current_generations(generations)

    def _is_new_link(self, link: str) -> bool:
        target = os.path.realpath(link)
        for known in self._linked_folders:
            if Path(target).is_relative_to(known) and SKIPPED_FOLDERS.isdisjoint(Path(target).relative_to(known).parts):
                return False
        self._linked_folders.add(target)
        return True

    def _add_by_content(self, path: str, *, named: bool) -> None:
        name = os.path.basename(path)
        try:
            with open(path, "rb") as file:
                content = recognise(name, file.read(SNIFFED_BYTES))
        except PermissionError:
            if named or ".jsonl" in name or name.endswith((".zip", ".db", ".sqlite", ".sqlite3", ".zst", ".zstd")):
                raise
            return
        if content == "sqlite":
            self._add_database(path, named=named)
        elif content == "zip":
            from dsh_health.stores import archive_listing

            self.logs += archive_listing.list_sessions(path, skip_foreign=not named)
        elif named or content == "log":
            self.logs.append(file_log(path))
        elif content == "zstd":
            from dsh_health.stores.headers import read_headers

            if read_headers([log := file_log(path)], whole=False):
                self.logs.append(log)
            else:
                self._passed_over.append(path)
        elif content == "other-lines":
            self._passed_over.append(path)
