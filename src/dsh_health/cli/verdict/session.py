import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import format_option, respond
from dsh_health.verdict import Verdict
from dsh_health.verdict.skills.records import OUTCOMES


@click.command(
    "session",
    help=say(
        "Record how a task was done. Steps that keep succeeding become a skill. DSH's own sessions need no record."
    ),
    epilog=examples('verdict session --intent "cut a release" --step "make test" --step "git tag"'),
)
@click.argument("words", metavar="[INTENT]", nargs=-1)
@click.option("--intent", help=say("What the task was."))
@click.option(
    "--outcome",
    type=click.Choice(OUTCOMES),
    default="success",
    help=say("How it ended.  [default: success]"),
)
@click.option("--step", "steps", multiple=True, help=say("A step; give them in order."))
@click.option("--trigger", default="cli", help=say("What started it.  [default: cli]"))
@click.option("--rule", "rules", metavar="ID", multiple=True, help=say("A rule that mattered."))
@format_option
def command(
    words: tuple[str, ...],
    intent: str | None,
    outcome: str,
    steps: tuple[str, ...],
    trigger: str,
    rules: tuple[str, ...],
    format: str,
) -> None:
    if intent and words:
        raise click.UsageError(say("unexpected {words!r}: put quotes around several words", words=words[0]))
    record = Verdict().record(intent or " ".join(words), outcome=outcome, steps=steps, trigger=trigger, rules=rules)
    respond(format, record, [say("recorded session ") + f"{record['seq']}: {record['intent']}"])
