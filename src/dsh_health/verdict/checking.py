"""Running the guards of a project's rules, and recording what they found."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict import guards, ledger
from dsh_health.verdict.agents_md import FILE_NAME, AgentsFile, Home
from dsh_health.verdict.files import locked, now
from dsh_health.verdict.guards.tree import Tree
from dsh_health.verdict.ledger import Check, Rule
from dsh_health.verdict.outcomes import Checked, Outcome, Result, Run

if TYPE_CHECKING:
    from dsh_health.verdict.behaviour.judge import Judge

Shell = Literal["all", "approved", "none"]


class Checker:
    """One look at a project: its rules as they are now, and the shell guards that this look may run."""

    def __init__(self, root: Path, stores: Sequence[Path], shell: Shell, timeout: float | None = None) -> None:
        self.root = root
        self.rules = ledger.load(root)["rules"]
        self._agents = AgentsFile(root)
        self._stores, self._shell, self._timeout = stores, shell, timeout
        self._tree = Tree(root)
        self._judge: Judge | None = None

    def run(self, wanted: Sequence[str] = ()) -> Checked:
        """Check the named rules, or all. Nothing is written."""
        active = dict.fromkeys(key for key, rule in self.rules.items() if rule["state"] != "candidate")
        orphans = dict.fromkeys(key for key in self._agents.ids if key not in active)
        keys = dict.fromkeys(ledger.resolve([*self.rules, *orphans], word) for word in wanted) or [*active, *orphans]
        for key in keys:
            if wanted and key not in active and key not in orphans:
                raise HealthError(say("{key} is a candidate: it has no check", key=key))
        runs = [_orphan(key) if key in orphans else self._run(self.rules[key]) for key in keys]

        def having(outcome: Outcome) -> list[str]:
            return [run["ruleId"] for run in runs if run["outcome"] == outcome]

        return Checked(
            runs=runs,
            passed=having("passed"),
            violated=having("violated"),
            broken=having("broken"),
            noData=having("no-data"),
            notRun=having("not-run"),
            demoted=[],
            notes=self._judge.notes if self._judge else [],
            exitCode=1 if having("violated") else 2 if having("broken") else 0,
        )

    def record(self, checked: Checked, *, seen: bool) -> None:
        """Open and close episodes. `seen` says that a person gets this result, so its violations are no longer news."""
        closed = [key for key in checked["passed"] if self.rules[key].get("openViolation")]
        if not checked["violated"] and not closed:
            return
        try:
            with locked(self.root):
                self._record_episodes(checked, [*checked["violated"], *closed])
                if seen and self._judge:
                    self._judge.mark_reported(checked["runs"])
        except (HealthError, OSError) as error:
            # In a read-only checkout the result still stands.
            checked["notes"].append(say("the result was not recorded: {error}", error=error))

    def _record_episodes(self, checked: Checked, keys: list[str]) -> None:
        stored, violated = ledger.load(self.root), set(checked["violated"])
        for key in keys:
            rule = stored["rules"].get(key)
            # Guards run outside the lock, so the rule may have been forgotten or changed meanwhile.
            if rule and rule.get("guard") == self.rules[key].get("guard"):
                state = rule["state"]
                ledger.observe(rule, key in violated, now())
                if rule["state"] != state:
                    checked["demoted"].append(key)
        ledger.save(self.root, stored)

    def _run(self, rule: Rule) -> Run:
        result = self._result(rule)
        home = self._agents.home(rule)
        outcome, output = result.outcome, result.output
        if home != "intact":
            outcome = "violated" if outcome == "violated" else "broken"
            output = f"{output}\n{_unhomed(home)}".strip()
        run = Run(
            ruleId=rule["id"],
            text=rule["text"],
            outcome=outcome,
            exitCode=result.exit_code,
            output=output,
            at=now(),
            homed=home == "intact",
        )
        if result.obedience:
            run["obedience"] = result.obedience
        return run

    def _result(self, rule: Rule) -> Result:
        if not (guard := rule.get("guard")):
            return Result("broken", say("the rule has no guard; learn it again"))
        if command := ledger.shell_command(rule):
            return self._shell_result(command, self._timeout or guard.get("timeout"))
        try:
            check = guard.get("check") or _reread(rule["text"], self.root)
            if check["kind"] in guards.BEHAVIOUR_KINDS:
                return self._sessions().judge(rule, check)
            return guards.evaluate(check, self._tree)
        except (HealthError, OSError) as error:
            return Result("broken", str(error))

    def _shell_result(self, command: str, timeout: float | None) -> Result:
        if self._shell == "none":
            return Result("not-run", say("only `verdict check` runs a shell guard"))
        if self._shell == "approved":
            from dsh_health.verdict.approval import is_approved

            if not is_approved(self.root, command):
                return Result("not-run", say("not approved here; see `verdict approve`"))
        from dsh_health.verdict.guards.shell import run_guard

        return run_guard(command, self.root, timeout)

    def _sessions(self) -> "Judge":
        if self._judge is None:
            from dsh_health.verdict.behaviour.judge import Judge

            self._judge = Judge(self.root, self._stores)
        return self._judge


def _reread(text: str, root: Path) -> Check:
    """The check for a rule that the npm tool compiled. Its shell templates are faulty, so we read the words again."""
    from dsh_health.verdict.sentences import Declined, read_sentence

    try:
        check = read_sentence(text, root)
    except Declined as declined:
        raise HealthError(
            say(
                "cannot be checked faithfully: {reason}. Forget it, and try: {suggestion}",
                reason=declined.reason,
                suggestion=declined.suggestion,
            )
        ) from None
    # To that tool "never touch the file X" meant that X must not exist, and its meaning must not change once X does.
    return {**check, "kind": "absent"} if check["kind"] == "never-edit" else check


def _unhomed(home: Home) -> str:
    if home == "missing":
        return say(
            "unhomed: its block is gone from {file_name}; learn the rule again, or forget it", file_name=FILE_NAME
        )
    return say("unhomed: its block in {file_name} was altered; learn the rule again to restore it", file_name=FILE_NAME)


def _orphan(key: str) -> Run:
    output = say(
        "{file_name} has a block for it, but the ledger has no check; restore the ledger, or forget it",
        file_name=FILE_NAME,
    )
    return Run(ruleId=key, text="", outcome="broken", exitCode=None, output=output, at=now(), homed=True)
