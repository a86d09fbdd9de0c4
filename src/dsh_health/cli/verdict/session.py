import click

from dsh_health.base.language import say
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import format_option, respond
from dsh_health.verdict import Verdict
from dsh_health.verdict.skills.records import OUTCOMES


@click.command(
    "session",
    help=say(
        "Record how a task was done. Steps that keep succeeding become a skill. DSH's own sessions need no record.",
        "记录一项任务的完成过程。反复成功的步骤会成为技能。DSH 自己的会话无需手动记录。",
    ),
    epilog=examples('verdict session --intent "cut a release" --step "make test" --step "git tag"'),
)
@click.argument("words", metavar="[INTENT]", nargs=-1)
@click.option("--intent", help=say("What the task was.", "任务是什么。"))
@click.option(
    "--outcome",
    type=click.Choice(OUTCOMES),
    default="success",
    help=say("How it ended.  [default: success]", "结果如何。  [默认：success]"),
)
@click.option("--step", "steps", multiple=True, help=say("A step; give them in order.", "一个步骤；请按顺序给出。"))
@click.option("--trigger", default="cli", help=say("What started it.  [default: cli]", "触发来源。  [默认：cli]"))
@click.option("--rule", "rules", metavar="ID", multiple=True, help=say("A rule that mattered.", "相关的规则。"))
@format_option()
def command(
    words: tuple[str, ...],
    intent: str | None,
    outcome: str,
    steps: tuple[str, ...],
    trigger: str,
    rules: tuple[str, ...],
    format: str,
) -> None:
    if intent and words:
        raise click.UsageError(
            say(f"unexpected {words[0]!r}: put quotes around several words", f"多余的 {words[0]!r}：多个词请加引号")
        )
    record = Verdict().record(intent or " ".join(words), outcome=outcome, steps=steps, trigger=trigger, rules=rules)
    respond(format, record, [say("recorded session ", "已记录会话 ") + f"{record['seq']}: {record['intent']}"])
