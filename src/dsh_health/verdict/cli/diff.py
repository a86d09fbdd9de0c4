from collections.abc import Iterator

import click

from dsh_health.cli.plumbing import examples
from dsh_health.language import say
from dsh_health.verdict import Verdict
from dsh_health.verdict.cli.options import format_option, respond
from dsh_health.verdict.snapshots import GuardDiff


@click.command(
    "diff",
    help=say(
        "With one label, check the rules and keep the result. With two or none (before, after), compare. "
        "Exits 1 on a regression.",
        "带一个标签时，检查规则并保存结果；带两个或不带（before、after）时进行对比。出现退步时退出码为 1。",
    ),
    epilog=examples("verdict diff before", "verdict diff after", "verdict diff"),
)
@click.argument("first", metavar="[A]", required=False)
@click.argument("second", metavar="[B]", required=False)
@format_option()
def command(first: str | None, second: str | None, format: str) -> int:
    if first and not second:
        snapshot = Verdict().snap(first, explicit=True)
        counts = (
            f"passed={len(snapshot['passed'])} violated={len(snapshot['violated'])} broken={len(snapshot['broken'])}"
        )
        respond(format, snapshot, [say(f"saved snapshot {first}: {counts}", f"已保存快照 {first}：{counts}")])
        return 0
    diff = Verdict().diff(first or "before", second or "after")
    respond(format, diff, _lines(diff))
    return 1 if diff["regressed"] else 0


def _lines(diff: GuardDiff) -> Iterator[str]:
    if not diff["sufficient"]:
        yield f"insufficient: {diff['reason']}"
        return
    for label, keys in (("improved", diff["improved"]), ("regressed", diff["regressed"])):
        yield from (f"{label} {key}  {diff['texts'].get(key, '')}".rstrip() for key in keys)
    yield from (say("not judged ", "无法判断 ") + change for change in diff["guardChanges"])
    yield f"improved={len(diff['improved'])} regressed={len(diff['regressed'])}"
