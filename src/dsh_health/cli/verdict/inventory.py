import click

from dsh_health.base.home import dsh_home
from dsh_health.base.language import say
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import dsh_version_option, format_option, respond
from dsh_health.verdict import Verdict
from dsh_health.verdict.plugins.inventory import Issue, Plugin
from dsh_health.verdict.status import tally


@click.command(
    "inventory",
    help=say("List the plugins that are installed in each DSH profile."),
    epilog=examples("verdict inventory", "verdict inventory --audit"),
)
@click.option("--audit", is_flag=True, help=say("Run doctor's checks on each."))
@dsh_version_option
@format_option
def command(audit: bool, dsh_version: str | None, format: str) -> None:
    verdict = Verdict()
    plugins = verdict.plugins()
    issues = verdict.audit(dsh_version=dsh_version) if audit else []
    lines = [*map(_line, plugins), *map(_issue_line, issues)]
    folder = dsh_home() / "profiles"
    notes = [] if plugins else [say("No plugin is installed in {folder}.", folder=folder)]
    respond(format, {"plugins": plugins} | ({"issues": issues} if audit else {}), lines, notes)


def _line(plugin: Plugin) -> str:
    name = plugin["name"] + (f"@{plugin['version']}" if plugin["version"] else "")
    registered, built = (say("true") if holds else say("false") for holds in (plugin["registered"], plugin["built"]))
    facts = say("built-in") if plugin["builtin"] else tally(registered=registered, built=built)
    return f"{name} {facts} {tally(profile=plugin['profile'])}"


def _issue_line(issue: Issue) -> str:
    return say("issue: ") + f"{issue['plugin']} [{issue['profile']}] {say(issue['status'])}: {issue['problem']}"
