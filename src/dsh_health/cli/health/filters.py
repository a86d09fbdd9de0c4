"""Choosing sessions by time and by project."""

import os
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, NamedTuple

import click

from dsh_health.base.clock import now_ms
from dsh_health.base.language import say
from dsh_health.summary import Summary

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
# Windows gives the local zone of no other time, so one outside takes the zone of the nearest end.
_LOCAL_TIME_KNOWN = datetime(1970, 1, 4), datetime(3000, 1, 1)


class Moment(click.ParamType[datetime]):
    """A date, a time, or so long ago. Without a zone it is local, and a bare date means `time_of_day` on it."""

    name = "when"

    def __init__(self, time_of_day: time) -> None:
        self._time_of_day = time_of_day

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        try:
            moment = self._parse(value.strip())
        except (ValueError, OverflowError):
            choices = "2026-10-01, 2026-10-01T08:00, today, yesterday, 90m, 12h, 7d, 2w"
            self.fail(say("{value!r} is not a time. Try {choices}.", value=value, choices=choices), param, ctx)
        earliest, latest = _LOCAL_TIME_KNOWN
        return (
            moment if moment.tzinfo else moment.replace(tzinfo=min(max(moment, earliest), latest).astimezone().tzinfo)
        )

    def _parse(self, text: str) -> datetime:
        now = datetime.fromtimestamp(now_ms() / 1000, UTC)
        if ago := re.fullmatch(r"(\d+) ?([mhdw])", text):
            return now - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        if text in ("today", "yesterday"):
            return datetime.combine(now.astimezone().date() - timedelta(text == "yesterday"), self._time_of_day)
        if len(text) <= len("2026-10-01"):
            return datetime.combine(date.fromisoformat(text), self._time_of_day)
        return datetime.fromisoformat(text)


class Filters(NamedTuple):
    since: datetime | None
    until: datetime | None
    project: str | None

    def check(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise click.UsageError(say("--since is later than --until."))

    def apply(self, sessions: list[Summary]) -> list[Summary]:
        """The sessions of the project that were active at some point of the period."""
        if self.since:
            since = self.since.timestamp() * 1000
            sessions = [s for s in sessions if s["updated_ms"] is not None and s["updated_ms"] >= since]
        if self.until:
            until = self.until.timestamp() * 1000
            sessions = [s for s in sessions if s["created_ms"] is not None and s["created_ms"] <= until]
        if project := self.project:
            folders = {cwd for cwd in {s["cwd"] for s in sessions} if cwd and _in_project(cwd, project)}
            sessions = [s for s in sessions if s["cwd"] in folders]
        return sessions


def _in_project(cwd: str, project: str) -> bool:
    """Logs travel between systems, so this compares the text of paths, with either kind of slash."""

    def folder(path: str) -> str:
        slashed = path.replace("\\", "/").rstrip("/") + "/"
        return slashed.casefold() if cwd[1:2] == ":" else slashed

    project = os.path.expanduser(project)
    if folder(cwd).startswith((folder(project), folder(os.path.realpath(project)))):
        return True
    return not project.startswith("/") and f"/{folder(project)}" in folder(cwd)


def filter_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options that make up `Filters`."""
    since = say("Only sessions active since then: 2026-10-01, today, 12h, 7d.")
    until = say("Only sessions begun by then. A date includes its day.")
    project = say("Only sessions that ran in this folder: a path or a name.")
    function = click.option("--project", metavar="FOLDER", help=project)(function)
    function = click.option("--until", type=Moment(time.max), help=until)(function)
    return click.option("--since", type=Moment(time.min), help=since)(function)
