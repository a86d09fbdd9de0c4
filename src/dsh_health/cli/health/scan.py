from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dsh_health.base.language import say
from dsh_health.cli.health.filters import Filters, filter_options
from dsh_health.cli.health.options import FORMATS, Shared, shared_options
from dsh_health.cli.health.scan_views import scan_views
from dsh_health.cli.health.scanning import filtered_scan
from dsh_health.cli.plumbing import UserPath, examples, note
from dsh_health.queries.totals import amount, groups
from dsh_health.queries.unproven import why_unproven
from dsh_health.summary import Scan, Summary, total_tokens
from dsh_health.views.listing import GroupBy, Listing

if TYPE_CHECKING:
    from dsh_health.compare.benchmark import Outcomes

_ROWS_FOR_READING = 20
# These rank sessions and groups alike, the greatest key first.
_ORDERS: dict[str, Callable[[Any], Any]] = {
    "time": lambda row: row["updated_at"] or "",
    "score": lambda row: -(row.get("score", row.get("lowest_score")) or 0),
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
        "dsh-health scan --root runs --outcomes results.csv --min-pass-rate 80",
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
    type=click.Choice(["project", "provider", "model", "day", "tree", "case"]),
    help=say("Add up sessions; a tree is a session with its subagents and forks."),
)
@click.option(
    "--fail-under",
    type=click.IntRange(0, 100),
    metavar="SCORE",
    help=say("Exit 2 if a session scores lower; 1 if one cannot be judged, or there is none."),
)
@click.option(
    "--outcomes",
    type=UserPath(),
    metavar="FILE",
    help=say("A benchmark's results: CSV or JSON with session, case and passed, or a Harbor job folder."),
)
@click.option(
    "--min-pass-rate",
    type=click.FloatRange(0, 100),
    metavar="PERCENT",
    help=say("Exit 2 if fewer of the runs in --outcomes passed; 1 if one has no grade."),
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
    group_by: GroupBy | None,
    fail_under: int | None,
    outcomes: Path | None,
    min_pass_rate: float | None,
    max_scan: int | None,
    scheduler: str | None,
) -> int:
    _check_benchmark_options(outcomes, min_pass_rate, group_by, max_scan)
    if outcomes and outcomes.is_dir() and not (shared.roots or shared.sqlite):
        shared = shared._replace(roots=(outcomes,))
    settings = shared.settings()
    filters = Filters(since, until, project)
    filters.check()
    result = filtered_scan(
        shared,
        shared.discover(),
        settings,
        Filters(None, None, None) if outcomes else filters,  # a run that a filter hides is not lost
        max_scan=max_scan,
        scheduler=scheduler,
        runs_are_over=fail_under is not None or outcomes is not None,
    )
    benchmark, grouped = None, []
    if outcomes:
        from dsh_health.compare.benchmark import benchmark_of

        scanned, result = result, result._replace(sessions=filters.apply(result.sessions))
        benchmark = benchmark_of(outcomes, result.sessions, scanned, settings.currency)
        grouped = benchmark.groups(result.sessions, settings.currency) if group_by == "case" else []
    if group_by and group_by != "case":
        grouped = groups(result.sessions, group_by, settings.currency)
    if sort:
        result.sessions.sort(key=_ORDERS[sort], reverse=True)
        grouped.sort(key=_ORDERS[sort], reverse=True)
    if limit is None and shared.output.is_document:
        limit = _ROWS_FOR_READING
    arguments = shared.store_arguments()
    listing = Listing(result, group_by, grouped, sort, limit or None, settings.currency, arguments, benchmark)
    shared.output.write(**scan_views(listing, fail_under))
    codes = [] if fail_under is None else [_exit_code_at(result, fail_under)]
    if benchmark and min_pass_rate is not None:
        codes.append(_exit_code_of_passes(benchmark.outcomes, min_pass_rate))
    return min(filter(None, codes), default=0)


def _check_benchmark_options(
    outcomes: Path | None, min_pass_rate: float | None, group_by: GroupBy | None, max_scan: int | None
) -> None:
    if outcomes is None and (min_pass_rate is not None or group_by == "case"):
        raise click.UsageError(say("--min-pass-rate and --group-by case need --outcomes."))
    if outcomes and max_scan:
        raise click.UsageError(say("--outcomes needs every log, so it cannot go with --max-scan."))
    if min_pass_rate is not None and not (min_pass_rate == 0 or min_pass_rate >= 1):
        raise click.UsageError(say("--min-pass-rate takes a percentage from 1 to 100, such as 80."))


def _exit_code_of_passes(outcomes: Outcomes, least: float) -> int:
    passed, runs = outcomes["passed"], outcomes["runs"]
    if is_below := 100 * passed < round(least * runs, 6):
        note(
            say("Failed: {passed:,} of {runs:run(s)} passed, under {least:g}%.", passed=passed, runs=runs, least=least)
        )
    if outcomes["ungraded"]:
        note(say("Failed: there is no grade for {count:run(s)}.", count=outcomes["ungraded"]))
        return 1
    return 2 if is_below else 0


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
