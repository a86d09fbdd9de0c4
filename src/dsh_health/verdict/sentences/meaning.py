"""A check in words, so that whoever adds a rule sees how it was read."""

from dsh_health.base.language import say
from dsh_health.verdict.ledger import Check

_MEANINGS = {
    "absent": ("{each} does not exist", "{each} 不存在"),
    "uncommitted": ("git tracks nothing that matches {any}", "git 没有跟踪任何匹配 {any} 的文件"),
    "no-files": ("no file matches {any}, ignored files aside", "除被忽略的文件外，没有文件匹配 {any}"),
    "exists": ("{each} exists", "{each} 存在"),
    "file": ("{each} is a file", "{each} 是文件"),
    "directory": ("{each} is a directory", "{each} 是目录"),
    "contains": ("{each} contains exactly {values}", "{each} 包含原文 {values}"),
    "lacks": ("{each} does not contain {values}", "{each} 不包含 {values}"),
    "nonempty": ("{each} exists and is not empty", "{each} 存在且非空"),
    "max-lines": ("{each} has at most {limit} lines", "{each} 不超过 {limit} 行"),
    "unused": ("no text file{scope} has the word {any}", "{scope}没有文本文件含有 {any} 一词"),
    "depends": ("{each} is a declared dependency{scope}", "{scope}声明了依赖 {each}"),
    "independent": ("{each} is not a declared dependency{scope}", "{scope}没有声明依赖 {each}"),
    "tsconfig": ("the compiler option {each} is on{scope}", "{scope}启用了编译选项 {each}"),
    "never-run": ("from now on, no DSH session runs {any}", "从现在起，DSH 会话没有运行 {any}"),
    "never-edit": ("from now on, no DSH session changes {any}", "从现在起，DSH 会话没有改动 {any}"),
    "never-read": ("from now on, no DSH session reads {any}", "从现在起，DSH 会话没有读取 {any}"),
    "run-after-edit": (
        "from now on, each finished turn runs {each} after its last edit{scope}",
        "从现在起，每个已完成的回合在{scope}最后一次编辑之后都运行了 {each}",
    ),
    "run-before": (
        "from now on, {each} runs between the last edit and {values}",
        "从现在起，在最后一次编辑与 {values} 之间运行了 {each}",
    ),
}


def describe(check: Check) -> str:
    subjects, values = ([f"`{word}`" for word in words] for words in (check["subjects"], check.get("values", [])))
    listed = say(", ", "、").join(values)
    return say(*_MEANINGS.get(check["kind"], ("{each}", "{each}"))).format(
        each=say("each of ", "") * (len(subjects) > 1) + say(", ", "、").join(subjects),
        any=say(" or ", " 或 ").join(subjects),
        values=listed,
        limit=listed.strip("`"),
        scope=say(f" in {listed}", f"{listed} 中") if values else "",
    )
