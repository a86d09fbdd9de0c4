"""What follows from the rules' declarations, for `tools.docs` to write. A table is its header and its rows."""

from dsh_health.detectors.rules import RULES

THRESHOLDS = list({threshold: None for rule in RULES.values() for threshold in rule.thresholds})


def _rules(in_loop_family):
    rows = [
        (
            f"`{rule.kind}`" + ("" if rule.points else " (`info`)"),
            rule.meaning.format(**{threshold.name: threshold.default for threshold in rule.thresholds}),
            " ".join(rule.example.__doc__.split()),
        )
        for rule in RULES.values()
        if (rule.family == "loop") == in_loop_family
    ]
    return ("Kind", "Raised when", "Example"), rows


def _points():
    kinds = {}
    for rule in RULES.values():
        if rule.points:
            kinds.setdefault(rule.points, {})[f"`{rule.kind}`"] = None
    rows = [
        (", ".join(kinds[points]), points.fixed, points.for_whole or "", points.share_of)
        for points in sorted(kinds, reverse=True)
    ]
    return ("Alarm", "Fixed", "For a share of 100%", "Share of"), rows


def _thresholds():
    return ("Threshold", "Default", "Meaning"), [(f"`{t.name}`", t.default, t.meaning) for t in THRESHOLDS]


def ranges():
    """Settings are checked before a cached scan, which must not import the rules, since they need numpy."""
    entries = sorted((t.name, None if isinstance(t.default, float) else t.least) for t in THRESHOLDS)
    return (
        '"""The thresholds that the rules declare. Written by `make docs`."""\n\n'
        "# The least whole number that each may be, or None for a share.\n"
        "LEAST: dict[str, int | None] = {\n" + "".join(f'    "{name}": {least},\n' for name, least in entries) + "}\n"
    )


TABLES = {
    "loops": lambda: _rules(True),
    "faults": lambda: _rules(False),
    "points": _points,
    "thresholds": _thresholds,
}
