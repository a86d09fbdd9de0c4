from datetime import datetime

import click

from dsh_health.base.language import say
from dsh_health.cli.health.filters import Filters, filter_options
from dsh_health.cli.health.options import Shared, about_session, shared_options
from dsh_health.cli.health.scanning import filtered_scan, note_unreadable
from dsh_health.cli.plumbing import examples, note


@shared_options("text", "json", "md")
@click.command(
    help=about_session(
        say("Split the bill into its causes, and say what would save most. With no SESSION, that of all sessions.")
    ),
    epilog=examples("dsh-health cost --since 30d", "dsh-health cost latest --currency CNY"),
)
@click.argument("session", required=False)
@filter_options
def command(
    shared: Shared, session: str | None, since: datetime | None, until: datetime | None, project: str | None
) -> None:
    from dsh_health.queries.cost import explain, of_one_log
    from dsh_health.views.cost_view import cost_view

    settings = shared.settings()
    if session is None:
        found = filtered_scan(shared, shared.discover(), settings, Filters(since, until, project))
    elif since or until or project:
        raise click.UsageError(say("--since, --until and --project choose among all sessions. Leave out SESSION."))
    else:
        from dsh_health.queries.report import descendant_logs

        located = shared.locate(session)
        found = of_one_log(located.log, settings)
        if count := len(descendant_logs(located, found.sessions[0])):
            note(say("This leaves out {count:log(s)} of its subagents and forks. `report` adds them up.", count=count))
    bill = explain(found, settings.currency)
    shared.output.write(
        document=lambda: cost_view(bill, found.sessions, settings.currency, shared.store_arguments()),
        data=lambda: bill,
    )
    if shared.output.is_document:
        note_unreadable(found.unreadable)
