import re
from datetime import datetime, time
from functools import cached_property
from pathlib import Path

import click

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.cli.comparing import FORMATS, write_comparison
from dsh_health.cli.health.filters import Filters, Moment, filter_options
from dsh_health.cli.health.options import Shared, shared_options
from dsh_health.cli.health.scanning import filtered_scan, note_unreadable
from dsh_health.cli.plumbing import UserPath, examples, note
from dsh_health.compare.history import begun_between, compare_history, with_setup
from dsh_health.compare.result import has_empty_side, is_regression
from dsh_health.compare.runs import Family, Selection, families, has_begun
from dsh_health.compare.setups import Group, group_by_setup
from dsh_health.stores import Discovery, discover
from dsh_health.summary import Summary, Unreadable

_PERIOD = re.compile(r"(?P<first>[^/\\]*?)\.\.(?P<last>[^/\\]*)|(?P<day>\d{4}-\d\d-\d\d|today|yesterday)")


@shared_options(*FORMATS)
@click.command(
    help=say(
        "Test whether the sessions of AFTER differ from those of BEFORE. Exits 2 if anything is clearly "
        "worse.\n\nEach is a folder of logs, a setup from `dsh-health setups`, or a period: FIRST..LAST, "
        "either end optional."
    ),
    epilog=examples(
        "dsh-health compare 14d..7d 7d.. --project .",
        "dsh-health compare 3f9a61c2 b07e44d1",
        "dsh-health compare runs/old runs/new --outcomes results.csv --format md",
    ),
)
@click.argument("before")
@click.argument("after")
@click.option(
    "--outcomes",
    type=UserPath(),
    metavar="FILE",
    help=say("CSV or JSON with the columns session, case and passed, to pair the sides by case."),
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
    comparison = compare_history(*sides, sessions.settings, outcomes, sessions.scanned, sessions.unreadable)
    write_comparison(comparison, shared.output)
    note_unreadable(sessions.unreadable)
    if has_empty_side(comparison):
        note(say("Nothing was compared: a side has no sessions to use."))
        return 1
    return 2 if is_regression(comparison) else 0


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
        if re.fullmatch(r"[0-9a-fA-F]{1,8}", name) and not path.exists():
            return with_setup(self._groups, name)
        return Selection(name, self._scan(discover([path])), folder=path.resolve())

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
        groups, unreadable = group_by_setup(list(filter(has_begun, self._stored)), self.settings)
        self.unreadable += unreadable
        return groups


def _moment(text: str, time_of_day: time) -> datetime | None:
    return Moment(time_of_day).convert(text, None, None) if text else None
