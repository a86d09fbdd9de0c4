"""Runs a command, then prints its exit code, wall and CPU seconds and peak MB as the last line of stderr.

It is a process of its own because a child's peak memory starts at its parent's.
"""

import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
wall = time.perf_counter() - start
peak_mb = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
print(f"\n{os.waitstatus_to_exitcode(status)} {wall} {usage.ru_utime + usage.ru_stime} {peak_mb}", file=sys.stderr)
