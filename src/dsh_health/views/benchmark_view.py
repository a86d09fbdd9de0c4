"""A benchmark's results for reading, and as test cases."""

from collections.abc import Callable, Sequence

from dsh_health.base.language import say
from dsh_health.base.numbers import compact, duration, percent
from dsh_health.compare.benchmark import Benchmark, CaseTally, Outcomes, RunResult, Trait
from dsh_health.compare.runs import Run
from dsh_health.formats.document import Block, Cell, Column, Paragraph, Span, Table, Text
from dsh_health.formats.junit import Case
from dsh_health.queries.totals import tree_total
from dsh_health.views import phrases, spending
from dsh_health.views.cost_phrases import marked
from dsh_health.views.next_steps import Commands

_MOST_TRAITS = 6


def benchmark_sections(benchmark: Benchmark, currency: str, commands: Commands, limit: int | None) -> list[list[Block]]:
    """The headline, the cases, and the failed runs beside the passed ones."""
    outcomes = benchmark.outcomes
    notes = [Span(note, "yellow") for note in outcomes["notes"]]
    sections: list[list[Block]] = [
        [Paragraph([_pass_rate(outcomes), *_spending(benchmark, currency), *notes])],
        phrases.section(say("Cases"), _cases(outcomes, limit)),
        phrases.section(say("Failed runs beside passed ones"), _contrast(outcomes) + _example(benchmark, commands)),
    ]
    return list(filter(None, sections))


def _pass_rate(outcomes: Outcomes) -> Text:
    if outcomes["interval"] is None:
        return Span(say("No run has a grade."), "bold")
    passed, runs = outcomes["passed"], outcomes["runs"]
    low, high = (percent(bound, 1) for bound in outcomes["interval"])
    rate = say("Passed {passed:,} of {runs:run(s)}: {rate}", passed=passed, runs=runs, rate=percent(passed, runs))
    return [Span(rate, "bold"), say(" (95% interval {low} to {high}).", low=low, high=high)]


def _spending(benchmark: Benchmark, currency: str) -> list[Text]:
    outcomes, sessions = benchmark.outcomes, benchmark.graded_sessions
    lines = []
    if outcomes["cost_per_pass"]:
        _, total = spending.of_sessions(sessions, currency, lacks_logs=outcomes["missing"] > 0)
        each = marked(outcomes["cost_per_pass"], of=tree_total(sessions, currency)) + "+" * total.endswith("+")
        lines.append(say("A pass cost {each}, of {total} in all.", each=each, total=total))
    if share := outcomes["failed_cost_share"]:
        lines.append(say("Failed runs took {share} of the cost.", share=percent(share, 1)))
    elif share := outcomes["failed_token_share"]:
        lines.append(say("Failed runs took {share} of the tokens.", share=percent(share, 1)))
    return [" ".join(lines)] if lines else []


def _cases(outcomes: Outcomes, limit: int | None) -> list[Block]:
    cases, never, flaky = outcomes["cases"], len(outcomes["never_solved"]), len(outcomes["flaky"])
    if not cases:
        return []
    counts = say(
        "{cases:case(s)}: {never:,} never solved, {flaky:,} flaky, {always:,} always solved.",
        cases=len(cases),
        never=never,
        flaky=flaky,
        always=len(cases) - never - flaky,
    )
    columns = [Column(say("Case"), shrink_to=24), Column(say("Passed"), right=True), Column(say("Result"))]
    rows: list[list[Cell]] = [
        [case["case"], f"{case['passed']:,}/{case['runs']:,}", _standing(case), f"{case['missing'] or ''}"]
        for case in _shown(cases, never, flaky, limit)
    ]
    table = phrases.without_blank_columns([*columns, Column(say("No log"), right=True)], rows)
    return [Paragraph([counts]), table, *phrases.left_out(len(cases) - len(rows))]


