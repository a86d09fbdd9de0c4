"""The tests and intervals, against scipy's own and against enumeration."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from dsh_health.compare.statistics import compare_means, compare_rates


def table(*counts):
    passed_before, before, passed_after, after = counts
    return [1] * passed_before + [0] * (before - passed_before), [1] * passed_after + [0] * (after - passed_after)


def enumerated_p(strata):
    """Twice the smaller tail, over every way to deal each stratum's values to the two sides."""
    deals = [[sum(deal) for deal in combinations(before + after, len(after))] for before, after in strata]
    sums, observed = np.array([sum(deal) for deal in product(*deals)]), sum(sum(after) for _, after in strata)
    return min(1, 2 * min(np.mean(sums <= observed), np.mean(sums >= observed)))


@pytest.mark.parametrize(
    "counts", [(3, 20, 12, 20), (9, 10, 2, 30), (0, 5, 5, 5), (400, 1000, 460, 1000), (0, 4, 0, 9)]
)
def test_one_stratum_is_fishers_exact_test(counts):
    a, n, b, m = counts
    tails = [stats.fisher_exact([[a, n - a], [b, m - b]], side).pvalue for side in ("less", "greater")]
    assert compare_rates([table(*counts)], 0.05).p_value == pytest.approx(min(1, 2 * min(tails)))


def test_the_stratified_rate_test_is_exact():
    strata = [table(1, 4, 3, 4), table(0, 3, 2, 2), table(2, 2, 3, 3), table(1, 3, 4, 5)]
    assert compare_rates(strata, 0.05).p_value == pytest.approx(enumerated_p(strata))


def test_the_permutation_test_agrees_with_enumeration():
    strata = [([3, 9, 4], [8, 12, 7]), ([100, 104], [103, 109, 101]), ([50], [58]), ([1, 1, 2], [2, 0, 1])]
    assert compare_means(strata, 0.05).p_value == pytest.approx(enumerated_p(strata), abs=0.01)


def test_an_uneven_mix_of_cases_is_no_difference():
    """Pooled, the rate would go from 26% to 74%, only because more of the easy case was run."""
    estimate = compare_rates([table(9, 10, 36, 40), table(4, 40, 1, 10)], 0.05)
    assert estimate.after == pytest.approx(estimate.before)
    assert estimate.p_value == 1


def test_a_large_samples_interval_is_students():
    random = np.random.default_rng(1)
    before, after = random.normal(10, 2, 400), random.normal(10.5, 2, 300)
    estimate = compare_means([(before.tolist(), after.tolist())], 0.05)
    assert (estimate.low, estimate.high) == pytest.approx(
        stats.ttest_ind(after, before).confidence_interval(), abs=0.02
    )


@pytest.mark.parametrize(("cases", "repeats"), [(20, 5), (1, 30)])
def test_intervals_cover_the_truth_and_agree_with_the_tests(cases, repeats):
    random = np.random.default_rng(2)
    covered = []
    for _ in range(200):
        rates = random.uniform(0, 0.8, (cases, 1))
        passes = [(random.random((cases, repeats)) < rates + gain).tolist() for gain in (0, 0.2)]
        sizes = [(9 * rates + gain + random.standard_t(2, (cases, repeats))).tolist() for gain in (0, 0.2)]
        rate, mean = (
            compare_rates(list(zip(*passes, strict=True)), 0.05),
            compare_means(list(zip(*sizes, strict=True)), 0.05),
        )
        covered.append([estimate.low <= 0.2 <= estimate.high for estimate in (rate, mean)])
        assert (mean.p_value <= 0.05) == (not mean.low <= 0 <= mean.high)
        assert rate.p_value <= 0.05 or rate.low <= 0 <= rate.high
    assert np.mean(covered, axis=0).min() >= 0.92


def test_the_order_of_the_input_does_not_matter():
    strata = [([3, 9, 4], [8, 12, 7]), ([100, 104, 90], [103, 109, 101]), ([1, 1], [2, 0, 1])]
    assert compare_means(strata, 0.1) == pytest.approx(
        compare_means([(a[::-1], b[::-1]) for a, b in strata[::-1]], 0.1)
    )


@pytest.mark.parametrize("cases", [1, 100])
@pytest.mark.parametrize("kind", ["heavy tails", "scores", "one runaway", "all alike"])
def test_many_runs_get_the_answer_of_the_permutations(monkeypatch, cases, kind):
    random = np.random.default_rng(5)
    values = {
        "heavy tails": random.standard_t(6, (cases, 2, 600 // cases)) + np.array([[0], [0.1]]),
        "scores": 100 - 45.0 * (random.random((cases, 2, 600 // cases)) < np.array([[0.1], [0.14]])),
        "one runaway": np.arange(1200).reshape(cases, 2, -1) // 1199 * 50.0,
        "all alike": np.full((cases, 2, 600 // cases), 0.1),
    }[kind]
    strata = [(before, after) for before, after in values.tolist()]
    quick = compare_means(strata, 0.05)
    monkeypatch.setattr("dsh_health.compare.statistics._MANY", 10**9)
    slow = compare_means(strata, 0.05)
    assert (quick == slow) == (kind in ("one runaway", "all alike"))
    assert quick.p_value == pytest.approx(slow.p_value, abs=0.01, rel=0.2)
    assert quick[2:4] == pytest.approx(slow[2:4], abs=0.05 * (slow.high - slow.low))
