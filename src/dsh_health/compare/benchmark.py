"""The results of one benchmark run: how often it passed, what that cost, and what marks the runs that failed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from math import sqrt
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypedDict, TypeVar

from dsh_health.base.language import say
from dsh_health.compare.matching import pair
from dsh_health.compare.runs import Family, Run, Selection, families, family_tokens
from dsh_health.queries.errors_causes import Cause, causes_of, name_of
from dsh_health.queries.totals import Group, group_of, tree_total
from dsh_health.summary import Cost, Scan, Summary

_Z = 1.959964  # for 95%
_Key = TypeVar("_Key", bound=Hashable)

LENGTHS: dict[str, Callable[[Family], int]] = {
    "steps": lambda family: sum(session["steps"] for session in family),
    "tool_calls": lambda family: sum(session["tool_calls"] for session in family),
    "output_tokens": lambda family: sum(session["tokens"]["output"] for session in family),
    "tokens": family_tokens,
    "active_ms": lambda family: max(session["active_ms"] for session in family),
}


class CaseTally(TypedDict):
    case: str
    runs: int
    passed: int
    missing: int


class Trait(TypedDict):
    """Something that a run has or lacks, and how many runs of each result have it."""

    name: str
    failed: int
    passed: int


class Length(TypedDict):
    """Medians over the runs that have a log."""

    name: str
    failed: float | None
    passed: float | None


class RunResult(TypedDict):
    case: str
    passed: bool | None
    id: str | None  # None when it has no log
    path: str | None
    reported_as: str
    ending: str


class Outcomes(TypedDict):
    """A run is a session with its subagents. Those with no grade are in `ungraded` and `results` alone."""

    runs: int
    passed: int
    missing: int  # runs with no log, which count as failed
    ungraded: int
    pass_rate: float | None
    interval: list[float] | None  # Wilson's, at 95%
    cost: Cost | None
    unpriced_sessions: int
    cost_per_pass: float | None  # of all runs, over those that passed
    failed_cost_share: float | None
    failed_token_share: float | None
    cases: list[CaseTally]  # the lowest pass rate first
    flaky: list[str]
    never_solved: list[str]
    endings: list[Trait]  # in these three, what is most typical of failed runs comes first
    findings: list[Trait]
    errors: list[Trait]
    lengths: list[Length]
    results: list[RunResult]
    notes: list[str]


class Benchmark(NamedTuple):
    runs: list[Run]
    outcomes: Outcomes

    @property
    def graded_sessions(self) -> list[Summary]:
        return [session for run in self.runs if run.passed is not None for session in run.sessions]

    def labels(self, sessions: Iterable[Summary]) -> list[dict[str, object]]:
        """`case` and `passed` for each. Only a run's first session has `passed`, so that it can be counted."""
        known: dict[int, dict[str, object]] = {
            id(session): {"case": run.case, "passed": None if at else run.passed}
            for run in self.runs
            for at, session in enumerate(run.sessions)
        }
        return [known.get(id(session), {"case": None, "passed": None}) for session in sessions]

    def groups(self, sessions: Sequence[Summary], currency: str) -> list[Group]:
        """In the order of the cases. Sessions of no case make the last, so that the groups add up to the scan."""
        tallies = {tally["case"]: (tally["runs"], tally["passed"]) for tally in self.outcomes["cases"]}
        case_of = {id(session): run.case for run in self.runs for session in run.sessions}
        members: dict[str | None, list[Summary]] = {case: [] for case in tallies}
        for session in sessions:
            members.setdefault(case_of.get(id(session)), []).append(session)
        groups = [group_of(case, own, currency) for case, own in members.items()]
        for group in groups:
            group["runs"], group["passed"] = tallies.get(group["key"] or "", (0, 0))
        return groups


