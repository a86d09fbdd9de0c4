"""Summaries as columns. A row reads like a dict, but makes Python objects only of the fields that are asked for.

It is a module of its own, since a cached scan needs it and does not need libzstd.
"""

cimport cython
from libc.math cimport isnan
from libc.stdint cimport int64_t

from collections.abc import Mapping

include "json_text.pyx"
include "pickers.pyx"
include "column.pyx"


@cython.final
@cython.no_gc
cdef class Row:
    """A read-only mapping. `row | changes` is another row."""

    cdef readonly Column table
    cdef readonly Py_ssize_t index
    cdef dict changes

    def __cinit__(self, Column table not None, Py_ssize_t index, dict changes=None):
        if table.kind != STRUCT or not 0 <= index < table.size:
            raise IndexError(index)
        self.table, self.index, self.changes = table, index, changes

    def __getitem__(self, name):
        if self.changes is not None and name in self.changes:
            return self.changes[name]
        return (<Column>self.table.fields[name]).value(self.index)

    def __contains__(self, name):
        return name in self.table.fields

    def __iter__(self):
        return iter(self.table.fields)

    def __len__(self):
        return len(self.table.fields)

    def __or__(self, dict changes):
        if changes.keys() <= self.table.fields.keys():
            return Row(self.table, self.index, changes if self.changes is None else self.changes | changes)
        return self.toDict() | changes

    def __eq__(self, other):
        return self.toDict() == other

    def __repr__(self):
        return repr(self.toDict())

    def __reduce__(self):
        return Row, (self.table, self.index, self.changes)

    def get(self, name, default=None):
        return self[name] if name in self.table.fields else default

    def keys(self):
        return self.table.fields.keys()

    def items(self):
        return self.toDict().items()

    def values(self):
        return self.toDict().values()

    cpdef dict toDict(self):
        """Under the name that ujson looks for."""
        cdef dict whole = self.table.value(self.index)
        if self.changes is not None:
            whole.update(self.changes)
        return whole


Mapping.register(Row)


def rows_of(Column table not None):
    return [Row.__new__(Row, table, index) for index in range(table.size)]


cdef Picker pick_all(rows, tuple path, Picker picker):
    cdef Row row
    for item in rows:
        if type(item) is Row and ((<Row>item).changes is None or path[0] not in (<Row>item).changes):
            row = item
            row.table.pick(row.index, path, 0, picker)
        elif (value := item[path[0]]) is not None:
            pick_plain(value, path, 1, picker)
    return picker


def pick(rows, *path):
    """The values at `path` in rows or dicts. Lists are flattened, and nulls left out."""
    return pick_all(rows, path, Picker()).found


def total(rows, *path):
    """Of the whole numbers at `path`."""
    return (<Adder>pick_all(rows, path, Adder(()))).result(0) or 0


def totals_by(keys, rows, *path):
    """The numbers at `path` go to `keys` in turn, round and round. A key that gets nothing but nulls has None."""
    cdef Adder adder = pick_all(rows, path, Adder(keys))
    return {key: adder.result(place) for key, place in adder.places.items()}


def json_items(rows):
    """Rows or plain values as compact ASCII JSON, with commas between them."""
    cdef Text text = Text()
    for item in rows:
        if text.size:
            text.add(b",", 1)
        if type(item) is Row:
            (<Row>item).table.write_fields((<Row>item).index, (<Row>item).changes, text)
        else:
            text.add_object(item)
    return text.data[:text.size] if text.size else b""


def gathered(rows):
    """The data of one table that has these rows as they were made, without their changes."""
    cdef list ranges = []
    cdef Row row, last = None
    for row in rows:
        if last is not None and row.table is last.table and row.index == last.index + 1:
            ranges[-1][2] += 1
        else:
            ranges.append([row.table, row.index, row.index + 1])
        last = row
    return gather(ranges)
