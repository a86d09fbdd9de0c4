import click

from dsh_health import __version__
from dsh_health.base.language import say
from dsh_health.cli.plumbing import LazyGroup, examples, language_option

_COMMANDS = {
    "learn": say("Add a rule, and tell the agent if it can be checked.", "添加规则；若可检查，则告知智能体。"),
    "check": say("Check the rules against files and sessions.", "对照文件和会话检查规则。"),
    "list": say("List the rules and how they have fared.", "列出规则及其执行情况。"),
    "recall": say("Find rules by their words.", "按文字查找规则。"),
    "forget": say("Remove a rule.", "删除规则。"),
    "approve": say("Let a shell guard run unattended.", "允许 shell 守卫在无人值守时运行。"),
    "panel": say("Show the whole picture. Changes nothing.", "显示总览，不做任何改动。"),
    "session": say("Record how a task was done.", "记录一项任务的完成过程。"),
    "skills": say("Turn recurring procedures into skills.", "把反复出现的流程提炼为技能。"),
    "case": say("Add, list or remove repeatable tasks.", "添加、列出或删除可重复的任务用例。"),
    "run": say("Run the cases through DSH.", "用 DSH 运行用例。"),
    "diff": say("Take a snapshot, or say whether a change helped.", "生成快照，或判断改动是否有效。"),
    "doctor": say("Check this project or a plugin package.", "检查本项目或某个插件包。"),
    "inventory": say("List the plugins in DSH's profiles.", "列出 DSH 各配置档中的插件。"),
    "help": say("Show this help, or a command's.", "显示本帮助或某个命令的帮助。"),
}

command = LazyGroup(
    "verdict",
    lazy={name: (f"dsh_health.cli.verdict.{name}", summary) for name, summary in _COMMANDS.items()},
    default="help",
    params=[language_option()],
    help=say(
        "Rules for your agent that are checked, and evidence of whether a change helped.",
        "为智能体制定可检查的规则，并用证据判断改动是否有效。",
    ),
    epilog=examples('verdict learn "never commit .env"', "verdict check", "verdict diff before"),
)
click.version_option(__version__, prog_name="verdict", message="%(prog)s %(version)s")(command)
