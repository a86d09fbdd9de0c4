"""A comparison in words: the document for a terminal or a pull request, and phrases for the other formats."""

from collections.abc import Callable
from math import ceil

from dsh_health.base.language import say, say_as
from dsh_health.base.numbers import compact, duration, percent
from dsh_health.compare.changes import describe
from dsh_health.compare.result import SIDES, CaseResult, Comparison, Direction, Guards, Measure, Needed, Side, Verdict
from dsh_health.formats.document import Block, Cell, Column, Heading, Item, Paragraph, Span, Style, Table
from dsh_health.views.cost_phrases import amount_text

_SHOWN = 20
_VERDICT_STYLES: dict[Verdict, Style] = {"improved": "green", "regressed": "red", "mixed": "yellow"}
_DIRECTION_STYLES: dict[Direction, Style] = {"better": "green", "worse": "red", "minor": "plain", "unclear": "dim"}


def comparison_view(comparison: Comparison, *, with_tally: bool = True) -> list[Block]:
    """The tally of the guards is a line for scripts."""
    blocks: list[Block] = [Heading(title(comparison))]
    if sides := side_lines(comparison):
        blocks.append(Paragraph(sides))
    blocks += [Heading(say("Setup"), 3), Paragraph(_at_most(setup_lines(comparison)))]
    if guards := comparison["guards"]:
        blocks += [
            Heading(say("Guards"), 3),
            Paragraph([[label, " ", text] for label, text in guard_lines(guards)[: None if with_tally else -1]]),
            Paragraph([Span(snapshot_line(comparison), "dim")]),
        ]
    if rules := rule_lines(comparison):
        blocks += [Heading(say("Rules in the trials"), 3), Paragraph([[label, " ", text] for label, text in rules])]
    if measures := comparison["measures"]:
        columns = [Column(name, right=0 < at < 5) for at, name in enumerate(measure_titles(comparison))]
        rows = [measure_row(measure, comparison) for measure in measures]
        blocks += [Heading(say("Measures"), 3), Table(columns, rows)]
        blocks.append(Paragraph([Span(line, "dim") for line in method_lines(comparison)]))
    if flipped := flipped_cases(comparison):
        blocks.append(Heading(say("Cases that flipped"), 3))
        blocks += [Item(flip_label(case), [f"{case['case']}: {tallies(case)}"]) for case in flipped[:_SHOWN]]
        blocks += [Item("…", [_more(len(flipped) - _SHOWN)])] * (len(flipped) > _SHOWN)
    if comparison["notes"]:
        blocks += [Heading(say("Notes"), 3), Paragraph(comparison["notes"])]
    return [*blocks, Paragraph([*scope_lines(comparison), [say("Verdict: "), verdict_label(comparison)]])]


def _at_most(lines: list[str]) -> list[str]:
    return lines if len(lines) <= _SHOWN else [*lines[:_SHOWN], _more(len(lines) - _SHOWN)]


def _more(number: int) -> str:
    return say("and {number:,} more, listed in JSON and HTML", number=number)


def title(comparison: Comparison) -> str:
    return f"{comparison['before']['label']} → {comparison['after']['label']}"


def verdict_label(comparison: Comparison) -> Span:
    verdict = comparison["verdict"]
    words = {
        "improved": say("improved"),
        "regressed": say("regressed"),
        "mixed": say("mixed"),
        "no-clear-difference": say("no clear difference"),
        "not-enough-data": say("not enough data"),
    }
    return Span(words[verdict], _VERDICT_STYLES.get(verdict, "bold"))


def _runs(comparison: Comparison, number: int) -> str:
    if comparison["design"] == "trials":
        return say("{number:trial(s)}", number=number)
    return say("{number:session(s)}", number=number)


def _cost(amount: float | None, comparison: Comparison) -> str:
    return amount_text(amount, comparison["currency"], estimated=comparison["cost_estimated"])


def side_lines(comparison: Comparison) -> list[str]:
    def line(side: Side) -> str:
        parts = [_runs(comparison, side["runs"])]
        if side["runs"]:
            tokens, cost = compact(side["tokens"]), _cost(side["cost"], comparison)
            parts.append(say("{tokens} tokens, cost {cost}", tokens=tokens, cost=cost))
        if side["broken"]:
            parts.append(say("{broken:,} broken and left out", broken=side["broken"]))
        return f"{side['label']}: " + say_as("between clauses", ", ").join(parts)

    return [] if comparison["design"] == "guards" else [line(comparison["before"]), line(comparison["after"])]


def setup_lines(comparison: Comparison) -> list[str]:
    changes = comparison["setup_changes"]
    if changes is None:
        return [say("Not recorded for both sides.")]
    return [describe(change) for change in changes] or [say("Nothing changed.")]


def guard_lines(guards: Guards) -> list[tuple[Span, str]]:
    def named(rule: str) -> str:
        return f"{rule} {guards['texts'].get(rule, '')}".strip()

    lines = [(Span(say("improved"), "green"), named(rule)) for rule in guards["improved"]]
    lines += [(Span(say("regressed"), "red"), named(rule)) for rule in guards["regressed"]]
    for rule, _, change in (sentence.partition(":") for sentence in guards["guardChanges"]):
        lines.append((Span(say("not judged"), "yellow"), f"{named(rule)}:{change}"))
    return [*lines, (Span(f"improved={len(guards['improved'])} regressed={len(guards['regressed'])}", "dim"), "")]


