from collections.abc import Callable
from datetime import datetime
from typing import Any

import click

from dsh_health.base.language import say
from dsh_health.cli.health.filters import Filters, filter_options
from dsh_health.cli.health.options import FORMATS, Shared, shared_options
from dsh_health.cli.health.scan_views import scan_views
from dsh_health.cli.health.scanning import filtered_scan
from dsh_health.cli.plumbing import examples, note
from dsh_health.queries.totals import Grouping, amount, groups
from dsh_health.queries.unproven import why_unproven
from dsh_health.summary import YELLOW_FROM, Scan, Summary, total_tokens
from dsh_health.views.listing import Listing

_ROWS_FOR_READING = 20
# These rank sessions and groups alike, the greatest key first.
_ORDERS: dict[str, Callable[[Any], Any]] = {
    "time": lambda row: row["updated_at"] or "",
    "score": lambda row: -row.get("score", row.get("lowest_score")),
    "tokens": lambda row: total_tokens(row["tokens"]),
    "cost": lambda row: amount(row["cost"]),
}


@shared_options(*FORMATS)
@click.command(
    help=say("Score every session, and show where the money went."),
    epilog=examples(
        "dsh-health scan --sort score --since 7d",
        "dsh-health scan --group-by project",
        "dsh-health scan --root runs --fail-under 60 --output health.xml",
    ),
)
@click.option(
    "--sort",
    type=click.Choice(list(_ORDERS)),
    help=say("Latest, worst or largest first.  [default: time]"),
)
@click.option(
    "--limit",
    type=click.IntRange(0),
    metavar="N",
    help=say("Rows to show; 0 for all. By default 20 in text and md, else all."),
)
@filter_options
@click.option(
    "--group-by",
    type=click.Choice(["project", "provider", "model", "day", "tree"]),
    help=say("Add up sessions; a tree is a session with its subagents and forks."),
)
@click.option(
    "--fail-under",
    type=click.IntRange(0, 100),
    metavar="SCORE",
    help=say("Exit 2 if a session scores lower; 1 if one cannot be judged, or there is none."),
)
@click.option(
    "--max-scan",
    type=click.IntRange(1),
    metavar="N",
    help=say("Analyse only the N newest logs."),
)
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help=say("Run on this Dask cluster, over a shared file system."),
)
def command(
    shared: Shared,
    sort: str | None,
    limit: int | None,
    since: datetime | None,
    until: datetime | None,
    project: str | None,
    group_by: Grouping | None,
    fail_under: int | None,
    max_scan: int | None,
    scheduler: str | None,
) -> int:
    settings = shared.settings()
    filters = Filters(since, until, project)
    result = filtered_scan(
        shared,
        shared.discover(),
        settings,
        filters,
        max_scan=max_scan,
        scheduler=scheduler,
        runs_are_over=fail_under is not None,
    )
    grouped = groups(result.sessions, group_by, settings.currency) if group_by else []
    if sort:
        result.sessions.sort(key=_ORDERS[sort], reverse=True)
        grouped.sort(key=_ORDERS[sort], reverse=True)
    threshold = YELLOW_FROM if fail_under is None else fail_under
    if limit is None and shared.output.is_document:
        limit = _ROWS_FOR_READING
    listing = Listing(result, group_by, grouped, sort, limit or None, settings.currency, shared.store_arguments())
    shared.output.write(**scan_views(listing, threshold))
    return 0 if fail_under is None else _exit_code_at(result, fail_under)


def _exit_code_at(result: Scan, threshold: int) -> int:
    failing: list[Summary] = [session for session in result.sessions if session["score"] < threshold]
    if failing:
        count, total = len(failing), len(result.sessions)
        note(
            say(
                "Failed: {count:,} of {total:session(s)} scored below {threshold}.",
                count=count,
                total=total,
                threshold=threshold,
            )
        )
    if unread := len(result.unreadable):
        note(say("Failed: {unread:log(s)} could not be read.", unread=unread))
    unproven = [(session, why) for session in result.sessions if (why := why_unproven(session, threshold))]
    for session, why in unproven[:_ROWS_FOR_READING]:
        note(say("Failed: {path} cannot be judged: {why}.", path=session["path"], why=why))
    if result.unreadable or unproven or not result.sessions:
        return 1
    return 2 if failing else 0
