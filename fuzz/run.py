"""Fuzzes the decoder under AddressSanitizer and UBSan, on one core. Exits 1 if an input crashes or hangs it."""

import argparse
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from fuzz.build import CHECKOUT, build, sanitizer_environment
from fuzz.worker import file_name


def cause(done):
    if done.returncode == -signal.SIGALRM:
        return "a hang"
    found = re.search(r"SUMMARY: .*|\S+ runtime error: [a-z ]+", done.stderr)
    return found[0] if found else done.stderr.strip().rpartition("\n")[2]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600, help="0 tries only the seeds and the saved inputs")
    parser.add_argument("--seed", type=int, default=time.time_ns())
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build" / "fuzz", help="holds the corpus and crashes")
    options = parser.parse_args()
    work = options.work.resolve()
    for folder in ("corpus", "crashes"):
        (work / folder).mkdir(parents=True, exist_ok=True)
    # What crashed before is tried again, since it may not be fixed.
    for path in list((work / "crashes").iterdir()):
        path.unlink() if path.suffix == ".txt" else path.replace(work / "corpus" / path.name)
    module, causes = build(work), set()
    deadline, seed = time.time() + options.seconds, options.seed
    while True:
        (work / "current").unlink(missing_ok=True)
        command = [sys.executable, "-m", "fuzz.worker", module, work, str(deadline), str(seed := seed + 1)]
        done = subprocess.run(command, cwd=CHECKOUT, env=sanitizer_environment(), stderr=subprocess.PIPE, text=True)
        if done.returncode == 0:
            break
        if not (work / "current").exists():
            sys.exit(done.stderr)
        target, _, data = (work / "current").read_bytes().partition(b"\n")
        path = work / "crashes" / file_name(target.decode(), data)
        path.write_bytes(data)
        Path(f"{path}.txt").write_text(done.stderr)
        if cause(done) not in causes:
            causes.add(cause(done))
            print(f"{cause(done)}\n  input: {path}\n  report: {path}.txt", flush=True)
        if time.time() >= deadline:
            break
    print(f"{len(causes)} distinct crashes")
    return bool(causes)


if __name__ == "__main__":
    sys.exit(main())
