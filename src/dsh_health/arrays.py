"""Array idioms that detectors and profiles share."""

from collections import Counter

import numpy as np

from dsh_health.tables import NONE, Floats, Ints, Mask

_ODD = -0x61C8864680B583EB  # the fraction of the golden ratio


def combine(first: Ints, *others: Ints) -> Ints:
    """One digest a row, from several columns."""
    digest = first.astype(np.int64, copy=False)
    for column in others:
        digest = (digest ^ (digest >> 29)) * _ODD + column
    return digest


def changes(column: Ints) -> Mask:
    """True at the first row of each run of equal values."""
    first = np.ones(len(column), np.bool_)
    first[1:] = column[1:] != column[:-1]
    return first


def shifted(mask: Mask) -> Mask:
    """Each row's predecessor; False for the first."""
    before = np.zeros_like(mask)
    before[1:] = mask[:-1]
    return before


def grouping_order(column: Ints) -> Ints:
    """The rows in an order in which equal values are neighbours, earlier rows first.

    A plain sort of digests that end in their row's number is several times as fast as a stable argsort.
    """
    row_bits = (1 << len(column).bit_length()) - 1
    return np.sort(column.astype(np.int64, copy=False) * _ODD & ~row_bits | np.arange(len(column))) & row_bits


def previous_equal(column: Ints) -> Ints:
    """For each row, the nearest earlier one with the same value, or NONE."""
    order = grouping_order(column)
    repeats = np.flatnonzero(~changes(column[order]))
    previous = np.full(len(column), NONE)
    previous[order[repeats]] = order[repeats - 1]
    return previous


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
        order = grouping_order(column)
        is_first = changes(column[order])
        first_rows = order[is_first]
        self.first_rows: Ints = np.sort(first_rows)
        self._group = np.empty(len(column), np.int64)
        self._group[order] = self.first_rows.searchsorted(first_rows)[is_first.cumsum() - 1]

    def totals(self, values: Ints | Mask | None = None) -> Ints:
        """Without `values`, the number of rows."""
        return np.bincount(self._group, values).astype(np.int64)

    def amounts(self, values: Floats) -> Floats:
        return known_sums(self._group, values, len(self.first_rows))


def known_sums(group: Ints, amounts: Floats, groups: int) -> Floats:
    """Sums of money, in which NaN is an unknown price. A group with nothing but those is NaN."""
    unknown = np.isnan(amounts)
    sums: Floats = np.bincount(group, np.where(unknown, 0, amounts), groups).astype(np.float64).round(9)
    if unknown.any():
        has_unknown, has_known = (np.bincount(group[chosen], minlength=groups) > 0 for chosen in (unknown, ~unknown))
        sums[has_unknown & ~has_known] = np.nan
    return sums
