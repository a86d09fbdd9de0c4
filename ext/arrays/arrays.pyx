# cython: wraparound=False, initializedcheck=False
"""Array idioms for which numpy would sort, or make several passes. Each takes integers of any width."""

from libc.math cimport NAN, isnan
from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np

cdef enum:
    NONE = -1

cdef uint64_t ODD = 0x9E3779B97F4A7C15ULL  # the fraction of the golden ratio


cdef inline const int64_t[:] wide(column):
    return np.asarray(column, np.int64)


def combine(first, *others):
    """One digest a row, from several columns."""
    digests = np.array(first, np.int64)
    cdef int64_t[::1] digest = digests
    cdef const int64_t[:] values
    cdef Py_ssize_t row
    for column in others:
        values = wide(column)
        require(len(values) == len(digest))
        for row in range(len(digest)):
            digest[row] = <uint64_t>(digest[row] ^ digest[row] >> 29) * ODD + values[row]
    return digests


def previous_equal(column):
    """For each row, the nearest earlier one with the same value, or NONE."""
    cdef const int64_t[:] values = wide(column)
    found = np.empty(len(values), np.int64)
    cdef int64_t[::1] previous = found
    cdef int bits = (2 * len(found) + 1).bit_length()
    cdef int32_t[::1] latest = np.full(1 << bits, NONE, np.int32)  # a hash table of rows
    cdef Py_ssize_t row, slot
    with nogil:
        for row in range(len(values)):
            slot = <uint64_t>values[row] * ODD >> 64 - bits
            while latest[slot] != NONE and values[latest[slot]] != values[row]:
                slot = (slot + 1) & (len(latest) - 1)
            previous[row], latest[slot] = latest[slot], row
    return found


def group_numbers(column):
    """Each row's group of equal values, counted in the order in which they first appear; and each group's first row."""
    numbers, firsts = previous_equal(column), np.empty(len(column), np.int64)
    cdef int64_t[::1] group = numbers, first = firsts
    cdef Py_ssize_t row, count = 0
    for row in range(len(group)):
        if group[row] == NONE:
            group[row], first[count] = count, row
            count += 1
        else:
            group[row] = group[group[row]]
    return numbers, firsts[:count].copy()


def grouping_order(column):
    """The rows in an order in which equal values are neighbours, earlier rows first."""
    numbers, ordered = group_numbers(column)[0], np.empty(len(column), np.int64)
    cdef int64_t[::1] group = numbers, order = ordered, end = np.bincount(numbers).cumsum(dtype=np.int64)
    cdef Py_ssize_t row
    for row in range(len(group) - 1, -1, -1):
        end[group[row]] -= 1
        order[end[group[row]]] = row
    return ordered


def whole_sums(groups, values, Py_ssize_t count):
    """The sum of the values in each of `count` groups."""
    cdef const int64_t[:] group = groups_below(count, groups, values), value = wide(values)
    sums = np.zeros(count, np.int64)
    cdef int64_t[::1] total = sums
    cdef Py_ssize_t row
    for row in range(len(group)):
        total[group[row]] += value[row]
    return sums


def known_sums(groups, const double[:] amounts, Py_ssize_t count):
    """Sums of money, in which NaN is an unknown price. A group with nothing but those is NaN."""
    cdef const int64_t[:] group = groups_below(count, groups, amounts)
    sums = np.zeros(count)
    cdef double[::1] total = sums
    cdef Py_ssize_t row
    for row in range(len(group)):
        if isnan(amounts[row]):
            total[group[row]] = NAN
    for row in range(len(group)):
        if not isnan(amounts[row]):
            total[group[row]] = amounts[row] if isnan(total[group[row]]) else total[group[row]] + amounts[row]
    return sums.round(9)


def greatest_of_each(groups, const double[:] values, Py_ssize_t most):
    """Of each run of rows in one group, the `most` with the greatest values: the greatest first, then the earliest."""
    cdef const int64_t[:] group = wide(groups)
    require(len(group) == len(values))
    rows = np.empty(len(group), np.int64)
    cdef int64_t[::1] kept = rows
    cdef Py_ssize_t row, place, start = 0, end = 0
    for row in range(len(group)):
        if row and group[row] != group[row - 1]:
            start = end
        place = end
        while place > start and values[kept[place - 1]] < values[row]:
            kept[place] = kept[place - 1]
            place -= 1
        kept[place] = row
        end = min(end + 1, start + most)
    return rows[:end]


cdef const int64_t[:] groups_below(Py_ssize_t count, groups, values):
    cdef const int64_t[:] group = wide(groups)
    cdef Py_ssize_t row
    require(len(group) == len(values))
    for row in range(len(group)):
        require(0 <= group[row] < count)
    return group


cdef inline int require(bint is_true) except -1:
    if not is_true:
        raise ValueError("the columns do not fit together")
    return 0
