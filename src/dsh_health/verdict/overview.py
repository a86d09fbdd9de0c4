"""Rules as a list or a page shows them."""

from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict

from dsh_health.verdict.agents_md import guard_command
from dsh_health.verdict.approval import is_approved
from dsh_health.verdict.checking import Checker
from dsh_health.verdict.ledger import Rule, State, shell_command
from dsh_health.verdict.outcomes import Obedience, Outcome, Run

if TYPE_CHECKING:
    from dsh_health.verdict.skills.distil import Skill
    from dsh_health.verdict.snapshots import GuardDiff


class Row(TypedDict):
    id: str
    text: str
    state: State
    outcome: Outcome | None  # None for a candidate
    output: str
    verified: bool  # it passed just now
    broken: bool
    homed: bool
    recurrences: int
    openSince: NotRequired[str]
    guard: NotRequired[str]
    approved: NotRequired[bool]  # of a shell guard
    obedience: NotRequired[Obedience]


class Panel(TypedDict):
    root: str
    counts: dict[State, int]
    rows: list[Row]
    violated: list[str]
    broken: list[str]
    unhomed: list[str]
    sessions: dict[Literal["total", "skillCandidates"], int]
    skills: "list[Skill]"
    comparison: "GuardDiff"
    notes: list[str]


def newest_first(rules: dict[str, Rule]) -> list[Rule]:
    return sorted(rules.values(), key=lambda rule: rule["createdAt"])[::-1]


def rows_of(checker: Checker, runs: list[Run]) -> list[Row]:
    by_id = {run["ruleId"]: run for run in runs}
    return [_row(checker, rule, by_id.get(rule["id"])) for rule in newest_first(checker.rules)]


def _row(checker: Checker, rule: Rule, run: Run | None) -> Row:
    outcome = run["outcome"] if run else None
    row = Row(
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
    elif rule.get("guard"):
        row["guard"] = guard_command(rule["id"])
    if run and "obedience" in run:
        row["obedience"] = run["obedience"]
    return row


def is_violated(row: Row) -> bool:
    """Violated now or, for a shell guard that viewing may not run, when it last ran."""
    return row["outcome"] == "violated" or (row["outcome"] == "not-run" and "openSince" in row)