def benchmark_of(source: Path, chosen: Sequence[Summary], scanned: Scan, currency: str) -> Benchmark:
    """`source` is a table of outcomes or a Harbor job. `chosen` are those of `scanned` that passed the filters."""
    (runs,), notes = pair(source, [Selection("", families(chosen))], scanned)
    graded = [run for run in runs if run.passed is not None]
    sides = failed, passed = [run for run in graded if not run.passed], [run for run in graded if run.passed]
    logged = [[run for run in side if run.sessions] for side in sides]
    whole, lost = (tree_total([s for run in side for s in run.sessions], currency) for side in (graded, failed))
    spent, wasted = whole["cost"] and whole["cost"]["amount"], lost["cost"]["amount"] if lost["cost"] else 0
    failed_tokens, passed_tokens = (sum(family_tokens(run.sessions) for run in side) for side in sides)
    if claimed := sum(bool(run.reported and run.reported.passed) for run in failed):
        notes.insert(1, say("Of those, {count:,} had been reported as passed.", count=claimed))
    cases = _cases(graded)
    outcomes = Outcomes(
        runs=len(graded),
        passed=len(passed),
        missing=len(failed) - len(logged[0]),
        ungraded=len(runs) - len(graded),
        pass_rate=_ratio(len(passed), len(graded)),
        interval=_wilson(len(passed), len(graded)) if graded else None,
        cost=whole["cost"],
        unpriced_sessions=whole["unpriced_sessions"],
        cost_per_pass=None if spent is None else _ratio(spent, len(passed)),
        failed_cost_share=None if whole["unpriced_sessions"] else _ratio(wasted, spent),
        failed_token_share=_ratio(failed_tokens, failed_tokens + passed_tokens),
        cases=cases,
        flaky=[case["case"] for case in cases if 0 < case["passed"] < case["runs"]],
        never_solved=[case["case"] for case in cases if not case["passed"]],
        endings=_traits(sides, lambda run: [ending(run)], str),
        findings=_traits(logged, lambda run: (f["kind"] for s in run.sessions for f in s["findings"]), str),
        errors=_errors(logged),
        lengths=[_length(name, logged) for name in LENGTHS],
        results=list(map(_result, runs)),
        notes=notes,
    )
    return Benchmark(runs, outcomes)


def ending(run: Run) -> str:
    """The harness's own word if it has one, or else that of the last turn."""
    if run.reported and run.reported.mishap:
        return run.reported.mishap
    if not run.sessions:
        return "no-log"
    return "cut-off" if run.sessions[0]["open_turn"] else run.sessions[0]["last_turn_end"] or "no-turn"


def _ratio(part: float, whole: float | None) -> float | None:
    return part / whole if whole else None


def _wilson(passed: int, runs: int) -> list[float]:
    middle, reach = passed + _Z**2 / 2, _Z * sqrt(passed * (runs - passed) / runs + _Z**2 / 4)
    return [abs(round((middle + sign * reach) / (runs + _Z**2), 9)) for sign in (-1, 1)]


def _cases(runs: Sequence[Run]) -> list[CaseTally]:
    tallies: dict[str, CaseTally] = {}
    for run in runs:
        tally = tallies.setdefault(run.case or "", CaseTally(case=run.case or "", runs=0, passed=0, missing=0))
        tally["runs"] += 1
        tally["passed"] += bool(run.passed)
        tally["missing"] += not run.sessions
    return sorted(tallies.values(), key=lambda tally: (tally["passed"] / tally["runs"], -tally["runs"], tally["case"]))


def _traits(
    sides: Sequence[Sequence[Run]], traits_of: Callable[[Run], Iterable[_Key]], name: Callable[[_Key], str]
) -> list[Trait]:
    failed, passed = (Counter(key for run in side for key in set(traits_of(run))) for side in sides)
    failures, passes = (max(1, len(side)) for side in sides)
    traits = [Trait(name=name(key), failed=failed[key], passed=passed[key]) for key in failed | passed]
    return sorted(traits, key=lambda trait: (trait["passed"] / passes - trait["failed"] / failures, trait["name"]))


def _errors(sides: Sequence[Sequence[Run]]) -> list[Trait]:
    lines: defaultdict[Cause, set[str | None]] = defaultdict(set)

    def causes(run: Run) -> Iterable[Cause]:
        for failure in (failure for session in run.sessions for failure in session["failures"]):
            for cause in causes_of(failure):
                lines[cause].add(failure["said"])
                yield cause

    return _traits(sides, causes, lambda cause: name_of(cause, lines[cause]))


def _length(name: str, sides: Sequence[Sequence[Run]]) -> Length:
    failed, passed = (median(LENGTHS[name](run.sessions) for run in side) if side else None for side in sides)
    return Length(name=name, failed=failed, passed=passed)


def _result(run: Run) -> RunResult:
    top = run.sessions[0] if run.sessions else None
    return RunResult(
        case=run.case or "",
        passed=run.passed,
        id=top["id"] if top else None,
        path=top["path"] if top else None,
        reported_as=run.reported.session if run.reported else "",
        ending=ending(run),
    )
