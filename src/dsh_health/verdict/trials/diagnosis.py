"""Reading a trial's logs, while it runs and once it is over."""

import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dsh_health.base.errors import HealthError
from dsh_health.base.settings import Settings
from dsh_health.live.growing_log import GrowingLog
from dsh_health.scanning.scan import scan
from dsh_health.stores import Log, discover
from dsh_health.summary import Summary
from dsh_health.verdict.trials.budget import Spend, total


def diagnose(folder: Path, settings: Settings, *, cache: bool = False) -> list[Summary]:
    """As if long afterwards: a killed trial must not pass for one that is still running."""
    return [{**session} for session in scan(discover([folder]), settings, cache=cache, now_ms=sys.maxsize).sessions]


class Reading(NamedTuple):
    spent: Spend
    unlogged: Spend  # usage is logged after a request, so each open turn is taken to owe one more like its last
    is_done: bool  # every turn has ended, and DSH is about to exit


class _Gauge:
    """One live log."""

    def __init__(self, settings: Settings) -> None:
        self._follower, self._requests = GrowingLog(settings), 0
        self._identity: object = None
        self.spent = self.last_request = Spend()
        self.is_done = False

    def update(self, log: Log) -> None:
        if log.identity == self._identity:
            return
        self._follower.update(log)
        summary = self._follower.summary()
        spent, requests = Spend.of([summary]), sum(usage["requests"] for usage in summary["usage"])
        if (new := requests - self._requests) > 0 and spent.tokens > self.spent.tokens:
            cost = None if spent.cost is None else (spent.cost - (self.spent.cost or 0)) / new
            self.last_request = Spend((spent.tokens - self.spent.tokens) / new, cost)
        self._identity, self._requests, self.spent = log.identity, requests, spent
        self.is_done = bool(summary["turns"]) and not summary["open_turn"]


class Meter:
    """What a live trial and its subagents have spent, from the bytes that their logs have gained."""

    def __init__(self, sessions: Path, settings: Settings) -> None:
        self._sessions = sessions
        self._gauges: dict[str, _Gauge] = defaultdict(lambda: _Gauge(settings))

    def read(self) -> Reading:
        for log in discover([self._sessions]).logs:
            with suppress(HealthError):  # not even its header is written yet
                self._gauges[log.path].update(log)
        gauges = self._gauges.values()
        busy = [gauge for gauge in gauges if not gauge.is_done]
        return Reading(total(g.spent for g in gauges), total(g.last_request for g in busy), bool(gauges) and not busy)
