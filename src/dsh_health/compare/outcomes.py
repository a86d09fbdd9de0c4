"""A benchmark's own table of results: which case each session ran, and whether it passed."""

import csv
import io
import json
import os
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.masking import excerpt
from dsh_health.compare.comparison import some
from dsh_health.compare.runs import Family, Run, Selection
from dsh_health.stores import discover
from dsh_health.summary import Summary

# Each column's names, the most telling first.
_COLUMNS = (
    ("session", "session_id", "sessionid", "会话", "path", "id"),
    ("case", "case_id", "用例", "task", "task_id"),
    ("passed", "pass", "通过", "success", "resolved"),
)
_TRUTHS = {
    **dict.fromkeys(("1", "true", "yes", "y", "pass", "passed", "ok", "success", "是", "通过"), True),
    **dict.fromkeys(("0", "false", "no", "n", "fail", "failed", "failure", "否", "失败", "未通过"), False),
    **dict.fromkeys(("", "none", "null", "na", "n/a", "nan"), None),
}
_LINES_ABOVE_HEADER = 20


class ReportedRun(NamedTuple):
    line: int
    session: str  # an id, or the path of a log or of a folder above it
    case: str
    passed: bool | None


def read_outcomes(path: Path) -> list[ReportedRun]:
    """Read CSV with any usual separator, JSON Lines, or a JSON list of objects."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        rows = _json_rows(text) if text.lstrip().startswith(("{", "[")) else _table_rows(text)
        outcomes = [_outcome(line, *map(str.strip, cells)) for line, cells in rows if "".join(cells).strip()]
    except UnicodeDecodeError:
        raise HealthError(say("{path} is not UTF-8: save it as CSV UTF-8", path=path)) from None
    except (ValueError, csv.Error, RecursionError) as error:
        raise HealthError(f"{path}: {error}") from None
    if not outcomes:
        raise HealthError(say("{path} has no outcomes", path=path))
    return outcomes


def _positions(header: Sequence[str]) -> list[int] | None:
    names = ["_".join(name.lower().replace("-", " ").split()) for name in header]
    found = [next((names.index(name) for name in column if name in names), -1) for column in _COLUMNS]
    return None if -1 in found else found


def _no_columns() -> ValueError:
    return ValueError(say("it needs columns named session, case and passed"))


def _table_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    for separator in ",\t;|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for header in islice(reader, _LINES_ABOVE_HEADER):
            if positions := _positions(header):
                for row in reader:
                    if "".join(row[len(header) :]).strip():
                        raise _at(reader.line_num, say("more cells than the header has"))
                    if row != header:  # files that were joined with `cat` repeat it
                        yield reader.line_num, [row[at] if at < len(row) else "" for at in positions]
                return
    raise _no_columns()


def _json_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    is_list = text.lstrip().startswith("[")
    for number, item in enumerate(json.loads(text) if is_list else text.split("\n"), 1):
        try:
            record = item if is_list else json.loads(item) if item.strip() else {}
        except ValueError:
            raise _at(number, say("not a whole JSON object")) from None
        if record == {}:
            continue
        if not isinstance(record, dict) or not (positions := _positions(list(record))):
            raise _at(number, str(_no_columns()))
        values = list(record.values())
        yield number, ["" if values[at] is None else str(values[at]) for at in positions]


def _outcome(line: int, session: str, case: str, passed: str) -> ReportedRun:
    if not session or not case:
        raise _at(line, say("the session or the case is missing"))
    whole, _, fraction = passed.lower().replace(",", ".").partition(".")
    if whole not in _TRUTHS or fraction.strip("0"):
        shown = excerpt(passed, 30)
        raise _at(line, say("passed is {shown!r}; use 1 or 0, true or false", shown=shown))
    return ReportedRun(line, session, case, _TRUTHS[whole])


def _at(line: int, cause: str) -> ValueError:
    return ValueError(say("row {line}: {cause}", line=line, cause=cause))


def names_of(session: Summary) -> list[str]:
    """All that a row may call it."""
    log = Path(os.path.realpath(session["path"]))
    return [session["id"], *map(str, (log, *log.parents))]


def pair(path: Path, sides: Sequence[Selection], others: Container[str]) -> tuple[list[list[Run]], list[str]]:
    """Each side's runs that have an outcome in the file, and notes on what has no partner.

    `others` are the names of all readable sessions, so that one which was not chosen is not taken for lost.
    """
    known: dict[str, list[Family]] = defaultdict(list)
    for family in (family for side in sides for family in side.runs):
        for name in names_of(family[0]):
            known[name].append(family)
    found: dict[tuple[str, str | None], ReportedRun] = {}
    lost: list[dict[Path, ReportedRun]] = [{} for _ in sides]
    strays = []
    for outcome in read_outcomes(path):
        places = _places(outcome.session, path.parent)
        named = next((known[name] for name in (outcome.session, *map(str, places)) if name in known), [])
        if not named and (outcome.session in others or any(str(place) in others for place in places)):
            strays.append(outcome.session)
            continue
        if not named:
            if holder := _holder(outcome.session, places, sides):
                lost[holder[0]].setdefault(holder[1], outcome)
            elif any(place.exists() and discover([place]).logs for place in places):  # a run of some third side
                strays.append(outcome.session)
            else:
                cause = say(
                    "{session} has no log, so it is a failed run, but of which side? Give a path in that side's folder",
                    session=excerpt(outcome.session, 200),
                )
                raise HealthError(f"{path}: {_at(outcome.line, cause)}")
            continue
        if (sessions := len({(family[0]["id"], family[0]["created_ms"]) for family in named})) > 1:
            cause = say(
                "{session} names {sessions} different sessions; give the path of the log or its folder",
                session=outcome.session,
                sessions=sessions,
            )
            raise HealthError(f"{path}: {_at(outcome.line, cause)}")
        for family in named:  # more than one when each side has a copy of the session
            earlier = found.setdefault(_identity(family), outcome)
            if (earlier.case, earlier.passed) != (outcome.case, outcome.passed):
                cause = say("it contradicts row {line}", line=earlier.line)
                raise HealthError(f"{path}: {_at(outcome.line, cause)}")
    if not found:
        raise HealthError(say("{path} names no session of either side", path=path))
    runs = [[Run(f, row.case, row.passed) for f in side.runs if (row := found.get(_identity(f)))] for side in sides]
    notes = _leftovers(strays, [f[0]["id"] for side in sides for f in side.runs if _identity(f) not in found], runs)
    for side, kept, rows in zip(sides, runs, lost, strict=True):
        kept += [Run([], row.case, passed=False) for row in rows.values()]
        if names := [row.session for row in rows.values()]:
            failed = say(
                "Counted as failed for {label}, {runs:run(s)} with no log: ", label=side.label, runs=len(names)
            )
            notes.insert(0, failed + some(names))
    return runs, notes


def _places(session: str, folder: Path) -> list[Path]:
    """What a row's path may mean: from the file's own folder, or from the current one."""
    with suppress(ValueError):  # no file can have this name
        return [Path(os.path.realpath(base / session)) for base in (folder, Path())]
    return []


def _holder(session: str, places: list[Path], sides: Sequence[Selection]) -> tuple[int, Path] | None:
    """The one side whose folder holds the path, and the path. A bare name that names nothing is an id."""
    depths = {
        (at, place): (place.parent.exists(), len(side.folder.parts))
        for place in places
        for at, side in enumerate(sides)
        if side.folder and place.is_relative_to(side.folder) and (Path(session).name != session or place.exists())
    }
    best = [holder for holder, depth in depths.items() if depth == max(depths.values())]
    return best[0] if len({at for at, _ in best}) == 1 else None


def _identity(family: Family) -> tuple[str, str | None]:
    return family[0]["path"], family[0]["member"] or family[0]["id"]


def _leftovers(strays: list[str], unlisted: list[str], runs: list[list[Run]]) -> list[str]:
    notes = []
    if strays:
        notes.append(say("{outcomes:outcome(s)} with no session on either side: ", outcomes=len(strays)) + some(strays))
    if unlisted:
        notes.append(say("Left out, {sessions:session(s)} with no outcome: ", sessions=len(unlisted)) + some(unlisted))
    if blank := sum(run.passed is None for side in runs for run in side):
        notes.append(say("The pass rate leaves out {blank:run(s)} with `passed` empty.", blank=blank))
    return notes
