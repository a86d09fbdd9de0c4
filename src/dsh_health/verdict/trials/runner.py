"""Runs a plan's trials, several at a time, until they are done or there is a reason to stop."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Literal, NamedTuple

from dsh_health.base.settings import Settings
from dsh_health.verdict.processes import exiting_on_termination
from dsh_health.verdict.trials.budget import Budget, Purse, Spend
from dsh_health.verdict.trials.plan import Plan
from dsh_health.verdict.trials.store import Trial, is_judged
from dsh_health.verdict.trials.trial import Bench

# This many broken trials in a row mean an outage, not bad luck.
_OUTAGE = 5
_TICK_SECONDS = 0.25

Stop = Literal["budget", "outage", "setup-changed"]


class Progress(NamedTuple):
    finished: list[Trial]  # since the last report
    done: int
    running: int
    spent: Spend


class RunResult(NamedTuple):
    trials: list[Trial]
    spent: Spend
    stop: Stop | None  # why some trials did not run


def run_trials(
    plan: Plan, settings: Settings, *, jobs: int, budget: Budget | None, report: Callable[[Progress], None]
) -> RunResult:
    """The one function that spends money. On Ctrl-C or SIGTERM it kills the trials in flight before it lets go."""
    bench = Bench(plan, settings, Purse(budget))
    waiting, trials = deque(plan.pending), list[Trial]()
    running: set[Future[Trial]] = set()
    stop: Stop | None = None
    with exiting_on_termination(), ThreadPoolExecutor(jobs) as pool:
        try:
            while True:
                while waiting and len(running) < jobs and not stop:
                    case, number = waiting[0]
                    if not bench.purse.admit((case.name, number), *_expected(case.name, plan, trials)):
                        break
                    waiting.popleft()
                    running.add(pool.submit(bench.run, case, number))
                if not running:
                    break
                done, running = wait(running, _TICK_SECONDS, FIRST_COMPLETED)
                finished = [future.result() for future in done]
                trials += finished
                report(Progress(finished, len(trials), len(running), bench.purse.spent))
                if bench.outdated.is_set():
                    stop = "setup-changed"
                elif waiting and _is_outage(trials):
                    stop = "outage"
        finally:
            bench.halt.set()
    if not stop and (waiting or any(trial["outcome"] == "stopped" for trial in trials)):
        stop = "budget"
    return RunResult(trials, bench.purse.spent, stop)


def _expected(case: str, plan: Plan, trials: list[Trial]) -> tuple[list[Spend], bool]:
    """What a trial of this case may cost, and whether that rests on any trial at all."""
    seen = [Spend(trial["tokens"], trial["cost"]) for trial in trials if trial["case"] == case and is_judged(trial)]
    return seen or [plan.guesses[case]], bool(seen) or case not in plan.untried


def _is_outage(trials: list[Trial]) -> bool:
    return len(trials) >= _OUTAGE and all(trial["outcome"] == "broken" for trial in trials[-_OUTAGE:])
