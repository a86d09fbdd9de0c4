"""Listing a project's files, in memory that hardly grows with their number."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.project import DATA_FOLDER

_NOT_THE_PROJECTS = frozenset({".git", DATA_FOLDER, "node_modules"})
_GIT_SECONDS = 60
_SUBMODULE_MODE = "160000"
_NAMES_A_PACK = 2048

Closed = dict[str, str]  # the folders that could not be looked into, each with a final slash, and why


class Names:
    """Paths that can be gone through again and again. Compressed, each takes a few bytes."""

    def __init__(self, names: Iterable[str]) -> None:
        rest = iter(names)
        packs = iter(lambda: "\0".join(islice(rest, _NAMES_A_PACK)), "")
        self._packs = [zlib.compress(os.fsencode(pack), 1) for pack in packs]

    def __iter__(self) -> Iterator[str]:
        for pack in self._packs:
            yield from os.fsdecode(zlib.decompress(pack)).split("\0")


class Listing(NamedTuple):
    names: Names
    closed: Closed


def on_disk(root: Path) -> Listing:
    closed: Closed = {}

    def relative(folder: str) -> str:
        return f"{Path(folder).relative_to(root).as_posix()}/".removeprefix("./")

    def refused(error: OSError) -> None:
        closed[relative(error.filename)] = str(error.strerror)

    def walk() -> Iterator[str]:
        for folder, folders, names in os.walk(root, onerror=refused):
            if "pyvenv.cfg" in names and relative(folder):
                folders.clear()
            else:
                folders[:] = sorted(set(folders) - _NOT_THE_PROJECTS)
                yield from map(relative(folder).__add__, sorted(names))

    return Listing(Names(walk()), closed)


def in_git(root: Path, *, committed: bool) -> Listing:
    """What HEAD holds or is staged; or else the working tree's own files."""
    closed: Closed = {}
    names = _in_repository(root, "", closed, committed=committed)
    return Listing(Names(name for name in names if committed or _NOT_THE_PROJECTS.isdisjoint(name.split("/"))), closed)


def _in_repository(root: Path, folder: str, closed: Closed, *, committed: bool) -> Iterator[str]:
    """`folder` is empty for the root, and else ends with a slash."""
    deleted, submodules = set[str](), dict[str, None]()

    def files() -> Iterator[str]:
        options, warnings = [] if committed else ["--deleted", "--others", "--exclude-standard"], list[str]()
        for line in _git(root / folder, ["ls-files", "-z", "-t", "--stage", *options], warnings):
            facts, _, name = ("?", "", line[2:]) if line[0] == "?" else line.partition("\t")
            if _SUBMODULE_MODE in facts[:8] or name.endswith("/"):
                submodules[f"{folder}{name.rstrip('/')}/"] = None
            elif facts[0] == "R":
                deleted.add(name)
            else:
                yield name
        for name, why in re.findall("could not open directory '(.*)': (.*)", "".join(warnings)):
            closed[folder + name] = why

    names: Iterable[str] = Names(files())
    if committed:  # both are sorted, so a name that is in both comes twice in a row, as does one in conflict
        in_head = _git(root / folder, ["ls-tree", "-z", "-r", "--name-only", "HEAD"], [], unless="object name HEAD")
        names = merge(names, in_head)
    yield from (folder + name for name, _ in groupby(names) if name not in deleted)
    for inner in submodules:
        if (root / inner / ".git").exists():
            yield from _in_repository(root, inner, closed, committed=committed)
        else:
            closed[inner] = say("the submodule is not checked out")


def _git(folder: Path, arguments: list[str], warnings: list[str], unless: str = "\0") -> Iterator[str]:
    """The entries as git prints them. It may fail only with the words `unless`."""
    from subprocess import DEVNULL, PIPE, Popen
    from threading import Thread, Timer

    # A repository's own configuration can name an fsmonitor program, which git would run.
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    try:
        git = Popen(command, cwd=folder, env=os.environ | {"LC_ALL": "C"}, stdin=DEVNULL, stdout=PIPE, stderr=PIPE)
    except OSError as error:
        raise HealthError(say("cannot run git: {error}", error=error)) from None
    output, errors, rest = git.stdout, git.stderr, b""
    assert output
    assert errors
    listener, limit = Thread(target=lambda: warnings.append(os.fsdecode(errors.read()))), Timer(_GIT_SECONDS, git.kill)
    listener.daemon = limit.daemon = True
    with git:
        listener.start()
        limit.start()
        try:
            while chunk := output.read(1 << 16):
                *entries, rest = (rest + chunk).split(b"\0")
                yield from map(os.fsdecode, entries)
            listener.join()
        except BaseException:  # closing stderr would wait for the listener, and it for git
            git.kill()
            raise
        finally:
            limit.cancel()
    if git.returncode and unless not in warnings[-1]:
        raise HealthError(f"git: {warnings[-1].strip() or say('ran out of time')}")
