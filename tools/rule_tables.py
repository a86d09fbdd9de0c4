"""Writes what follows from the rules' declarations. Run `make rule-tables` after a change to one."""

import re
from pathlib import Path

from dsh_health.detectors.rules import RULES

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs" / "detectors.md"
RANGES = ROOT / "src" / "dsh_health" / "base" / "thresholds.py"
THRESHOLDS = list({threshold: None for rule in RULES.values() for threshold in rule.thresholds})


def _table(header, rows):
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *rows))


def _rules(in_loop_family):
    rows = [
        (
            f"`{rule.kind}`" + ("" if rule.points else " (`info`)"),
            rule.meaning.format(**{threshold.name: threshold.default for threshold in rule.thresholds}),
            *(" ".join(sample.__doc__.split()) for sample in (rule.example, rule.lookalike)),
        )
        for rule in RULES.values()
        if (rule.family == "loop") == in_loop_family
    ]
    return _table(("Kind", "Raised when", "Example", "Not raised"), rows)


def _points():
    kinds = {}
    for rule in RULES.values():
        if rule.points:
            kinds.setdefault(rule.points, {})[f"`{rule.kind}`"] = None
    rows = [
        (", ".join(kinds[points]), points.fixed, points.for_whole or "", points.share_of)
        for points in sorted(kinds, reverse=True)
    ]
    return _table(("Alarm", "Fixed", "For a share of 100%", "Share of"), rows)


def _thresholds():
    return _table(("Threshold", "Default", "Meaning"), [(f"`{t.name}`", t.default, t.meaning) for t in THRESHOLDS])


def _ranges():
    """Settings are checked before a cached scan, which must not import the rules, since they need numpy."""
    entries = sorted((t.name, None if isinstance(t.default, float) else t.least) for t in THRESHOLDS)
    return (
        '"""The thresholds that the rules declare. Written by `make rule-tables`."""\n\n'
        "# The least whole number that each may be, or None for a share.\n"
        "LEAST: dict[str, int | None] = {\n" + "".join(f'    "{name}": {least},\n' for name, least in entries) + "}\n"
    )


def current_texts():
    """What each file should hold."""
    tables = {"loops": _rules(True), "faults": _rules(False), "points": _points(), "thresholds": _thresholds()}
    marked = re.compile(r"(<!-- generated: (\w+) -->\n)(?:\n?\|.*\n)*")
    return {DOCS: marked.sub(lambda m: f"{m[1]}\n{tables[m[2]]}", DOCS.read_text("utf-8")), RANGES: _ranges()}


if __name__ == "__main__":
    for path, text in current_texts().items():
        path.write_text(text, "utf-8", newline="\n")
