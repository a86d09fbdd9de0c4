# 64-bit digests of text and of JSON values. They tell things apart; they resist no attack.

cdef uint64_t ODD_A = 0x9E3779B97F4A7C15ULL  # the fractions of the golden ratio, pi and e
cdef uint64_t ODD_B = 0x243F6A8885A308D3ULL
cdef uint64_t ODD_C = 0xB7E151628AED2A6BULL

cdef enum:
    CANONICAL_DEPTH = 64  # deeper values are hashed as they are written


cdef inline uint64_t mix(uint64_t a, uint64_t b) noexcept nogil:
    return fold_multiply(a ^ ODD_A, b ^ ODD_B)


cdef inline uint64_t load_up_to(const uint8_t* at, Py_ssize_t size) noexcept nogil:
    return load64(at) & first_bits(8 * max(size, 0))


cdef inline uint64_t hash_bytes(Span text, uint64_t seed) noexcept nogil:
    cdef const uint8_t* at = text.at
    cdef Py_ssize_t left = text.size
    cdef uint64_t lane = seed + <uint64_t>left * ODD_C, other = ODD_C
    while left > 32:  # two lanes, so that the multiplications overlap
        lane = mix(load64(at), load64(at + 8) ^ lane)
        other = mix(load64(at + 16), load64(at + 24) ^ other)
        at += 32
        left -= 32
    if left > 16:
        other = mix(load_up_to(at + 16, left - 16), load_up_to(at + 24, left - 24) ^ other)
    if left > 0:
        lane = mix(load_up_to(at, left), load_up_to(at + 8, left - 8) ^ lane)
    return mix(lane, other)


cdef inline uint64_t hash_member(Span key, uint64_t value) noexcept nogil:
    """Members are summed, so that their order does not matter."""
    return hash_bytes(key, value)


cdef uint64_t hash_value(Cursor* json, int depth) noexcept nogil:
    """Pass a JSON value. Key order, spacing, escapes and the spelling of numbers do not change its digest."""
    cdef uint8_t first = peek(json)
    cdef uint64_t digest = first
    cdef double number = 0
    cdef Span text
    if first == c'"':
        return hash_bytes(take_string(json), 0)
    if first == c'{' and depth < CANONICAL_DEPTH:
        json.at += 1
        while next_key(json, &text):
            digest += hash_member(text, hash_value(json, depth + 1))
        return digest
    if first == c'[' and depth < CANONICAL_DEPTH:
        json.at += 1
        while next_item(json):
            digest = mix(digest, hash_value(json, depth + 1))
        return digest
    text = skip_value(json)
    if text.size < 16 and parse_number(text, &number):  # longer numbers may differ beyond a double's precision
        memcpy(&digest, &number, 8)
        return mix(digest, 1)
    return hash_bytes(text, 1)


cdef void sketch_text(Span text, uint8_t* sketch) noexcept nogil:
    """A MinHash of 4-byte shingles in 16 buckets. The share of equal ones estimates how alike two texts are."""
    cdef Py_ssize_t at
    cdef uint64_t shingle
    for at in range(text.size - 3):
        shingle = (load64(text.at + at) & 0xFFFFFFFFU) * ODD_A
        sketch[shingle >> 60] = max(sketch[shingle >> 60], <uint8_t>(shingle >> 52))
