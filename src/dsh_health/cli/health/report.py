import click

from dsh_health.base.language import say
from dsh_health.cli.health.options import FORMATS, Shared, about_session, shared_options
from dsh_health.cli.output import show, show_json
from dsh_health.cli.plumbing import emit, examples
from dsh_health.summary import YELLOW_FROM, Report


@shared_options(*FORMATS)
@click.command(
    help=about_session(say("Explain one session: what went wrong, where, and what to do.")),
    epilog=examples("dsh-health report latest", "dsh-health report dsh-session-s1.zip --format html > s1.html"),
)
@click.argument("session")
@click.option(
    "--fail-under",
    type=click.IntRange(0, 100),
    default=YELLOW_FROM,
    show_default=True,
    metavar="SCORE",
    help=say("Exit 2 if the score is lower."),
)
def command(shared: Shared, session: str, fail_under: int) -> int:
    from dsh_health.queries.report import report, with_descendants
    from dsh_health.scanning.scan import only_session

    settings = shared.settings()
    located = shared.locate(session)
    if shared.format == "html":
        from dsh_health.queries.details import detail_tables
        from dsh_health.views.report_page import report_page

        details = detail_tables([located.log], settings, evidence_only=True)
        result = with_descendants(only_session(details.scan), located, settings)
        emit(report_page(result, details, settings.currency))
    else:
        result = report(located, settings)
        _print(result, shared.format, fail_under, settings.currency)
    return 2 if result["score"] < fail_under else 0


def _print(result: Report, format: str, fail_under: int, currency: str) -> None:
    if format == "json":
        show_json(result)
    elif format == "csv":
        from dsh_health.formats.spreadsheet import sessions_as_csv

        emit(sessions_as_csv([result, *result["subagents"]]))
    elif format == "junit":
        from dsh_health.views.gate import sessions_as_junit

        emit(sessions_as_junit([result], [], fail_under))
    else:
        from dsh_health.views.report_view import report_view

        show(report_view(result, currency), format)
