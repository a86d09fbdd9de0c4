"""The sequences of commands and edits that recur in healthy sessions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dsh_health._decoder import Trait
from dsh_health.base.masking import excerpt, mask
from dsh_health.calls.commands import Meaning, is_absolute, joined
from dsh_health.calls.places import placed
from dsh_health.summary import GREEN_FROM, is_alarm
from dsh_health.verdict.behaviour.history import History, Question

if TYPE_CHECKING:
    from dsh_health.queries.activity import Activity, Call

_LONGEST_STEP = 500  # a longer line is a script, written for one task
# What differs from one run of a procedure to the next.
_VARYING = (
    (
        r"""(?s)(\bgit (?:commit|tag)\b[^\n|;&]*? (?:-a?m|--message)[ =]?)("(?:\\.|[^"\\])*"|'[^']*'|\S+)""",
        r'\1"<message>"',
    ),
    (r"(?<![\d.])(?<!==)\d+\.\d+\.\d+(?!\.?\d)", "<version>"),
    (r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b", "<hash>"),
)
EDIT = "Edit "


class Task(NamedTuple):
    """One finished turn."""

    session: int
    session_id: str
    prompt: str
    steps: list[str]


def procedures(history: History, root: Path, threshold: int) -> list[tuple[list[str], list[Task]]]:
    """The longest sequences that at least `threshold` sessions share, each with one task of each of those sessions."""
    [families] = history.ask([Question("tasks", lambda family: [list(_tasks(session, root)) for session in family])])
    sessions = (session for family in families for session in family)
    tasks = [
        Task(number, name, prompt, [*steps]) for number, turns in enumerate(sessions) for name, prompt, steps in turns
    ]
    spread = Counter(step for _, step in {(task.session, step) for task in tasks for step in task.steps})
    # What only a few sessions did is the task at hand, and would hide the procedure around it.
    for task in tasks:
        task.steps[:] = [step for step, _ in groupby(step for step in task.steps if spread[step] >= threshold)]
    kept: dict[str, tuple[list[str], list[Task]]] = {}
    for steps, users in sorted(_shared(tasks, threshold), key=lambda found: (-len(found[0]), found[0])):
        text = "\0".join(["", *steps, ""])
        is_procedure = len(steps) > 1 and not all(step.startswith(EDIT) for step in steps)
        if is_procedure and not any(text in longer for longer in kept):
            kept[text] = steps, users
    return list(kept.values())


def _shared(tasks: list[Task], threshold: int) -> Iterator[tuple[list[str], list[Task]]]:
    """Grows each sequence a step at a time, and yields it when no next step is common enough."""
    growing = [(0, [(task, start) for task in tasks for start in range(len(task.steps))])]
    while growing:
        length, places = growing.pop()
        by_next = defaultdict(list)
        for task, start in places:
            if start + length < len(task.steps):
                by_next[task.steps[start + length]].append((task, start))
        longer = [group for group in by_next.values() if len({task.session for task, _ in group}) >= threshold]
        growing += [(length + 1, group) for group in longer if not _is_tail(group)]
        if length and not longer:
            task, start = places[0]
            yield task.steps[start : start + length], list({task.session: task for task, _ in places}.values())


def _is_tail(places: list[tuple[Task, int]]) -> bool:
    """Whether one step precedes the sequence everywhere, so that a longer sequence stands for it."""
    return all(start for _, start in places) and len({task.steps[start - 1] for task, start in places}) == 1


def _tasks(session: "Activity", root: Path) -> Iterator[tuple[str, str, list[str]]]:
    summary = session.summary
    if summary["score"] < GREEN_FROM or any(map(is_alarm, summary["findings"])):
        return
    for turn in session.turns:
        if turn.reason == "completed":
            steps = (_step(call, session.cwd or str(root), root) for call in turn.calls if call.outcome == "ok")
            yield summary["id"], excerpt(turn.prompt, 200), [step for step in steps if step]


def _step(call: "Call", cwd: str, root: Path) -> str | None:
    meaning = Meaning(call.tool, call.arguments, joined(cwd, call.folder))
    if not meaning.line:
        edited = [placed(path, root) for command in meaning.commands for path in command.edits]
        return EDIT + mask(edited[0]) if edited and not is_absolute(edited[0]) else None
    wrappers = {wrapper for command in meaning.commands for wrapper in command.wrappers}
    works = [
        command for command in meaning.commands if command not in wrappers and not command.traits & Trait.ONLY_LOOKS
    ]
    if len(meaning.line) > _LONGEST_STEP or not works:
        return None
    folder = placed(meaning.first_folder, root)
    line = f"cd {folder if is_absolute(folder) or folder == '.' else f'./{folder}'} && {meaning.line.strip()}"
    line = re.sub(rf"{re.escape(str(root))}(?![\w.-])", ".", line)
    line = re.sub(r"""^(?:cd ["']?\./?["']? *(?:&&|;) *)+""", "", line)
    line = mask(line)
    for pattern, placeholder in _VARYING:
        line = re.sub(pattern, placeholder, line)
    return f"`{line}`" if "`" not in line and "\n" not in line else f"```sh\n{line}\n```"
