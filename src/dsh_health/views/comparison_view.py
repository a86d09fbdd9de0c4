"""A comparison in words: the document for a terminal or a pull request, and phrases for the other formats."""

from collections.abc import Callable
from math import ceil

from dsh_health.base.language import counted, say
from dsh_health.base.numbers import compact, duration, money, percent
from dsh_health.compare.changes import describe
from dsh_health.compare.result import SIDES, CaseResult, Comparison, Direction, Guards, Measure, Needed, Side, Verdict
from dsh_health.formats.document import Block, Cell, Column, Heading, Item, Paragraph, Span, Style, Table

_SHOWN = 20
_VERDICT_STYLES: dict[Verdict, Style] = {"improved": "green", "regressed": "red", "mixed": "yellow"}
_DIRECTION_STYLES: dict[Direction, Style] = {"better": "green", "worse": "red", "minor": "plain", "unclear": "dim"}


def comparison_view(comparison: Comparison) -> list[Block]:
    blocks: list[Block] = [Heading(title(comparison))]
    if sides := side_lines(comparison):
        blocks.append(Paragraph(sides))
    blocks += [Heading(say("Setup", "配置"), 3), Paragraph(_at_most(setup_lines(comparison)))]
    if guards := comparison["guards"]:
        blocks += [
            Heading(say("Guards", "守卫"), 3),
            Paragraph([[label, " ", text] for label, text in guard_lines(guards)]),
        ]
    if measures := comparison["measures"]:
        columns = [Column(name, right=0 < at < 5) for at, name in enumerate(measure_titles(comparison))]
        rows = [measure_row(measure, comparison["currency"]) for measure in measures]
        blocks += [Heading(say("Measures", "指标"), 3), Table(columns, rows)]
        blocks.append(Paragraph([Span(line, "dim") for line in method_lines(comparison)]))
    if flipped := flipped_cases(comparison):
        blocks.append(Heading(say("Cases that flipped", "结果翻转的用例"), 3))
        blocks += [Item(flip_label(case), [f"{case['case']}: {tallies(case)}"]) for case in flipped[:_SHOWN]]
        blocks += [Item("…", [_more(len(flipped) - _SHOWN)])] * (len(flipped) > _SHOWN)
    if comparison["notes"]:
        blocks += [Heading(say("Notes", "说明"), 3), Paragraph(comparison["notes"])]
    return [*blocks, Paragraph([*scope_lines(comparison), [say("Verdict: ", "结论："), verdict_label(comparison)]])]


def _at_most(lines: list[str]) -> list[str]:
    return lines if len(lines) <= _SHOWN else [*lines[:_SHOWN], _more(len(lines) - _SHOWN)]


def _more(number: int) -> str:
    return say(f"and {number:,} more, listed in JSON and HTML", f"另有 {number:,} 项，见 JSON 或 HTML")


def title(comparison: Comparison) -> str:
    return f"{comparison['before']['label']} → {comparison['after']['label']}"


def verdict_label(comparison: Comparison) -> Span:
    verdict = comparison["verdict"]
    chinese = {
        "improved": "改善",
        "regressed": "退步",
        "mixed": "有好有坏",
        "no-clear-difference": "没有明显差异",
        "not-enough-data": "数据不足",
    }
    return Span(say(verdict.replace("-", " "), chinese[verdict]), _VERDICT_STYLES.get(verdict, "bold"))


def _runs(comparison: Comparison, number: int) -> str:
    if comparison["design"] == "trials":
        return say(counted(number, "trial"), f"{number:,} 次试验")
    return say(counted(number, "session"), f"{number:,} 个会话")


def side_lines(comparison: Comparison) -> list[str]:
    def line(side: Side) -> str:
        parts = [_runs(comparison, side["runs"])]
        if side["runs"]:
            tokens, cost = compact(side["tokens"]), money(side["cost"], comparison["currency"])
            parts.append(say(f"{tokens} tokens, cost {cost}", f"{tokens} token，费用 {cost}"))
        if side["broken"]:
            parts.append(say(f"{side['broken']:,} broken and left out", f"{side['broken']:,} 次无法运行，未计入"))
        return f"{side['label']}: " + say(", ", "，").join(parts)

    return [] if comparison["design"] == "guards" else [line(comparison["before"]), line(comparison["after"])]


def setup_lines(comparison: Comparison) -> list[str]:
    changes = comparison["setup_changes"]
    if changes is None:
        return [say("Not recorded for both sides.", "并非两侧都有配置记录。")]
    return [describe(change) for change in changes] or [say("Nothing changed.", "没有任何变化。")]


def guard_lines(guards: Guards) -> list[tuple[Span, str]]:
    def named(rule: str) -> str:
        return f"{rule} {guards['texts'].get(rule, '')}".strip()

    lines = [(Span(say("improved", "改善"), "green"), named(rule)) for rule in guards["improved"]]
    lines += [(Span(say("regressed", "退步"), "red"), named(rule)) for rule in guards["regressed"]]
    lines += [(Span(say("not judged", "无法判断"), "yellow"), change) for change in guards["guardChanges"]]
    return [*lines, (Span(f"improved={len(guards['improved'])} regressed={len(guards['regressed'])}", "dim"), "")]


