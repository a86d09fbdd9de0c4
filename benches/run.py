"""Times dsh-health, bare decompression, DuckDB and, where they are on PATH, tokscale and agentsview.

All figures are for whole processes, with the files in the page cache. Exits 1 if dsh-health fails or miscounts tokens.
"""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path
from statistics import median_low

from benches.cores import main_thread, simulate
from benches.corpora import CHECKOUT, GENERATORS, Corpus, copies_of, generated
from benches.interfaces import print_interfaces
from benches.targets import targets
from benches.timing import Timing, time_all
from benches.tools import BUCKETS, QUERIES, TOOLS, commands_for, start_up_commands
from benches.watching import measure_watch

CORPORA = [name for name in GENERATORS if name != "small" and not name.endswith("-tenth")]
JOBS = [*CORPORA, "start-up", "watch", "interfaces"]
INTERFACE_INPUTS = ("small", "reasoning", "different")
ONLY_OURS = ("-tenth", "alike", "different")  # these are compared with each other


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=JOBS, help="default: all, or none when --root is given")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--root", action="append", type=Path, default=[], help="a DSH home or any folder of logs")
    parser.add_argument("--copies", type=int, default=1, help="time this many copies of each root, under new ids")
    parser.add_argument("--scale", type=float, default=1, help="the size of generated corpora; targets are for 1")
    parser.add_argument("--runs", type=int, default=3, help="the median of this many is shown")
    parser.add_argument("--keep-in", type=Path, default=CHECKOUT / "build" / "corpora", help="where corpora are kept")
    options = parser.parse_args()
    options.only = options.only or ([] if options.root else JOBS)
    options.keep_in = options.keep_in.resolve()
    if missing := [root for root in options.root if not root.exists()]:
        parser.error(f"{missing[0]} does not exist")
    return options


def corpora(options):
    for name in GENERATORS:
        if name.removesuffix("-tenth") in options.only:
            yield generated(name, options.keep_in, options.scale)
    for root in map(Path.resolve, options.root):
        yield copies_of(root, options.keep_in, options.copies) if options.copies > 1 else Corpus(str(root), root)


def agreement(tokens, expected, copies):
    if tokens == expected:
        return "same"
    return "same, copies merged" if tuple(count * copies for count in tokens) == expected else f"DIFFERENT {tokens}"


def print_timings(title, timings, notes):
    print(
        f"\n{title}\n  {'':16}{'wall s':>9}{'CPU s':>9}{'peak MB':>9}{'wall / first':>14}  {'tokens' if notes else ''}"
    )
    first = next(iter(timings.values()))
    for name, timing in timings.items():
        if isinstance(timing, Timing):
            ratio = f"{timing.wall / first.wall:.2f}" if isinstance(first, Timing) else ""
            print(
                f"  {name:16}{timing.wall:9.3f}{timing.cpu:9.3f}{timing.peak_mb:9.0f}{ratio:>14}  {notes.get(name, '')}"
            )
        else:
            print(f"  {name:16} failed: {timing}")
    sys.stdout.flush()


def time_corpus(corpus, options, scratch):
    """Each tool's Timing, and whether ours were all right."""
    commands, logs = commands_for(corpus.home, scratch)
    wanted = ["ours"] if corpus.tokens and corpus.name.endswith(ONLY_OURS) else ["ours", *options.tools]
    if corpus.name in ("sqlite", "reasoning", "tiny", "project"):
        wanted = [name for name in wanted if not name.startswith(("grep", *QUERIES))]
    timings = time_all({name: command for name, command in commands.items() if name in wanted}, scratch, options.runs)
    done = {name: timing for name, timing in timings.items() if isinstance(timing, Timing)}
    tokens = {name: commands[name].tokens(done[name].output) for name in done if commands[name].tokens}
    expected = tuple(corpus.tokens[key] for key in BUCKETS) if corpus.tokens else tokens.get("ours")
    notes = {name: agreement(counted, expected, corpus.copies) for name, counted in tokens.items()}
    stored = sum(log.size for log in logs)
    title = f"{corpus.name}: {len(logs):,} sessions, {stored / 1e6:,.1f} MB stored"
    if "floor" in done:
        title += f", {int(done['floor'].output) / 1e6:,.1f} MB decoded ({int(done['floor'].output) / stored:.1f}x)"
    print_timings(title, timings, notes)
    return timings, all(notes.get(name) == "same" for name in timings if name.startswith("ours"))


def main():
    options = parse_options()
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}, scale {options.scale:g}")
    results, bulk, watch, is_right, main_shares = {}, [], None, True, {}
    for corpus in corpora(options):
        with tempfile.TemporaryDirectory() as scratch:
            results[corpus.name], agreed = time_corpus(corpus, options, Path(scratch))
        is_right &= agreed
        if corpus.name in ("v4", "v0") or not corpus.tokens:
            bulk.append(corpus.name)
            seconds, main_shares[corpus.name] = median_low(main_thread(corpus.home) for _ in range(options.runs))
            if isinstance(duckdb := results[corpus.name].get("duckdb"), Timing) and os.cpu_count() > 1:
                for cores, (ours, theirs) in simulate(corpus.home, seconds, duckdb).items():
                    print(f"  simulated on {cores} cores: {ours:.2f} s, DuckDB {theirs:.2f} s, {theirs / ours:.1f}x")
    with tempfile.TemporaryDirectory() as scratch:
        if "start-up" in options.only:
            commands = start_up_commands(generated("small", options.keep_in, 1).home, Path(scratch))
            results["start-up"] = time_all(commands, Path(scratch), 7 * options.runs)
            print_timings("start-up", results["start-up"], {})
            is_right &= all(isinstance(timing, Timing) for timing in results["start-up"].values())
        if "watch" in options.only:
            watch = measure_watch(generated("large", options.keep_in, options.scale).home, Path(scratch))
        if "interfaces" in options.only:
            small, many, one = (generated(name, options.keep_in, options.scale).home for name in INTERFACE_INPUTS)
            print_interfaces({"small": (small, small), "large": (many, one)}, Path(scratch))
    print(f"\n{'Target':56}{'Measured':>10}  {'Must':22}Aim")
    for target in targets(results, bulk, watch, main_shares):
        measured = "" if target.measured is None else f"{target.measured:.2f}{target.unit}"
        print(f"{target.work:56}{measured:>10}  {target.verdict(target.must):22}{target.verdict(target.aim)}")
    return not is_right


if __name__ == "__main__":
    sys.exit(main())
