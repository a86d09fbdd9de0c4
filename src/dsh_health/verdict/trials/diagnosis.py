"""Reading a trial's logs, while it runs and once it is over."""

import sys
from contextlib import suppress
from pathlib import Path

from dsh_health.analysis.follow import Follower
from dsh_health.analysis.scan import scan
from dsh_health.errors import HealthError
from dsh_health.settings import Settings
from dsh_health.stores import discover
from dsh_health.summary import Summary
from dsh_health.verdict.trials.budget import Spend, total


def diagnose(folder: Path, settings: Settings, *, cache: bool = False) -> list[Summary]:
    """As if long afterwards: a killed trial must not pass for one that is still running."""
    return scan(discover([folder]), settings, cache=cache, now_ms=sys.maxsize).sessions


class Meter:
    """What a live trial and its subagents have spent, from the bytes that their logs have gained."""

    def __init__(self, sessions: Path, settings: Settings) -> None:
        self._sessions, self._settings = sessions, settings
        self._followers: dict[str, Follower] = {}
        self._readings: dict[str, tuple[object, Spend]] = {}

    def read(self) -> Spend:
        for log in discover([self._sessions]).logs:
            if self._readings.get(log.path, (None,))[0] != log.identity:
                follower = self._followers.setdefault(log.path, Follower(self._settings))
                with suppress(HealthError):  # not even its header is written yet
                    follower.update(log)
                    self._readings[log.path] = log.identity, Spend.of([follower.summary()])
        return total(spend for _, spend in self._readings.values())
