"""The start of a case, from a session that went wrong."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.masking import mask
from dsh_health.base.settings import Settings
from dsh_health.queries.activity import Activity, Turn, read_activity
from dsh_health.scanning.lookup import Located
from dsh_health.summary import YELLOW_FROM, is_alarm
from dsh_health.verdict.trials.trees import git, top_of


class Seed(NamedTuple):
    values: dict[str, object]  # for `new_case`
    notes: list[str]


def seed_from(located: Located, root: Path, settings: Settings, *, with_task: bool) -> Seed:
    """The prompts up to the turn that went wrong, in that session's folder, as it was at the last commit before."""
    activities, unreadable = read_activity([located.log], settings, calls=False)
    if not activities:
        raise HealthError(f"{unreadable[0]['path']}: {unreadable[0]['error']}")
    activity = activities[0]
    turns = _turns_until_trouble(activity)
    values: dict[str, object] = {"session": activity.summary["id"], "min_score": YELLOW_FROM}
    notes = []
    task = prompts = "\n\n".join(turn.prompt for turn in turns if turn.prompt)
    folder = Path(activity.cwd).resolve() if activity.cwd else None
    if folder and folder.is_relative_to(root):
        values["workspace"] = folder.relative_to(root).as_posix()
        values["ref"] = _commit_before(top_of(root), turns[0].start_ms) if turns else None
        task = _with_relative_paths(prompts, {str(activity.cwd), str(folder)})
    else:
        notes.append(say("The session ran outside this project, so the workspace is this project as it is now."))
    if with_task:
        values["task"] = mask(task)
        notes += _changes(prompts, task, len(turns))
    return Seed(values, notes)


def _changes(prompts: str, task: str, count: int) -> Iterator[str]:
    """Every way in which the task that trials will get differs from what the person typed."""
    if count > 1:
        yield say("The task joins {count} prompts, up to the turn that went wrong. Shorten it if need be.", count=count)
    if task != prompts:
        yield say("Paths into the session's folder were made relative.")
    lines = enumerate(zip(task.split("\n"), mask(task).split("\n"), strict=True), 1)
    if changed := [f"  {number}: {masked.strip()}" for number, (line, masked) in lines if line != masked]:
        yield say(
            "What looks like a credential became *** in these lines of the task. Edit it if the agent needs more:"
        )
        yield from changed


def _with_relative_paths(task: str, folders: set[str]) -> str:
    """A path into the session's own folder would send every trial to the user's working tree."""
    return re.sub(rf"(?<![\w./-])(?:{'|'.join(map(re.escape, folders))})(?![\w-]|\.\w)", ".", task)


def _turns_until_trouble(activity: Activity) -> list[Turn]:
    prompted = [turn for turn in activity.turns if turn.prompt]
    alarms = [f["turn"] for f in activity.summary["findings"] if is_alarm(f) and f["turn"] is not None]
    return [turn for turn in prompted if turn.turn <= min(alarms, default=0)] or prompted[:1]


def _commit_before(top: Path, moment_ms: int) -> str | None:
    try:
        return git(top, "rev-list", "-1", "--first-parent", f"--before=@{moment_ms // 1000}", "HEAD").strip() or None
    except HealthError:  # no repository, or no commit yet
        return None
