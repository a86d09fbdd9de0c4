"""From the measures of each run to a verdict."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import exp, isfinite, log
from typing import TYPE_CHECKING, Literal, NamedTuple

from dsh_health.compare.result import Direction, Measure, MeasureName, Needed, Verdict

if TYPE_CHECKING:  # a comparison of guards alone has no use for numpy
    from dsh_health.compare.statistics import Stratum

ALPHA = 0.05  # for the pass rate alone, and again for all the other measures together
# Giving up is cheap, so savings count only when a drop this large in the pass rate is ruled out.
PASS_MARGIN = 0.1
# "No clear difference" needs data that rule out a change this large in each rate.
RATE_MARGIN = 0.5
_SPENDING = frozenset[MeasureName]({"tokens", "cost", "time"})


class Observation(NamedTuple):
    case: str | None
    values: Mapping[MeasureName, float | None]  # None or absent: not known


class _Kind(NamedTuple):
    test: Literal["rate", "mean", "ratio"]
    more_is_better: bool
    # The least change that decides a verdict. A line added to AGENTS.md makes every run a few tokens dearer.
    least_difference: float = 0
    least_ratio: float = 1


_KINDS: dict[MeasureName, _Kind] = {
    "pass_rate": _Kind("rate", True),
    "score": _Kind("mean", True, least_difference=2),
    "loops": _Kind("rate", False),
    "tokens": _Kind("ratio", False, least_ratio=1.05),
    "cost": _Kind("ratio", False, least_ratio=1.05),
    # The sides run at different hours, so time also shows the load on the machine and on the provider.
    "time": _Kind("ratio", False, least_difference=10, least_ratio=2),
}


class Judgement(NamedTuple):
    verdict: Verdict
    measures: list[Measure]
    needed: Needed | None  # with "not-enough-data", if any case has runs on both sides
    withheld: list[MeasureName]  # clearly better or worse, but not to be counted until the pass rate is better known


def judge(
    before: Sequence[Observation], after: Sequence[Observation], *, better: bool = False, worse: bool = False
) -> Judgement:
    """Test each measure that both sides have. `better` and `worse` are what the rules have shown."""
    data = {name: strata for name in _KINDS if (strata := _strata(name, before, after))}
    tests = {name: 1 if name == "pass_rate" else len(data) for name in data}
    measures = [_measure(name, strata, tests[name]) for name, strata in data.items()]
    passes = measures[0] if "pass_rate" in data else None
    clear = [measure for measure in measures if measure["direction"] in ("better", "worse")]
    counted = [measure for measure in clear if _counts(measure["name"], measure["direction"], passes)]
    is_open = passes is not None and passes["direction"] == "unclear"
    withheld = [measure for measure in clear if is_open and measure not in counted]
    names = [measure["name"] for measure in withheld]
    better = (better and _counts(None, "better", passes)) or any(m["direction"] == "better" for m in counted)
    worse = worse or any(measure["direction"] == "worse" for measure in counted)
    is_dearer = any(measure["direction"] == "worse" for measure in withheld)
    if worse or (better and not is_dearer):
        return Judgement("mixed" if better and worse else "improved" if better else "regressed", measures, None, names)
    if withheld:
        needs = [_needed(data["pass_rate"], ALPHA, [0] if is_dearer else [-PASS_MARGIN])]
    else:
        wide = [m["name"] for m in measures if _KINDS[m["name"]].test == "rate" and not _is_narrow(m)]
        needs = [_needed(data[name], ALPHA / tests[name], [-RATE_MARGIN, RATE_MARGIN]) for name in wide]
    verdict: Verdict = "not-enough-data" if needs or not measures else "no-clear-difference"
    return Judgement(verdict, measures, max(needs, key=lambda n: n["before"] + n["after"], default=None), names)


def _counts(name: MeasureName | None, direction: Direction, passes: Measure | None) -> bool:
    """Whether a clear change has a say beside the pass rate, which comes first. No name stands for a rule."""
    if passes is None or name == "pass_rate":
        return True
    if direction == "worse":
        return name not in _SPENDING or passes["change"] <= 0  # solving more may well cost more
    if passes["direction"] == "worse":
        return False
    is_drop_ruled_out = passes["low"] is not None and passes["low"] > -PASS_MARGIN
    return is_drop_ruled_out or (name not in _SPENDING and passes["change"] >= 0)


def by_case(*sides: Iterable[tuple[str | None, float | None]]) -> list[Stratum]:
    """The values before and after, for each case that has both."""
    cases: dict[str | None, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for at, side in enumerate(sides):
        for case, value in side:
            if value is not None:
                cases[case][at].append(value)
    return [stratum for stratum in cases.values() if all(stratum)]


def _strata(name: MeasureName, *sides: Sequence[Observation]) -> list[Stratum]:
    return by_case(*(((case, values.get(name)) for case, values in side) for side in sides))


def _measure(name: MeasureName, strata: list[Stratum], tests: int) -> Measure:
    from dsh_health.compare.statistics import compare_means, compare_rates

    kind = _KINDS[name]
    is_ratio = kind.test == "ratio"
    compare = compare_rates if kind.test == "rate" else compare_means
    before, after, low, high, p_value = compare(_logarithms(strata) if is_ratio else strata, ALPHA / tests)
    p_value, change = min(1.0, p_value * tests), after - before
    is_clear = p_value <= ALPHA
    is_large = not is_ratio or abs(change) >= log(kind.least_ratio)
    bounds = [(exp(bound) if is_ratio else bound) if isfinite(bound) else None for bound in (low, high)]
    if is_ratio:
        # The logarithms of nothing but zeros are made up, so what they stand for is put back.
        scale = any(any(side) for stratum in strata for side in stratum)
        before, after, change = scale * exp(before), scale * exp(after), exp(change)
    direction: Direction = "unclear"
    if is_clear and is_large and abs(after - before) >= kind.least_difference:
        direction = "better" if (after > before) == kind.more_is_better else "worse"
    elif is_clear:
        direction = "minor"
    return Measure(
        name=name,
        scale="ratio" if is_ratio else "difference",
        before=before,
        after=after,
        change=change,
        low=bounds[0],
        high=bounds[1],
        p_value=p_value,
        direction=direction,
    )


def _logarithms(strata: list[Stratum]) -> list[Stratum]:
    """On this scale one runaway session does not outweigh the rest. Zero counts as the least value seen."""
    least = min((value for stratum in strata for side in stratum for value in side if value > 0), default=1)
    return [([log(max(v, least)) for v in before], [log(max(v, least)) for v in after]) for before, after in strata]


def _is_narrow(measure: Measure) -> bool:
    return all(bound is not None and abs(bound) < RATE_MARGIN for bound in (measure["low"], measure["high"]))


def _needed(strata: list[Stratum], alpha: float, margins: list[float]) -> Needed:
    from dsh_health.compare.statistics import runs_to_settle

    runs = runs_to_settle(strata, alpha, margins)
    before, after = (sum(max(0, runs - len(stratum[at])) for stratum in strata) for at in (0, 1))
    return Needed(before=before, after=after)
