import click

from dsh_health.base.home import dsh_home
from dsh_health.base.language import say
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import dsh_version_option, format_option, respond
from dsh_health.verdict import Verdict
from dsh_health.verdict.plugins.inventory import Plugin


@click.command(
    "inventory",
    help=say("List the plugins that are installed in each DSH profile."),
    epilog=examples("verdict inventory", "verdict inventory --audit"),
)
@click.option("--audit", is_flag=True, help=say("Run doctor's checks on each."))
@dsh_version_option
@format_option()
def command(audit: bool, dsh_version: str | None, format: str) -> None:
    verdict = Verdict()
    plugins = verdict.plugins()
    issues = verdict.audit(dsh_version=dsh_version) if audit else []
    lines = [
        *map(_line, plugins),
        *(f"issue: {issue['plugin']} [{issue['profile']}] {issue['status']}: {issue['problem']}" for issue in issues),
    ]
    folder = dsh_home() / "profiles"
    notes = [] if plugins else [say("No plugin is installed in {folder}.", folder=folder)]
    respond(format, {"plugins": plugins} | ({"issues": issues} if audit else {}), lines, notes)


def _line(plugin: Plugin) -> str:
    name = plugin["name"] + (f"@{plugin['version']}" if plugin["version"] else "")
    facts = "built-in" if plugin["builtin"] else f"registered={plugin['registered']} built={plugin['built']}".lower()
    return f"{name} {facts} profile={plugin['profile']}"
