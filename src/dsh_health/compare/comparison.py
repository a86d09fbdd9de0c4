"""Puts a whole comparison together from two sides' runs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dsh_health.base.language import say
from dsh_health.base.settings import Settings
from dsh_health.compare.changes import setup_changes
from dsh_health.compare.judge import ALPHA, Observation, judge
from dsh_health.compare.result import SCHEMA, CaseResult, Comparison, Design, Fingerprint, Guards, Side, Tally
from dsh_health.compare.rules import compare_rules
from dsh_health.compare.runs import Run, Tariff, family_looped, family_score, family_tokens

_NAMED = 5
_FLIP_LEVEL = 0.1  # 3/3 to 0/3 is a flip, and 4/5 to 1/5 is not


class Sample(NamedTuple):
    label: str
    runs: Sequence[Run] = ()
    setup: Fingerprint | None = None
    broken: int = 0
    snapshot_at: str | None = None


def compare(
    before: Sample,
    after: Sample,
    design: Design,
    settings: Settings,
    *,
    guards: Guards | None = None,
    rule_texts: Mapping[str, str] = {},
    notes: Iterable[str] = (),
) -> Comparison:
    """Only cases with runs on both sides count. Costs are at the tariff of the last session's last moment."""
    notes = list(notes)
    old, new = ({run.case for run in side.runs} for side in (before, after))
    if old and new and (lonely := sorted(case for case in old ^ new if case is not None)):
        notes.append(say("Left out, with runs on one side only: ") + some(lonely))
        shared = old & new
        before, after = (s._replace(runs=[run for run in s.runs if run.case in shared]) for s in (before, after))
    sessions = [session for side in (before, after) for run in side.runs for session in run.sessions]
    last = max(sessions, key=lambda session: session["updated_ms"] or 0, default=None)
    tariff = Tariff(settings, last["updated_ms"] if last else None)
    observed = [[_observe(run, tariff) for run in side.runs] for side in (before, after)]
    if tariff.unpriced:
        names = some(sorted(tariff.unpriced))
        notes.append(say("Cost leaves out the runs that used {names}: no price.", names=names))
    if partial := sum(session["partial"] for session in sessions):
        notes.append(say("Totals may be too low for {partial:damaged log(s)}.", partial=partial))
    rules = compare_rules(before.runs, after.runs, rule_texts)
    better = bool(guards and guards["improved"]) or any(rule["direction"] == "better" for rule in rules)
    worse = bool(guards and guards["regressed"]) or any(rule["direction"] == "worse" for rule in rules)
    better &= design == "guards" or all(observed)  # trials that never ran may hide anything
    verdict, measures, needed, withheld = judge(*observed, better=better, worse=worse)
    if design == "guards" and guards and verdict == "not-enough-data":
        verdict = "no-clear-difference"
    return Comparison(
        schema=SCHEMA,
        verdict=verdict,
        design=design,
        before=_side(before, observed[0]),
        after=_side(after, observed[1]),
        setup_changes=None if before.setup is None or after.setup is None else setup_changes(before.setup, after.setup),
        guards=guards,
        rules=rules,
        measures=measures,
        withheld=withheld,
        cases=_cases(before.runs, after.runs),
        needed=needed,
        confidence=1 - ALPHA,
        currency=settings.currency,
        cost_estimated=tariff.is_estimated,
        tariff_at=last["updated_at"] if last else None,
        notes=notes,
    )


def some(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    more = len(names) - _NAMED
    return ", ".join(names[:_NAMED]) + (say(" and {more:,} more", more=more) if more > 0 else "")


def _observe(run: Run, tariff: Tariff) -> Observation:
    if not run.sessions:
        return Observation(run.case, {"pass_rate": run.passed})
    return Observation(
        run.case,
        {
            "pass_rate": run.passed,
            "score": family_score(run.sessions),
            "loops": family_looped(run.sessions),
            "tokens": family_tokens(run.sessions),
            "cost": tariff.cost(run.sessions),
            "time": max(session["active_ms"] for session in run.sessions) / 1000,
        },
    )


def _side(sample: Sample, observations: Sequence[Observation]) -> Side:
    costs = [cost for _, values in observations if (cost := values.get("cost")) is not None]
    return Side(
        label=sample.label,
        runs=len(sample.runs),
        broken=sample.broken,
        snapshot_at=sample.snapshot_at,
        tokens=sum(family_tokens(run.sessions) for run in sample.runs),
        cost=sum(costs) if len(costs) == sum(bool(run.sessions) for run in sample.runs) else None,
    )


def _cases(before: Sequence[Run], after: Sequence[Run]) -> list[CaseResult]:
    old, new = _tallies(before), _tallies(after)
    cases = []
    for case in sorted(old.keys() & new.keys()):
        result = CaseResult(case=case, before=old[case], after=new[case], flipped=None)
        was, now = (tally["passed"] / tally["runs"] for tally in (old[case], new[case]))
        if min(was, now) < 0.5 < max(was, now) and _is_beyond_chance(old[case], new[case]):
            result["flipped"] = "fixed" if now > was else "regressed"
        cases.append(result)
    return cases


def _is_beyond_chance(*tallies: Tally) -> bool:
    from dsh_health.compare.statistics import exact_p_value

    before, after = ([1] * tally["passed"] + [0] * (tally["runs"] - tally["passed"]) for tally in tallies)
    return exact_p_value([(before, after)]) <= _FLIP_LEVEL


def _tallies(runs: Sequence[Run]) -> dict[str, Tally]:
    tallies: dict[str, Tally] = defaultdict(lambda: Tally(passed=0, runs=0))
    for run in runs:
        if run.case is not None and run.passed is not None:
            tallies[run.case]["passed"] += run.passed
            tallies[run.case]["runs"] += 1
    return tallies