def measure_titles(comparison: Comparison) -> list[str]:
    interval = say(f"{comparison['confidence']:.0%} interval", f"{comparison['confidence']:.0%} 区间")
    return [say("Measure", "指标"), say("Before", "之前"), say("After", "之后"), say("Change", "变化"), interval, ""]


def measure_row(measure: Measure, currency: str) -> list[Cell]:
    name, direction = measure["name"], measure["direction"]
    titles = {
        "pass_rate": "通过率",
        "score": "得分",
        "loops": "循环",
        "tokens": "token",
        "cost": "费用",
        "time": "用时",
    }
    writers: dict[str, Callable[[float], str]] = {
        "score": "{:.1f}".format,
        "tokens": compact,
        "cost": lambda amount: money(amount, currency),
        "time": lambda seconds: duration(seconds * 1000),
    }
    write = writers.get(name, lambda share: percent(share, 1))
    low, high = measure["low"], measure["high"]
    if low is None or high is None:
        interval = say("too few runs", "样本太少")
    else:
        interval = _change(measure, low) + say(" to ", " 至 ") + _change(measure, high)
    unit = "" if name in writers else say(" pts", " 点")
    words = {"better": "更好", "worse": "更差", "minor": "轻微", "unclear": "不明确"}
    return [
        say(name.replace("_", " "), titles[name]),
        write(measure["before"]),
        write(measure["after"]),
        _change(measure, measure["change"]) + unit,
        interval,
        Span(say(direction, words[direction]), _DIRECTION_STYLES[direction]),
    ]


def _change(measure: Measure, value: float) -> str:
    if measure["scale"] == "ratio":
        return f"×{value:,.1f}" if value >= 3 else f"{_signed(100 * (value - 1))}%"
    return _signed(value if measure["name"] == "score" else 100 * value)


def _signed(number: float) -> str:
    return "0" if abs(number) < 0.05 else f"{number:+.1f}" if abs(number) < 9.95 else f"{number:+.0f}"


def method_lines(comparison: Comparison) -> list[str]:
    line = say(
        "Loops is the share of runs with a loop. Tokens, cost and time are geometric means per run.",
        "循环指出现循环的运行所占比例。token、费用和用时是每次运行的几何平均值。",
    )
    if at := comparison["tariff_at"]:
        line += say(
            f" Both sides are priced off-peak at the tariff of {at[:10]}.", f"两侧均按 {at[:10]} 的非高峰价格计费。"
        )
    minor = say(
        "A minor change is clear, but too small to decide the verdict.", "“轻微”指变化确实存在，但小到不足以左右结论。"
    )
    return [line, *[minor] * any(measure["direction"] == "minor" for measure in comparison["measures"])]


def flipped_cases(comparison: Comparison) -> list[CaseResult]:
    return sorted((case for case in comparison["cases"] if case["flipped"]), key=lambda c: c["flipped"] == "fixed")


def flip_label(case: CaseResult) -> Span:
    labels = {
        "fixed": Span(say("now passes", "转为通过"), "green"),
        "regressed": Span(say("now fails", "转为失败"), "red"),
    }
    return labels.get(case["flipped"] or "", Span(""))


def tallies(case: CaseResult) -> str:
    return " → ".join(f"{tally['passed']}/{tally['runs']}" for tally in (case["before"], case["after"]))


def scope_lines(comparison: Comparison) -> list[str]:
    """What the verdict is, and is not, about."""
    lines = []
    if comparison["design"] == "observational":
        english = "This comparison is observational: different tasks may explain any difference."
        lines.append(say(english, "这是观察性比较：差异可能源于两侧的任务不同。"))
    elif comparison["design"] == "guards":
        english = "This compares guards only. To measure the agent, see `verdict case add` and `verdict run`."
        lines.append(say(english, "这里只比较了守卫。要衡量代理的表现，请看 `verdict case add` 和 `verdict run`。"))
    elif cases := len(comparison["cases"]):
        these = "this one case" if cases == 1 else f"these {cases:,} cases"
        lines.append(
            say(
                f"The result is about {these}, not about other tasks.",
                f"结果只针对这 {cases:,} 个用例，不代表其他任务。",
            )
        )
    if needed := comparison["needed"]:
        lines.append(_needed_line(comparison, needed))
    return lines


def _needed_line(comparison: Comparison, needed: Needed) -> str:
    wants = [(_runs(comparison, needed[side]), comparison[side]["label"]) for side in SIDES if needed[side]]
    parts = [say(f"another {runs} for {label}", f"{label} 还需约 {runs}") for runs, label in wants]
    line = say(f"A verdict needs about {' and '.join(parts)}", f"要得出结论，{'，'.join(parts)}")
    if comparison["design"] == "trials":
        trials = max(comparison[side]["runs"] + needed[side] for side in SIDES if needed[side])
        repeat = ceil(trials / len(comparison["cases"]))
        line += say(f": run again with --repeat {repeat}", f"：请用 --repeat {repeat} 再次运行")
    return line + say(".", "。")
