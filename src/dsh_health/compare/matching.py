"""Finds the sessions of each reported run. A run that has no log has failed."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.masking import excerpt
from dsh_health.compare.comparison import some
from dsh_health.compare.harbor import read_job
from dsh_health.compare.outcomes import ReportedRun, at_row, read_outcomes
from dsh_health.compare.runs import Family, Run, Selection, began
from dsh_health.stores import discover
from dsh_health.summary import Scan, Summary


def pair(source: Path, sides: Sequence[Selection], scanned: Scan) -> tuple[list[list[Run]], list[str]]:
    """Each side's runs that have an outcome in the file or Harbor job, and notes on what has no partner.

    `scanned` is all that was read, so that a session which was not chosen is not taken for lost.
    """
    chosen = _Names(family for side in sides for family in side.runs)
    others = _Names([session] for session in scanned.sessions)
    unreadable = {os.path.realpath(log["path"]) for log in scanned.unreadable}
    found: dict[int, ReportedRun] = {}  # by the id() of a family
    lost: list[dict[str, ReportedRun]] = [{} for _ in sides]
    strays = []
    for row in read_job(source) if source.is_dir() else read_outcomes(source):
        named = chosen.by_id.get(row.session)
        places = [] if named else _places(row.session, source.parent)
        if named := named or chosen.at(places):
            if not row.is_trial and (count := len({(top["id"], top["created_ms"]) for top, *_ in named})) > 1:
                raise _refusal(source, row, _ambiguous(row, count))
            for family in named:  # more than one when each side has a copy of the session
                _keep(found.setdefault(id(family), row), row, source)
        elif row.session in others.by_id or others.at(places) or _holds_other_logs(places, unreadable):
            strays.append(row.session)
        elif holder := _holder(row.session, places, sides):
            _keep(lost[holder[0]].setdefault(holder[1], row), row, source)
        elif row.is_trial:  # of a third job
            strays.append(row.session)
        else:
            raise _refusal(source, row, _sideless(row))
    if not found:
        raise HealthError(_nothing_named(source))
    runs = [_runs(side.runs, found) for side in sides]
    notes = _leftovers(strays, [f[0]["id"] for side in sides for f in side.runs if id(f) not in found], runs)
    for side, kept, rows in zip(sides, runs, lost, strict=True):
        kept += [Run([], row.case, passed=False, reported=row) for row in rows.values()]
        if names := [row.session for row in rows.values()]:
            failed = say("Counted as failed, {runs:run(s)} with no log: ", runs=len(names))
            if len(sides) > 1:
                failed = say(
                    "Counted as failed for {label}, {runs:run(s)} with no log: ", label=side.label, runs=len(names)
                )
            notes.insert(0, failed + some(names))
    return runs, notes


class _Names:
    """Families by all that a row may call them. Paths are resolved only if a row needs that."""

    def __init__(self, families: Iterable[Family]) -> None:
        self.by_id: dict[str, list[Family]] = defaultdict(list)
        for family in families:
            self.by_id[family[0]["id"]].append(family)

    def at(self, places: list[str]) -> list[Family]:
        return next((self._by_path[place] for place in places if place in self._by_path), [])

    @cached_property
    def _by_path(self) -> dict[str, list[Family]]:
        @cache
        def real(path: str) -> str:
            folder, name = os.path.split(path)
            return os.path.realpath(path) if not name or os.path.islink(path) else os.path.join(real(folder), name)

        index = defaultdict(list)
        for family in (family for namesakes in self.by_id.values() for family in namesakes):
            path = real(family[0]["path"])
            while (folder := os.path.dirname(path)) != path:
                index[path].append(family)
                path = folder
        return index


def _runs(families: Sequence[Family], found: dict[int, ReportedRun]) -> list[Run]:
    """A trial of several steps has a session for each, and is one run."""
    members: dict[object, tuple[ReportedRun, list[Family]]] = {}
    for family in families:
        if row := found.get(id(family)):
            members.setdefault(row if row.is_trial else id(family), (row, []))[1].append(family)
    return [Run(_latest_first(parts), row.case, row.passed, reported=row) for row, parts in members.values()]


def _latest_first(families: list[Family]) -> list[Summary]:
    return [session for family in sorted(families, key=lambda family: -began(family[0])) for session in family]


def _keep(earlier: ReportedRun, row: ReportedRun, source: Path) -> None:
    if (earlier.case, earlier.passed) != (row.case, row.passed):
        raise _refusal(source, row, say("it contradicts row {line}", line=earlier.line))


def _refusal(source: Path, row: ReportedRun, cause: str) -> HealthError:
    return HealthError(f"{source}: {at_row(row.line, cause)}")


def _ambiguous(row: ReportedRun, sessions: int) -> str:
    return say(
        "{session} names {sessions} different sessions; give the path of the log or its folder",
        session=row.session,
        sessions=sessions,
    )


def _sideless(row: ReportedRun) -> str:
    return say(
        "{session} has no log, so it is a failed run, but of which side? Give a path in that side's folder",
        session=excerpt(row.session, 200),
    )


def _nothing_named(source: Path) -> str:
    if source.is_dir():
        return say(
            "No trial of {path} holds a session that was scanned. Harbor's own DSH agent leaves its logs in the "
            "container, under /tmp/harbor-dsh-*/home/sessions: have them copied to /logs/agent",
            path=source,
        )
    return say("{path} names no session that was scanned", path=source)


def _places(session: str, folder: Path) -> list[str]:
    """What a row's path may mean: from the file's own folder, or from the current one."""
    with suppress(ValueError):  # no file can have this name
        return [os.path.realpath(path) for path in dict.fromkeys((os.path.join(folder, session), session))]
    return []


def _holds_other_logs(places: list[str], unreadable: set[str]) -> bool:
    """Those of a run that was not asked for."""
    logs = (log for place in places if os.path.exists(place) for log in discover([Path(place)]).logs)
    return any(os.path.realpath(log.path) not in unreadable for log in logs)


def _holder(session: str, places: list[str], sides: Sequence[Selection]) -> tuple[int, str] | None:
    """The one side whose folder holds the path, and the path. A bare name that names nothing is an id."""
    if len(sides) == 1:
        return 0, next(iter(places), session)
    depths = {
        (at, str(place)): (place.parent.exists(), len(side.folder.parts))
        for place in map(Path, places)
        for at, side in enumerate(sides)
        if side.folder and place.is_relative_to(side.folder) and (Path(session).name != session or place.exists())
    }
    best = [holder for holder, depth in depths.items() if depth == max(depths.values())]
    return best[0] if len({at for at, _ in best}) == 1 else None


def _leftovers(strays: list[str], unlisted: list[str], runs: list[list[Run]]) -> list[str]:
    notes = []
    if strays:
        notes.append(say("Left out, {outcomes:outcome(s)} of other sessions: ", outcomes=len(strays)) + some(strays))
    if unlisted:
        notes.append(say("Left out, {sessions:session(s)} with no outcome: ", sessions=len(unlisted)) + some(unlisted))
    if blank := sum(run.passed is None for side in runs for run in side):
        notes.append(say("The pass rate leaves out {blank:run(s)} with `passed` empty.", blank=blank))
    return notes
