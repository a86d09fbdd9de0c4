import click

from dsh_health import __version__
from dsh_health.base.language import say
from dsh_health.cli.health.options import FORMATS, shared_parameters
from dsh_health.cli.plumbing import LazyGroup, examples

_COMMANDS = {
    "scan": say("Score every session, and show where the money went."),
    "report": say("Explain one session: what went wrong and what to do."),
    "show": say("Read a session, with its findings in place."),
    "grep": say("Search what was said and done in every session."),
    "errors": say("List the errors that keep coming back, and their fixes."),
    "cost": say("Explain the bill: its causes, and what would save most."),
    "watch": say("Follow live sessions and announce each new alarm."),
    "diag": say("Show how a log is stored: header, events, damage."),
    "repair": say("Mend a log that DSH will not open."),
    "export": say("Write Parquet tables for DuckDB, Polars or pandas."),
    "setups": say("List the setups that sessions ran under."),
    "compare": say("Test whether two sets of sessions differ."),
    "bundle": say("Add the health panel to DSH's web UI."),
    "verify": say("Check that this installation can read your sessions."),
}

command = LazyGroup(
    "dsh-health",
    lazy={name: (f"dsh_health.cli.health.{name}", summary) for name, summary in _COMMANDS.items()},
    default="scan",
    params=shared_parameters(FORMATS),
    subcommand_metavar="[COMMAND] [ARGS]...",
    help=say("Find which DeepSeek Harness sessions went wrong, why, and at what cost. With no command, it scans."),
    epilog=examples("dsh-health", "dsh-health report latest", "dsh-health scan --output health.html"),
)
click.version_option(__version__, prog_name="dsh-health", message="%(prog)s %(version)s")(command)
