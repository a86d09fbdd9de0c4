"""The mutation loop, in a process that a sanitizer may end at any time: `MODULE WORK_FOLDER DEADLINE SEED`."""

import ctypes
import hashlib
import importlib.util
import random
import signal
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from fuzz.mutations import mutate
from fuzz.reach import print_reach

HANG_SECONDS = 20


def load_decoder(path):
    """Puts the instrumented module in the place of the installed one."""
    import dsh_health

    spec = importlib.util.spec_from_file_location("dsh_health._decoder", path)
    dsh_health._decoder = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(dsh_health._decoder)


def file_name(target, data):
    return f"{target}.{hashlib.sha256(data).hexdigest()[:12]}"


def fuzz(module, work, deadline, rng):
    load_decoder(module)
    from fuzz.targets import run_target, seeds, write_anew

    coverage, corpus, runs = ctypes.CDLL(module), defaultdict(list), Counter()
    crashed = {path.name for path in (work / "crashes").iterdir()}

    def attempt(target, data):
        """Keeps an input that takes a new path. The input is on disk first, in case it is the last."""
        if file_name(target, data) in crashed:
            return
        write_anew(work / "current", target.encode() + b"\n" + data)
        signal.alarm(HANG_SECONDS)
        run_target(target, data, work / "scratch")
        if coverage.took_new_path() or not corpus[target]:
            corpus[target].append(data)
            (work / "corpus" / file_name(target, data)).write_bytes(data)

    saved = [(path.stem, path.read_bytes()) for path in (work / "corpus").iterdir()]
    for target, data in sorted([*seeds(), *saved], key=lambda pair: len(pair[1])):
        attempt(target, data)
    first_edges = coverage.edges_seen()
    while time.time() < deadline:
        (target,) = rng.choices([*corpus], [len(inputs) + 50 for inputs in corpus.values()])
        parent = min(rng.choices(corpus[target], k=2), key=len)
        attempt(target, mutate(parent, rng.choice(corpus[rng.choice((target, "lines"))]), rng))
        runs[target] += 1
    signal.alarm(0)
    print_reach(module)
    for target, count in runs.most_common():
        print(f"{target:18}{count:10,} runs {len(corpus[target]):6,} inputs kept")
    print(f"{runs.total():,} runs took coverage from {first_edges:,} to {coverage.edges_seen():,} edges")


if __name__ == "__main__":
    fuzz(sys.argv[1], Path(sys.argv[2]), float(sys.argv[3]), random.Random(sys.argv[4]))
