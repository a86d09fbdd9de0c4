# Borrowed runs of bytes. Every span lies in a padded buffer, so a read may run PADDING bytes past its end.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcmp, strlen

from simd cimport BLOCK, first_bits, lowest_bit, mask_equal


cdef enum:
    PADDING = 256


cdef struct Span:
    const uint8_t* at  # NULL when absent
    Py_ssize_t size


cdef inline Span between(const uint8_t* start, const uint8_t* end) noexcept nogil:
    cdef Span span
    span.at = start
    span.size = end - start
    return span


cdef inline Span absent() noexcept nogil:
    cdef Span span
    span.at = NULL
    span.size = 0
    return span


cdef inline Span first_bytes(Span span, Py_ssize_t most) noexcept nogil:
    span.size = min(span.size, most)
    return span


cdef inline Span last_bytes(Span span, Py_ssize_t most) noexcept nogil:
    return span if span.size <= most else Span(span.at + span.size - most, most)


cdef inline bint equals(Span span, const char* literal) noexcept nogil:
    return <size_t>span.size == strlen(literal) and memcmp(span.at, literal, strlen(literal)) == 0


cdef inline bint starts_with(Span span, const char* literal) noexcept nogil:
    return <size_t>span.size >= strlen(literal) and memcmp(span.at, literal, strlen(literal)) == 0


cdef inline bint ends_with(Span span, const char* literal) noexcept nogil:
    cdef size_t size = strlen(literal)
    return <size_t>span.size >= size and memcmp(span.at + span.size - size, literal, size) == 0


cdef inline bint contains(Span span, const char* literal) noexcept nogil:
    cdef Py_ssize_t size = strlen(literal), block = 0
    cdef uint64_t starts
    while block + size <= span.size:
        starts = mask_equal(span.at + block, literal[0]) & first_bits(span.size - size + 1 - block)
        while starts:
            if memcmp(span.at + block + lowest_bit(starts), literal, size) == 0:
                return True
            starts &= starts - 1
        block += BLOCK
    return False


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - c'0') < 10


cdef inline bint is_letter(uint8_t byte) noexcept nogil:
    return <uint8_t>((byte | 0x20) - c'a') < 26


cdef inline bint is_alphanumeric(uint8_t byte) noexcept nogil:
    return is_digit(byte) or is_letter(byte)


cdef inline bint is_hex(uint8_t byte) noexcept nogil:
    return is_digit(byte) or <uint8_t>((byte | 0x20) - c'a') < 6


cdef inline bint is_space(uint8_t byte) noexcept nogil:
    return byte == c' ' or byte == c'\n' or byte == c'\r' or byte == c'\t'


cdef inline Span trimmed(Span span) noexcept nogil:
    while span.size and is_space(span.at[span.size - 1]):
        span.size -= 1
    while span.size and is_space(span.at[0]):
        span.at += 1
        span.size -= 1
    return span
