"""One trial: copy the workspace, set it up, let DSH work, and check the result."""

import re
import shutil
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path

from dsh_health.base.language import say, speaking
from dsh_health.base.masking import excerpt, mask
from dsh_health.base.numbers import compact, duration
from dsh_health.base.settings import Settings
from dsh_health.compare.runs import family_score
from dsh_health.summary import Summary
from dsh_health.verdict.processes import Finished, missing_programs, run_command
from dsh_health.verdict.trials.budget import Purse, Spend
from dsh_health.verdict.trials.cases import Case
from dsh_health.verdict.trials.diagnosis import Meter, diagnose
from dsh_health.verdict.trials.harness import environment
from dsh_health.verdict.trials.plan import Plan
from dsh_health.verdict.trials.reaper import scratch_beside
from dsh_health.verdict.trials.store import KEPT_OUTPUT, Ending, Trial, TrialStatus
from dsh_health.verdict.trials.workspace import copy_path

# A code such as AUTH, HTTP_404 or invalid_request, and not a word such as "warning".
_MODEL_ERROR = re.compile(r"^dsh: (?![a-z]+:)([\w.-]+): .*", re.MULTILINE)
_AGENTS_OWN_ERRORS = ("CONTEXT_WINDOW_EXCEEDED",)
# DSH writes cordis.yml as it starts, so one that starts beside it can find that empty, and runs nothing.
_HALF_WRITTEN_PROFILE = "config file must be a top-level array of entries"
_MOST_STARTS = 3
_READ = 4 * KEPT_OUTPUT  # more than is kept, so that no credential is cut in two before it is masked


@dataclass(frozen=True)
class Bench:
    """What the trials of one run share. `run` is called from several threads."""

    plan: Plan
    settings: Settings
    purse: Purse
    halt: threading.Event = field(default_factory=threading.Event)
    outdated: threading.Event = field(default_factory=threading.Event)  # the setup is no longer the plan's

    def run(self, case: Case, number: int) -> Trial:
        """Run a trial that the purse has admitted, and store it."""
        results, template = self.plan.results, self.plan.templates[case.name]
        with speaking(self.settings.language):
            sessions = results.prepare(case.name, number)
            with scratch_beside(self.plan.harness.scratch) as scratch:
                workspace = shutil.copytree(template, copy_path(Path(scratch), results.root, case), symlinks=True)
                ending, diagnosis = self._play(case, number, workspace, sessions)
            self.purse.settle((case.name, number), Spend.of(diagnosis))
            return results.save(case.name, number, ending, diagnosis, self.settings.currency)

    def _play(self, case: Case, number: int, workspace: Path, sessions: Path) -> tuple[Ending, list[Summary]]:
        if case.setup and (done := self._shell(case, case.setup, workspace)).exit_code != 0:
            reason = say("the set-up command ") + _how_it_ended(done) + _last_words(done)
            return self._stopped() if done.ending == "stopped" else Ending("broken", reason, done.output), []
        for _ in range(_MOST_STARTS):
            done = self._agent(case, number, workspace, sessions)
            diagnosis = diagnose(sessions, self.settings)
            if diagnosis or _HALF_WRITTEN_PROFILE not in done.output:
                break
        self.purse.settle((case.name, number), Spend.of(diagnosis))
        if self.plan.harness.fingerprint() != self.plan.home:
            self.outdated.set()
            return Ending("stopped", say("the setup changed meanwhile")), diagnosis
        return self._agent_ending(case, done, diagnosis) or self._check(case, workspace, diagnosis), diagnosis

    def _shell(self, case: Case, command: str, workspace: Path) -> Finished:
        limit, stop = case.time_cap, self.halt.is_set
        return run_command(command, workspace, timeout=limit, env=environment(workspace), should_stop=stop, keep=_READ)

    def _agent(self, case: Case, number: int, workspace: Path, sessions: Path) -> Finished:
        meter = Meter(sessions, self.settings)

        def should_stop() -> bool:
            spent, unlogged, is_done = meter.read()
            self.purse.update((case.name, number), spent, unlogged)
            # Work that is finished and paid for is not thrown away for the budget's sake.
            return spent.tokens > case.token_cap or (self.purse.exhausted and not is_done) or self.halt.is_set()

        with tempfile.TemporaryFile() as task:
            task.write(case.task.encode())
            task.seek(0)
            return run_command(
                self.plan.harness.command(sessions, workspace.parent),
                workspace,
                timeout=case.time_cap,
                env=environment(workspace),
                should_stop=should_stop,
                stdin=task,
                keep=_READ,
            )

    def _agent_ending(self, case: Case, done: Finished, diagnosis: list[Summary]) -> Ending | None:
        """How the trial ends without its check, if it does."""
        tokens = Spend.of(diagnosis).tokens
        if tokens > case.token_cap:
            cap = compact(case.token_cap)
            return Ending("failed", say("over the limit of {cap} tokens", cap=cap), done.output)
        if done.ending == "stopped":
            return self._stopped()
        if done.ending == "timeout":
            cap = duration(case.time_cap * 1000)
            if not tokens or any(s["open_turn"] and s["open_turn"]["waiting_for"] == "retry" for s in diagnosis):
                return Ending("broken", say("the model did not answer in {cap}", cap=cap), done.output)
            return Ending("failed", say("over the limit of {cap}", cap=cap), done.output)
        if done.exit_code != 0 and (errors := list(_MODEL_ERROR.finditer(done.output))):
            outcome: TrialStatus = "failed" if errors[-1][1] in _AGENTS_OWN_ERRORS else "broken"
            return Ending(outcome, excerpt(errors[-1][0], 300), done.output)
        # DSH also exits 1 when the model runs out of output tokens, which is the agent's doing and may yet pass.
        finished = [s for s in diagnosis if s["steps"] and not s["subagent"] and not s["open_turn"]]
        if not finished or done.exit_code not in (0, 1):
            reason = say("DSH {how_it_ended} with no finished session", how_it_ended=_how_it_ended(done))
            return Ending("broken", reason + _last_words(done), done.output)
        return None

    def _check(self, case: Case, workspace: Path, diagnosis: list[Summary]) -> Ending:
        done = self._shell(case, case.check, workspace)
        if done.ending == "stopped":
            return self._stopped()
        # A missing `./script` is the agent's failure.
        if done.ending == "unstartable" or any(Path(name).name == name for name in missing_programs(case.check, done)):
            reason = say("the check could not run: ") + excerpt(done.output, 200)
            return Ending("broken", reason, done.output)
        if done.exit_code != 0:
            return Ending("failed", say("the check ") + _how_it_ended(done), done.output)
        if case.min_score is not None and (score := family_score(diagnosis)) < case.min_score:
            return Ending("failed", say("score {score} is below {min_score}", score=score, min_score=case.min_score))
        return Ending("passed", "", done.output)

    def _stopped(self) -> Ending:
        reason = say("interrupted") if self.halt.is_set() else say("the budget ran out")
        return Ending("stopped", reason)


def _how_it_ended(done: Finished) -> str:
    if done.ending == "timeout":
        return say("ran out of time")
    if done.ending == "unstartable":
        return say("could not start")
    return say("exited {exit_code}", exit_code=done.exit_code)


def _last_words(done: Finished) -> str:
    line = excerpt(mask(done.output).strip().rpartition("\n")[2], 160)
    return f": {line}" if line else ""
