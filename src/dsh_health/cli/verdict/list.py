from pathlib import Path

import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import format_option, no_rules, respond, stores_option
from dsh_health.verdict import Verdict
from dsh_health.verdict.overview import RuleRow
from dsh_health.verdict.status import state_cell, tally


@click.command(
    "list",
    help=say("List the rules, newest first, with their violation episodes and how often the agent obeyed."),
    epilog=examples("verdict list", "verdict list --format json"),
)
@stores_option
@format_option
def command(stores: tuple[Path, ...], format: str) -> None:
    rows = Verdict(stores=stores).rows()
    respond(format, rows, map(_line, rows), [] if rows else [no_rules()])


def _line(row: RuleRow) -> str:
    fields = [state_cell(row["state"]), row["id"], tally(recurrences=row["recurrences"])]
    if obedience := row.get("obedience"):
        obeyed, sessions = obedience["obeyed"], obedience["sessions"]
        fields.append(tally(obeyed=f"{obeyed}/{sessions}") if sessions else say("no-data"))
    if "openSince" in row:
        fields.append(say("open-violation"))
    if row["broken"]:
        fields.append(say("broken") if row["homed"] else say("unhomed"))
    if row.get("approved") is False:
        fields.append(say("unapproved"))
    return f"{' '.join(fields)}  {row['text']}"
