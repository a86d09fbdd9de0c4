from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy


cdef extern from "simd.h" nogil:
    enum: CASE_BIT
    uint64_t mask_equal(const uint8_t* block, uint8_t byte)
    uint64_t mask_folded(const uint8_t* block, uint8_t lower_case)
    uint64_t mask_between(const uint8_t* block, uint8_t low, uint8_t high)
    uint64_t mask_pair(const uint8_t* block, uint8_t first_lower_case, uint8_t second_lower_case)
    int plain_prefix(const uint8_t* at)
    int lowest_bit(uint64_t mask)
    int highest_bit(uint64_t mask)
    uint64_t fold_multiply(uint64_t a, uint64_t b)


cdef enum:
    BLOCK = 64


cdef inline uint64_t first_bits(Py_ssize_t count) noexcept nogil:
    return ~(<uint64_t>0) if count >= BLOCK else ((<uint64_t>1) << count) - 1


cdef inline uint64_t load64(const uint8_t* at) noexcept nogil:
    cdef uint64_t value = 0
    memcpy(&value, at, 8)
    return value
