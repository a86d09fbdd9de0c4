"""What `verdict run` says before, during and after its trials."""

from collections import Counter
from collections.abc import Iterator

from dsh_health.base.language import counted, say
from dsh_health.base.numbers import compact
from dsh_health.compare.changes import describe
from dsh_health.compare.runs import family_score
from dsh_health.verdict.trials.budget import Budget, Spend
from dsh_health.verdict.trials.plan import Plan
from dsh_health.verdict.trials.runner import Progress, RunResult
from dsh_health.verdict.trials.store import Trial
from dsh_health.views.phrases import listed


def plan_lines(plan: Plan, cases: int, budget: Budget | None, currency: str) -> Iterator[str]:
    label, pending = plan.results.label, len(plan.pending)
    if plan.changes:
        changes = listed([describe(change) for change in plan.changes])
        yield say(
            f"The setup has changed since {label} was run: {changes}.",
            f"自上次运行 {label} 以来配置已变化：{changes}。",
        )
    if plan.afresh:
        spare = plan.results.spare_label()
        yield say(
            f"Starting afresh. The earlier results will be kept as {spare}.", f"将重新开始。已有结果会另存为 {spare}。"
        )
    if not pending:
        yield say(
            f"{label} is complete. Raise --repeat for more trials, or use --restart.",
            f"{label} 已完成。可调大 --repeat 追加试验，或使用 --restart。",
        )
        return
    if kept := len(plan.kept):
        yield say(f"Resuming: {counted(kept, 'trial')} done already.", f"继续运行：已完成 {kept} 次试验。")
    model = plan.setup["agent"].get("model", "?")
    yield say(
        f"{label}: {counted(pending, 'trial')} of {counted(cases, 'case')} on {model}.",
        f"{label}：{cases} 个用例，共 {pending} 次试验，模型 {model}。",
    )
    basis = (
        say("a rough guess, as some cases have never run", "粗略估计，有用例从未运行过")
        if plan.untried
        else say("from earlier trials", "依据以往试验")
    )
    estimate, most = plan.estimate.describe(currency), compact(plan.most_tokens)
    yield say(
        f"Estimate: {estimate}, {basis}. The caps allow {most} tokens.",
        f"估算：{estimate}，{basis}。上限合计 {most} token。",
    )
    if not plan.priced:
        yield say(f"No price is known for {model}.", f"{model} 的价格未知。")
    if budget:
        short = say(" It may not cover every trial.", "可能不够完成全部试验。") * (budget.share(plan.estimate) > 1)
        yield say(f"Budget: {budget.describe()}.{short}", f"预算：{budget.describe()}。{short}")


def trial_line(trial: Trial) -> str:
    outcome = trial["outcome"]
    word = say(outcome, {"passed": "通过", "failed": "失败", "broken": "无法运行", "stopped": "已停止"}[outcome])
    parts = [f"{trial['case']} #{trial['number']} {word}" + (f": {trial['reason']}" if trial["reason"] else "")]
    if trial["tokens"]:
        parts += [say("score ", "得分 ") + str(family_score(trial["diagnosis"]))]
        parts += [Spend(trial["tokens"], trial["cost"]).describe(trial["currency"])]
    return " · ".join(parts)


def status_line(progress: Progress, planned: int, currency: str) -> str:
    done, running, spent = progress.done, progress.running, progress.spent.describe(currency)
    return say(
        f"{done}/{planned} done, {running} running, spent {spent}",
        f"已完成 {done}/{planned}，进行中 {running}，已花费 {spent}",
    )


def interrupted_line(spent: Spend, currency: str) -> str:
    amount = spent.describe(currency)
    return say(
        f"Spent {amount}. Finished trials are kept, and the same command resumes.",
        f"花费 {amount}。已完成的试验已保存，再次运行同一命令即可继续。",
    )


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
            "budget": say("the budget covers no more trials", "预算不够再做试验"),
            "outage": say("trial after trial is broken", "试验接连无法运行"),
            "setup-changed": say(
                "the setup in DSH's home changed during the run", "运行期间 DSH 主目录中的配置发生了变化"
            ),
        }
        yield say(f"Stopped: {reasons[result.stop]}.", f"已停止：{reasons[result.stop]}。")
    tally = counts(plan, result)
    if tally["broken"] or tally["unfinished"]:
        yield say(
            "The same command runs the broken and unfinished trials.",
            "再次运行同一命令，可补做无法运行和未完成的试验。",
        )
    folder, spent = plan.results.folder.relative_to(plan.results.root).as_posix(), result.spent.describe(currency)
    yield say(f"Spent {spent}. Results and logs are in {folder}.", f"花费 {spent}。结果和日志在 {folder}。")
    yield " ".join(f"{name}={number}" for name, number in tally.items())
