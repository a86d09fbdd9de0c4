from math import isnan

import click

from dsh_health.base.language import say
from dsh_health.cli.health.options import Shared, about_session, shared_options
from dsh_health.cli.plumbing import examples


@shared_options("text", "json", to_file=False)
@click.command(
    help=about_session(say("Follow a session as DSH writes it, and announce each alarm once. Ctrl-C stops.")),
    epilog=examples(
        "dsh-health watch latest",
        "dsh-health watch --all --new-only --exec ./notify.sh",
        "dsh-health watch latest --exit-on-alarm --format json",
    ),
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
@click.option("--new-only", is_flag=True, help=say("Pass over the alarms that are already in the logs."))
@click.option(
    "--exec", "on_alarm", metavar="COMMAND", help=say("Run this in a shell for each alarm, with its JSON on stdin.")
)
@click.option("--exit-on-alarm", is_flag=True, help=say("Stop at the first alarm, and exit 2."))
def command(
    shared: Shared,
    session: str | None,
    everything: bool,
    interval: float,
    new_only: bool,
    on_alarm: str | None,
    exit_on_alarm: bool,
) -> int:
    if everything == (session is not None):
        raise click.UsageError(say("Give either a SESSION, such as `latest`, or --all."))
    if isnan(interval):
        raise click.UsageError(say("--interval takes a number."))
    if on_alarm is not None and not on_alarm.strip():
        raise click.UsageError(say("--exec takes a command."))
    from dsh_health.cli.health.watching import watch_until_stopped

    return watch_until_stopped(shared, session, interval, on_alarm, new_only=new_only, exit_on_alarm=exit_on_alarm)
