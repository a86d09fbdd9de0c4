"""Accuracy on the labelled corpora."""

import pytest

from dsh_health.summary import LOOP_KINDS
from tests.support.analysis import alarms, kinds
from tests.support.corpora import HOMES, real_runs, scripted
from tests.support.paths import needs_corpus

pytestmark = needs_corpus


@pytest.mark.parametrize("home", HOMES)
def test_scripted_labels_are_found_and_nothing_else(home):
    for record, summary in scripted(home):
        labels, name = set(record["labels"]), record["scenario"]
        may_be_info = {"interrupted"} | ({"llm-retries"} if "turn-error" not in labels else set())
        assert labels <= set(kinds(summary)), name
        assert labels - may_be_info <= set(alarms(summary)) <= labels | set(record["also_plausible"]), name
        assert labels or summary["score"] >= 90, name
        # Each scripted loop is nearly all of its session.
        assert not labels & LOOP_KINDS or summary["score"] < 60, name


def flagged(belongs, wanted=LOOP_KINDS):
    group = [summary for label, summary in real_runs() if belongs(label)]
    return len(group), [summary["id"] for summary in group if any(not wanted or k in wanted for k in alarms(summary))]


def is_clean(label):
    return (label["set"], label["passed"]) == ("terminal-bench", "1")


def test_real_loops_are_found():
    size, found = flagged(lambda label: int(label["repetition_labels"] or 0) >= 3)
    assert (size, len(found) >= 11) == (12, True), found


@pytest.mark.parametrize(
    ("belongs", "wanted", "size", "allowed"),
    [
        (is_clean, LOOP_KINDS, 149, 1),
        (is_clean, None, 149, 7),
        (lambda label: label["repetition_labels"] == "0", LOOP_KINDS, 16, 2),
    ],
)
def test_real_healthy_runs_are_left_alone(belongs, wanted, size, allowed):
    group, found = flagged(belongs, wanted)
    assert (group, len(found) <= allowed) == (size, True), found
