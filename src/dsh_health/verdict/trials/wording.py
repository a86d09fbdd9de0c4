"""What `verdict run` says before, during and after its trials."""

from collections import Counter
from collections.abc import Iterator

from dsh_health.base.language import say
from dsh_health.base.masking import MASK
from dsh_health.base.numbers import compact
from dsh_health.compare.changes import describe
from dsh_health.compare.runs import family_score
from dsh_health.verdict.status import tally
from dsh_health.verdict.trials.budget import Budget, Spend
from dsh_health.verdict.trials.plan import Plan
from dsh_health.verdict.trials.runner import Progress, RunResult
from dsh_health.verdict.trials.store import Trial
from dsh_health.views.phrases import listed


def plan_lines(plan: Plan, cases: int, budget: Budget | None, currency: str) -> Iterator[str]:
    label, pending = plan.results.label, len(plan.pending)
    if plan.changes:
        changes = listed([describe(change) for change in plan.changes])
        yield say("The setup has changed since {label} was run: {changes}.", label=label, changes=changes)
    if plan.afresh:
        spare = plan.results.spare_label()
        yield say("Starting afresh. The earlier results will be kept as {spare}.", spare=spare)
    if not pending:
        yield say("{label} is complete. Raise --repeat for more trials, or use --restart.", label=label)
        return
    if kept := len(plan.kept):
        yield say("Resuming: {kept:trial(s)} done already.", kept=kept)
    model = plan.setup["agent"].get("model", "?")
    yield say(
        "{label}: {pending:trial(s)} of {cases:case(s)} on {model}.",
        label=label,
        pending=pending,
        cases=cases,
        model=model,
    )
    if profile := plan.harness.settings_from:
        yield say("The settings are those of DSH's {profile} profile, without its installed plugins.", profile=profile)
    if masked := sorted({case.name for case, _ in plan.pending if case.session and MASK in case.task}):
        yield say("The agent will get *** in place of a credential in these tasks: {cases}.", cases=listed(masked))
    basis = say("a rough guess, as some cases have never run") if plan.untried else say("from earlier trials")
    estimate, most = plan.estimate.describe(currency), compact(plan.most_tokens)
    yield say("Estimate: {estimate}, {basis}. The caps allow {most} tokens.", estimate=estimate, basis=basis, most=most)
    if not plan.priced:
        yield say("No price is known for {model}.", model=model)
    if budget:
        short = say(" It may not cover every trial.") * (budget.share(plan.estimate) > 1)
        yield say("Budget: {amount}.", amount=budget.describe()) + short


def trial_line(trial: Trial) -> str:
    word = say(trial["outcome"])
    parts = [f"{trial['case']} #{trial['number']} {word}" + (f": {trial['reason']}" if trial["reason"] else "")]
    if trial["tokens"]:
        parts += [say("score ") + str(family_score(trial["diagnosis"]))]
        parts += [Spend.of(trial["diagnosis"]).describe(trial["currency"])]
    return " · ".join(parts)


def status_line(progress: Progress, planned: int, currency: str) -> str:
    done, running, spent = progress.done, progress.running, progress.spent.describe(currency)
    return say(
        "{done}/{planned} done, {running} running, spent {spent}",
        done=done,
        planned=planned,
        running=running,
        spent=spent,
    )


def interrupted_line(spent: Spend, currency: str) -> str:
    amount = spent.describe(currency)
    return say("Spent {amount}. Finished trials are kept, and the same command resumes.", amount=amount)


def counts(plan: Plan, result: RunResult) -> dict[str, int]:
    outcomes = Counter(trial["outcome"] for trial in (*plan.kept, *result.trials))
    unfinished = len(plan.pending) - len(result.trials) + outcomes["stopped"]
    return {
        "passed": outcomes["passed"],
        "failed": outcomes["failed"],
        "broken": outcomes["broken"],
        "unfinished": unfinished,
    }


def closing_lines(plan: Plan, result: RunResult, currency: str) -> Iterator[str]:
    if result.stop:
        reasons = {
            "budget": say("the budget covers no more trials"),
            "outage": say("trial after trial is broken"),
            "setup-changed": say("the setup in DSH's home changed during the run"),
        }
        yield say("Stopped: {reasons}.", reasons=reasons[result.stop])
    numbers = counts(plan, result)
    if numbers["broken"] or numbers["unfinished"]:
        yield say("The same command runs the broken and unfinished trials.")
    folder, spent = plan.results.folder.relative_to(plan.results.root).as_posix(), result.spent.describe(currency)
    yield say("Spent {spent}. Results and logs are in {folder}.", spent=spent, folder=folder)
    yield tally(**numbers)
