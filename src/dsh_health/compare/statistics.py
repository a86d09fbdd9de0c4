"""Tests and intervals for a difference between two sides, within strata.

A stratum is one case: its values before and its values after, neither empty. Unpaired data is a single stratum.
Strata are combined with Mantel-Haenszel weights. `alpha` is two-sided, and an interval excludes zero just when the
test rejects at that level.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import inf, lgamma, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Stratum = tuple[Sequence[float], Sequence[float]]

PERMUTATIONS = 4999
POWER = 0.8
# With this many values, and a statistic this close to normal, a formula errs less than the permutations' own chance.
_MANY = 1000
_MOST_SKEWNESS = 0.04
_MOST_KURTOSIS = 0.1
_BLOCK = 1 << 16  # values shuffled at once: few enough to stay in cache, and for BLAS to start no threads
_PRECISION = 1e-6  # of the bounds on a difference in rates
_DECIMALS = 9  # sums that agree this far are ties


class Estimate(NamedTuple):
    before: float
    after: float
    low: float  # bounds on after minus before; infinite when the data set none
    high: float
    p_value: float


class _Tables(NamedTuple):
    """Each stratum's size and mean, as rows for before and after."""

    sizes: Floats
    means: Floats

    @classmethod
    def of(cls, strata: Sequence[Stratum]) -> "_Tables":
        sizes = np.array([(len(before), len(after)) for before, after in strata], dtype=float).T
        return cls(sizes, np.array([(sum(before), sum(after)) for before, after in strata]).T / sizes)

    @property
    def weights(self) -> Floats:
        return np.asarray(self.sizes.prod(axis=0) / self.sizes.sum(axis=0))

    def pooled(self) -> tuple[float, float]:
        before, after = np.average(self.means, axis=1, weights=self.weights)
        return round(float(before), 12), round(float(after), 12)  # or 44 of 44 would fall just short of 1


def compare_rates(strata: Sequence[Stratum], alpha: float) -> Estimate:
    """For values of 0 and 1: the exact Cochran-Mantel-Haenszel test, and a Miettinen-Nurminen score interval."""
    tables = _Tables.of(strata)
    p_value = exact_p_value(strata)
    before, after = tables.pooled()
    excess = _score_test(tables, NormalDist().inv_cdf(1 - alpha / 2))
    low, high = (_last_not_ruled_out(excess, after - before, end) for end in (-1.0, 1.0))
    # The interval is asymptotic, and must say neither more nor less than the exact test.
    if p_value > alpha:
        low, high = min(low, 0), max(high, 0)
    else:
        low, high = (max(low, _PRECISION), high) if after > before else (low, min(high, -_PRECISION))
    return Estimate(before, after, low, high, p_value)


def exact_p_value(strata: Sequence[Stratum]) -> float:
    """Given each stratum's margins, the ones after are a sum of hypergeometric counts."""
    margins = Counter((len(before), len(after), round(sum(before) + sum(after))) for before, after in strata)
    chances = np.ones(1)
    for (before, after, ones), count in margins.items():
        ways = np.array([_log_choose(after, k) + _log_choose(before, ones - k) for k in range(min(after, ones) + 1)])
        stratum = np.exp(ways - _log_choose(before + after, ones))
        for _ in range(count):
            chances = np.convolve(chances, stratum)
    observed = round(sum(sum(after) for _, after in strata))
    return min(1.0, round(2 * float(min(chances[: observed + 1].sum(), chances[observed:].sum())), 12))


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) if k <= n else -inf


def _last_not_ruled_out(excess: Callable[[float], float], inside: float, outside: float) -> float:
    if excess(outside) <= 0:
        return outside
    while abs(outside - inside) > _PRECISION:
        middle = (inside + outside) / 2
        inside, outside = (inside, middle) if excess(middle) > 0 else (middle, outside)
    return outside


def _score_test(tables: _Tables, z: float) -> Callable[[float], float]:
    """A function of a difference in rates, which is positive where the data rule that difference out."""
    weights, total = tables.weights, tables.sizes.sum(axis=0)
    before, after = tables.pooled()

    def excess(difference: float) -> float:
        rates = _rates_that_differ_by(difference, tables)
        variances = (rates * (1 - rates) / tables.sizes).sum(axis=0) * total / (total - 1)
        distance = abs(after - before - difference) * weights.sum() - 0.5  # with the continuity correction
        return float(distance - z * np.sqrt(weights**2 @ variances))

    return excess


def _rates_that_differ_by(difference: float, tables: _Tables) -> Floats:
    """The likeliest pair of rates in each stratum with this difference: the root of a cubic (Farrington-Manning)."""
    before, after = tables.means
    ratio = tables.sizes[0] / tables.sizes[1]
    b = -(1 + ratio + after + ratio * before + difference * (ratio + 2)) / (1 + ratio)
    c = (difference**2 + difference * (2 * after + ratio + 1) + after + ratio * before) / (1 + ratio)
    d = -after * difference * (1 + difference) / (1 + ratio)
    v = b**3 / 27 - b * c / 6 + d / 2
    u = np.copysign(np.sqrt(np.maximum(b**2 / 9 - c / 3, 1e-18)), v)
    rate = 2 * u * np.cos((np.pi + np.arccos(np.clip(v / u**3, -1, 1))) / 3) - b / 3
    return np.asarray(np.clip([rate - difference, rate], 0, 1))


