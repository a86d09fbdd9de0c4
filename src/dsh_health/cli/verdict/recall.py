import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import format_option, respond
from dsh_health.verdict import Verdict
from dsh_health.verdict.status import state_cell


@click.command(
    "recall",
    help=say("List the rules that contain QUERY, in any case."),
    epilog=examples("verdict recall commit"),
)
@click.argument("words", metavar="[QUERY]", nargs=-1)
@format_option
def command(words: tuple[str, ...], format: str) -> None:
    rules = Verdict().recall(" ".join(words))
    lines = (f"{state_cell(rule['state'])} {rule['id']}  {rule['text']}" for rule in rules)
    respond(format, rules, lines, [] if rules else [say("No rule matches.")])
