"""What a scan would take on more cores, simulated from the measured time of each stage.

The diagnosis of a batch holds the GIL, so the simulation runs one at a time. Memory bandwidth is taken to be no limit.
"""

import heapq
import json
import os
import subprocess
import sys
import time

CORES = (2, 8, 16)
# Runs the real command. Python's own start is over by the first line.
_TIMED_SCAN = """
import os, sys, time
start, main_start, exit = time.process_time(), time.thread_time(), os._exit
def report(code):
    main, every = time.thread_time(), time.process_time()
    print([main, 100 * (main - main_start) / (every - start)], file=sys.stderr, flush=True)
    exit(code)
os._exit = report
from dsh_health.cli import main
main()
"""


def main_thread(home):
    """Its CPU seconds, and their percentage of the process's after Python's start."""
    command = [sys.executable, "-c", _TIMED_SCAN, "scan", "--root", home, "--no-cache", "--format", "json"]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return json.loads(done.stderr.splitlines()[-1])


def _timed(function, *arguments):
    start = time.thread_time()
    return function(*arguments), time.thread_time() - start


def _batch_times(home, cores):
    from dsh_health.base.settings import Settings
    from dsh_health.diagnose.batch import diagnose
    from dsh_health.scanning.threads import into_batches
    from dsh_health.stores import discover
    from dsh_health.stores.decoding import decode

    for batch in into_batches(discover([home]).logs, cores):
        decoded, decoding = _timed(decode, batch)
        yield decoding, _timed(diagnose, decoded, Settings())[1]


def _makespan(batches, cores):
    waiting, gil_free = list(batches)[::-1], 0
    decoded = sorted(waiting.pop() for _ in range(min(cores, len(waiting))))
    while decoded:
        ready, diagnosis = heapq.heappop(decoded)
        gil_free = max(ready, gil_free) + diagnosis
        if waiting:
            decoding, diagnosis = waiting.pop()
            heapq.heappush(decoded, (gil_free + decoding, diagnosis))
    return gil_free


def simulate(home, main_seconds, duckdb):
    """{cores: (our seconds, DuckDB's)}. All of our main thread counts as serial, though its imports partly overlap.

    DuckDB's serial part follows from its wall and CPU time on this machine's cores, by Amdahl's law.
    """
    here = os.cpu_count()
    parallel = (duckdb.cpu - duckdb.wall) * here / (here - 1)
    return {
        cores: (main_seconds + _makespan(_batch_times(home, cores), cores), duckdb.cpu - parallel + parallel / cores)
        for cores in CORES
    }
