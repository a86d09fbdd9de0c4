from math import isnan

import click

from dsh_health.base.language import say
from dsh_health.cli.health.options import Shared, about_session, shared_options
from dsh_health.cli.plumbing import examples


@shared_options("text", "json", to_file=False)
@click.command(
    help=about_session(say("Follow a session as DSH writes it, and announce each alarm once. Ctrl-C stops.")),
    epilog=examples("dsh-health watch latest", "dsh-health watch --all --format json"),
)
@click.argument("session", required=False)
@click.option("--all", "everything", is_flag=True, help=say("Follow every session, new ones too."))
@click.option(
    "--interval",
    type=click.FloatRange(0, min_open=True),
    default=2,
    metavar="SECONDS",
    help=say("Time between looks.  [default: 2]"),
)
def command(shared: Shared, session: str | None, everything: bool, interval: float) -> None:
    if everything == (session is not None):
        raise click.UsageError(say("Give either a SESSION, such as `latest`, or --all."))
    if isnan(interval):
        raise click.UsageError(say("--interval takes a number."))
    from dsh_health.cli.health.watching import watch_until_stopped

    watch_until_stopped(shared, session, interval)
