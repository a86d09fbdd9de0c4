"""The speed targets, and whether a run met them."""

from typing import NamedTuple

from benches.tools import PROJECT_QUERIES, QUERIES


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


def targets(results, bulk, watch, main_shares):
    """`results` maps a corpus to each tool's Timing; `bulk` names the corpora of many ordinary sessions."""

    def figure(corpus, tool, field):
        return getattr(results.get(corpus, {}).get(tool), field, None)

    def ratio(corpus, tool, other, field="wall", other_corpus=None):
        above, below = figure(corpus, tool, field), figure(other_corpus or corpus, other, field)
        return above / below if above and below else None

    def over_the_scan(name, queries):
        for query in queries:
            for cache in ("", "-cached"):
                measured = ratio(name, query + cache, f"ours{cache}")
                yield Target(f"{name}: {query}{cache}, time over the scan", measured, 1.5, 1.1)

    for name in bulk:
        must, aim = (2, 2.2) if name == "v0" else (2.4, 2.8)
        yield Target(f"{name}: speed over DuckDB", ratio(name, "duckdb", "ours"), must, aim, at_least=True)
        yield Target(f"{name}: CPU over decompression", ratio(name, "ours", "floor", "cpu"), 1.35, 1.2)
        yield Target(f"{name}: share of the CPU on the main thread", main_shares.get(name), 8, 4, unit="%")
        cached = ratio(name, "tokscale-cached", "ours-cached")
        yield Target(f"{name}: cached speed over tokscale's", cached, 4, 6, at_least=True)
        yield Target(f"{name}: grep, CPU over decompression", ratio(name, "grep", "floor", "cpu"), 1.3, 1.1)
        yield from over_the_scan(name, QUERIES)
    yield from over_the_scan("project", PROJECT_QUERIES)
    yield Target("tiny: cached speed over tokscale's", ratio("tiny", "tokscale-cached", "ours-cached"), 2, 4, True)
    yield Target("large: speed over DuckDB", ratio("large", "duckdb", "ours"), 1.7, 2.2, at_least=True)
    yield Target("large: peak memory", figure("large", "ours", "peak_mb"), 120, 80, unit=" MB")
    yield Target("large: show --seq, time over report", ratio("large", "show", "ours"), 0.4, 0.15)
    yield Target(
        "small report: time over importing numpy and pyarrow", ratio("start-up", "small-report", "imports"), 1.25, 0.8
    )
    yield Target("--help: time over Python's start", ratio("start-up", "help", "python"), 5, 3)
    yield Target(
        "verdict check, 50 rules: time over Python's start", ratio("start-up", "verdict-check", "python"), 5, 3
    )
    decoded, idle = watch or (None, None)
    yield Target("watch: bytes decoded over bytes appended", decoded, 1)
    yield Target("watch: share of a core when idle", idle, 2, unit="%")
    yield Target("sqlite: time over fetching and decompressing", ratio("sqlite", "ours", "floor"), 1.5)
    for name in ("v4", "alike", "different"):
        yield Target(f"{name}: time over a tenth of it", ratio(name, "ours", "ours", other_corpus=f"{name}-tenth"), 11)
