import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from dsh_health.base.configuration import load_settings
from dsh_health.base.errors import HealthError
from dsh_health.base.language import current_language, say
from dsh_health.base.settings import Settings
from dsh_health.cli.output import Output, output_options
from dsh_health.cli.plumbing import UserPath, emit, examples, note
from dsh_health.formats.document import Verbatim
from dsh_health.formats.safe import terminal
from dsh_health.verdict import Verdict
from dsh_health.verdict.approval import approve, is_approved
from dsh_health.verdict.processes import exiting_on_termination
from dsh_health.verdict.trials import wording
from dsh_health.verdict.trials.budget import Budget, Spend, parse_budget
from dsh_health.verdict.trials.cases import Case, load_cases, no_cases
from dsh_health.verdict.trials.harness import Harness, NoDshError
from dsh_health.verdict.trials.plan import Plan, make_plan
from dsh_health.verdict.trials.reaper import reaped_scratch
from dsh_health.verdict.trials.runner import Progress, RunResult, run_trials
from dsh_health.verdict.trials.store import Results, is_judged
from dsh_health.verdict.trials.workspace import Templates

_ERASE_LINE = "\r\x1b[K"


@output_options("text", "json")
@click.command(
    "run",
    help=say(
        "Run every case through your DSH, in throwaway copies, and keep the results under LABEL. This "
        "costs money: it shows an estimate and starts only after a yes or with --budget. Run it again to "
        "resume."
    ),
    epilog=examples(
        "verdict run before --setup-from main",
        "verdict run after --repeat 10 --jobs 4 --budget 2.50",
    ),
)
@click.argument("label")
@click.option(
    "--repeat",
    type=click.IntRange(1, 1000),
    default=5,
    metavar="N",
    help=say("Trials of each case.  [default: 5]"),
)
@click.option(
    "--jobs",
    type=click.IntRange(1, 64),
    default=1,
    metavar="J",
    help=say("Trials at a time.  [default: 1]"),
)
@click.option(
    "--budget",
    metavar="AMOUNT",
    help=say("Start without asking, and stop at this much money (2.50, 15CNY) or so many tokens (5M)."),
)
@click.option("--yes", "-y", is_flag=True, help=say("Start without asking and with no budget."))
@click.option(
    "--case",
    "names",
    multiple=True,
    metavar="NAME",
    help=say("Only this case; may be repeated."),
)
@click.option(
    "--setup-from",
    metavar="GITREF",
    help=say("Use the instructions and skills of this commit."),
)
@click.option(
    "--patch",
    "patches",
    type=UserPath(),
    multiple=True,
    help=say("A DSH patch to try, such as another model; may be repeated."),
)
@click.option(
    "--profile",
    metavar="NAME",
    help=say("A headless DSH profile, as it is.  [default: headless, with the settings of DSH's web UI]"),
)
@click.option(
    "--dsh",
    default="dsh",
    metavar="PATH",
    help=say("DSH's executable.  [default: dsh]"),
)
@click.option(
    "--approve",
    "approving",
    is_flag=True,
    help=say("Approve the cases' set-up and check commands without asking."),
)
@click.option("--restart", is_flag=True, help=say("Set earlier results aside; do not resume."))
def command(
    label: str,
    repeat: int,
    jobs: int,
    budget: str | None,
    yes: bool,
    names: tuple[str, ...],
    setup_from: str | None,
    patches: tuple[Path, ...],
    profile: str | None,
    dsh: str,
    approving: bool,
    restart: bool,
    output: Output,
) -> int:
    verdict = Verdict()
    results, cases = Results(verdict.root, label), load_cases(verdict.root, names)
    if not cases:
        raise HealthError(no_cases())
    if missing := next((patch for patch in patches if not patch.is_file()), None):
        raise HealthError(say("--patch {missing}: no such file", missing=missing))
    settings = load_settings(language=current_language())
    limit = None if budget is None else parse_budget(budget, settings.currency)
    if limit and limit.currency:
        settings = load_settings(language=current_language(), currency=limit.currency)
    tell: Callable[[str], None] = _print_line if output.is_document and not output.file else note
    with exiting_on_termination(), results.claimed(), reaped_scratch() as scratch:
        templates = Templates(verdict.root, scratch, setup_from)
        try:
            harness = Harness(dsh, profile, patches, scratch)
        except NoDshError as error:
            results.save_unstarted((case.name for case in cases), repeat, str(error), settings.currency)
            raise HealthError(say("every trial is broken: {error}", error=error)) from None
        plan = make_plan(results, cases, repeat, harness, templates, settings, restart=restart)
        for line in wording.plan_lines(plan, len(cases), limit, settings.currency):
            tell(line)
        outcome = RunResult([], Spend(), None)
        if plan.pending:
            _require_price(plan, limit)
            _require_approval(verdict.root, cases, approving)
            if not (yes or limit or _confirmed(say("Start?"))):
                raise HealthError(say("nothing was run. Answer yes, or pass --budget"))
            # Guards look at the working tree, which says nothing about another commit's setup.
            guards = None if setup_from or not verdict.recall() else verdict.preview(label)
            results.begin(plan.setup, guards, afresh=plan.afresh)
            outcome = _run(plan, settings, jobs, limit, tell)
    trials = [*plan.kept, *outcome.trials]
    closing = list(wording.closing_lines(plan, outcome, settings.currency))
    for line in closing if tell is note else ():
        note(line)
    record = {
        "label": label,
        "counts": wording.counts(plan, outcome),
        "spent": {"tokens": round(outcome.spent.tokens), "cost": outcome.spent.cost, "currency": settings.currency},
        "stop": outcome.stop,
        "trials": [{key: value for key, value in trial.items() if key != "diagnosis"} for trial in trials],
    }
    output.write(data=lambda: record, document=lambda: [Verbatim(closing)])
    return 0 if any(map(is_judged, trials)) and outcome.stop in (None, "budget") else 2


