from pathlib import Path

import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import format_option, no_rules, respond, stores_option
from dsh_health.verdict import Verdict
from dsh_health.verdict.overview import RuleRow


@click.command(
    "list",
    help=say("List the rules, newest first, with their violation episodes and how often the agent obeyed."),
    epilog=examples("verdict list", "verdict list --format json"),
)
@stores_option
@format_option()
def command(stores: tuple[Path, ...], format: str) -> None:
    rows = Verdict(stores=stores).rows()
    respond(format, rows, map(_line, rows), [] if rows else [no_rules()])


def _line(row: RuleRow) -> str:
    fields = [f"{row['state']:<11}", row["id"], f"recurrences={row['recurrences']}"]
    if obedience := row.get("obedience"):
        fields.append(f"obeyed={obedience['obeyed']}/{obedience['sessions']}" if obedience["sessions"] else "no-data")
    if "openSince" in row:
        fields.append("open-violation")
    if row["broken"]:
        fields.append("broken" if row["homed"] else "unhomed")
    if row.get("approved") is False:
        fields.append("unapproved")
    return f"{' '.join(fields)}  {row['text']}"
