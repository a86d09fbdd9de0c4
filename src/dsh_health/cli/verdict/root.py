import click

from dsh_health import __version__
from dsh_health.base.language import say
from dsh_health.cli.plumbing import LazyGroup, examples, language_option

_COMMANDS = {
    "learn": say("Add a rule, and tell the agent if it can be checked."),
    "check": say("Check the rules against files and sessions."),
    "list": say("List the rules and how they have fared."),
    "recall": say("Find rules by their words."),
    "forget": say("Remove a rule."),
    "approve": say("Let a shell guard run unattended."),
    "panel": say("Show the whole picture. Changes nothing."),
    "session": say("Record how a task was done."),
    "skills": say("Turn recurring procedures into skills."),
    "case": say("Add, list or remove repeatable tasks."),
    "run": say("Run the cases through DSH."),
    "diff": say("Take a snapshot, or say whether a change helped."),
    "doctor": say("Check this project or a plugin package."),
    "inventory": say("List the plugins in DSH's profiles."),
    "help": say("Show this help, or a command's."),
}

command = LazyGroup(
    "verdict",
    lazy={name: (f"dsh_health.cli.verdict.{name}", summary) for name, summary in _COMMANDS.items()},
    default="help",
    params=[language_option()],
    help=say("Rules for your agent that are checked, and evidence of whether a change helped."),
    epilog=examples('verdict learn "never commit .env"', "verdict check", "verdict diff before"),
)
click.version_option(__version__, prog_name="verdict", message="%(prog)s %(version)s")(command)
