"""A comparison as one self-contained page."""

from math import log
from typing import NamedTuple

from dsh_health.compare.result import Comparison, Measure
from dsh_health.formats.document import span
from dsh_health.formats.html import Page
from dsh_health.views import comparison_view

_WIDEST_RATIO = 10


class _Plot(NamedTuple):
    """Positions from 0 to 100, with no change at 50."""

    low: float
    point: float
    high: float


def comparison_page(comparison: Comparison) -> Page:
    measures = [
        (list(map(span, comparison_view.measure_row(measure, comparison))), _plot(measure))
        for measure in comparison["measures"]
    ]
    return Page("comparison.html", {"comparison": comparison, "words": comparison_view, "measures": measures})


def _plot(measure: Measure) -> _Plot:
    def position(value: float | None, unbounded: float) -> float:
        if value is None:
            return unbounded
        reach = (
            log(value, _WIDEST_RATIO)
            if measure["scale"] == "ratio"
            else value / (100 if measure["name"] == "score" else 1)
        )
        return round(50 + 50 * max(-1, min(1, reach)), 1)

    return _Plot(position(measure["low"], 0), position(measure["change"], 50), position(measure["high"], 100))
