import os
import re
from datetime import datetime, time
from functools import cached_property
from pathlib import Path

import click

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.settings import Settings
from dsh_health.cli.comparing import FORMATS, write_comparison
from dsh_health.cli.health.filters import Filters, Moment, filter_options
from dsh_health.cli.health.options import Shared, shared_options
from dsh_health.cli.health.scanning import filtered_scan, note_unreadable
from dsh_health.cli.output import Output
from dsh_health.cli.plumbing import UserPath, examples, note
from dsh_health.compare.history import begun_between, compare_history, with_setup
from dsh_health.compare.result import SIDES, Comparison, has_empty_side, is_regression
from dsh_health.compare.runs import Family, Selection, families, has_begun
from dsh_health.compare.setups import Group, group_by_setup
from dsh_health.stores import Discovery, discover
from dsh_health.summary import Scan, Summary, Unreadable

_PERIOD = re.compile(r"(?P<first>[^/\\]*?)\.\.(?P<last>[^/\\]*)|(?P<day>\d{4}-\d\d-\d\d|today|yesterday)")


@shared_options(*FORMATS)
@click.command(
    help=say(
        "Test whether the sessions of AFTER differ from those of BEFORE. Exits 2 if anything is clearly "
        "worse.\n\nEach is a folder of logs, a setup from `dsh-health setups`, or a period: FIRST..LAST, "
        "either end optional. Two single sessions, by id or path, are shown side by side."
    ),
    epilog=examples(
        "dsh-health compare 14d..7d 7d.. --project .",
        "dsh-health compare 3f9a61c2 b07e44d1",
        "dsh-health compare session-3704f8e1 latest",
        "dsh-health compare runs/old runs/new --outcomes results.csv --format md",
    ),
)
@click.argument("before")
@click.argument("after")
@click.option(
    "--outcomes",
    type=UserPath(),
    metavar="FILE",
    help=say(
        "CSV or JSON with the columns session, case and passed, or a folder of Harbor jobs, to pair the sides by case."
    ),
)
@filter_options
def command(
    shared: Shared,
    before: str,
    after: str,
    outcomes: Path | None,
    since: datetime | None,
    until: datetime | None,
    project: str | None,
) -> int:
    sessions = _Sessions(shared, Filters(since, until, project))
    sides = sessions.select(before), sessions.select(after)
    if len(periods := sessions.periods) == 2 and before != after and not periods[0].isdisjoint(periods[1]):
        raise HealthError(
            say(
                "{before} and {after} overlap. A date at the end of a period includes that day",
                before=before,
                after=after,
            )
        )
    scanned = Scan(sessions.scanned, sessions.unreadable, [])
    comparison = compare_history(*sides, sessions.settings, outcomes, scanned, cache=not shared.no_cache)
    if outcomes is None and all(comparison[side]["runs"] == 1 for side in SIDES):
        runs = [next(filter(has_begun, side.runs)) for side in sides]
        _write_two_sessions(comparison, runs, sessions.settings, shared.output)
    else:
        write_comparison(comparison, shared.output)
    note_unreadable(sessions.unreadable)
    if has_empty_side(comparison):
        note(say("Nothing was compared: a side has no sessions to use."))
        return 1
    return 2 if is_regression(comparison) else 0


def _write_two_sessions(comparison: Comparison, runs: list[Family], settings: Settings, output: Output) -> None:
    from dsh_health.compare.divergence import divergence
    from dsh_health.views.comparison_junit import comparison_suite
    from dsh_health.views.comparison_sessions import sessions_page, sessions_view

    found = divergence(runs[0], runs[1], settings)
    output.write(
        data=lambda: {**comparison, "divergence": found},
        document=lambda: sessions_view(comparison, found, runs),
        page=lambda: sessions_page(comparison, found, runs),
        suite=lambda: comparison_suite(comparison),
    )


class _Sessions:
    """Finds what an argument names. Setups and periods choose from the usual stores, which are scanned once."""

    def __init__(self, shared: Shared, filters: Filters) -> None:
        self._shared, self._filters = shared, filters
        self.settings = shared.settings()
        self.scanned: list[Summary] = []
        self.unreadable: list[Unreadable] = []
        self.periods: list[set[int]] = []  # the runs of each period that was selected

    def select(self, name: str) -> Selection:
        path = UserPath().convert(name, None, None)
        if (period := _PERIOD.fullmatch(name)) and name != ".." and not path.exists():
            first, last = period["day"] or period["first"], period["day"] or period["last"]
            runs = begun_between(self._stored, _moment(first, time.min), _moment(last, time.max))
            self.periods.append(set(map(id, runs)))
            return Selection(name, runs)
        if path.is_dir() or (path.exists() and len(discover([path]).logs) != 1):
            return Selection(name, self._scan(discover([path])), folder=path.resolve())
        if re.fullmatch(r"[0-9a-fA-F]{1,8}", name) and not path.exists() and not self._begins_an_id(name):
            return with_setup(self._groups, name)
        return self._session(name)

    def _begins_an_id(self, prefix: str) -> bool:
        """And no setup's."""
        is_setup = any(group.id.startswith(prefix.lower()) for group in self._groups)
        return not is_setup and any(run[0]["id"].startswith(prefix) for run in self._stored)

    def _session(self, name: str) -> Selection:
        from dsh_health.queries.conversations import conversation_of
        from dsh_health.queries.report import report

        if os.path.basename(name) != name:
            discover([Path(name)])  # it says that the path does not exist
        found = report(self._shared.locate(name), self.settings)
        members = conversation_of(found).members
        self.scanned += members
        self.unreadable += found["tree"]["unreadable"]
        return Selection(name, [members])

    def _scan(self, found: Discovery) -> list[Family]:
        self._filters.check()
        result = filtered_scan(self._shared, found, self.settings, Filters(None, None, None))
        self.scanned += result.sessions
        self.unreadable += result.unreadable
        return families(self._filters.apply(result.sessions))

    @cached_property
    def _stored(self) -> list[Family]:
        return self._scan(self._shared.discover())

    @cached_property
    def _groups(self) -> list[Group]:
        groups, unreadable = group_by_setup(
            list(filter(has_begun, self._stored)), self.settings, cache=not self._shared.no_cache
        )
        self.unreadable += unreadable
        return groups


def _moment(text: str, time_of_day: time) -> datetime | None:
    return Moment(time_of_day).convert(text, None, None) if text else None
