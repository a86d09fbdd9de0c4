"""Builds a copy of ext/ with AddressSanitizer, UBSan and coverage counters. It needs GCC."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"
# Without inlining, a function that ran has an address of its own to show for it.
DEBUGGABLE = "-O1 -g -fno-inline -fno-wrapv -fno-omit-frame-pointer"

# Spare room in a buffer hides an overrun from the sanitizer, and small inputs never cross a large window.
TIGHTER = {
    r"buffer\.capacity \+ buffer\.capacity // 2, 4096": "3 * buffer.capacity // 2 * (buffer.capacity > 16384)",
    r"RUN_BYTES = .*": "RUN_BYTES = 256",
    r"SHRINK_BYTES = .*": "SHRINK_BYTES = 4 << 10",
    r"ONE_SHOT_BYTES = .*": "ONE_SHOT_BYTES = 4 << 10",
    r"(?<=\s)WINDOW_BYTES = .*": "WINDOW_BYTES = 2 << 10",
    r"always_inline, ": "",  # see DEBUGGABLE
}


def _sources():
    paths = [CHECKOUT / "setup.py", *sorted((CHECKOUT / "ext").rglob("*.*"))]
    sources = {path.relative_to(CHECKOUT): path.read_text("utf-8") for path in paths}
    for pattern, replacement in TIGHTER.items():
        tightened = {name: re.sub(pattern, replacement, text) for name, text in sources.items()}
        if tightened == sources:
            sys.exit(f"No source matches {pattern}: update TIGHTER in {__file__}")
        sources = tightened
    return sources


def build(work):
    """The path of the instrumented module, below `work`."""
    sources, counters = _sources(), Path(__file__).with_name("coverage.c")
    digest = hashlib.sha256(repr((sources, SANITIZERS, DEBUGGABLE, counters.read_bytes())).encode()).hexdigest()
    folder = work / f"build-{digest[:12]}"
    if not any(folder.glob("lib/*/_decoder*.so")):
        print("Building the decoder with sanitizers", flush=True)
        for stale in work.glob("build-*"):
            shutil.rmtree(stale)
        for name, text in sources.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")
        subprocess.run(["gcc", "-O3", "-fPIC", "-c", counters, "-o", "coverage.o"], cwd=folder, check=True)
        flags = {
            "CC": "gcc",
            "CFLAGS": f"{DEBUGGABLE} -fsanitize-coverage=trace-pc {SANITIZERS}",
            "LDFLAGS": f"{SANITIZERS} coverage.o",
        }
        command = [sys.executable, "setup.py", "--quiet", "build_ext", "--build-lib", "lib"]
        subprocess.run(command, cwd=folder, env=os.environ | flags, check=True)
    return next(folder.glob("lib/*/_decoder*.so"))


def sanitizer_environment():
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    return os.environ | {
        "LD_PRELOAD": runtime,
        "PYTHONMALLOC": "malloc",  # so that overruns of Python's bytes are seen too
        "ASAN_OPTIONS": "detect_leaks=0:quarantine_size_mb=32:malloc_context_size=2:hard_rss_limit_mb=4096",
        "UBSAN_OPTIONS": "print_stacktrace=1",
    }
