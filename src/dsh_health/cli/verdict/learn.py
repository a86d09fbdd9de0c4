from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import UserPath, examples
from dsh_health.cli.verdict.options import format_option, respond
from dsh_health.verdict import Verdict
from dsh_health.verdict.agents_md import guard_command
from dsh_health.verdict.form import KINDS
from dsh_health.verdict.ledger import shell_command
from dsh_health.verdict.status import tally

if TYPE_CHECKING:
    from dsh_health.verdict.learning import Adopted, Learned


@click.command(
    "learn",
    help=say("Add a rule. One that can be checked is promoted to AGENTS.md; any other stays a candidate."),
    epilog="\n".join(
        ["\b", say("Forms of a check:"), *(f"  {name} {kind.syntax}" for name, kind in KINDS.items()), "", ""]
    )
    + examples(
        "verdict learn --from AGENTS.md",
        'verdict learn "never commit .env"',
        'verdict learn "leave releases to us" --check "never-run \'npm publish\'"',
        'verdict learn "the code must be formatted" --guard "ruff format --check"',
    ),
)
@click.argument("words", metavar="[RULE]", nargs=-1)
@click.option("--from", "file", type=UserPath(), metavar="FILE", help=say("Adopt the rules of this Markdown file."))
@click.option("--check", metavar="FORM", help=say("What to check, in one of the forms below."))
@click.option("--guard", metavar="COMMAND", help=say("A shell command that exits 0 while the rule holds."))
@click.option("--timeout", type=float, metavar="SECONDS", help=say("The guard's time limit.  [default: 60]"))
@format_option
def command(
    words: tuple[str, ...], file: Path | None, check: str | None, guard: str | None, timeout: float | None, format: str
) -> int:
    if bool(words) == bool(file) or (file and (check, guard, timeout) != (None, None, None)):
        raise click.UsageError(say("Give either a rule or --from FILE, which takes no check or guard."))
    if file:
        adopted = Verdict().learn_from(file)
        respond(format, adopted, _adoption_lines(adopted))
        return 2 if adopted["unreached"] else 0
    text = " ".join(words)
    learned = Verdict().learn(text, guard, check=check, timeout=timeout)
    respond(format, learned, _lines(learned, text))
    return 0


def _lines(learned: "Learned", typed: str) -> Iterator[str]:
    rule = learned["rule"]
    yield f"{say('promoted') if learned['promoted'] else say('captured')} {rule['id']}: {rule['text']}"
    if typed.strip() != rule["text"]:
        yield say("  it was known already, and keeps its first wording")
    if learned["promoted"]:
        yield say("  guard: {command}", command=shell_command(rule) or guard_command(rule["id"]))
        yield from _details(learned)
    else:
        yield say("  stays a candidate: {reason}", reason=learned["reason"])
        yield say("  give it a check with --check FORM (see `verdict help learn`) or --guard COMMAND")


def _details(learned: "Learned") -> Iterator[str]:
    if "meaning" in learned:
        yield say("  holds when: {meaning}", meaning=learned["meaning"])
    yield from (f"  {note}" for note in learned["notes"])


def _adoption_lines(adopted: "Adopted") -> Iterator[str]:
    for each in adopted["unchecked"]:
        yield f"{say('unchecked')} {adopted['file']}:{each['line']}: {each['text']}"
    for each in adopted["unreached"]:
        yield f"{say('unreached')} {adopted['file']}:{each['line']}: {each['text']}"
        yield f"  {each['reason']}"
    for learned in adopted["adopted"]:
        yield f"{say('adopted')} {learned['rule']['id']}: {learned['rule']['text']}"
        yield from _details(learned)
    yield tally(
        adopted=len(adopted["adopted"]), unchecked=len(adopted["unchecked"]), unreached=len(adopted["unreached"])
    )
    if adopted["unchecked"]:
        yield say('To give another one a check: verdict learn "ITS WORDS" --check FORM')
    if adopted["adopted"]:
        yield say("To see how often they were obeyed: verdict check --since 30d")
