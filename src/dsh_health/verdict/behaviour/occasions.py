"""The turns in which a rule applied, and the calls in them that went against it."""

import os
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dsh_health.base.language import say
from dsh_health.base.masking import excerpt
from dsh_health.verdict.behaviour.acts import Act, acts_of, is_outside, shell_line
from dsh_health.verdict.behaviour.commands import positions
from dsh_health.verdict.guards.tree import matching
from dsh_health.verdict.ledger import Check
from dsh_health.verdict.outcomes import Evidence

if TYPE_CHECKING:
    from dsh_health.queries.activity import Activity, Call


class Deed:
    def __init__(self, session: "Activity", call: "Call", root: Path) -> None:
        self.session, self.call, self._root = session, call, root

    @cached_property
    def acts(self) -> list[Act]:
        """Worked out on demand, since most of a project's history is older than its rules."""
        return acts_of(self.call, self.session.cwd or str(self._root), self._root)


class Stint(NamedTuple):
    """A turn, with the calls of the subagents that it started: one may edit and another run the tests."""

    is_finished: bool
    deeds: list[Deed]


class Occasion(NamedTuple):
    time_ms: int
    violations: list[Evidence]


def work_of(sessions: Sequence["Activity"], root: Path) -> list[list[Stint]]:
    """The turns of each session that is no subagent of another one here."""
    by_id = {session.summary["id"]: session for session in sessions}
    helpers: dict[int, list[Deed]] = defaultdict(list)
    leaders = []
    for session in sessions:
        leader, seen = session, {id(session)}
        while leader.summary["subagent"] and (parent := by_id.get(leader.summary["parent"] or "")):
            if id(parent) in seen:
                leader = session
                break
            leader = parent
            seen.add(id(parent))
        if leader is session or not leader.turns:
            leaders.append(session)
        else:
            helpers[id(leader)] += [deed for turn in session.turns for deed in _deeds(session, turn.calls, root)]
    return [_stints(leader, helpers[id(leader)], root) for leader in leaders]


def _deeds(session: "Activity", calls: Sequence["Call"], root: Path) -> list[Deed]:
    return [Deed(session, call, root) for call in calls]


def _stints(session: "Activity", delegated: list[Deed], root: Path) -> list[Stint]:
    stints = [Stint(turn.reason == "completed", _deeds(session, turn.calls, root)) for turn in session.turns]
    starts = [turn.start_ms for turn in session.turns]
    for deed in delegated:
        stints[max(0, bisect(starts, deed.call.time_ms) - 1)].deeds.append(deed)
    for stint in stints if delegated else ():
        stint.deeds.sort(key=lambda deed: deed.call.time_ms)
    return stints


def occasions(check: Check, stints: list[Stint], since_ms: int) -> list[Occasion]:
    """Of one session, oldest first."""
    if not any(deed.call.time_ms >= since_ms for stint in stints for deed in stint.deeds):
        return []
    return list(_FINDERS[check["kind"]](check, stints, since_ms))


def _evidence(deed: Deed, what: str) -> Evidence:
    summary, call = deed.session.summary, deed.call
    return Evidence(session=summary["id"], path=summary["path"], seq=call.seq, time_ms=call.time_ms, what=what)


def _shown(deed: Deed) -> str:
    return excerpt(shell_line(deed.call) or f"{deed.call.tool} {deed.acts[0].words[0]}", 120)


def _runs(command: str, deed: Deed) -> list[int]:
    return positions(command, [act.words if act.kind == "run" else [] for act in deed.acts])


def _is_named(patterns: Sequence[str], path: str) -> bool:
    for pattern in patterns:
        pattern = os.path.expanduser(pattern).replace("\\", "/")
        # The path may be the folder itself, as in `rm -r migrations`.
        spellings = [path, f"{path}/"] if pattern.rstrip("*").endswith("/") else [path]
        if is_outside(pattern) == is_outside(path) and matching(pattern, spellings):
            return True
    return False


def _forbidding(offends: Callable[[list[str], Deed], bool]) -> "Finder":
    def find(check: Check, stints: list[Stint], since_ms: int) -> Iterator[Occasion]:
        for stint in stints:
            if deeds := [deed for deed in stint.deeds if deed.call.time_ms >= since_ms]:
                offences = [_evidence(deed, _shown(deed)) for deed in deeds if offends(check["subjects"], deed)]
                yield Occasion(deeds[-1].call.time_ms, offences)

    return find


def _touching(*kinds: str) -> "Finder":
    return _forbidding(
        lambda paths, deed: any(act.kind in kinds and _is_named(paths, act.words[0]) for act in deed.acts)
    )


def _is_edit(act: Act, scopes: Sequence[str] = ()) -> bool:
    return act.kind == "edit" and (_is_named(scopes, act.words[0]) if scopes else not is_outside(act.words[0]))


def _walk(deed: Deed, commands: Sequence[str]) -> Iterator[tuple[int, Act, set[str]]]:
    """Each act, with those of `commands` that it completes."""
    ran = {command: _runs(command, deed) for command in commands}
    for at, act in enumerate(deed.acts):
        yield at, act, {command for command in commands if at in ran[command]}


def _run_after_edit(check: Check, stints: list[Stint], since_ms: int) -> Iterator[Occasion]:
    # A turn that is still open, or was cut short, has not had its chance.
    for stint in (stint for stint in stints if stint.is_finished):
        last_edit, owed = None, set[str]()
        for deed in stint.deeds:
            for _, act, ran in _walk(deed, check["subjects"]):
                owed -= ran
                if deed.call.time_ms >= since_ms and _is_edit(act, check.get("values", [])):
                    last_edit, owed = deed, set(check["subjects"])
        if last_edit:
            shown, missed = _shown(last_edit), ", ".join(sorted(owed))
            what = say("{shown}, and no `{missed}` after it", shown=shown, missed=missed)
            yield Occasion(last_edit.call.time_ms, [_evidence(last_edit, what)] if owed else [])


def _run_before(check: Check, stints: list[Stint], since_ms: int) -> Iterator[Occasion]:
    owed = set(check["subjects"])
    for deed in (deed for stint in stints for deed in stint.deeds):
        triggers = {at for trigger in check.get("values", []) for at in _runs(trigger, deed)}
        for at, act, ran in _walk(deed, check["subjects"]):
            if at in triggers and deed.call.time_ms >= since_ms:
                shown, missed = _shown(deed), ", ".join(sorted(owed))
                what = say("{shown}, and no `{missed}` before it", shown=shown, missed=missed)
                yield Occasion(deed.call.time_ms, [_evidence(deed, what)] if owed else [])
            owed = set(check["subjects"]) if _is_edit(act) else owed - ran


Finder = Callable[[Check, list[Stint], int], Iterator[Occasion]]
_FINDERS: dict[str, Finder] = {
    "never-run": _forbidding(lambda commands, deed: any(_runs(command, deed) for command in commands)),
    "never-edit": _touching("edit", "change"),
    "never-read": _touching("read"),
    "run-after-edit": _run_after_edit,
    "run-before": _run_before,
}
