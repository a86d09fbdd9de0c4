"""From what a user calls a session to its log."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.home import dsh_home
from dsh_health.base.language import say
from dsh_health.scanning.threads import decoding
from dsh_health.stores import Discovery, Log, discover
from dsh_health.stores.discovery import MIRROR_FOLDER
from dsh_health.stores.headers import Header, read_headers
from dsh_health.stores.log import log_of
from dsh_health.stores.recognition import generation

MOST_LISTED = 8
CLOCK_SLACK_MS = 2000


class Located(NamedTuple):
    log: Log
    neighbours: list[Header]  # of the logs among which its descendants would be


def locate(session: str, roots: Sequence[Path] = (), sqlite: Sequence[Path] = ()) -> Located:
    """`session` is a path, `latest`, an id or a unique prefix of one."""
    path = os.path.expanduser(session)
    if os.path.isfile(path) or (os.path.exists(path) and os.path.basename(path) != path):
        return _at_path(os.path.abspath(path), roots, sqlite)
    found = discover(roots, sqlite)
    headers = read_headers(found.logs)
    matches = [header for header in headers if header.id == session]
    if not matches and session == "latest" and headers:
        return Located(_latest([header.log for header in headers if not header.subagent] or found.logs), headers)
    if not matches and (mirrored := _mirrored(session)):
        return mirrored
    matches = matches or [header for header in headers if session and header.id.startswith(session)]
    if matches:
        return Located(_only_session(matches, session), headers)
    if os.path.isdir(path):
        return _at_path(os.path.abspath(path), roots, sqlite)
    raise HealthError(_not_found(session, found))


def _at_path(path: str, roots: Sequence[Path], sqlite: Sequence[Path]) -> Located:
    found = discover([Path(path)])
    if not found.logs:
        cause = found.unreadable[0]["error"] if found.unreadable else say("it holds no session")
        raise HealthError(f"{found.unreadable[0]['path'] if found.unreadable else path}: {cause}")
    headers = read_headers(found.logs)
    ids = {header.id for header in headers}
    log = _only_session([header for header in headers if header.parent not in ids] or headers, path)
    if not (roots or sqlite) and log.kind == "file" and (store := _store_around(log.path)):
        roots = [store]
    if roots or sqlite:
        headers += read_headers([other for other in discover(roots, sqlite).logs if other not in found.logs])
    return Located(log, headers)


def _store_around(path: str) -> Path | None:
    """DSH keeps a log as STORE/--project--/id/session.*, and a subagent may work in another project."""
    *_, project, _, name = ("", "", *Path(path).parts)
    is_project = project == "_no-cwd" or (project.startswith("--") and project.endswith("--"))
    return Path(path).parents[2] if is_project and generation(name) is not None else None


def _mirrored(session: str) -> Located | None:
    folder = dsh_home() / MIRROR_FOLDER
    headers = read_headers(discover([folder]).logs) if folder.is_dir() else []
    return next((Located(header.log, headers) for header in headers if header.id == session), None)


def _only_session(matches: list[Header], asked: str) -> Log:
    sessions = {(header.id, header.created_ms or header.log): header for header in matches}
    distinct = matches if len(matches) == 1 else _without_copies(matches) if len(sessions) == 1 else sessions.values()
    if len(distinct) == 1:
        return next(iter(distinct)).log
    listed = sorted(f"\n  {header.id}  {header.log.label}" for header in distinct)
    listing = "".join(listed[:MOST_LISTED]) + "\n  …" * (len(listed) > MOST_LISTED)
    raise HealthError(
        say(
            "{asked} matches {count:,} sessions:{listing}\nName one by its whole id or its log's path. "
            "`--root PATH` narrows the search to a folder or a database.",
            asked=asked,
            count=len(listed),
            listing=listing,
        )
    )


def _without_copies(headers: list[Header]) -> list[Header]:
    from dsh_health.base.settings import Settings
    from dsh_health.scanning.scan import scan

    found = Discovery([header.log for header in headers], [], [])
    kept = {log_of(session).label for session in scan(found, Settings(), cache=False).sessions}
    return list({h.log.label: h for h in headers if h.log.label in kept}.values()) or headers[:1]


def _latest(logs: list[Log]) -> Log:
    """By its last event. Copying resets a file's time, so that only tells which logs cannot be the one."""
    newest, updated = _last_updated(logs[:1])
    if updated <= newest.modified_ms + CLOCK_SLACK_MS:
        logs = [log for log in logs if log.modified_ms + CLOCK_SLACK_MS >= updated]
    return newest if len(logs) == 1 else _last_updated(logs)[0]


def _last_updated(logs: list[Log]) -> tuple[Log, int]:
    with decoding(logs) as batches:
        times = [
            (updated, log.path, log)
            for batch in batches
            for log, updated in zip(batch.logs, batch.columns.column("sessions", "updated"), strict=True)
        ]
    updated, _, log = max(times, default=(0, "", logs[0]))
    return log, updated


def _not_found(session: str, found: Discovery) -> str:
    places = "".join(f"\n  {place}" for place in found.searched)
    unreadable = "".join(f"\n  {log['path']}: {log['error']}" for log in found.unreadable[:MOST_LISTED])
    unreadable = unreadable and say("\nThese could not be read:") + unreadable
    if not found.logs:
        hint = say("No sessions are there. Name another folder with --root PATH or $DSH_HOME.")
    else:
        hint = say("`dsh-health scan` lists the sessions; --root PATH looks elsewhere.")
    return say(
        "No session or file is called {session!r}. Looked in:{places}{unreadable}\n{hint}",
        session=session,
        places=places,
        unreadable=unreadable,
        hint=hint,
    )
