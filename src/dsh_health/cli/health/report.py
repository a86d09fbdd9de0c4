from typing import TYPE_CHECKING

import click

from dsh_health.base.language import say
from dsh_health.cli.health.options import FORMATS, Shared, about_session, shared_options
from dsh_health.cli.plumbing import examples
from dsh_health.summary import YELLOW_FROM

if TYPE_CHECKING:
    from dsh_health.formats.html import Page


@shared_options(*FORMATS)
@click.command(
    help=about_session(say("Explain one session: what went wrong, where, and what to do.")),
    epilog=examples("dsh-health report latest", "dsh-health report dsh-session-s1.zip --output s1.html"),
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
    from dsh_health.queries.report import report
    from dsh_health.views.gate import sessions_as_junit
    from dsh_health.views.report_view import report_view
    from dsh_health.views.sheets import session_sheet

    settings = shared.settings()
    located = shared.locate(session)
    result = report(located, settings)

    def page() -> "Page":
        from dsh_health.queries.details import detail_tables
        from dsh_health.views.report_page import report_page

        return report_page(result, detail_tables([located.log], settings, evidence_only=True), settings.currency)

    shared.output.write(
        document=lambda: report_view(result, settings.currency),
        data=lambda: result,
        sheet=lambda: session_sheet([result, *result["subagents"]]),
        page=page,
        suite=lambda: sessions_as_junit([result], [], fail_under),
    )
    return 2 if result["score"] < fail_under else 0
