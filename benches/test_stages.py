"""The stages of a scan, inside one process: `python -m pytest benches`."""

import pytest

from benches.baselines import decompress
from benches.corpora import generated
from dsh_health.base.settings import Settings
from dsh_health.diagnose.batch import summarise
from dsh_health.scanning.scan import scan
from dsh_health.stores import discover
from dsh_health.stores.decoding import decode


@pytest.fixture(scope="module", params=["v4", "v0", "reasoning", "tiny"])
def corpus(request, tmp_path_factory):
    return generated(request.param, tmp_path_factory.mktemp("corpus"), scale=0.02)


@pytest.fixture
def found(corpus, benchmark):
    benchmark.group = corpus.name
    return discover([corpus.home])


def test_discovery(benchmark, corpus, found):
    assert benchmark(discover, [corpus.home]) == found


def test_bare_decompression(benchmark, found, capsys):
    benchmark(decompress, [log.path for log in found.logs])
    assert int(capsys.readouterr().out.split()[0]) > sum(log.size for log in found.logs)


def test_decoding(benchmark, found):
    assert benchmark(decode, found.logs).failures == {}


def test_decoding_and_detectors(benchmark, corpus, found):
    summaries = benchmark(summarise, found.logs, Settings())
    assert sum(summary["tokens"]["input"] for summary in summaries) == corpus.tokens["input"]


@pytest.mark.parametrize("cache", [False, True], ids=["uncached", "cached"])
def test_scan(benchmark, found, cache, tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HEALTH_CACHE_DIR", str(tmp_path))
    assert len(benchmark(scan, found, Settings(), cache=cache).sessions) == len(found.logs)
