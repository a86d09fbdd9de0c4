"""Seeded simulations of whole verdicts, all six measures together."""

import numpy as np
import pytest

from dsh_health.compare.judge import Observation, judge
from tests.trials import simulation


@pytest.mark.slow
@pytest.mark.parametrize("experiment", simulation.IDENTICAL.values(), ids=simulation.IDENTICAL)
def test_identical_setups_are_called_better_or_worse_each_under_5_percent_of_the_time(experiment):
    shares = simulation.verdicts(experiment, 300)
    assert max(shares["improved"], shares["regressed"]) + shares["mixed"] < 0.05


@pytest.mark.slow
@pytest.mark.parametrize("experiment", simulation.GAINS.values(), ids=simulation.GAINS)
def test_a_real_gain_is_found_at_least_90_percent_of_the_time(experiment):
    assert simulation.verdicts(experiment, 60)["improved"] >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("experiment", simulation.GIVING_UP.values(), ids=simulation.GIVING_UP)
def test_giving_up_is_seldom_called_an_improvement(experiment):
    assert simulation.verdicts(experiment, 100)["improved"] <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize("experiment", simulation.SOLVING.values(), ids=simulation.SOLVING)
def test_solving_more_at_a_higher_cost_is_seldom_called_a_regression(experiment):
    shares = simulation.verdicts(experiment, 100)
    assert shares["regressed"] + shares["mixed"] <= 0.05


def test_doubled_tokens_are_found_despite_heavy_tails():
    assert simulation.verdicts(simulation.change([1] * 20, [1] * 20, 2), 20)["regressed"] >= 0.9


def steady(runs=10, cases=4, **values):
    usual = {"pass_rate": 1, "score": 100, "loops": 0, "tokens": 50_000, "cost": 0.01, "time": 3}
    return [Observation(f"case-{case}", usual | values) for case in range(cases) for _ in range(runs)]


def directions(judgement):
    return {
        measure["name"]: measure["direction"] for measure in judgement.measures if measure["direction"] != "unclear"
    }


@pytest.mark.parametrize("values", [{}, {"tokens": 0, "cost": 0, "time": 0}])
def test_constant_measures_show_no_difference(values):
    judgement = judge(steady(**values), steady(**values))
    assert judgement.verdict == "no-clear-difference"
    assert {measure["p_value"] for measure in judgement.measures} == {1}
    assert judgement.measures[3]["after"] == pytest.approx(values.get("tokens", 50_000))


@pytest.mark.parametrize(
    ("after", "verdict", "expected"),
    [
        ({"tokens": 50_400, "cost": 0.0101}, "no-clear-difference", {"tokens": "minor", "cost": "minor"}),
        ({"time": 9}, "no-clear-difference", {"time": "minor"}),
        ({"score": 99}, "no-clear-difference", {"score": "minor"}),
        ({"time": 30}, "regressed", {"time": "worse"}),
        ({"tokens": 40_000}, "not-enough-data", {"tokens": "better"}),
        ({"tokens": 40_000, "pass_rate": 0}, "regressed", {"tokens": "better", "pass_rate": "worse"}),
    ],
)
def test_only_a_change_that_matters_decides(after, verdict, expected):
    judgement = judge(steady(), steady(**after))
    assert (judgement.verdict, directions(judgement)) == (verdict, expected)


def test_one_runaway_session_is_no_regression():
    assert judge(steady(), steady() + steady(1, 1, tokens=10**10, cost=900)).verdict == "no-clear-difference"


def test_a_measure_that_one_side_lacks_is_left_out():
    assert "cost" not in [measure["name"] for measure in judge(steady(), steady(cost=None)).measures]


@pytest.mark.parametrize(("after", "verdict"), [({}, "no-clear-difference"), ({"pass_rate": 0}, "regressed")])
def test_the_trials_asked_for_do_give_a_verdict(after, verdict):
    few = judge(steady(1, 2), steady(1, 2, **after))
    assert few.verdict == "not-enough-data"
    assert few.measures[1]["low"] is None
    runs = 1 + few.needed["after"] // 2
    assert 2 < runs < 20
    assert judge(steady(runs, 2), steady(runs, 2, **after)).verdict == verdict


def test_only_the_small_side_is_asked_for_more():
    needed = judge(steady(500, 1), steady(2, 1)).needed
    assert needed["before"] == 0 < needed["after"]


@pytest.mark.slow
def test_thousands_of_sessions_a_side_show_a_small_rise_in_loops():
    random = np.random.default_rng(3)
    sides = [
        simulation.runs(random, [1] * 4000, simulation.case_sizes(random, 4000), 1, paired=False, loop_rate=rate)
        for rate in (0.10, 0.14)
    ]
    assert directions(judge(*sides))["loops"] == "worse"


def passing(passed, runs, **values):
    return steady(passed, 1, **values) + steady(runs - passed, 1, pass_rate=0, **values)


@pytest.mark.parametrize(
    ("before", "after", "runs", "changed", "verdict"),
    [
        (5, 0, 5, {"tokens": 5_000}, "regressed"),
        (0, 5, 5, {"tokens": 500_000}, "improved"),
        (150, 133, 185, {"tokens": 37_500}, "regressed"),
        (150, 140, 185, {"tokens": 37_500}, "not-enough-data"),
        (0, 3, 5, {"tokens": 500_000}, "not-enough-data"),
        (5, 5, 5, {"tokens": 500_000}, "regressed"),
        (60, 60, 60, {"tokens": 37_500}, "improved"),
        (0, 10, 10, {"loops": 1}, "mixed"),
    ],
)
def test_the_pass_rate_comes_first(before, after, runs, changed, verdict):
    judgement = judge(passing(before, runs), passing(after, runs, **changed))
    assert judgement.verdict == verdict
    assert judgement.withheld == ["tokens"] * (verdict == "not-enough-data")


def test_fewer_loops_do_not_make_up_for_passes_that_may_be_lost():
    assert judge(passing(8, 10, loops=1), passing(8, 10)).verdict == "improved"
    assert judge(passing(8, 10, loops=1), passing(5, 10)).verdict == "not-enough-data"


def test_the_trials_asked_for_let_a_saving_count():
    runs = 10 + judge(passing(10, 10), passing(10, 10, tokens=100)).needed["after"]
    assert judge(passing(runs, runs), passing(runs, runs, tokens=100)).verdict == "improved"


def test_the_p_value_the_interval_and_the_direction_agree():
    for before, after in [(before, after) for before in range(0, 13, 2) for after in range(13)]:
        sides = [[Observation("a", {"pass_rate": n < passed}) for n in range(12)] for passed in (before, after)]
        (measure,) = judge(*sides).measures
        assert (measure["direction"] == "unclear") == (measure["p_value"] > 0.05)
        assert (measure["direction"] == "unclear") == (measure["low"] <= 0 <= measure["high"])