def _shown(cases: list[CaseTally], never: int, flaky: int, limit: int | None) -> list[CaseTally]:
    """Those never solved come first, but leave the flaky ones up to half of the room."""
    room = never if limit is None else limit - min(flaky, limit // 2)
    return [*cases[: min(never, room)], *cases[never:]][:limit]


def _standing(case: CaseTally) -> Span:
    if not case["passed"]:
        return Span(say("never solved"), "red")
    return Span(say("flaky"), "yellow") if case["passed"] < case["runs"] else Span(say("always solved"), "green")


def _contrast(outcomes: Outcomes) -> list[Block]:
    passed = outcomes["passed"]
    if not (failed := outcomes["runs"] - passed):
        return []
    logged = failed - outcomes["missing"]
    endings = [trait | {"name": ending_name(trait["name"])} for trait in outcomes["endings"]]
    # An error of one run says nothing about the others.
    errors = [
        error
        for error in outcomes["errors"]
        if error["failed"] >= min(2, logged) and error["failed"] * max(1, passed) > error["passed"] * logged
    ]
    tables = [
        _trait_table(say("How they ended"), endings, failed, passed),
        _trait_table(say("Findings"), outcomes["findings"], logged, passed),
        _trait_table(say("Errors commoner in failed runs"), errors, logged, passed),
    ]
    blocks = [block for table in tables for block in table]
    caution = say("What goes with failure need not cause it: harder cases also run longer and meet more errors.")
    return [*blocks, _length_table(outcomes), Paragraph([Span(caution, "dim")])] if logged else blocks


def _columns(title: str) -> list[Column]:
    return [Column(title, shrink_to=24), Column(say("Failed"), right=True), Column(say("Passed"), right=True)]


def _trait_table(title: str, traits: Sequence[Trait], failed: int, passed: int) -> list[Block]:
    def share(count: int, runs: int) -> str:
        return f"{count:,}/{runs:,} " + f"({percent(count, runs)})".rjust(5) if runs else "-"

    rows = [[t["name"], share(t["failed"], failed), share(t["passed"], passed)] for t in traits[:_MOST_TRAITS]]
    return [Table(_columns(title), rows), *phrases.left_out(len(traits) - len(rows))] if rows else []


def length_names() -> dict[str, tuple[str, Callable[[float], str]]]:
    """Each one's title, and how to write it."""
    return {
        "steps": (say("Steps"), compact),
        "tool_calls": (say("Calls"), compact),
        "output_tokens": (say("Output tokens"), compact),
        "tokens": (say("Tokens"), compact),
        "active_ms": (say("Time"), duration),
    }


def _length_table(outcomes: Outcomes) -> Table:
    rows = [
        [title, *("-" if value is None else write(value) for value in (length["failed"], length["passed"]))]
        for length in outcomes["lengths"]
        for title, write in [length_names()[length["name"]]]
    ]
    return Table(_columns(say("Median length")), rows)


def ending_name(ending: str) -> str:
    names = {
        "completed": say("the agent finished"),
        "cut-off": say("cut off in a turn"),
        "interrupted": say("DSH died in a turn"),
        "aborted": say("cancelled"),
        "error": say("a request failed for good"),
        "max-tokens": say("at the output limit"),
        "blocked": say("blocked by a hook or policy"),
        "no-turn": say("no turn began"),
        "no-log": say("no log"),
    }
    return names.get(ending, ending)


def _example(benchmark: Benchmark, commands: Commands) -> list[Block]:
    """A flaky case has a passed run to hold a failed one against."""
    tops = {(run.case, run.passed): run.sessions[0] for run in benchmark.runs if run.sessions}
    for case in benchmark.outcomes["flaky"]:
        if (case, False) in tops and all(tops[case, passed]["store"] == "file" for passed in (True, False)):
            advice = say("Next, see where a passed and a failed run of `{case}` part ways:", case=case)
            return [Paragraph([advice, commands.compare(tops[case, True], tops[case, False])])]
    return []


def benchmark_cases(benchmark: Benchmark) -> list[Case]:
    """For JUnit: each run, under its case."""
    return list(map(_case, benchmark.runs, benchmark.outcomes["results"]))


def _case(run: Run, result: RunResult) -> Case:
    return Case(
        name=result["reported_as"],
        classname=result["case"],
        outcome="skipped" if run.passed is None else "passed" if run.passed else "failure",
        message=phrases.dotted(ending_name(result["ending"]), ", ".join(phrases.alarm_kinds(*run.sessions))),
        details=result["path"] or "",
        seconds=max((session["active_ms"] for session in run.sessions), default=0) / 1000,
    )
