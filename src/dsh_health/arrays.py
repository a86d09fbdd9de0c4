"""Array idioms that detectors and profiles share."""

from collections import Counter

import numpy as np

from dsh_health._arrays import (
    combine,
    greatest_of_each,
    group_numbers,
    grouping_order,
    known_sums,
    previous_equal,
    whole_sums,
)
from dsh_health.tables import Floats, Ints, Mask

__all__ = ["combine", "greatest_of_each", "grouping_order", "known_sums", "previous_equal"]  # the compiled ones


def changes(column: Ints) -> Mask:
    """True at the first row of each run of equal values."""
    first = np.empty(len(column), np.bool_)
    first[:1] = True
    np.not_equal(column[1:], column[:-1], first[1:])
    return first


def shifted(mask: Mask) -> Mask:
    """Each row's predecessor; False for the first."""
    before = np.zeros_like(mask)
    before[1:] = mask[:-1]
    return before


def occurrences(column: Ints) -> Ints:
    """For each row, how many have its value."""
    ordered = np.sort(column)
    return ordered.searchsorted(column, "right") - ordered.searchsorted(column)


def is_among(values: Ints, chosen: Ints) -> Mask:
    """As `np.isin`, which is slow on small arrays and, like `np.unique`, imports `numpy.ma` in mid-scan."""
    ordered = np.sort(chosen)
    return ordered.searchsorted(values, "right") > ordered.searchsorted(values)


def running_total(values: Ints | Mask) -> Ints:
    """total[j] - total[i] is the sum of the rows from i up to j."""
    total = np.zeros(len(values) + 1, np.int64)
    np.cumsum(values, out=total[1:])
    return total


def runs(rows: Ints, starts_run: Mask, shortest: int = 1) -> list[Ints]:
    """Cut `rows` in front of each start, and keep the pieces that are long enough."""
    if len(rows) < shortest:
        return []
    edges = np.concatenate((starts_run.nonzero()[0], (len(rows),)))
    kept = (edges[1:] - edges[:-1] >= shortest).nonzero()[0]
    return [rows[start:end] for start, end in zip(edges[kept].tolist(), edges[kept + 1].tolist(), strict=True)]


def within_dense_runs(positions: Ints, group: Ints, count: int, window: int) -> Ints:
    """The ascending `positions` that are among `count` of them inside one `window` and one group."""
    first, last = positions[: max(0, len(positions) - count + 1)], positions[count - 1 :]
    starts = np.flatnonzero((last - first < window) & (group[first] == group[last]))
    size = len(positions) + 1
    depth = (np.bincount(starts, minlength=size) - np.bincount(starts + count, minlength=size)).cumsum()
    dense: Ints = positions[depth[:-1] > 0]
    return dense


def by_session(session: Ints, chosen: Mask) -> list[Ints]:
    """The chosen rows of each session that has any."""
    rows = chosen.nonzero()[0]
    return runs(rows, changes(session[rows])) if len(rows) else []


def commonest(column: Ints) -> tuple[int, int]:
    """The first row that has the most frequent value, and how often that occurs."""
    values = column.tolist()
    ((value, count),) = Counter(values).most_common(1)
    return values.index(value), count


class Groups:
    """The rows that have equal values in a column, in the order in which each value first appears."""

    def __init__(self, column: Ints) -> None:
        self._group, self.first_rows = group_numbers(column)

    def totals(self, values: Ints | Mask | None = None) -> Ints:
        """Without `values`, the number of rows."""
        return np.bincount(self._group) if values is None else whole_sums(self._group, values, len(self.first_rows))

    def amounts(self, values: Floats) -> Floats:
        return known_sums(self._group, values, len(self.first_rows))
