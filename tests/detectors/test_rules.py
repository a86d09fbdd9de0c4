"""What follows from each rule's declaration."""

import marshal

import pytest

from benches.accuracy import LONG_AFTERWARDS_MS
from dsh_health.base.settings import Settings
from dsh_health.detectors.rules import RULES
from dsh_health.detectors.sample import Sample
from dsh_health.diagnose.batch import summarise
from dsh_health.stores import discover
from dsh_health.summary import is_alarm
from tests.support.analysis import alarms, diagnose, kinds, stored
from tools.rule_tables import THRESHOLDS

each_rule = pytest.mark.parametrize("rule", RULES.values(), ids=RULES)


def log_of(build):
    return stored(b"".join(build(Sample("sample")).lines()), "session.v4.jsonl")


@each_rule
def test_the_example_raises_its_rule_and_no_other_alarm(rule):
    summary = diagnose(log_of(rule.example), now_ms=LONG_AFTERWARDS_MS)
    assert rule.kind in kinds(summary)
    assert alarms(summary) == ([rule.kind] if rule.points else [])
    assert (summary["score"] < 100) == bool(rule.points)


@each_rule
def test_the_lookalike_does_not(rule):
    summary = diagnose(log_of(rule.lookalike), now_ms=LONG_AFTERWARDS_MS)
    assert not any(map(is_alarm, summary["findings"]))
    assert rule.points or rule.kind not in kinds(summary)


@each_rule
def test_what_is_cached_is_plain_data_in_no_language(rule):
    logs = discover([log_of(rule.example)]).logs
    (english,), (chinese,) = (summarise(logs, Settings(language=language)) for language in ("en", "zh"))
    assert marshal.loads(marshal.dumps(english["findings"])) == chinese["findings"]
    assert marshal.loads(marshal.dumps(english["adjustments"])) == chinese["adjustments"]


def test_a_threshold_has_one_declaration():
    assert len({threshold.name for threshold in THRESHOLDS}) == len(THRESHOLDS)