def _print_line(line: str) -> None:
    emit(terminal(line))


def _require_price(plan: Plan, budget: Budget | None) -> None:
    if budget and budget.currency and not plan.priced:
        model = plan.harness.model or "?"
        raise HealthError(
            say(
                "the model {model} has no price, so money cannot be counted. Give the budget in tokens, "
                "such as 5M, or put its price in dsh-health.toml",
                model=model,
            )
        )


def _require_approval(root: Path, cases: Sequence[Case], approving: bool) -> None:
    waiting = {shell: case.name for case in cases for shell in case.commands if not is_approved(root, shell)}
    if waiting:
        note(say("These commands would run as you, outside DSH's sandbox:"))
        for shell, name in waiting.items():
            note(f"  {name}: " + shell.replace("\n", "\n    "))
        # A piped "y" is meant for the spending, and its sender has not read the commands.
        if not (approving or (sys.stdin.isatty() and _confirmed(say("Approve them?")))):
            raise HealthError(say("nothing was run: these commands are not approved. Read them, then pass --approve"))
    for shell in waiting:
        approve(root, shell)


def _confirmed(question: str) -> bool:
    """An end of input is a no."""
    click.echo(f"{question} [y/N] ", nl=False, err=True)
    answer = sys.stdin.readline()
    if not (answer and sys.stdin.isatty()):
        click.echo(err=True)
    return answer.strip().lower() in ("y", "yes", "是")


def _run(plan: Plan, settings: Settings, jobs: int, budget: Budget | None, tell: Callable[[str], None]) -> RunResult:
    spent = Spend()

    def status(text: str) -> None:
        if sys.stderr.isatty():
            click.echo(_ERASE_LINE + text, nl=False, err=True)

    def report(progress: Progress) -> None:
        nonlocal spent
        spent = progress.spent
        for number, trial in enumerate(progress.finished, progress.done - len(progress.finished) + 1):
            status("")
            tell(f"[{number}/{len(plan.pending)}] {wording.trial_line(trial)}")
        status(wording.status_line(progress, len(plan.pending), settings.currency))

    try:
        return run_trials(plan, settings, jobs=jobs, budget=budget, report=report)
    except KeyboardInterrupt:
        status("")
        note(wording.interrupted_line(spent, settings.currency))
        raise
    finally:
        status("")
