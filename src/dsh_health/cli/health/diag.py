import click

from dsh_health.base.language import say
from dsh_health.cli.health.options import Shared, about_session, shared_options
from dsh_health.cli.plumbing import examples


@shared_options("text", "json", "md")
@click.command(
    help=about_session(say("Show how a log is stored, where it is damaged, and whether DSH will open it.")),
    epilog=examples("dsh-health diag latest", "dsh-health diag s1 --sqlite sessions.db --format json"),
)
@click.argument("session")
@click.option("--provenance", is_flag=True, help=say("List the earlier events that each event derives from."))
def command(shared: Shared, session: str, provenance: bool) -> None:
    from dsh_health.queries.diagnostics import diagnostics
    from dsh_health.views.diag_view import diag_view

    result = diagnostics(shared.locate(session))
    shared.output.write(document=lambda: diag_view(result, with_provenance=provenance), data=lambda: result)
