"""Array idioms that detectors and profiles share."""

import numpy as np

from dsh_health.tables import NONE, Floats, Ints, Mask


def combine(first: Ints, *others: Ints) -> Ints:
    """One digest a row, from several columns."""
    digest = first
    for column in others:
        digest = (digest ^ (digest >> 29)) * -0x61C8864680B583EB + column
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


def previous_equal(column: Ints) -> Ints:
    """For each row, the nearest earlier one with the same value, or NONE."""
    order = column.argsort(kind="stable")
    repeats = np.flatnonzero(~changes(column[order]))
    previous = np.full(len(column), NONE)
    previous[order[repeats]] = order[repeats - 1]
    return previous


def running_total(values: Ints | Mask) -> Ints:
    """total[j] - total[i] is the sum of the rows from i up to j."""
    total = np.zeros(len(values) + 1, np.int64)
    np.cumsum(values, out=total[1:])
    return total


def runs(rows: Ints, starts_run: Mask, shortest: int = 1) -> list[Ints]:
    """Cut `rows` in front of each start, and keep the pieces that are long enough."""
    edges = np.append(np.flatnonzero(starts_run), len(rows))
    kept = np.flatnonzero(edges[1:] - edges[:-1] >= shortest)
    return [rows[start:end] for start, end in zip(edges[kept].tolist(), edges[kept + 1].tolist(), strict=True)]


def by_session(session: Ints, chosen: Mask) -> list[Ints]:
    """The chosen rows of each session that has any."""
    rows = np.flatnonzero(chosen)
    return runs(rows, changes(session[rows]))


def commonest(column: Ints) -> tuple[int, int]:
    """The first row that has the most frequent value, and how often that occurs."""
    _, first_rows, counts = np.unique(column, return_index=True, return_counts=True)
    most = counts.max()
    return int(first_rows[counts == most].min()), int(most)


class Groups:
    """The distinct combinations of some columns, ordered by the first column."""

    def __init__(self, *columns: Ints) -> None:
        self._order = np.lexsort(columns[::-1])
        is_first = np.logical_or.reduce([changes(column[self._order]) for column in columns])
        self._starts = np.flatnonzero(is_first)
        self.keys: list[list[int]] = [column[self._order[self._starts]].tolist() for column in columns]
        self.sizes: list[int] = np.diff(self._starts, append=len(self._order)).tolist()

    def totals(self, values: Ints | Mask) -> list[int]:
        totals: list[int] = np.add.reduceat(values[self._order].astype(np.int64, copy=False), self._starts).tolist()
        return totals

    def amounts(self, values: Floats) -> list[float | None]:
        """Sums of money, in which NaN is an unknown price. A group with nothing but those is None."""
        ordered = values[self._order]
        unknown = np.isnan(ordered)
        sums = np.add.reduceat(np.where(unknown, 0, ordered), self._starts).round(9).tolist()
        all_unknown = np.logical_and.reduceat(unknown, self._starts).tolist()
        return [None if none else amount for amount, none in zip(sums, all_unknown, strict=True)]
