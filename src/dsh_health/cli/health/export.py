from datetime import datetime
from pathlib import Path

import click

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.cli.health.filters import Filters, filter_options
from dsh_health.cli.health.options import Shared, shared_options
from dsh_health.cli.health.scanning import filtered_scan, note_unreadable
from dsh_health.cli.plumbing import UserPath, examples, note
from dsh_health.cli.progress import progress_bar
from dsh_health.formats.document import Column, Table


@shared_options("text", "json", "md", to_file=False)
@click.command(
    help=say("Write sessions, findings, calls, requests, compactions and unreadable logs to DIR, as Parquet files."),
    epilog=examples("dsh-health export tables", "dsh-health export tables --since 30d --project shop"),
)
@click.argument("folder", metavar="DIR", type=UserPath())
@filter_options
def command(shared: Shared, folder: Path, since: datetime | None, until: datetime | None, project: str | None) -> None:
    from dsh_health.formats.parquet import write_parquet
    from dsh_health.queries.details import detail_tables
    from dsh_health.stores import Discovery
    from dsh_health.stores.log import log_of
    from dsh_health.stores.protection import require_outside_stores
    from dsh_health.views.arrow import log_tables

    settings, found = shared.settings(), shared.discover()
    if folder.exists() and not folder.is_dir():
        raise HealthError(say("{folder} is a file, not a folder.", folder=folder))
    require_outside_stores(folder, shared.roots)
    filters = Filters(since, until, project)
    if any(filters) or not found.logs:
        chosen = filtered_scan(shared, found, settings, filters)
        found = Discovery([log_of(session) for session in chosen.sessions], chosen.unreadable, [])
    with progress_bar() as progress:
        details = detail_tables(found.logs, settings, progress)
    result = log_tables(details, found)
    for text in result.notes:
        note(text)
    note_unreadable(found.unreadable + details.scan.unreadable)
    if not details.scan.sessions:  # more likely a slip than a wish to empty an earlier export
        raise HealthError(say("There is no session to export."))
    tables = result.tables()
    paths = write_parquet(tables, folder)
    written = [{"name": name, "path": str(paths[name]), "rows": len(tables[name])} for name in tables]
    columns = [Column(say("Rows"), right=True), Column(say("Written to"))]
    shared.output.write(
        data=lambda: {"tables": written},
        document=lambda: [Table(columns, [[f"{len(tables[name]):,}", str(paths[name])] for name in tables])],
    )
