from datetime import datetime
from pathlib import Path

import click

from dsh_health.base.errors import HealthError
from dsh_health.base.home import dsh_home
from dsh_health.base.language import say
from dsh_health.cli.health.filters import Filters, filter_options
from dsh_health.cli.health.options import Shared, UserPath, shared_options
from dsh_health.cli.health.scanning import filtered_scan, note_unreadable
from dsh_health.cli.output import show, show_json
from dsh_health.cli.plumbing import examples, note
from dsh_health.cli.progress import progress_bar
from dsh_health.formats.document import Column, Table


@shared_options("text", "json", "md")
@click.command(
    help=say("Write sessions, findings, calls, requests, compactions and unreadable logs to DIR, as Parquet files."),
    epilog=examples("dsh-health export tables", "dsh-health export tables --since 30d --project shop"),
)
@click.argument("folder", metavar="DIR", type=UserPath())
@filter_options
def command(shared: Shared, folder: Path, since: datetime | None, until: datetime | None, project: str | None) -> None:
    from dsh_health.formats.parquet import write_parquet
    from dsh_health.queries.details import detail_tables
    from dsh_health.scanning.lookup import log_of
    from dsh_health.stores import Discovery
    from dsh_health.views.arrow import log_tables

    settings, found = shared.settings(), shared.discover()
    _require_suitable(folder, found.searched)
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
    if shared.format == "json":
        show_json({"tables": [{"name": name, "path": str(paths[name]), "rows": len(tables[name])} for name in tables]})
    else:
        columns = [Column(say("Rows"), right=True), Column(say("Written to"))]
        show([Table(columns, [[f"{len(tables[name]):,}", str(paths[name])] for name in tables])], shared.format)


def _require_suitable(folder: Path, searched: list[str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise HealthError(say("{folder} is a file, not a folder.", folder=folder))
    roots = [Path(root) for root in searched]
    stores = [dsh_home() / "sessions", *(root if root.name == "sessions" else root / "sessions" for root in roots)]
    if any(store.is_dir() and folder.resolve().is_relative_to(store.resolve()) for store in stores):
        raise HealthError(
            say("{folder} is inside a DSH session store, which dsh-health never writes to.", folder=folder)
        )
