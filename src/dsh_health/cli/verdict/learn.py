from collections.abc import Iterator

import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import format_option, respond
from dsh_health.verdict import Verdict
from dsh_health.verdict.agents_md import guard_command
from dsh_health.verdict.learning import Learned
from dsh_health.verdict.ledger import shell_command


@click.command(
    "learn",
    help=say("Add a rule. One that can be checked is promoted to AGENTS.md; any other stays a candidate."),
    epilog=examples(
        'verdict learn "never commit .env"',
        "verdict learn 'always run `pytest` after editing'",
        'verdict learn "the code must be formatted" --guard "ruff format --check"',
    ),
)
@click.argument("words", metavar="RULE", nargs=-1, required=True)
@click.option(
    "--guard",
    metavar="COMMAND",
    help=say("A shell command that exits 0 while the rule holds."),
)
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help=say("The guard's time limit.  [default: 60]"),
)
@format_option()
def command(words: tuple[str, ...], guard: str | None, timeout: float | None, format: str) -> None:
    text = " ".join(words)
    learned = Verdict().learn(text, guard, timeout=timeout)
    respond(format, learned, _lines(learned, text))


def _lines(learned: Learned, typed: str) -> Iterator[str]:
    rule = learned["rule"]
    yield f"{'promoted' if learned['promoted'] else 'captured'} {rule['id']}: {rule['text']}"
    if typed.strip() != rule["text"]:
        yield say("  it was known already, and keeps its first wording")
    if learned["promoted"]:
        yield say("  guard: ") + (shell_command(rule) or guard_command(rule["id"]))
        if "meaning" in learned:
            yield say("  holds when: ") + learned["meaning"]
    else:
        yield say("  stays a candidate: ") + learned["reason"]
        yield say("  nearest form that works: ") + learned["suggestion"]
        yield say("  or give it a check of your own with --guard COMMAND")
