# JSON text in a buffer that grows.

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.math cimport llrint
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy

cdef const char* HEX = b"0123456789abcdef"
cdef double BILLION = 1e9  # amounts have nine decimals
cdef double LARGEST_FIXED = 1e6  # below this, nine decimals fit a double


@cython.final
@cython.internal
cdef class Text:
    cdef char* data
    cdef Py_ssize_t size, capacity

    def __dealloc__(self):
        free(self.data)

    cdef inline char* room(self, Py_ssize_t extra) except NULL:
        cdef char* larger
        if self.size + extra >= self.capacity:
            larger = <char*>realloc(self.data, 2 * (self.size + extra) + 4096)
            if larger == NULL:
                raise MemoryError
            self.data, self.capacity = larger, 2 * (self.size + extra) + 4096
        return self.data + self.size

    cdef inline int add(self, const char* text, Py_ssize_t size) except -1:
        memcpy(self.room(size), text, size)
        self.size += size
        return 0

    cdef inline int add_integer(self, int64_t number, int width=1) except -1:
        cdef unsigned long long rest = 0 - <unsigned long long>number if number < 0 else number, limit = 10
        cdef char* start = self.room(24) + (number < 0)
        cdef int count = 1
        self.data[self.size] = c'-'
        while count < width or (count < 19 and rest >= limit):
            count, limit = count + 1, limit * 10
        self.size = start + count - self.data
        while count:
            count -= 1
            start[count] = c'0' + rest % 10
            rest //= 10
        return 0

    cdef int add_amount(self, double amount) except -1:
        if not 0 <= amount < LARGEST_FIXED:
            return self.add_object(amount)
        if amount == 0:  # most are
            return self.add(b"0.0", 3)
        cdef int64_t units = llrint(amount * BILLION)
        self.add_integer(units // 1000000000)
        self.add(b".", 1)
        self.add_integer(units % 1000000000, 9)
        while self.data[self.size - 1] == c'0' and self.data[self.size - 2] != c'.':
            self.size -= 1
        return 0

    cdef int add_string(self, str text) except -1:
        cdef char* at = self.room(12 * len(text) + 2)
        cdef void* characters = PyUnicode_DATA(text)
        cdef int kind = PyUnicode_KIND(text)
        cdef Py_ssize_t index
        cdef unsigned int character
        at[0] = c'"'
        at += 1
        for index in range(len(text)):
            character = PyUnicode_READ(kind, characters, index)
            if character == c'"' or character == c'\\':
                at[0], at[1] = c'\\', character
                at += 2
            elif 0x20 <= character < 0x7F:
                at[0] = character
                at += 1
            elif character < 0x10000:
                at = escape_unit(at, character)
            else:
                at = escape_unit(escape_unit(at, 0xD7C0 + (character >> 10)), 0xDC00 + (character & 0x3FF))
        at[0] = c'"'
        self.size = at + 1 - self.data
        return 0

    cdef int add_object(self, value) except -1:
        if type(value) is str:
            return self.add_string(value)
        if value is None:
            return self.add(b"null", 4)
        if type(value) is list and not value:
            return self.add(b"[]", 2)
        cdef bytes encoded = dumps(value).encode()
        return self.add(encoded, len(encoded))


cdef inline char* escape_unit(char* at, unsigned int unit) noexcept:
    at[0], at[1] = c'\\', c'u'
    at[2], at[3], at[4], at[5] = HEX[unit >> 12], HEX[unit >> 8 & 15], HEX[unit >> 4 & 15], HEX[unit & 15]
    return at + 6


cdef object ujson = None


cdef str dumps(value):
    global ujson
    if ujson is None:
        ujson = __import__("ujson")
    return ujson.dumps(value, escape_forward_slashes=False)
