"""The speed targets, and whether a run met them."""

from typing import NamedTuple


class Target(NamedTuple):
    work: str
    measured: float | None  # None when a tool or corpus was left out
    must: float
    aim: float | None = None
    at_least: bool = False
    unit: str = "x"

    def verdict(self, bound):
        if bound is None:
            return ""
        is_met = self.measured is not None and (self.measured >= bound if self.at_least else self.measured <= bound)
        outcome = "not run" if self.measured is None else "met" if is_met else "MISSED"
        return f"{'>=' if self.at_least else '<='} {bound:g}{self.unit}: {outcome}"


def targets(results, bulk, watch):
    """`results` maps a corpus to each tool's Timing; `bulk` names the corpora of many ordinary sessions."""

    def figure(corpus, tool, field):
        return getattr(results.get(corpus, {}).get(tool), field, None)

    def ratio(corpus, tool, other, field="wall", other_corpus=None):
        above, below = figure(corpus, tool, field), figure(other_corpus or corpus, other, field)
        return above / below if above and below else None

    for name in bulk:
        yield Target(f"{name}: speed over DuckDB", ratio(name, "duckdb", "ours"), 2, 2.8, at_least=True)
        yield Target(f"{name}: CPU over decompression", ratio(name, "ours", "floor", "cpu"), 1.6, 1.35)
        cached = ratio(name, "tokscale-cached", "ours-cached")
        yield Target(f"{name}: cached speed over tokscale's", cached, 2, 4, at_least=True)
    for name, must in (("large", 1.5), ("one-frame", 1)):
        yield Target(f"{name}: speed over DuckDB", ratio(name, "duckdb", "ours"), must, 2, at_least=True)
        yield Target(f"{name}: peak memory", figure(name, "ours", "peak_mb"), 200, 120, unit=" MB")
    yield Target(
        "small report: time over importing numpy and pyarrow", ratio("start-up", "small-report", "imports"), 1.5, 1.25
    )
    yield Target("--help: time over Python's start", ratio("start-up", "help", "python"), 6, 4)
    yield Target(
        "verdict check, 50 rules: time over Python's start", ratio("start-up", "verdict-check", "python"), 6, 4
    )
    decoded, idle = watch or (None, None)
    yield Target("watch: bytes decoded over bytes appended", decoded, 1)
    yield Target("watch: share of a core when idle", idle, 2, unit="%")
    yield Target("sqlite: time over fetching and decompressing", ratio("sqlite", "ours", "floor"), 1.5)
    for name in ("v4", "alike", "different"):
        yield Target(f"{name}: time over a tenth of it", ratio(name, "ours", "ours", other_corpus=f"{name}-tenth"), 11)
