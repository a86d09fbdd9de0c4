import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import format_option, respond
from dsh_health.verdict import Verdict


@click.command(
    "forget",
    help=say("Remove a rule from the ledger and from AGENTS.md. RULE is an id, the start of one, or the sentence."),
    epilog=examples("verdict forget 89b0d9ae9e73", 'verdict forget "never commit .env"'),
)
@click.argument("words", metavar="RULE", nargs=-1, required=True)
@format_option
def command(words: tuple[str, ...], format: str) -> None:
    forgotten = Verdict().forget(" ".join(words))
    text = f": {forgotten['rule']['text']}" if forgotten["rule"] else ""
    respond(format, forgotten, [f"{say('forgot')} {forgotten['id']}{text}"])
