from pathlib import Path

import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import dsh_version_option, format_option, respond
from dsh_health.verdict import Verdict


@click.command(
    "doctor",
    help=say(
        "Check the plugin package at PATH for faults that stop DSH or hide the plugin. With no PATH, "
        "check this project and our own bundle. Exits 1 if a check fails."
    ),
    epilog=examples("verdict doctor", "verdict doctor ../my-plugin --dsh-version 0.2.1"),
)
@click.argument("path", required=False, envvar="VERDICT_PKG", type=click.Path(exists=True, path_type=Path))
@dsh_version_option
@format_option
def command(path: Path | None, dsh_version: str | None, format: str) -> int:
    diagnosis = Verdict().doctor(path, dsh_version=dsh_version)
    labels = {"ok": say("ok  "), "warn": say("warn"), "fail": say("FAIL")}
    lines = (
        f"{labels[item['status']]} {item['subject']} {item['name']}: {item['detail']}" for item in diagnosis["checks"]
    )
    respond(format, diagnosis, lines)
    return 0 if diagnosis["ok"] else 1