def snapshot_line(comparison: Comparison) -> str:
    before, after = ((comparison[side]["snapshot_at"] or "?")[:16].replace("T", " ") for side in SIDES)
    return say("The snapshots were taken at {before} and {after} UTC.", before=before, after=after)


def rule_lines(comparison: Comparison) -> list[tuple[Span, str]]:
    lines = []
    for rule in comparison["rules"]:
        before, after = (f"{rule[side]['violated']}/{rule[side]['runs']}" for side in SIDES)
        label = _direction_label(rule["direction"])
        if rule["direction"] == "unclear":
            label = Span(say("violated"), "yellow") if rule["after"]["violated"] else Span(say("not violated"), "dim")
        counts = say("violated in {before} → {after}", before=before, after=after)
        lines.append((label, f"{rule['id']} {rule['text']}: {counts}"))
    return lines


def _direction_label(direction: Direction) -> Span:
    words = {"better": say("better"), "worse": say("worse"), "minor": say("minor"), "unclear": say("unclear")}
    return Span(words[direction], _DIRECTION_STYLES[direction])


def measure_titles(comparison: Comparison) -> list[str]:
    interval = say("{confidence:.0%} interval", confidence=comparison["confidence"])
    return [say("Measure"), say("Before"), say("After"), say("Change"), interval, ""]


def measure_row(measure: Measure, comparison: Comparison) -> list[Cell]:
    name, direction = measure["name"], measure["direction"]
    titles = {
        "pass_rate": say("pass rate"),
        "score": say("score"),
        "loops": say("loops"),
        "tokens": say("tokens"),
        "cost": say("cost"),
        "time": say("time"),
    }
    writers: dict[str, Callable[[float], str]] = {
        "score": "{:.1f}".format,
        "tokens": compact,
        "cost": lambda amount: _cost(amount, comparison),
        "time": lambda seconds: duration(seconds * 1000),
    }
    write = writers.get(name, lambda share: percent(share, 1))
    low, high = measure["low"], measure["high"]
    if low is None or high is None:
        interval = say("too few runs")
    else:
        interval = _change(measure, low) + say(" to ") + _change(measure, high)
    unit = "" if name in writers else say(" pts")
    return [
        titles[name],
        write(measure["before"]),
        write(measure["after"]),
        _change(measure, measure["change"]) + unit,
        interval,
        _direction_label(direction),
    ]


def _change(measure: Measure, value: float) -> str:
    if measure["scale"] == "ratio":
        return f"×{value:,.1f}" if value >= 3 else f"{_signed(100 * (value - 1))}%"
    return _signed(value if measure["name"] == "score" else 100 * value)


def _signed(number: float) -> str:
    return "0" if abs(number) < 0.05 else f"{number:+.1f}" if abs(number) < 9.95 else f"{number:+.0f}"


def method_lines(comparison: Comparison) -> list[str]:
    line = say("Loops is the share of runs with a loop. Tokens, cost and time are geometric means per run.")
    if at := comparison["tariff_at"]:
        line += say(" Both sides are priced off-peak at the tariff of {at}.", at=at[:10])
    minor = say("A minor change is clear, but too small to decide the verdict.")
    return [line, *[minor] * any(measure["direction"] == "minor" for measure in comparison["measures"])]


def flipped_cases(comparison: Comparison) -> list[CaseResult]:
    return sorted((case for case in comparison["cases"] if case["flipped"]), key=lambda c: c["flipped"] == "fixed")


def flip_label(case: CaseResult) -> Span:
    labels = {
        "fixed": Span(say("now passes"), "green"),
        "regressed": Span(say("now fails"), "red"),
    }
    return labels.get(case["flipped"] or "", Span(""))


def tallies(case: CaseResult) -> str:
    return " → ".join(f"{tally['passed']}/{tally['runs']}" for tally in (case["before"], case["after"]))


def scope_lines(comparison: Comparison) -> list[str]:
    """What the verdict is, and is not, about."""
    lines = []
    if comparison["design"] == "observational":
        lines.append(say("This comparison is observational: different tasks may explain any difference."))
    elif comparison["design"] == "guards":
        lines.append(say("This compares guards only. To measure the agent, see `verdict case add` and `verdict run`."))
    elif cases := len(comparison["cases"]):
        lines.append(say("The result is about {cases:case(s)}, not about other tasks.", cases=cases))
    withheld = {m["direction"] for m in comparison["measures"] if m["name"] in comparison["withheld"]}
    if "better" in withheld:
        lines.append(say("What got better does not count yet: the pass rate may have fallen by 10 points or more."))
    if "worse" in withheld:
        lines.append(say("The rise in spending does not count yet: the pass rate may have risen with it."))
    if needed := comparison["needed"]:
        lines.append(_needed_line(comparison, needed))
    return lines


def _needed_line(comparison: Comparison, needed: Needed) -> str:
    wants = [(_runs(comparison, needed[side]), comparison[side]["label"]) for side in SIDES if needed[side]]
    parts = [say("another {runs} for {label}", runs=runs, label=label) for runs, label in wants]
    line = say("A verdict needs about {parts}", parts=say(" and ").join(parts))
    if comparison["design"] == "trials":
        trials = max(comparison[side]["runs"] + needed[side] for side in SIDES if needed[side])
        repeat = ceil(trials / len(comparison["cases"]))
        line += say(": run again with --repeat {repeat}", repeat=repeat)
    return line + say(".")
