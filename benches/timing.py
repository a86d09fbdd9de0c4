"""Whole-process timing: each command gets an empty home, and a peer gets no network."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

OFFLINE = ["unshare", "--map-root-user", "--net"]
SLOW_SECONDS = 20  # a command that takes longer is timed once


class Command(NamedTuple):
    argv: list
    env: dict | None = None
    tokens: Callable | None = None  # from its output to (input, cache read, output)
    keeps_home: bool = False  # between runs, and with it any cache
    offline: bool = False
    cwd: Path | None = None
    then: list | None = None  # an untimed command that prints the tokens
    may_exit: int = 0


class Timing(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float
    output: bytes


class CommandFailed(Exception):
    pass


def script(name):
    return shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name)


@cache
def can_go_offline():
    return bool(shutil.which("unshare")) and subprocess.run([*OFFLINE, "true"], capture_output=True).returncode == 0


def environment(home):
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}


def time_once(command, home):
    if not command.keeps_home:
        shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True, exist_ok=True)
    prefix, output = OFFLINE * command.offline, home.with_name(f"{home.name}.out")
    options = {"env": environment(home) | (command.env or {}), "cwd": command.cwd or home, "check": True}
    stopwatch = [sys.executable, "-IS", Path(__file__).with_name("stopwatch.py")]
    with output.open("wb") as stdout:
        done = subprocess.run([*prefix, *stopwatch, *command.argv], stdout=stdout, stderr=subprocess.PIPE, **options)
    complaints, _, figures = done.stderr.decode(errors="replace").rstrip().rpartition("\n")
    code, wall, cpu, peak_mb = map(float, figures.split())
    if code not in (0, command.may_exit):
        raise CommandFailed(f"exit {code:.0f}: {complaints.strip()[-300:]}")
    if command.then:
        with output.open("wb") as stdout:
            subprocess.run([*prefix, *command.then], stdout=stdout, **options)
    return Timing(wall, cpu, peak_mb, output.read_bytes())


def time_all(commands, scratch, runs):
    """Each command's median Timing, or its CommandFailed. They take turns, after a round that warms the caches."""
    timings, failures = {name: [] for name in commands}, {}
    for _ in range(runs + 1):
        for name, command in commands.items():
            is_slow = timings[name] and timings[name][-1].wall > SLOW_SECONDS and not command.keeps_home
            if name not in failures and not is_slow:
                try:
                    timings[name].append(time_once(command, scratch / name))
                except CommandFailed as failure:
                    failures[name] = failure
    return {name: failures.get(name) or _median(timed[1:] or timed) for name, timed in timings.items()}


def _median(timings):
    walls, cpus, peaks, outputs = zip(*timings, strict=True)
    return Timing(median(walls), median(cpus), max(peaks), outputs[-1])
