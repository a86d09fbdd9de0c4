"""Running the guards of a project's rules, and recording what they found."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict import ledger
from dsh_health.verdict.agents_md import FILE_NAME
from dsh_health.verdict.files import locked, now
from dsh_health.verdict.form import KINDS, validated
from dsh_health.verdict.guards import check_files
from dsh_health.verdict.instructions import Instructions
from dsh_health.verdict.ledger import Check, Rule
from dsh_health.verdict.outcomes import Checked, Result, RuleOutcome, Run

if TYPE_CHECKING:
    from dsh_health.verdict.behaviour.judge import Judge

Shell = Literal["all", "approved", "none"]
_WORST_FIRST: tuple[RuleOutcome, ...] = ("violated", "broken", "passed", "no-data")


class Checker:
    """One look at a project: its rules as they are now, and the shell guards that this look may run."""

    def __init__(
        self,
        root: Path,
        stores: Sequence[Path],
        shell: Shell,
        timeout: float | None = None,
        on_guard: Callable[[Rule], None] | None = None,
    ) -> None:
        self.root = root
        self.rules = ledger.load(root)["rules"]
        self._instructions = Instructions(root)
        self._stores, self._shell, self._timeout, self._on_guard = stores, shell, timeout, on_guard
        self._judge: Judge | None = None
        self._guards_run: dict[str, Result] = {}
        self._unapproved: list[str] = []

    def run(self, wanted: Sequence[str] = (), *, since_ms: int | None = None, strict: bool = False) -> Checked:
        """Check the named rules, or all. Nothing is written."""
        active = dict.fromkeys(key for key, rule in self.rules.items() if rule["state"] != "candidate")
        orphans = dict.fromkeys(key for key in self._instructions.agents.ids if key not in active)
        keys = dict.fromkeys(ledger.resolve([*self.rules, *orphans], word) for word in wanted) or [*active, *orphans]
        for key in keys:
            if wanted and key not in active and key not in orphans:
                raise HealthError(say("{key} is a candidate: it has no check", key=key))
        results = self._results([self.rules[key] for key in keys if key in active], since_ms)
        runs = [_orphan(key) if key in orphans else self._run(self.rules[key], results[key]) for key in keys]

        def having(outcome: RuleOutcome) -> list[str]:
            return [run["ruleId"] for run in runs if run["outcome"] == outcome]

        homed = [run["ruleId"] for run in runs if run["homed"] and run["ruleId"] in results]
        lacking = [key for key in homed if results[key].lacks_program]
        is_broken = any(strict or key not in lacking for key in having("broken"))
        return Checked(
            runs=runs,
            passed=having("passed"),
            violated=having("violated"),
            broken=having("broken"),
            missingProgram=lacking,
            unapproved=self._unapproved,
            noData=having("no-data"),
            notRun=having("not-run"),
            demoted=[],
            notes=self._judge.notes if self._judge else [],
            exitCode=1 if having("violated") else 2 if is_broken else 0,
        )

    def record(self, checked: Checked, *, seen: bool) -> None:
        """Open and close episodes. `seen` says that a person gets this result, so its violations are no longer news."""
        closed = [key for key in checked["passed"] if self.rules[key].get("openViolation")]
        if not checked["violated"] and not closed and not self._guards_run:
            return
        try:
            with locked(self.root):
                if checked["violated"] or closed:
                    self._record_episodes(checked, [*checked["violated"], *closed])
                if self._guards_run:
                    from dsh_health.verdict.guards.last_runs import remember

                    remember(self.root, self._guards_run)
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

    def _run(self, rule: Rule, result: Result) -> Run:
        outcome, output = result.outcome, result.output
        if fault := self._instructions.fault(rule):
            outcome = "violated" if outcome == "violated" else "broken"
            output = f"{output}\n{say('unhomed: {fault}', fault=fault)}".strip()
        run = Run(
            ruleId=rule["id"],
            text=rule["text"],
            outcome=outcome,
            exitCode=result.exit_code,
            output=output,
            at=result.at or now(),
            homed=not fault,
        )
        if result.obedience:
            run["obedience"] = result.obedience
        return run

    def _results(self, rules: list[Rule], since_ms: int | None) -> dict[str, Result]:
        """All rules about files share one reading of them, and so do all rules about sessions."""
        results: dict[str, Result] = {}
        checks: dict[str, Check] = {}
        for rule in rules:
            try:
                if command := ledger.shell_command(rule):
                    results[rule["id"]] = self._shell_result(rule, command)
                else:
                    checks[rule["id"]] = check_of(rule, self.root)
            except (HealthError, OSError) as error:
                results[rule["id"]] = Result("broken", str(error))
        results |= check_files({k: c for k, c in checks.items() if KINDS[c["kind"]].source != "sessions"}, self.root)
        if behaviour := [(self.rules[key], c) for key, c in checks.items() if KINDS[c["kind"]].source != "files"]:
            from dsh_health.verdict.behaviour.judge import Judge

            self._judge = Judge(self.root, self._stores)
            for key, result in self._judge.judge(behaviour, since_ms).items():
                results[key] = min(result, results.get(key, result), key=lambda one: _WORST_FIRST.index(one.outcome))
        return results

    def _shell_result(self, rule: Rule, command: str) -> Result:
        if self._shell == "none":
            from dsh_health.verdict.guards.last_runs import last_run

            return last_run(self.root, command) or Result("not-run", say("only `verdict check` runs a shell guard"))
        if self._shell == "approved":
            from dsh_health.verdict.approval import is_approved

            if not is_approved(self.root, command):
                self._unapproved.append(rule["id"])
                return Result("not-run", say("not approved here; see `verdict approve`"))
        from dsh_health.verdict.guards.shell import run_guard

        if self._on_guard:
            self._on_guard(rule)
        self._guards_run[command] = run_guard(command, self.root, self._timeout or rule["guard"].get("timeout"))
        return self._guards_run[command]


def check_of(rule: Rule, root: Path) -> Check:
    """Of a rule that has no shell guard. HealthError if there is none that can run."""
    if not (guard := rule.get("guard")):
        raise HealthError(say("the rule has no guard; learn it again"))
    return validated(guard.get("check") or _reread(rule["text"], root))


def _reread(text: str, root: Path) -> Check:
    """The check for a rule that the npm tool compiled. Its shell templates are faulty, so we read the words again."""
    from dsh_health.verdict.sentences import Declined, read_sentence

    try:
        check = read_sentence(text, root)
    except Declined as declined:
        advice = say("cannot be checked faithfully: {reason}. Forget it, or give it a --check", reason=declined)
        raise HealthError(advice) from None
    # To that tool "never touch the file X" meant that X must not exist, and its meaning must not change once X does.
    return {**check, "kind": "absent"} if check["kind"] == "never-edit" else check


def _orphan(key: str) -> Run:
    output = say(
        "{file_name} has a block for it, but the ledger has no check; restore the ledger, or forget it",
        file_name=FILE_NAME,
    )
    return Run(ruleId=key, text="", outcome="broken", exitCode=None, output=output, at=now(), homed=True)
