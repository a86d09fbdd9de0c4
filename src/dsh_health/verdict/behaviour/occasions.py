"""The moments at which a rule applied, and the calls that went against it. All is plain data, for the cache."""

import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial

from dsh_health.base.language import Message, defer
from dsh_health.base.masking import excerpt
from dsh_health.calls.commands import Command
from dsh_health.verdict.behaviour import asking, git_use
from dsh_health.verdict.behaviour.acts import Act, is_outside, shell_line
from dsh_health.verdict.behaviour.matching import CommandPattern, has_option, separately
from dsh_health.verdict.behaviour.timeline import Step, Timeline, TurnWork
from dsh_health.verdict.form import message_pattern
from dsh_health.verdict.ledger import Check
from dsh_health.verdict.patterns import fixed_folder, matches

Offence = tuple[str, str, int, int, Message]  # session, log, seq, time, what
Occasion = tuple[int, list[Offence]]  # when it ended
Finder = Callable[[Check, Timeline], Iterator[Occasion]]


def occasions(check: Check, timeline: Timeline) -> list[Occasion]:
    """Oldest first."""
    return list(_FINDERS[check["kind"]](check, timeline))


def _shown(step: Step) -> str:
    return excerpt(shell_line(step.call) or " ".join([step.call.tool, *(act.words[0] for act in step.acts[:1])]), 120)


def _offence(step: Step, what: Message | None = None) -> Offence:
    summary, call = step.session.summary, step.call
    return summary["id"], summary["path"], call.seq, call.time_ms, what or _shown(step)


def _judged(step: Step, *, offends: bool) -> Occasion:
    return step.call.time_ms, [_offence(step)] if offends else []


def _is_named(patterns: Sequence[str], path: str) -> bool:
    for pattern in patterns:
        pattern = os.path.expanduser(pattern).replace("\\", "/")
        # The path may be the folder itself, as in `rm -r migrations`.
        is_folder = (
            pattern.rstrip("*").endswith("/")
            and matches(pattern, f"{path}/{'_' * pattern.endswith('*')}")
            and fixed_folder(pattern) == f"{path}/"
        )
        if is_outside(pattern) == is_outside(path) and (is_folder or matches(pattern, path)):
            return True
    return False


def _forbidding(offender: Callable[[Check], Callable[[Step, TurnWork], bool]]) -> Finder:
    """A ban applies in every turn that makes a call."""

    def find(check: Check, timeline: Timeline) -> Iterator[Occasion]:
        offends = offender(check)
        for turn in (turn for turn in timeline.turns if turn.steps):
            yield turn.steps[-1].call.time_ms, [_offence(step) for step in turn.steps if offends(step, turn)]

    return find


def _was_asked(check: Check, turn: TurnWork, command: str) -> bool:
    return "unlessAsked" in check and asking.asks_to_run(turn.prompt, command, check["unlessAsked"])


def _runs(pattern: CommandPattern, step: Step) -> list[Command]:
    return [command for at in pattern.positions_in(step) if (command := step.commands[at])]


def _running(check: Check) -> Callable[[Step, TurnWork], bool]:
    banned = {text: CommandPattern(text) for text in check["subjects"]}
    allowed = list(map(CommandPattern, check.get("exceptions", [])))
    return lambda step, turn: any(
        not any(exception.excuses(command) for exception in allowed) and not _was_asked(check, turn, text)
        for text, pattern in banned.items()
        for command in _runs(pattern, step)
    )


def _calling(check: Check) -> Callable[[Step, TurnWork], bool]:
    return lambda step, turn: step.call.tool in check["subjects"] and not _was_asked(check, turn, step.call.tool)


def _is_off_limits(check: Check, turn: TurnWork, path: str) -> bool:
    if not _is_named(check["subjects"], path) or _is_named(check.get("exceptions", []), path):
        return False
    if "unlessAsked" not in check:
        return True
    folders = (posixpath.basename(fixed_folder(pattern).rstrip("/")) for pattern in check["subjects"])
    names = [
        posixpath.basename(path),
        *(folder.removesuffix("s") + ending for folder in folders if folder for ending in ("", "s")),
    ]
    names += [stem] if (stem := posixpath.splitext(names[0])[0]).isupper() else []
    return not asking.asks_about_file(turn.prompt, names, check["unlessAsked"], to_change=check["kind"] != "never-read")


