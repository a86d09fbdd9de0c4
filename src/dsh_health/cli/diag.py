import click

from dsh_health.analysis.diagnostics import diagnostics
from dsh_health.cli.options import Shared, shared_options
from dsh_health.cli.output import show, show_json
from dsh_health.cli.plumbing import examples
from dsh_health.language import say


@shared_options("text", "json", "md")
@click.command(
    help=say(
        "Show how a log is stored: its header, events by type, frames, provenance and damage.\n\n"
        "SESSION is an id, a unique prefix of one, `latest`, or the path of a log or an exported ZIP.",
        "显示日志的存储情况：头部、各类事件、帧、来源关系和损坏。\n\nSESSION 可以是 id、唯一前缀、latest，或日志、导出 ZIP 的路径。",
    ),
    epilog=examples("dsh-health diag latest", "dsh-health diag s1 --sqlite sessions.db --format json"),
)
@click.argument("session")
def command(shared: Shared, session: str) -> None:
    result = diagnostics(shared.locate(session))
    if shared.format == "json":
        show_json(result)
    else:
        from dsh_health.render.diag_view import diag_view

        show(diag_view(result), shared.format)
