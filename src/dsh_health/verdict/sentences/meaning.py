"""A check in words, so that whoever adds a rule sees how it was read."""

from dsh_health.base.language import say, translatable
from dsh_health.verdict.ledger import Check

_MEANINGS = {
    "absent": translatable("{each} does not exist"),
    "uncommitted": translatable("git tracks nothing that matches {any}"),
    "no-files": translatable("no file matches {any}, ignored files aside"),
    "exists": translatable("{each} exists"),
    "file": translatable("{each} is a file"),
    "directory": translatable("{each} is a directory"),
    "contains": translatable("{each} contains exactly {values}"),
    "lacks": translatable("{each} does not contain {values}"),
    "nonempty": translatable("{each} exists and is not empty"),
    "max-lines": translatable("{each} has at most {limit} lines"),
    "unused": translatable("no text file{scope} has the word {any}"),
    "depends": translatable("{each} is a declared dependency{scope}"),
    "independent": translatable("{each} is not a declared dependency{scope}"),
    "tsconfig": translatable("the compiler option {each} is on{scope}"),
    "never-run": translatable("from now on, no DSH session runs {any}"),
    "never-edit": translatable("from now on, no DSH session changes {any}"),
    "never-read": translatable("from now on, no DSH session reads {any}"),
    "run-after-edit": translatable("from now on, each finished turn runs {each} after its last edit{scope}"),
    "run-before": translatable("from now on, {each} runs between the last edit and {values}"),
}


def describe(check: Check) -> str:
    subjects, values = ([f"`{word}`" for word in words] for words in (check["subjects"], check.get("values", [])))
    listed, names = say(", ").join(values), say(", ").join(subjects)
    return say(
        _MEANINGS.get(check["kind"], "{each}"),
        each=say("each of {names}", names=names) if len(subjects) > 1 else names,
        any=say(" or ").join(subjects),
        values=listed,
        limit=listed.strip("`"),
        scope=say(" in {listed}", listed=listed) if values else "",
    )
