"""From the measures of each run to a verdict."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import exp, isfinite, log
from typing import TYPE_CHECKING, Literal, NamedTuple

from dsh_health.compare.result import Direction, Measure, MeasureName, Needed, Verdict

if TYPE_CHECKING:  # a comparison of guards alone has no use for scipy
    from dsh_health.compare.statistics import Stratum

ALPHA = 0.05  # for all measures together
# "No clear difference" needs data that rule out a change this large in each rate.
RATE_MARGIN = 0.5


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


def judge(
    before: Sequence[Observation], after: Sequence[Observation], *, better: bool = False, worse: bool = False
) -> Judgement:
    """Test each measure that both sides have. `better` and `worse` are what is already certain, from guards."""
    data = {name: strata for name in _KINDS if (strata := _strata(name, before, after))}
    measures = [_measure(name, strata, len(data)) for name, strata in data.items()]
    directions = {measure["direction"] for measure in measures}
    better, worse = better or "better" in directions, worse or "worse" in directions
    if better or worse:
        return Judgement("mixed" if better and worse else "improved" if better else "regressed", measures, None)
    open_rates = [data[m["name"]] for m in measures if _KINDS[m["name"]].test == "rate" and not _is_narrow(m)]
    if measures and not open_rates:
        return Judgement("no-clear-difference", measures, None)
    needs = [_needed(strata, ALPHA / len(data)) for strata in open_rates]
    return Judgement("not-enough-data", measures, max(needs, key=lambda n: n["before"] + n["after"], default=None))


def _strata(name: MeasureName, *sides: Sequence[Observation]) -> list[Stratum]:
    cases: dict[str | None, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for at, side in enumerate(sides):
        for case, values in side:
            if (value := values.get(name)) is not None:
                cases[case][at].append(value)
    return [stratum for stratum in cases.values() if all(stratum)]


def _measure(name: MeasureName, strata: list[Stratum], tests: int) -> Measure:
    from dsh_health.compare.statistics import compare_means, compare_rates

    kind = _KINDS[name]
    is_ratio = kind.test == "ratio"
    compare = compare_rates if kind.test == "rate" else compare_means
    before, after, low, high, p_value = compare(_logarithms(strata) if is_ratio else strata, ALPHA / tests)
    is_clear, change = low > 0 or high < 0, after - before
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
        p_value=min(1.0, p_value * tests),
        direction=direction,
    )


def _logarithms(strata: list[Stratum]) -> list[Stratum]:
    """On this scale one runaway session does not outweigh the rest. Zero counts as the least value seen."""
    least = min((value for stratum in strata for side in stratum for value in side if value > 0), default=1)
    return [([log(max(v, least)) for v in before], [log(max(v, least)) for v in after]) for before, after in strata]


def _is_narrow(measure: Measure) -> bool:
    return all(bound is not None and abs(bound) < RATE_MARGIN for bound in (measure["low"], measure["high"]))


def _needed(strata: list[Stratum], alpha: float) -> Needed:
    from dsh_health.compare.statistics import runs_to_settle

    runs = runs_to_settle(strata, alpha, RATE_MARGIN)
    before, after = (sum(max(0, runs - len(stratum[at])) for stratum in strata) for at in (0, 1))
    return Needed(before=before, after=after)
