import click

from dsh_health import __version__
from dsh_health.base.language import say
from dsh_health.cli.health.options import FORMATS, shared_parameters
from dsh_health.cli.plumbing import LazyGroup, examples

_COMMANDS = {
    "scan": say("Score every session, and show where the money went.", "为所有会话评分，并显示费用去向。"),
    "report": say("Explain one session: what went wrong and what to do.", "解释一个会话：哪里出了问题，该怎么办。"),
    "watch": say("Follow live sessions and announce each new alarm.", "跟踪进行中的会话，通报每个新告警。"),
    "diag": say("Show how a log is stored: header, events, damage.", "显示日志的存储情况：头部、事件、损坏。"),
    "export": say(
        "Write Parquet tables for DuckDB, Polars or pandas.", "导出 Parquet 表，供 DuckDB、Polars、pandas 使用。"
    ),
    "setups": say("List the setups that sessions ran under.", "列出会话运行时所用的配置。"),
    "compare": say("Test whether two sets of sessions differ.", "检验两组会话是否有差异。"),
    "bundle": say("Add the health panel to DSH's web UI.", "为 DSH 的网页界面添加健康面板。"),
    "verify": say("Check that this installation can read your sessions.", "检查本安装能否读取你的会话。"),
}

command = LazyGroup(
    "dsh-health",
    lazy={name: (f"dsh_health.cli.health.{name}", summary) for name, summary in _COMMANDS.items()},
    default="scan",
    params=shared_parameters(FORMATS),
    subcommand_metavar="[COMMAND] [ARGS]...",
    help=say(
        "Find which DeepSeek Harness sessions went wrong, why, and at what cost. With no command, it scans.",
        "找出哪些 DeepSeek Harness 会话出了问题、原因和代价。不带命令时执行 scan。",
    ),
    epilog=examples("dsh-health", "dsh-health report latest", "dsh-health scan --format html > health.html"),
)
click.version_option(__version__, prog_name="dsh-health", message="%(prog)s %(version)s")(command)
