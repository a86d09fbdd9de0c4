from datetime import datetime

import click

from dsh_health.base.language import say
from dsh_health.cli.health.filters import Filters, filter_options
from dsh_health.cli.health.options import Shared, shared_options
from dsh_health.cli.health.scanning import filtered_scan, note_unreadable
from dsh_health.cli.plumbing import examples
from dsh_health.compare.result import SCHEMA
from dsh_health.compare.runs import families, has_begun
from dsh_health.compare.setups import group_by_setup, profiles
from dsh_health.views.comparison_setups import setups_view


@shared_options("text", "json", "md")
@click.command(
    help=say("Group past sessions by the setup that their logs record: instructions, skills, model and tools."),
    epilog=examples("dsh-health setups", "dsh-health setups --project . --since 30d"),
)
@filter_options
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=20,
    metavar="N",
    help=say("Setups to show in text and md; 0 for all.  [default: 20]"),
)
def command(shared: Shared, since: datetime | None, until: datetime | None, project: str | None, limit: int) -> None:
    settings = shared.settings()
    found = filtered_scan(shared, shared.discover(), settings, Filters(since, until, project))
    groups, unreadable = group_by_setup(
        list(filter(has_begun, families(found.sessions))), settings, cache=not shared.no_cache
    )
    setups, unreadable = profiles(groups, settings), found.unreadable + unreadable
    arguments = shared.store_arguments() + (["--project", project] if project else [])
    shared.output.write(
        data=lambda: {"schema": SCHEMA, "currency": settings.currency, "setups": setups, "unreadable": unreadable},
        document=lambda: setups_view(setups, limit or None, settings.currency, arguments) if setups else [],
    )
    note_unreadable(unreadable)
