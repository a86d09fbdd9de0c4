"""Summaries are rows over columns, and must behave as the dicts that they stand for."""

import json
import pickle
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_health._rows import Column, gathered, json_items, pick, rows_of
from dsh_health.base.settings import Settings
from dsh_health.diagnose import batch
from dsh_health.diagnose.columns import amounts, integers, lists, objects, struct
from tests.support.analysis import scan_of
from tests.support.paths import DEMO_HOME

records = st.fixed_dictionaries(
    {
        "text": st.none() | st.text(st.characters(exclude_categories=["Cs"])),
        "count": st.none() | st.integers(0, 2**63 - 1),
        "cost": st.none() | st.integers(-(10**12), 10**15).map(lambda units: units / 1e9),
        "seqs": st.lists(st.integers(0, 99)),
    }
)


def as_rows(dicts):
    def column(name, null, dtype):
        return np.array([null if each[name] is None else each[name] for each in dicts], dtype)

    seqs = np.array([seq for each in dicts for seq in each["seqs"]], np.int64)
    table = struct(
        len(dicts),
        text=objects([each["text"] for each in dicts]),
        count=integers(column("count", -1, np.int64)),
        cost=amounts(column("cost", np.nan, np.float64)),
        seqs=lists(np.array([len(each["seqs"]) for each in dicts]), integers(seqs)),
    )
    return rows_of(Column(table))


@given(st.lists(records, min_size=1), st.lists(records, min_size=1), st.randoms())
def test_rows_equal_their_dicts_however_they_travel(first, second, random):
    pairs = list(zip(as_rows(first) + as_rows(second), first + second, strict=True))
    rows, dicts = map(list, zip(*random.sample(pairs, random.randint(1, len(pairs))), strict=True))
    assert rows == dicts == json.loads(b"[%s]" % json_items(rows))
    assert rows_of(Column(gathered(rows))) == pickle.loads(pickle.dumps(rows)) == dicts
    assert pick(rows, "seqs") == [seq for each in dicts for seq in each["seqs"]]
    assert json.loads(json_items([rows[0] | {"seqs": "changed"}])) == dicts[0] | {"seqs": "changed"}


@pytest.mark.parametrize("order", [1, -1])
def test_one_cache_serves_other_roots_and_languages(tmp_path, monkeypatch, order):
    home = shutil.copytree(DEMO_HOME, tmp_path / "home")
    first, second = [[home], sorted((home / "sessions").iterdir())][::order]
    expected = scan_of(*second, settings=Settings(language="zh"))
    scan_of(*first, cache=True)
    monkeypatch.delattr(batch, "diagnose")
    assert scan_of(*second, settings=Settings(language="zh"), cache=True) == expected
