from math import isnan

import click

from dsh_health.base.language import say
from dsh_health.cli.health.options import Shared, about_session, shared_options
from dsh_health.cli.plumbing import examples


@shared_options("text", "json")
@click.command(
    help=about_session(
        say(
            "Follow a session as DSH writes it, and announce each alarm once. Ctrl-C stops.",
            "在 DSH 写入时跟踪会话，每个告警通报一次。按 Ctrl-C 停止。",
        )
    ),
    epilog=examples("dsh-health watch latest", "dsh-health watch --all --format json"),
)
@click.argument("session", required=False)
@click.option(
    "--all", "everything", is_flag=True, help=say("Follow every session, new ones too.", "跟踪所有会话，包括新会话。")
)
@click.option(
    "--interval",
    type=click.FloatRange(0, min_open=True),
    default=2,
    metavar="SECONDS",
    help=say("Time between looks.  [default: 2]", "两次检查的间隔。  [默认：2]"),
)
def command(shared: Shared, session: str | None, everything: bool, interval: float) -> None:
    if everything == (session is not None):
        raise click.UsageError(
            say("Give either a SESSION, such as `latest`, or --all.", "请指定 SESSION（如 latest）或 --all，二选一。")
        )
    if isnan(interval):
        raise click.UsageError(say("--interval takes a number.", "--interval 需要一个数字。"))
    from dsh_health.cli.health.watching import watch_until_stopped

    watch_until_stopped(shared, session, interval)
