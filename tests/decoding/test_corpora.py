"""Totals on logs that real DSH releases wrote, and on runs of real models."""

import pytest

from tests.support import reference
from tests.support.analysis import kinds
from tests.support.corpora import HOMES, real_runs, scripted
from tests.support.paths import needs_corpus

pytestmark = needs_corpus


@pytest.mark.parametrize("home", HOMES)
def test_scripted_tokens_equal_the_mocks_ledger(home):
    for record, summary in scripted(home):
        ledgers = [record["mock"][purpose] for purpose in ("agent", "compaction") if purpose in record["mock"]]
        keys = {"input": "uncached_input", "cache_read": "cache_read", "output": "output"}
        expected = {bucket: sum(ledger[key] for ledger in ledgers) for bucket, key in keys.items()}
        assert summary["tokens"] == expected | {"cache_write": 0}, record["id"]
        assert (summary["parent"], summary["partial"]) == (record["parent"], False), record["id"]


@pytest.mark.parametrize("home", ["v0", "v0-ranges", "v3", "v4", "plain", "mixed"])
def test_scripted_logs_agree_with_the_reference(home):
    for _, summary in scripted(home):
        with open(summary["path"], "rb") as log:
            expected = reference.read(log.read())
        assert {field: summary[field] for field in expected} == expected


def test_real_runs_have_their_labelled_totals():
    for label, summary in real_runs():
        totals = {"tool_calls": summary["tool_calls"], **summary["tokens"]}
        assert totals == {field: int(label.get(field, 0)) for field in totals}, label["id"]


def test_a_sqlite_store_gives_the_findings_of_the_same_scenarios_in_files():
    def found(home):
        return sorted((record["scenario"], sorted(kinds(summary))) for record, summary in scripted(home))

    assert found("sqlite17") == found("v0")
