"""The compiled array idioms against plain Python."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_health.arrays import Groups, greatest_of_each, grouping_order, known_sums, previous_equal

KEYS = st.sampled_from([-(2**63), -1, 0, 1, 2, 1 << 40, 2**63 - 1])
AMOUNTS = st.sampled_from([0.0, 0.25, 3.0, math.nan])


@given(st.lists(st.tuples(KEYS, AMOUNTS)))
def test_groups_are_those_of_a_dict(pairs):
    keys, amounts = np.array([key for key, _ in pairs], np.int64), np.array([amount for _, amount in pairs])
    rows = {}
    for row, (key, _) in enumerate(pairs):
        rows.setdefault(key, []).append(row)
    before = {row: earlier for its in rows.values() for earlier, row in zip([-1, *its], its, strict=False)}
    assert previous_equal(keys).tolist() == [before[row] for row in range(len(pairs))]
    assert grouping_order(keys).tolist() == [row for its in rows.values() for row in its]
    groups = Groups(keys)
    assert groups.first_rows.tolist() == [its[0] for its in rows.values()]
    assert groups.totals(np.arange(len(pairs))).tolist() == list(map(sum, rows.values()))
    known = [[amounts[row] for row in its if not math.isnan(amounts[row])] for its in rows.values()]
    np.testing.assert_equal(groups.amounts(amounts), [sum(each) if each else math.nan for each in known])


@given(st.lists(st.lists(st.integers(0, 5))), st.integers(1, 4))
def test_the_greatest_come_first_and_ties_keep_their_order(runs, most):
    groups = np.repeat(np.arange(len(runs)), list(map(len, runs)) or 0)
    values = np.array([value for run in runs for value in run], np.float64)
    ranked = [sorted(np.flatnonzero(groups == group), key=lambda row: -values[row]) for group in range(len(runs))]
    assert greatest_of_each(groups, values, most).tolist() == [row for rows in ranked for row in rows[:most]]


@pytest.mark.parametrize("groups", [[2], [-1], [0, 0]])
def test_columns_that_do_not_fit_are_refused(groups):
    with pytest.raises(ValueError, match="do not fit"):
        known_sums(np.array(groups), np.ones(1), 2)