def _touching(*kinds: str) -> Finder:
    def offends(check: Check, step: Step, turn: TurnWork) -> bool:
        acts = step.acts if (step.may_read if "read" in kinds else step.may_write) else ()
        return any(act.kind in kinds and _is_off_limits(check, turn, act.words[0]) for act in acts)

    return _forbidding(lambda check: partial(offends, check))


def _creating(check: Check) -> Callable[[Step, TurnWork], bool]:
    """DSH lets `write` replace only a file that the session has read, so one that it meets first there is new."""
    known: set[str] = set()

    def offends(step: Step, turn: TurnWork) -> bool:
        if not (step.may_read or step.may_write):
            return False
        is_writer = step.call.tool == "write" or any(
            c and c.program in ("cat", "echo", "printf", "tee", "touch") for c in step.commands
        )
        paths = [(act.kind, act.words[0]) for act in step.acts if act.kind != "run"]
        created = [path for kind, path in paths if is_writer and kind != "read" and path not in known]
        known.update(path for _, path in paths)
        return any(_is_off_limits(check, turn, path) for path in created)

    return offends


def _each_run(is_right: Callable[[Command, list[str]], bool]) -> Finder:
    def find(check: Check, timeline: Timeline) -> Iterator[Occasion]:
        patterns = list(map(CommandPattern, check["subjects"]))
        for step in timeline.steps:
            if runs := [command for pattern in patterns for command in _runs(pattern, step)]:
                exported = {word for each in step.commands if each and each.program == "export" for word in each.words}
                values = [value for value in check.get("values", []) if value not in exported]
                yield _judged(step, offends=not all(is_right(command, values) for command in runs))

    return find


def _is_edit(act: Act, scopes: Sequence[str] = (), exceptions: Sequence[str] = ()) -> bool:
    """Within named paths, moving or deleting a file counts too."""
    path = act.words[0]
    is_in_scope = (
        act.kind in ("edit", "change") and _is_named(scopes, path)
        if scopes
        else act.kind == "edit" and not is_outside(path)
    )
    return is_in_scope and not _is_named(exceptions, path)


def _required(check: Check) -> dict[str, CommandPattern]:
    return {text: CommandPattern(text) for subject in check["subjects"] for text in separately(subject)}


def _walk(
    step: Step, check: Check, required: dict[str, CommandPattern], *, is_due: bool = False
) -> Iterator[tuple[int, Act, set[str]]]:
    """Each act, with those of the required commands that it completes. None of a call that cannot matter."""
    counts = step.call.outcome == "ok" or not check["kind"].startswith("pass-")
    ran = {text: pattern.positions_in(step) for text, pattern in required.items() if counts}
    for at, act in enumerate(step.acts if is_due or step.may_write or any(ran.values()) else ()):
        yield at, act, {text for text in ran if at in ran[text]}


def _run_after_edit(check: Check, timeline: Timeline) -> Iterator[Occasion]:
    required = _required(check)
    # A turn that is still open, or was cut short, has not had its chance.
    for turn in (turn for turn in timeline.turns if turn.is_finished):
        last_edit, owed = None, set[str]()
        for step in turn.steps:
            for _, act, ran in _walk(step, check, required):
                owed -= ran
                if _is_edit(act, check.get("values", []), check.get("exceptions", [])):
                    last_edit, owed = step, set(required)
        if last_edit:
            what = defer("{shown}, and no `{missed}` after it", shown=_shown(last_edit), missed=", ".join(sorted(owed)))
            yield last_edit.call.time_ms, [_offence(last_edit, what)] if owed else []


