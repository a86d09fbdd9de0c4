# The strings of a batch, to which its text columns point.

cdef struct Strings:  # an Arrow large_string array: the dictionary behind every text column
    Buffer offsets
    Buffer data
    Index names


cdef int64_t add_string(Strings* strings, Span text) except -2 nogil:
    if text.at == NULL:
        return NONE
    cdef int64_t end = strings.data.size + text.size
    append(&strings.data, text.at, text.size)
    append(&strings.offsets, &end, 8)
    return strings.offsets.size // 8 - 2


cdef Span string_at(Strings* strings, int64_t number) noexcept nogil:
    if number == NONE:
        return absent()
    cdef const int64_t* offsets = <int64_t*>strings.offsets.data + number
    return Span(strings.data.data + offsets[0], offsets[1] - offsets[0])


cdef int64_t add_name(Strings* strings, Span name) except -2 nogil:
    """Like add_string, but equal names get equal numbers, so that columns of names can be compared."""
    if name.at == NULL:
        return NONE
    cdef uint64_t digest = hash_bytes(name, 0)
    cdef int64_t number = look_up(&strings.names, digest)
    if number == NONE:
        number = add_string(strings, name)
        remember(&strings.names, digest, number)
    return number


@cython.final
cdef class Dictionary:
    """The strings of a finished batch. `offsets` and `data` are Arrow's two buffers. Nothing here is masked."""

    cdef readonly object offsets, data
    cdef Strings strings  # borrowed from those

    cdef Span span(self, int64_t number) except *:
        if not NONE <= number < self.strings.offsets.size // 8 - 1:
            raise IndexError(number)
        return string_at(&self.strings, number)

    def encoded(self, int64_t number):
        cdef Span text = self.span(number)
        return text.at[:text.size] if text.size else b""

    def text(self, int64_t number):
        return None if number == NONE else decoded(self.span(number))


cdef Dictionary take_strings(Strings* strings):
    cdef Dictionary taken = Dictionary.__new__(Dictionary)
    reserve(&strings.data, 0)
    taken.strings = strings[0]
    taken.offsets, taken.data = lent(&strings.offsets), lent(&strings.data)
    return taken
