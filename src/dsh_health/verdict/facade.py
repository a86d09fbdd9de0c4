"""The one way into the rules layer, for the command line, the DSH bundle and other programs."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.project import find_root

if TYPE_CHECKING:
    from dsh_health.verdict.checking import Checker, Shell
    from dsh_health.verdict.learning import Adopted, Forgotten, Learned
    from dsh_health.verdict.ledger import Rule
    from dsh_health.verdict.outcomes import Checked
    from dsh_health.verdict.overview import Panel, RuleRow
    from dsh_health.verdict.plugins.inventory import Issue, Plugin
    from dsh_health.verdict.plugins.report import Diagnosis
    from dsh_health.verdict.skills.distil import Skill
    from dsh_health.verdict.skills.records import Record
    from dsh_health.verdict.skills.writing import Written
    from dsh_health.verdict.snapshots import GuardDiff, Snapshot

DEFAULT_THRESHOLD = 3


class Verdict:
    """The rules of the project that holds `folder` (default: the working directory).

    Every method returns JSON-ready data, raises HealthError for a failure that the user can act on, and imports only
    what it needs. `stores` are the places of DSH's sessions, as for `dsh-health --root`. `on_guard` is told of
    each shell guard before it runs.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        stores: Sequence[Path] = (),
        on_guard: Callable[[Rule], None] | None = None,
    ) -> None:
        if folder is not None and not os.path.isdir(folder):
            raise HealthError(say("{folder} is not a folder", folder=folder))
        self.root = find_root(None if folder is None else Path(folder))
        self._stores, self._on_guard = stores, on_guard

    def _checker(self, shell: Shell, timeout: float | None = None) -> Checker:
        from dsh_health.verdict.checking import Checker

        return Checker(self.root, self._stores, shell, timeout, self._on_guard)

    def learn(
        self, text: str, guard: str | None = None, *, check: str | None = None, timeout: float | None = None
    ) -> Learned:
        """Store a rule, and promote it if it can be checked.

        `check` is in the declarative form. A `guard` command counts as approved by this user.
        """
        from dsh_health.verdict.learning import learn

        return learn(self.root, text, guard, timeout, check)

    def learn_from(self, file: str | os.PathLike[str]) -> Adopted:
        """Learn the rules of a Markdown file that can be checked, and list the rest."""
        from dsh_health.verdict.learning import adopt

        return adopt(self.root, Path(file))

    def forget(self, rule: str) -> Forgotten:
        from dsh_health.verdict.learning import forget

        return forget(self.root, rule)

    def approve_commands(self, commands: Iterable[str]) -> None:
        """Approve the very words that a person has read: a rule's guard may change while they make up their mind."""
        from dsh_health.verdict.approval import approve

        for command in commands:
            approve(self.root, command)

    def approve(self, rule: str) -> Rule:
        """Let a rule's shell guard, as it reads now, run unattended for this user."""
        from dsh_health.verdict import ledger

        rules = ledger.load(self.root)["rules"]
        found = rules[ledger.resolve(rules, rule)]
        if not (command := ledger.shell_command(found)):
            raise HealthError(say("{id} has no shell guard", id=found["id"]))
        self.approve_commands([command])
        return found

    def unapproved(self, rules: Sequence[str] = ()) -> dict[str, str]:
        """The shell guards of some rules, or of all, that this user has not approved: from id to command."""
        from dsh_health.verdict import ledger

        stored = ledger.load(self.root)["rules"]
        named = [key for key in stored if not rules or any(ledger.is_named(key, word) for word in rules)]
        guards = {key: command for key in named if (command := ledger.shell_command(stored[key]))}
        if guards:
            from dsh_health.verdict.approval import is_approved

            guards = {key: command for key, command in guards.items() if not is_approved(self.root, command)}
        return guards

    def recall(self, query: str = "") -> list[Rule]:
        """The rules whose text holds `query`, newest first."""
        from dsh_health.verdict import ledger
        from dsh_health.verdict.overview import newest_first

        rules = newest_first(ledger.load(self.root)["rules"])
        return [rule for rule in rules if query.strip().casefold() in rule["text"].casefold()]

    def check(
        self,
        rules: Sequence[str] = (),
        *,
        explicit: bool = False,
        shown: bool | None = None,
        timeout: float | None = None,
        since_ms: int | None = None,
        strict: bool = False,
    ) -> Checked:
        """Check some rules or all, and record the result.

        `explicit` says that a person asked for this very check. Only then do unapproved shell guards run. `shown`
        says that a person will see the result, and follows `explicit` unless it is given; a guard that waits for their
        approval then gives exit code 2. With `strict`, so does a guard whose program is missing. With `since_ms`
        behaviour is judged from then on, and nothing is recorded.
        """
        checker = self._checker("all" if explicit else "approved", timeout)
        checked = checker.run(rules, since_ms=since_ms, strict=strict)
        shown = explicit if shown is None else shown
        if shown and checked["unapproved"]:
            checked["exitCode"] = checked["exitCode"] or 2
        if since_ms is None:
            # DSH sets this variable in the agent's shell, and what the agent sees is still news to the person.
            checker.record(checked, seen=shown and "DSH_SHELL" not in os.environ)
        return checked

    def rows(self) -> list[RuleRow]:
        """Every rule with its present outcome. Runs no shell guard and writes nothing."""
        from dsh_health.verdict.overview import rows_of

        checker = self._checker("none")
        return rows_of(checker, checker.run()["runs"])

    def panel(self) -> Panel:
        """All that a page shows. Runs no shell guard and writes nothing."""
        from dsh_health.verdict import snapshots
        from dsh_health.verdict.ledger import STATES
        from dsh_health.verdict.overview import rows_of
        from dsh_health.verdict.skills.records import read_records

        checker = self._checker("none")
        checked = checker.run()
        rows, skills = rows_of(checker, checked["runs"]), self.skills(notes=checked["notes"])
        try:
            comparison = self.diff()
        except HealthError as error:
            comparison = snapshots.insufficient(str(error))
        return {
            "root": str(self.root),
            "counts": {state: sum(row["state"] == state for row in rows) for state in STATES},
            "rows": rows,
            "violated": checked["violated"],
            "broken": checked["broken"],
            "unhomed": [run["ruleId"] for run in checked["runs"] if not run["homed"]],
            "sessions": {"total": len(read_records(self.root, [])), "skillCandidates": len(skills)},
            "skills": skills,
            "comparison": comparison,
            "notes": list(dict.fromkeys(checked["notes"])),
        }

    def preview(self, label: str) -> Snapshot:
        """A snapshot that is not stored. Runs only approved shell guards and writes nothing."""
        from dsh_health.verdict import snapshots

        checker = self._checker("approved")
        return snapshots.capture(label, checker.run(), checker.rules)

    def snap(self, label: str, *, explicit: bool = False, shown: bool | None = None) -> Snapshot:
        """Run a check, as `check` does, and store its result and the setup's fingerprint under `label`."""
        from dsh_health.verdict import ledger, snapshots
        from dsh_health.verdict.trials.fingerprint import fingerprint

        snapshots.check_label(label)
        checked = self.check(explicit=explicit, shown=shown)
        snapshot = snapshots.capture(label, checked, ledger.load(self.root)["rules"])
        with suppress(HealthError):  # guards compare without it, and the comparison says that it was not recorded
            snapshot["setup"] = fingerprint(self.root)
        snapshots.save(self.root, snapshot)
        return snapshot

    def diff(self, before: str = "before", after: str = "after") -> GuardDiff:
        """The rules that improved and regressed between two snapshots."""
        from dsh_health.verdict import snapshots

        old, new = snapshots.load(self.root, before), snapshots.load(self.root, after)
        if old is None or new is None:
            label = before if old is None else after
            return snapshots.insufficient(
                say('there is no snapshot "{label}"; take it with `verdict diff {label}`', label=label)
            )
        snapshots.require_order(old, new)
        return snapshots.compare(old, new)

    def record(
        self,
        intent: str,
        *,
        outcome: str = "success",
        steps: Sequence[str] = (),
        trigger: str = "cli",
        rules: Sequence[str] = (),
    ) -> Record:
        """Note by hand how a task was done."""
        from dsh_health.verdict.skills.records import append_record

        return append_record(self.root, intent, outcome, steps, trigger, rules)

    def skills(self, threshold: int = DEFAULT_THRESHOLD, *, notes: list[str] | None = None) -> list[Skill]:
        """The procedures that succeeded at least `threshold` times. `notes` is told what could not be read."""
        from dsh_health.verdict.skills.distil import distil

        return distil(self.root, self._stores, threshold, [] if notes is None else notes)

    def write_skills(self, threshold: int = DEFAULT_THRESHOLD, *, notes: list[str] | None = None) -> list[Written]:
        from dsh_health.verdict.skills.writing import write_skill

        return [write_skill(self.root, skill) for skill in self.skills(threshold, notes=notes)]

    def write_skill_by_key(self, key: str, threshold: int = DEFAULT_THRESHOLD) -> Written | None:
        """Write one candidate, or return None if none has this key."""
        from dsh_health.verdict.skills.writing import write_skill

        return next((write_skill(self.root, skill) for skill in self.skills(threshold) if skill["key"] == key), None)

    def doctor(self, package: Path | None = None, *, dsh_version: str | None = None) -> Diagnosis:
        """Check a plugin package or, with none, this project and our own bundle."""
        from dsh_health.verdict.plugins.doctor import doctor

        return doctor(self.root, package, dsh_version)

    def plugins(self) -> list[Plugin]:
        """What is installed in DSH's profiles."""
        from dsh_health.base.home import dsh_home
        from dsh_health.verdict.plugins.inventory import installed

        return installed(dsh_home())

    def audit(self, *, dsh_version: str | None = None) -> list[Issue]:
        """What `doctor` finds wrong with each installed plugin."""
        from dsh_health.verdict.plugins.inventory import audit

        return audit(self.plugins(), dsh_version)
