from collections.abc import Iterator
from pathlib import Path

import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import format_option, respond, stores_option
from dsh_health.verdict import Verdict
from dsh_health.verdict.overview import Panel
from dsh_health.verdict.status import tally


@click.command(
    "panel",
    help=say(
        "Show the rules by state, those in trouble, and the skill candidates. Runs no shell guard and changes nothing."
    ),
    epilog=examples("verdict panel", "verdict panel --format json"),
)
@stores_option
@format_option
def command(stores: tuple[Path, ...], format: str) -> None:
    panel = Verdict(stores=stores).panel()
    respond(format, panel, _lines(panel), panel["notes"])


def _lines(panel: Panel) -> Iterator[str]:
    yield say("project: ") + panel["root"]
    yield say("rules: ") + tally(**panel["counts"])
    texts = {row["id"]: row["text"] for row in panel["rows"]}
    groups = {"violated": panel["violated"], "broken": panel["broken"], "unhomed": panel["unhomed"]}
    for outcome in ("no-data", "not-run"):
        groups[outcome] = [row["id"] for row in panel["rows"] if row["outcome"] == outcome]
    for label, keys in groups.items():
        yield from (f"{say(label)} {key}  {texts.get(key, '')}".rstrip() for key in keys)
    yield say("sessions: ") + tally(**panel["sessions"])
    if (diff := panel["comparison"])["sufficient"]:
        yield say("comparison: ") + tally(improved=len(diff["improved"]), regressed=len(diff["regressed"]))
