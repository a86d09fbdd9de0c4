"""This project's DSH sessions. What is worked out from one is kept, so only a changed log is read again."""

import hashlib
import marshal
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from dsh_health.base.configuration import CONFIG_NAME, load_settings
from dsh_health.base.errors import HealthError
from dsh_health.base.files import write_atomic
from dsh_health.base.language import current_language, say
from dsh_health.calls.places import checkouts
from dsh_health.scanning.cache import UNUSED_FOR_S, cache_folder, settle
from dsh_health.scanning.family import trees
from dsh_health.scanning.scan import scan
from dsh_health.stores import Log, discover
from dsh_health.summary import Summary

if TYPE_CHECKING:
    from dsh_health.queries.activity import Activity

_BYTES_AT_ONCE = 2 << 20  # of stored logs
_PACKAGE = Path(__file__).parents[2]

Family = tuple[Log, ...]  # a session, and then its subagents at any depth


class Question(NamedTuple):
    name: str  # says all that its answers depend on, apart from the sessions
    answer: Callable[[list["Activity"]], Any]  # for one family: plain data, with credentials masked
    since_ms: int = 0  # families that ended earlier are left out


class History:
    """The sessions that worked in or below `root`. `notes` is told of every log that may hide one, or part of one."""

    def __init__(self, root: Path, stores: Sequence[Path], notes: list[str]) -> None:
        self._root, self._notes = root, notes
        found, config = discover(stores), root / CONFIG_NAME
        self._settings = load_settings(config if config.is_file() else None, language=current_language())
        scanned = scan(found, self._settings)
        self._unread(scanned.unreadable)
        tops, logs = checkouts(root), {(log.path, log.member): log for log in found.logs}
        folders = {cwd for cwd in {session["cwd"] for session in scanned.sessions} if cwd and _is_inside(cwd, tops)}
        self._ends: dict[Family, int] = {}
        self._summaries: dict[Log, Summary] = {}
        for sessions in trees([session for session in scanned.sessions if session["cwd"] in folders], forks=False):
            family = tuple(logs[_place_of(session)] for session in sessions)
            self._summaries.update(zip(family, sessions, strict=True))
            self._ends[family] = max(session["updated_ms"] or 0 for session in sessions)
        for session in scanned.sessions:
            if session["partial"] and (session["cwd"] in folders or session["created_ms"] is None):
                notes.append(say("{path} is damaged, so some of its calls may be unseen", path=session["path"]))

    def _unread(self, logs: Sequence[Any]) -> None:
        self._notes += [say("not read: {path}: {error}", path=log["path"], error=log["error"]) for log in logs]

    def ask(self, questions: Sequence[Question]) -> list[list[Any]]:
        """For each question, its answer for each family."""
        wanted = [[family for family, end in self._ends.items() if end >= question.since_ms] for question in questions]
        if not any(wanted):
            return [[] for _ in questions]
        stamp = ascii((self._root, self._settings, _code_version()))
        stores = [_Answers(stamp + question.name) for question in questions]
        asked: dict[Family, list[int]] = {}
        for number, families in enumerate(wanted):
            for family in (family for family in families if _key(family) not in stores[number].known):
                asked.setdefault(family, []).append(number)
        unsettled = settle([log for family in asked for log in family])
        for family, sessions in self._read(list(asked)) if asked else ():
            for number in asked[family]:
                stores[number].known[_key(family)] = questions[number].answer(sessions)
        lasting = {_key(family) for family in self._ends if unsettled.isdisjoint(family)}
        for number in {number for numbers in asked.values() for number in numbers}:
            stores[number].save(lasting)
        return [
            [store.known[_key(family)] for family in families if _key(family) in store.known]
            for store, families in zip(stores, wanted, strict=True)
        ]

    def _read(self, families: list[Family]) -> Iterator[tuple[Family, list["Activity"]]]:
        from dsh_health.queries.activity import activities_of

        sizes = accumulate(sum(log.size for log in family) for family in families)
        groups = [list(group) for _, group in groupby(families, lambda _: next(sizes) // _BYTES_AT_ONCE)]
        batches = ([log for family in group for log in family] for group in groups)
        for group, (read, unreadable) in zip(groups, activities_of(batches, self._summaries), strict=True):
            self._unread(unreadable)
            for family in group:
                if found := [read[log] for log in family if log in read]:
                    yield family, found


def _place_of(session: Summary) -> tuple[str, str | None]:
    return session["path"], session["id"] if session["store"] == "sqlite" else session["member"]


def _is_inside(cwd: str, tops: Sequence[Path]) -> bool:
    return "\0" not in cwd and os.path.isabs(cwd) and any(map(Path(os.path.realpath(cwd)).is_relative_to, tops))


def _key(family: Family) -> tuple[object, ...]:
    return tuple((log.path, log.member, log.identity) for log in family)


def _code_version() -> int:
    folders = ("", "base", "calls", "queries", "verdict", "verdict/behaviour", "verdict/skills")
    return max(entry.stat().st_mtime_ns for name in folders for entry in os.scandir(_PACKAGE / name) if entry.is_file())


class _Answers:
    """One question's file in the cache. Whatever is wrong with it, the logs are read again."""

    def __init__(self, name: str) -> None:
        self._path = Path(cache_folder(), f"{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:24]}.answers")
        self.known: dict[tuple[object, ...], Any] = {}
        with suppress(OSError):
            content = self._path.read_bytes()
            if hashlib.sha256(content[32:]).digest() == content[:32]:
                self.known = marshal.loads(content[32:])

    def save(self, lasting: set[tuple[object, ...]]) -> None:
        content = marshal.dumps({key: answer for key, answer in self.known.items() if key in lasting})
        with suppress(HealthError, OSError):
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_atomic(self._path, hashlib.sha256(content).digest() + content)
            for other in self._path.parent.glob("*.answers"):
                if time.time() - other.stat().st_mtime > UNUSED_FOR_S:
                    other.unlink()
