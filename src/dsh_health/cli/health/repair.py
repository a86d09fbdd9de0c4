from pathlib import Path

import click

from dsh_health.base.language import say
from dsh_health.cli.health.options import Shared, about_session, shared_options
from dsh_health.cli.plumbing import UserPath, examples


@shared_options("text", "json", "md", to_file=False)
@click.command(
    help=about_session(
        say("Say why DSH will not open a session, what a repair would change and what it would lose; then repair it.")
    ),
    epilog=examples(
        "dsh-health repair s1", "dsh-health repair s1 --apply", "dsh-health repair s1 --out fixed/sessions"
    ),
)
@click.argument("session")
@click.option(
    "--out",
    type=UserPath(),
    metavar="SESSIONS_FOLDER",
    help=say("Write the repaired log into another sessions folder, where DSH expects it."),
)
@click.option("--apply", is_flag=True, help=say("Put the repaired log in place, and keep the original."))
@click.option("--undo", is_flag=True, help=say("Bring back the original, unless the session has gone on since."))
def command(shared: Shared, session: str, out: Path | None, apply: bool, undo: bool) -> None:
    if (out is not None) + apply + undo > 1:
        raise click.UsageError(say("Give only one of --out, --apply and --undo."))
    from dsh_health.repairing.repair import repair
    from dsh_health.views.repair_view import repair_view

    result = repair(shared.locate(session), out=out, apply=apply, undo=undo)
    same_command = ["dsh-health", "repair", result["path"]]
    if result["member"]:
        same_command = ["dsh-health", "repair", result["id"], "--root", result["path"]]
    shared.output.write(document=lambda: repair_view(result, same_command), data=lambda: result)
