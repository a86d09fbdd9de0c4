"""The labelled corpora beside the checkout, each session paired with its summary."""

import csv
import json
import shutil
import tempfile
from functools import cache
from pathlib import Path

from tests.support.analysis import by_id, scan_of
from tests.support.paths import CORPUS

HOMES = ["v0", "v0-ranges", "v3", "v4", "plain", "mixed", "sqlite17", "sqlite17-wal"]


def copy_of(folder):
    """SQLite may add files beside a store that it opens, so the corpus itself is never opened."""
    return shutil.copytree(folder, Path(tempfile.mkdtemp(dir=Path.cwd()), folder.name))


def _paired(records, root):
    summaries = by_id(scan_of(root))
    assert sorted(summaries) == sorted(record["id"] for record in records)
    return [(record, summaries[record["id"]]) for record in records]


@cache
def scripted(home):
    records = json.loads((CORPUS / "scripted" / "expected.json").read_bytes())
    return _paired([record for record in records if record["home"] == home], copy_of(CORPUS / "scripted" / home))


@cache
def real_runs():
    labels = (CORPUS / "real-runs" / "labels.tsv").read_text("utf-8").splitlines()
    return _paired(list(csv.DictReader(labels, delimiter="\t")), CORPUS / "real-runs")
