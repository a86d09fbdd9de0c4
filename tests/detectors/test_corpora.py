"""Accuracy on the labelled corpora."""

import re
from pathlib import Path

import pytest

from benches.accuracy import alarms, false_alarms, found_labels, group_of
from dsh_health.summary import LOOP_KINDS
from tests.support.corpora import HOMES, real_runs, scripted
from tests.support.paths import needs_corpus

pytestmark = needs_corpus
README = Path(__file__).parents[2] / "README.md"


@pytest.mark.parametrize("home", HOMES)
def test_scripted_labels_are_found_and_nothing_else(home):
    for record, summary in scripted(home):
        labels, name = set(record["labels"]), record["scenario"]
        assert (found_labels(record, summary), false_alarms(record, summary)) == (labels, set()), name
        assert labels or summary["score"] >= 90, name
        # Each scripted loop is nearly all of its session.
        assert not labels & LOOP_KINDS or summary["score"] < 60, name


def runs_of(group):
    return [summary for row, summary in real_runs() if group_of(row) == group]


def count_looped(summaries):
    return sum(bool(alarms(summary) & LOOP_KINDS) for summary in summaries)


def test_real_runs_bear_out_the_readme():
    claim = re.search(
        r"finds (\d+) of (\d+) loops and raises no alarm on (\d+)", " ".join(README.read_text("utf-8").split())
    )
    looping, clean = runs_of("looping"), runs_of("clean")
    assert (count_looped(looping), len(looping), len(clean)) == tuple(map(int, claim.groups()))
    assert count_looped(looping) >= 11
    assert [summary["id"] for summary in clean if alarms(summary)] == []


@pytest.mark.parametrize(("group", "most"), [("no repetition", 1), ("failed, no labels", 0), ("cut off", 0)])
def test_few_other_runs_have_a_loop_alarm(group, most):
    assert count_looped(runs_of(group)) <= most < len(runs_of(group))


def test_every_run_that_was_cut_off_is_unhealthy():
    assert {summary["score"] < 60 for summary in runs_of("cut off")} == {True}
