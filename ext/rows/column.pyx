# One column, which may hold others. It is made from plain data, so that the cache and Dask can carry it.

cpdef enum Kind:
    INTEGERS  # (kind, int64 bytes), in which -1 is null
    FLAGS  # the same, 0 or 1
    AMOUNTS  # (kind, float64 bytes), rounded to nine decimals; NaN is null
    OBJECTS  # (kind, a list)
    STRUCT  # (kind, a byte for each row that is 0 for null, {name: column})
    LISTS  # (kind, the same bytes, the int64 lengths, the column of all items)


cdef enum:
    KEY_BYTES = 32  # a copy of a fixed size needs no call


@cython.final
@cython.no_gc
cdef class Column:
    cdef readonly tuple data
    cdef Kind kind
    cdef Py_ssize_t size
    cdef const char* raw
    cdef list objects
    cdef dict fields
    cdef list members  # the values of `fields`
    cdef bytes key  # as a struct's member: its name in JSON, between the comma and the colon, and padded
    cdef Py_ssize_t key_size
    cdef str name
    cdef Column items, last_member
    cdef object last_name
    cdef int64_t* offsets

    def __cinit__(self, tuple data not None):
        cdef Column member
        cdef Py_ssize_t index
        cdef const int64_t* lengths
        self.data, self.kind = data, data[0]
        if self.kind == OBJECTS:
            self.objects, self.size = data[1], len(data[1])
            return
        cdef bytes raw = data[1], lengths_raw
        self.raw = raw  # `data` keeps it alive
        self.size = len(data[1]) // (1 if self.kind >= STRUCT else 8)
        if self.kind == STRUCT:
            self.fields = {name: Column(field) for name, field in data[2].items()}
            self.members = list(self.fields.values())
            for name, member in self.fields.items():
                member.name, member.key = name, f'{"," if member is not self.members[0] else "{"}"{name}":'.encode()
                member.key_size, member.key = len(member.key), member.key.ljust(KEY_BYTES)
                require(member.size == self.size and member.key_size <= KEY_BYTES)
        elif self.kind == LISTS:
            require(len(data[2]) == 8 * self.size)
            lengths_raw, self.items = data[2], Column(data[3])
            lengths = <const int64_t*><const char*>lengths_raw
            self.offsets = <int64_t*>realloc(NULL, 8 * (self.size + 1))
            if self.offsets == NULL:
                raise MemoryError
            self.offsets[0] = 0
            for index in range(self.size):
                require(0 <= lengths[index] <= self.items.size - self.offsets[index])
                self.offsets[index + 1] = self.offsets[index] + lengths[index]

    def __dealloc__(self):
        free(self.offsets)

    def __reduce__(self):
        return Column, (self.data,)

    cdef inline int64_t integer(self, Py_ssize_t index) noexcept:
        return (<const int64_t*>self.raw)[index]

    cdef inline double amount(self, Py_ssize_t index) noexcept:
        return (<const double*>self.raw)[index]

    cdef inline bint is_null(self, Py_ssize_t index) noexcept:
        if self.kind == INTEGERS:
            return self.integer(index) == -1
        return isnan(self.amount(index)) if self.kind == AMOUNTS else self.kind >= STRUCT and not self.raw[index]

    cdef object value(self, Py_ssize_t index):
        cdef Column member
        if self.kind == OBJECTS:
            value = self.objects[index]
            return list(value) if type(value) is list else value  # rows may share one
        if self.is_null(index):
            return None
        if self.kind == INTEGERS:
            return self.integer(index)
        if self.kind == FLAGS:
            return self.integer(index) != 0
        if self.kind == AMOUNTS:
            return self.amount(index)
        if self.kind == STRUCT:
            return {member.name: member.value(index) for member in self.members}
        return [self.items.value(item) for item in range(self.offsets[index], self.offsets[index + 1])]

    cdef int pick(self, Py_ssize_t index, tuple path, Py_ssize_t depth, Picker picker) except -1:
        cdef Py_ssize_t item
        if self.kind == LISTS:
            for item in range(self.offsets[index], self.offsets[index + 1] if self.raw[index] else 0):
                self.items.pick(item, path, depth, picker)
        elif self.kind == STRUCT and depth < len(path):
            if self.raw[index]:
                self.member(path[depth]).pick(index, path, depth + 1, picker)
        elif self.kind >= OBJECTS or self.is_null(index):
            pick_plain(self.objects[index] if self.kind == OBJECTS else self.value(index), path, depth, picker)
        elif self.kind == INTEGERS:
            picker.take_integer(self.integer(index))
        elif self.kind == AMOUNTS:
            picker.take_amount(self.amount(index))
        else:
            picker.take(self.value(index))
        return 0

    cdef inline Column member(self, name):
        """Row after row is asked for the same one."""
        if name is not self.last_name:
            self.last_member, self.last_name = self.fields[name], name
        return self.last_member

    cdef int write(self, Py_ssize_t index, Text text) except -1:
        cdef Py_ssize_t item
        if self.kind == OBJECTS:
            return text.add_object(self.objects[index])
        if self.is_null(index):
            return text.add(b"null", 4)
        if self.kind == INTEGERS:
            return text.add_integer(self.integer(index))
        if self.kind == FLAGS:
            return text.add(b"true", 4) if self.integer(index) else text.add(b"false", 5)
        if self.kind == AMOUNTS:
            return text.add_amount(self.amount(index))
        if self.kind == STRUCT:
            return self.write_fields(index, None, text)
        text.add(b"[", 1)
        for item in range(self.offsets[index], self.offsets[index + 1]):
            if item > self.offsets[index]:
                text.add(b",", 1)
            self.items.write(item, text)
        return text.add(b"]", 1)

    cdef int write_fields(self, Py_ssize_t index, dict changes, Text text) except -1:
        cdef Column member
        for member in self.members:
            memcpy(text.room(KEY_BYTES), <const char*>member.key, KEY_BYTES)
            text.size += member.key_size
            if changes is not None and member.name in changes:
                text.add_object(changes[member.name])
            else:
                member.write(index, text)
        return text.add(b"}", 1)


cdef inline int require(bint is_true) except -1:
    if not is_true:
        raise ValueError("the sizes of columns disagree")
    return 0


cdef tuple gather(list ranges):
    """Of [column, start, end] in columns that are alike."""
    cdef Column first = ranges[0][0], column
    cdef Py_ssize_t start, end, width = 1 if first.kind >= STRUCT else 8
    cdef int kind = first.kind
    if kind == OBJECTS:
        return kind, [value for column, start, end in ranges for value in column.objects[start:end]]
    raw = b"".join([column.raw[width * start:width * end] for column, start, end in ranges])
    if kind == STRUCT:
        return kind, raw, {
            name: gather([(column.fields[name], start, end) for column, start, end in ranges]) for name in first.fields
        }
    if kind == LISTS:
        lengths = b"".join([column.data[2][8 * start:8 * end] for column, start, end in ranges])
        items = [(column.items, column.offsets[start], column.offsets[end]) for column, start, end in ranges]
        return kind, raw, lengths, gather(items)
    return kind, raw
