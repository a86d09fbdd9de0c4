from datetime import datetime

import click

from dsh_health.base.language import say
from dsh_health.cli.health.filters import Filters, filter_options
from dsh_health.cli.health.options import Shared, shared_options
from dsh_health.cli.health.scanning import filtered_scan, note_unreadable
from dsh_health.cli.plumbing import examples

_ROWS_FOR_READING = 12


@shared_options("text", "json", "md", "csv")
@click.command(
    help=say("Group failed calls by cause across sessions, the most widespread first, with the fix for each."),
    epilog=examples("dsh-health errors --since 7d", "dsh-health errors --project shop --output errors.md"),
)
@click.option(
    "--limit",
    type=click.IntRange(0),
    metavar="N",
    help=say("Causes to show; 0 for all. By default {rows} in text and md, else all.", rows=_ROWS_FOR_READING),
)
@filter_options
def command(
    shared: Shared, limit: int | None, since: datetime | None, until: datetime | None, project: str | None
) -> None:
    from dsh_health.queries.errors import recurring_errors
    from dsh_health.views.errors_view import errors_sheet, errors_view
    from dsh_health.views.next_steps import Commands

    settings, filters = shared.settings(), Filters(since, until, project)
    scanned = filtered_scan(shared, shared.discover(), settings, filters)
    result = recurring_errors(scanned, settings.currency)
    rows = (_ROWS_FOR_READING if limit is None and shared.output.is_document else limit) or None
    commands = Commands((session["id"] for session in scanned.sessions), shared.store_arguments())
    shared.output.write(
        document=lambda: errors_view(result, scanned.sessions, rows, commands),
        data=lambda: result | {"errors": result["errors"][:rows]},
        sheet=lambda: errors_sheet(result["errors"][:rows]),
    )
    note_unreadable(result["unreadable"])
