from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from dsh_health.base.errors import HealthError
from dsh_health.base.language import current_language, say
from dsh_health.base.masking import excerpt, mask
from dsh_health.cli.plumbing import examples
from dsh_health.cli.verdict.options import format_option, respond, stores_option
from dsh_health.verdict.approval import approve, is_approved
from dsh_health.verdict.project import find_root
from dsh_health.verdict.trials.cases import Case, load_cases, new_case, no_cases, remove_cases, save_case
from dsh_health.verdict.trials.trees import commit_of, top_of
from dsh_health.verdict.trials.workspace import workspace_place

_ADD = 'verdict case add cart --task "Fix the cart test" --check "pytest -k cart"'


@click.group(
    "case",
    help=say("Repeatable tasks for `verdict run`, kept in .verdict/cases/."),
    epilog=examples(_ADD, "verdict case list"),
)
def command() -> None:
    pass


@command.command(
    "add",
    help=say("Add a case. The commands that you type here count as approved."),
    epilog=examples(_ADD, 'verdict case add loop --from latest --check "make test"'),
)
@click.argument("name")
@click.option("--task", metavar="TEXT", help=say("What the agent is asked to do."))
@click.option(
    "--check",
    metavar="COMMAND",
    help=say("Runs in the copy afterwards; exit 0 passes."),
)
@click.option("--setup", metavar="COMMAND", help=say("Runs in the copy before the agent."))
@click.option(
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    help=say("The folder that the agent starts from.  [default: the project]"),
)
@click.option(
    "--ref",
    metavar="GITREF",
    help=say("Take the workspace from this commit.  [default: the working tree]"),
)
@click.option("--max-time", metavar="TIME", help=say("Such as 90s or 10m.  [default: 15m]"))
@click.option(
    "--max-tokens",
    metavar="N",
    help=say("Cached ones and subagents' count too.  [default: 10M]"),
)
@click.option("--min-score", metavar="SCORE", help=say("Fail a trial whose health score is lower."))
@click.option(
    "--from",
    "session",
    metavar="SESSION",
    help=say("Take the task, folder and commit from a session that went wrong."),
)
@stores_option
@click.option("--force", is_flag=True, help=say("Replace a case of this name."))
@format_option
def add(name: str, session: str | None, stores: tuple[Path, ...], force: bool, format: str, **typed: Any) -> None:
    root = find_root()
    values, notes = _seed(session, stores, root, with_task=not typed["task"]) if session else ({}, [])
    values |= {key: value for key, value in typed.items() if value is not None}
    if folder := typed["workspace"]:
        inside = folder.resolve().is_relative_to(root)
        values["workspace"] = folder.resolve().relative_to(root).as_posix() if inside else str(folder.resolve())
    if typed["ref"]:
        values["ref"] = commit_of(top_of(root), typed["ref"])
    case = new_case(name, values)
    workspace_place(root, case)
    if not case.ref and not (root / case.workspace).is_dir():
        raise HealthError(say("the workspace {workspace} is not a folder", workspace=case.workspace))
    if any(mask(text) != text for text in (case.task, *case.commands)):
        notes.append(say("The case is saved as you typed it, and seems to hold a credential. Do not commit that."))
    path = save_case(root, case, replace=force).relative_to(root).as_posix()
    for shell in case.commands:
        approve(root, shell)
    respond(format, _record(root, case), [say("saved {path}", path=path), *_lines(root, case)], notes)


def _seed(
    session: str, stores: tuple[Path, ...], root: Path, *, with_task: bool
) -> tuple[dict[str, object], list[str]]:
    from dsh_health.base.configuration import load_settings
    from dsh_health.scanning.lookup import locate
    from dsh_health.verdict.trials.seed import seed_from

    return seed_from(locate(session, stores), root, load_settings(language=current_language()), with_task=with_task)


@command.command("list", help=say("List the cases."), epilog=examples("verdict case list"))
@format_option
def list_(format: str) -> None:
    root = find_root()
    cases = load_cases(root)
    lines = (line for case in cases for line in _lines(root, case))
    respond(format, {"cases": [_record(root, case) for case in cases]}, lines, [] if cases else [no_cases()])


@command.command(
    "remove",
    help=say("Remove cases. Their past trials stay."),
    epilog=examples("verdict case remove cart"),
)
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@format_option
def remove(names: tuple[str, ...], format: str) -> None:
    remove_cases(find_root(), names)
    respond(format, {"removed": names}, (say("removed {name}", name=name) for name in names))


def _record(root: Path, case: Case) -> dict[str, object]:
    limits = {"max_time": case.time_cap, "max_tokens": case.token_cap}
    return asdict(case) | limits | {"approved": all(is_approved(root, shell) for shell in case.commands)}


def _lines(root: Path, case: Case) -> Iterator[str]:
    from dsh_health.base.numbers import compact, duration

    yield f"{case.name}: {excerpt(case.task, 100)}"
    yield say("  workspace: ") + case.workspace + (f" @ {case.ref[:12]}" if case.ref else "")
    for label, shell in ((say("  setup: "), case.setup), (say("  check: "), case.check)):
        if shell:
            yield label + shell + ("" if is_approved(root, shell) else say("  (not approved)"))
    lowest = "" if case.min_score is None else say(", score at least {min_score}", min_score=case.min_score)
    time, tokens = duration(case.time_cap * 1000), compact(case.token_cap)
    yield say("  limits: {time}, {tokens} tokens{lowest}", time=time, tokens=tokens, lowest=lowest)
