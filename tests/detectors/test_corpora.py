"""Accuracy on the labelled corpora."""

import pytest

from benches.accuracy import alarms, false_alarms, found_labels, group_of
from dsh_health.summary import LOOP_KINDS
from tests.support.corpora import HOMES, real_runs, scripted
from tests.support.paths import needs_corpus

pytestmark = needs_corpus


@pytest.mark.parametrize("home", HOMES)
def test_scripted_labels_are_found_and_nothing_else(home):
    for record, summary in scripted(home):
        labels, name = set(record["labels"]), record["scenario"]
        assert (found_labels(record, summary), false_alarms(record, summary)) == (labels, set()), name
        assert labels or summary["score"] >= 90, name
        # Each scripted loop is nearly all of its session.
        assert not labels & LOOP_KINDS or summary["score"] < 60, name


@pytest.mark.parametrize(
    ("group", "size", "looped", "alarmed"),
    [("looping", 12, range(11, 13), 12), ("clean", 149, range(2), 7), ("no repetition", 16, range(3), 16)],
)
def test_real_runs(group, size, looped, alarmed):
    members = [alarms(summary) for row, summary in real_runs() if group_of(row) == group]
    assert len(members) == size
    assert sum(bool(kinds & LOOP_KINDS) for kinds in members) in looped
    assert sum(map(bool, members)) <= alarmed
