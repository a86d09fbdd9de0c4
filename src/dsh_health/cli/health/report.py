import os
from typing import TYPE_CHECKING

import click

from dsh_health.base.language import say
from dsh_health.cli.health.options import FORMATS, Shared, about_session, shared_options
from dsh_health.cli.plumbing import examples, note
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
    metavar="SCORE",
    help=say("Exit 2 if the score is lower; when given, 1 if the score proves nothing.  [default: 60]"),
)
def command(shared: Shared, session: str, fail_under: int | None) -> int:
    from dsh_health.queries.report import report, with_descendants
    from dsh_health.queries.unproven import why_unproven
    from dsh_health.scanning.scan import only_session
    from dsh_health.views.next_steps import Commands
    from dsh_health.views.report_view import report_view
    from dsh_health.views.session_suite import session_suite
    from dsh_health.views.sheets import session_sheet

    settings = shared.settings()
    located = shared.locate(session)
    if shared.output.format == "html":  # a page needs every step, and one reading gives both
        from dsh_health.queries.details import detail_tables

        details = detail_tables([located.log], settings, with_text=False, runs_are_over=fail_under is not None)
        result = with_descendants(only_session(details.scan), located, settings)
    else:
        result = report(located, settings, runs_are_over=fail_under is not None, cache=not shared.no_cache)
    threshold = YELLOW_FROM if fail_under is None else fail_under
    # A session that was named by its path may be in none of the stores.
    in_stores = [] if os.path.exists(os.path.expanduser(session)) else located.neighbours
    commands = Commands((header.id for header in in_stores), shared.store_arguments())
    if session == result["id"]:  # the bundle's mirrored sessions answer only to a whole id
        commands.short_ids[session] = session

    def page() -> "Page":
        from dsh_health.queries.steps import Steps
        from dsh_health.views.report_page import report_page

        return report_page(result, Steps(details), located.log, settings.currency, commands)

    shared.output.write(
        document=lambda: report_view(result, settings.currency, commands),
        data=lambda: result,
        sheet=lambda: session_sheet([result, *result["subagents"]]),
        page=page,
        suite=lambda: session_suite([result], [], threshold),
    )
    is_gate = fail_under is not None or shared.output.format == "junit"
    if is_gate and (why := why_unproven(result, threshold)):
        note(say("Failed: {path} cannot be judged: {why}.", path=result["path"], why=why))
        return 1
    return 2 if result["score"] < threshold else 0