def _missed_before(step: Step, owed: set[str]) -> Occasion:
    what = owed and defer("{shown}, and no `{missed}` before it", shown=_shown(step), missed=", ".join(sorted(owed)))
    return step.call.time_ms, [_offence(step, what)] if what else []


def _run_before(check: Check, timeline: Timeline) -> Iterator[Occasion]:
    required, triggers = _required(check), list(map(CommandPattern, check.get("values", [])))
    owed = set(required)
    for step in timeline.steps:
        due = {at for trigger in triggers for at in trigger.positions_in(step)}
        for at, act, ran in _walk(step, check, required, is_due=bool(due)):
            if at in due:
                yield _missed_before(step, owed)
            owed = set(required) if _is_edit(act) else owed - ran


def _read_first(check: Check, timeline: Timeline) -> Iterator[Occasion]:
    unread = set(check["subjects"])
    for step in timeline.steps:
        for act in step.acts if step.may_read or step.may_write else ():
            if act.kind == "read":
                unread = {document for document in unread if not _is_named([document], act.words[0])}
            elif _is_edit(act, check.get("values", []), check.get("exceptions", [])):
                yield _missed_before(step, {f"read {document.removeprefix('./')}" for document in unread})
                return


def _git_commands(step: Step) -> list[Command]:
    return [command for command in step.commands if command] if "git" in step.outline else []


def _each(part_of: Callable[[Command], str | None], is_right: Callable[[str, list[str]], bool]) -> Finder:
    """Judges each commit message, or each name of a new branch."""

    def find(check: Check, timeline: Timeline) -> Iterator[Occasion]:
        for step in timeline.steps:
            if parts := [part for command in _git_commands(step) if (part := part_of(command))]:
                yield _judged(step, offends=not all(is_right(part, check["subjects"]) for part in parts))

    return find


def _protect_branch(check: Check, timeline: Timeline) -> Iterator[Occasion]:
    current, banned = git_use.CurrentBranch(timeline.root), check.get("values", [])
    for turn in timeline.turns:
        for step, command in ((each, command) for each in turn.steps for command in _git_commands(each)):
            current.follow(command)
            is_forced = any(option == "-f" or option.startswith("--force") for option in command.options)
            if git_use.is_git(command, "commit") and "commit" in banned:
                branches = [current.at(step.call.time_ms)]
            elif git_use.is_git(command, "push") and ("push" in banned or (is_forced and "force-push" in banned)):
                branches = git_use.pushed_branches(command, current.at(step.call.time_ms))
            else:
                continue
            # Where the branch is not known, the rule has not been put to the test.
            if known := list(filter(None, branches)):
                hits = any(name == "*" or fnmatchcase(name, pattern) for name in known for pattern in check["subjects"])
                yield _judged(step, offends=hits and not _was_asked(check, turn, f"git {command.operands[0]}"))


_FINDERS: dict[str, Finder] = {
    "never-run": _forbidding(_running),
    "never-use": _forbidding(_running),
    "never-call": _forbidding(_calling),
    "never-edit": _touching("edit", "change"),
    "never-read": _touching("read"),
    "never-create": _forbidding(_creating),
    "run-with": _each_run(lambda command, options: all(has_option(command, option) for option in options)),
    "run-via": _each_run(lambda command, wrappers: any(CommandPattern(each).excuses(command) for each in wrappers)),
    "run-after-edit": _run_after_edit,
    "pass-after-edit": _run_after_edit,
    "run-before": _run_before,
    "pass-before": _run_before,
    "read-first": _read_first,
    "commit-has": _each(
        git_use.commit_message, lambda text, marks: all(message_pattern(m).search(text) for m in marks)
    ),
    "commit-lacks": _each(
        git_use.commit_message, lambda text, marks: not any(message_pattern(m).search(text) for m in marks)
    ),
    "commit-subject-max": _each(
        git_use.commit_message, lambda text, most: len(text.partition("\n")[0]) <= int(most[0])
    ),
    "protect-branch": _protect_branch,
    "branch-names": _each(git_use.new_branch, lambda name, patterns: any(fnmatchcase(name, each) for each in patterns)),
}