def runs_to_settle(strata: Sequence[Stratum], alpha: float, margins: Sequence[float]) -> int:
    """The runs that each side of each stratum needs for rates like these to differ, or to rule out all `margins`."""
    tables = _Tables.of(strata)
    z = NormalDist().inv_cdf(1 - alpha / 2) + NormalDist().inv_cdf(POWER)
    runs = int(tables.sizes.min())
    while True:
        runs += max(1, runs // 10)
        excess = _score_test(tables._replace(sizes=np.maximum(tables.sizes, runs)), z)
        if excess(0) > 0 or min(map(excess, margins)) > 0:
            return runs


def compare_means(strata: Sequence[Stratum], alpha: float) -> Estimate:
    """A permutation test within strata, and the interval of the shifts that it would not reject."""
    strata = sorted((sorted(before), sorted(after)) for before, after in strata)  # the order of input must not matter
    strata.sort(key=lambda stratum: (len(stratum[0]), len(stratum[1])))
    values = np.concatenate([_centred([*before, *after]) for before, after in strata])
    is_after = np.concatenate([_centred([0] * len(before) + [1] * len(after)) for before, after in strata])
    if len(values) >= _MANY and (estimate := _normal_limit(strata, values, is_after, alpha)):
        return estimate
    columns = np.column_stack([values, is_after])
    observed = columns[is_after > 0].sum(axis=0)
    shuffles = _shuffles(tuple((len(before), len(after)) for before, after in strata))
    sums = np.concatenate([np.unpackbits(block, axis=1, count=len(values)) @ columns for block in shuffles])
    # Taking a shift off the values after makes each permutation tie with the data at one shift, gap / moved.
    gap, moved = np.round(observed - sums, _DECIMALS).T
    ties = np.sort(gap[moved > 0] / moved[moved > 0])
    unmoved = 1 + PERMUTATIONS - len(ties)  # these, and the data themselves, tie at every shift
    tail = unmoved + min(np.count_nonzero(gap[moved > 0] <= 0), np.count_nonzero(gap[moved > 0] >= 0))
    spare = int(alpha / 2 * (1 + PERMUTATIONS)) - unmoved
    low, high = (float(ties[spare]), float(ties[-1 - spare])) if spare >= 0 else (-inf, inf)
    return Estimate(*_Tables.of(strata).pooled(), low, high, min(1.0, 2 * int(tail) / (1 + PERMUTATIONS)))


def _normal_limit(strata: Sequence[Stratum], values: Floats, is_after: Floats, alpha: float) -> Estimate | None:
    """The same test and interval from the exact variance over all permutations. None if a few values dominate."""
    tables = _Tables.of(strata)
    sizes, weight = tables.sizes.sum(axis=0), float(tables.weights.sum())
    before, after = tables.pooled()
    share, spread = (
        np.repeat(each, sizes.astype(int)) for each in (tables.sizes[1] / sizes, tables.weights / (sizes - 1))
    )
    terms = spread * values**2
    variance = float(terms.sum())
    if round(variance, _DECIMALS) == 0:
        return Estimate(before, after, 0, 0, 1)
    if abs(terms @ (values * (1 - 2 * share))) > _MOST_SKEWNESS * variance**1.5:
        return None
    if terms @ values**2 > _MOST_KURTOSIS * variance**2:
        return None
    gaps = np.sort(np.diff(sorted({value for stratum in strata for side in stratum for value in side})))
    observed, step = float(values @ is_after), float(gaps[len(gaps) // 2]) / 2  # the correction for continuity
    z = NormalDist().inv_cdf(1 - alpha / 2)
    cross, square = float(spread @ (values * is_after)), float(spread @ is_after**2)

    def bound(sign: int) -> float:
        """The shift that leaves the statistic `z` deviations from zero. Its variance is a quadratic in the shift."""
        edge = observed + sign * step
        a, b, c = weight**2 - z**2 * square, edge * weight - z**2 * cross, edge**2 - z**2 * variance
        return (b + sign * sqrt(max(0, b**2 - a * c))) / a

    if weight**2 <= 2 * z**2 * square:  # one side is too small
        return None
    p_value = 2 * NormalDist().cdf((step - abs(observed)) / sqrt(variance))
    return Estimate(before, after, bound(-1), bound(1), min(1.0, p_value))


def _centred(values: Sequence[float]) -> Floats:
    return np.asarray(np.subtract(values, sum(values) / len(values)))


@lru_cache(maxsize=2)
def _shuffles(sizes: tuple[tuple[int, int], ...]) -> list[NDArray[np.uint8]]:
    """Blocks of random reassignments, a row of bits each. Strata of one size must be neighbours.

    The seed is fixed, so the same data always give the same answer, and the measures of a comparison share the work.
    """
    random = np.random.default_rng(0)
    rows = max(1, _BLOCK // sum(map(sum, sizes)))
    blocks = []
    for start in range(0, PERMUTATIONS, rows):
        height = min(rows, PERMUTATIONS - start)
        parts = []
        for (before, after), count in Counter(sizes).items():
            keys = random.random((height, count, before + after))
            cut = np.partition(keys, before, axis=2)[:, :, before, None]
            parts.append((keys >= cut).reshape(height, -1))
        blocks.append(np.packbits(np.hstack(parts), axis=1))
    return blocks
