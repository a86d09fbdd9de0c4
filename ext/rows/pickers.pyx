# What becomes of the values at one path in many rows.

from libc.stdlib cimport calloc


@cython.internal
cdef class Picker:
    """Lists them, without the nulls."""

    cdef list found

    def __cinit__(self, *_):
        self.found = []

    cdef int take(self, value) except -1:
        if value is not None:
            self.found.append(value)
        return 0

    cdef int take_integer(self, int64_t number) except -1:
        return self.take(number)

    cdef int take_amount(self, double amount) except -1:
        return self.take(amount)


cdef struct Sum:
    int64_t integer
    double amount
    bint has_integer, has_amount


@cython.final
@cython.internal
cdef class Adder(Picker):
    """Adds each to the sum of the next key, and starts again after the last. It makes no Python number."""

    cdef dict places
    cdef list turns  # a place for each key
    cdef Py_ssize_t turn
    cdef Sum* sums

    def __cinit__(self, keys):
        self.places = {}
        self.turns = [self.places.setdefault(key, len(self.places)) for key in keys] or [0]
        self.sums = <Sum*>calloc(len(self.places) + 1, sizeof(Sum))
        if self.sums == NULL:
            raise MemoryError

    def __dealloc__(self):
        free(self.sums)

    cdef inline Sum* next_sum(self) except NULL:
        cdef Py_ssize_t place = self.turns[self.turn]
        self.turn = self.turn + 1 if self.turn + 1 < len(self.turns) else 0
        return &self.sums[place]

    cdef int take(self, value) except -1:
        if value is None:
            self.next_sum()
            return 0
        return self.take_amount(value) if type(value) is float else self.take_integer(value)

    cdef int take_integer(self, int64_t number) except -1:
        cdef Sum* sum = self.next_sum()
        sum.integer, sum.has_integer = sum.integer + number, True
        return 0

    cdef int take_amount(self, double amount) except -1:
        cdef Sum* sum = self.next_sum()
        sum.amount, sum.has_amount = sum.amount + amount, True
        return 0

    cdef object result(self, Py_ssize_t place):
        cdef Sum sum = self.sums[place]
        if sum.has_amount:
            return round(sum.amount + sum.integer, 9)
        return <object>sum.integer if sum.has_integer else None


cdef int pick_plain(value, tuple path, Py_ssize_t depth, Picker picker) except -1:
    if type(value) is list:
        for item in <list>value:
            pick_plain(item, path, depth, picker)
    elif depth == len(path):
        picker.take(value)
    elif value is not None:
        pick_plain(value[path[depth]], path, depth + 1, picker)
    return 0
