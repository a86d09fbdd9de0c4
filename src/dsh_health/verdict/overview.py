"""Rules as a list or a page shows them."""

from typing import TYPE_CHECKING, NotRequired, TypedDict

from dsh_health.verdict.agents_md import guard_command
from dsh_health.verdict.approval import is_approved
from dsh_health.verdict.checking import Checker
from dsh_health.verdict.form import KINDS, as_form
from dsh_health.verdict.ledger import Rule, State, shell_command
from dsh_health.verdict.outcomes import Obedience, RuleOutcome, Run

if TYPE_CHECKING:
    from dsh_health.verdict.skills.distil import Skill
    from dsh_health.verdict.snapshots import GuardDiff


class RuleRow(TypedDict):
    id: str
    text: str
    state: State
    outcome: RuleOutcome | None  # None for a candidate; of a shell guard, that of its last run
    output: str
    verified: bool
    broken: bool
    homed: bool
    recurrences: int
    openSince: NotRequired[str]
    guard: NotRequired[str]
    approved: NotRequired[bool]  # of a shell guard
    ranAt: NotRequired[str]  # when a shell guard last ran
    check: NotRequired[str]  # in the declarative form
    obedience: NotRequired[Obedience]


class Panel(TypedDict):
    root: str
    counts: dict[str, int]  # by state
    rows: list[RuleRow]
    violated: list[str]
    broken: list[str]
    unhomed: list[str]
    sessions: dict[str, int]  # total and skillCandidates
    skills: "list[Skill]"
    comparison: "GuardDiff"
    notes: list[str]


def newest_first(rules: dict[str, Rule]) -> list[Rule]:
    return sorted(rules.values(), key=lambda rule: rule["createdAt"])[::-1]


def rows_of(checker: Checker, runs: list[Run]) -> list[RuleRow]:
    by_id = {run["ruleId"]: run for run in runs}
    return [_row(checker, rule, by_id.get(rule["id"])) for rule in newest_first(checker.rules)]


def _row(checker: Checker, rule: Rule, run: Run | None) -> RuleRow:
    outcome = run["outcome"] if run else None
    row = RuleRow(
        id=rule["id"],
        text=rule["text"],
        state=rule["state"],
        outcome=outcome,
        output=run["output"] if run else "",
        verified=outcome == "passed",
        broken=outcome == "broken",
        homed=bool(run and run["homed"]),
        recurrences=rule["recurrences"],
    )
    if episode := rule.get("openViolation"):
        row["openSince"] = episode["since"]
    if command := shell_command(rule):
        row["guard"] = command
        row["approved"] = is_approved(checker.root, command)
        if run and outcome != "not-run":
            row["ranAt"] = run["at"]
    elif rule.get("guard"):
        row["guard"] = guard_command(rule["id"])
        if (check := rule["guard"].get("check")) and check["kind"] in KINDS:
            row["check"] = as_form(check)
    if run and "obedience" in run:
        row["obedience"] = run["obedience"]
    return row
