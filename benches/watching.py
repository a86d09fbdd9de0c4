"""What it costs to follow a large live log."""

import subprocess
import time

import psutil
import zstandard

from benches.timing import environment, script
from dsh_health.base.settings import Settings
from dsh_health.live.growing_log import GrowingLog
from dsh_health.stores import discover

IDLE_SECONDS = 10


def _live_log(home, scratch):
    """Two fifths of the large log, and the frame that comes next."""
    stored = next(home.rglob("*.zstd")).read_bytes()
    cut = stored.index(zstandard.FRAME_HEADER + b"\x04\x58", len(stored) * 2 // 5)
    path = scratch / "live" / "session.v4.jsonl.zstd"
    path.parent.mkdir()
    path.write_bytes(stored[:cut])
    return path, stored[cut : stored.index(zstandard.FRAME_HEADER + b"\x04\x58", cut + 1)]


def _decoded_so_far(follower, path):
    follower.update(discover([path]).logs[0])
    follower.summary()
    return follower.decoded_bytes


def measure_watch(home, scratch):
    """Bytes decoded for each byte appended, and the percent of a core that `watch` takes while nothing happens."""
    path, frame = _live_log(home, scratch)
    follower = GrowingLog(Settings())
    before = _decoded_so_far(follower, path)
    argv = [script("dsh-health"), "watch", path, "--format", "json"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, env=environment(scratch), cwd=scratch) as watch:
        try:
            watch.stdout.readline()
            with path.open("ab") as log:
                log.write(frame)
            time.sleep(3)
            idle = psutil.Process(watch.pid).cpu_percent(IDLE_SECONDS)
            if watch.poll() is not None:
                raise RuntimeError("watch ended by itself")
        finally:
            watch.kill()
    appended = len(zstandard.ZstdDecompressor().decompressobj().decompress(frame))
    return (_decoded_so_far(follower, path) - before) / appended, idle
