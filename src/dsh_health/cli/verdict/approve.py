import click

from dsh_health.base.language import say, translatable
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import format_option, respond
from dsh_health.verdict import Verdict


@click.command(
    "approve",
    help=say(
        "Let the shell guards of these rules run unattended, for you on this machine. With no ID, list the waiting."
    ),
    epilog=examples("verdict approve", "verdict approve 89b0d9ae9e73"),
)
@click.argument("rules", metavar="[ID]...", nargs=-1)
@format_option
def command(rules: tuple[str, ...], format: str) -> None:
    verdict = Verdict()
    if rules:
        state = translatable("approved")
        guards = {rule["id"]: rule["guard"]["command"] for rule in map(verdict.approve, rules)}
    else:
        state, guards = translatable("unapproved"), verdict.unapproved()
    lines = (f"{say(state)} {key}: {guard}" for key, guard in guards.items())
    respond(format, {state: guards}, lines, [] if guards else [say("No guard waits.")])
