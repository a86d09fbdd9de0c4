import click

from dsh_health.base.language import say
from dsh_health.cli.health.options import Shared, about_session, shared_options
from dsh_health.cli.output import show, show_json
from dsh_health.cli.plumbing import examples


@shared_options("text", "json", "md")
@click.command(
    help=about_session(say("Show how a log is stored: its header, events by type, frames, provenance and damage.")),
    epilog=examples("dsh-health diag latest", "dsh-health diag s1 --sqlite sessions.db --format json"),
)
@click.argument("session")
def command(shared: Shared, session: str) -> None:
    from dsh_health.queries.diagnostics import diagnostics

    result = diagnostics(shared.locate(session))
    if shared.format == "json":
        show_json(result)
    else:
        from dsh_health.views.diag_view import diag_view

        show(diag_view(result), shared.format)
