import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import emit, examples
from dsh_health.cli.verdict import root


@click.command(
    "help",
    help=say("Show the help of verdict or of a command."),
    epilog=examples("verdict help learn"),
)
@click.argument("name", metavar="[COMMAND]", required=False)
@click.pass_context
def command(ctx: click.Context, name: str | None) -> None:
    shown = ctx.find_root()
    if name and (named := root.command.resolve_command(shown, [name])[1]):
        shown = click.Context(named, shown, name)
    emit(shown.get_help())
