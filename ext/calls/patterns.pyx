# Lists of patterns in which `*` is any text. src/dsh_health/calls/words.py has the lists.

cdef struct Pattern:
    uint64_t needed  # the `byte_set` of its pieces
    Span start
    Span middles[4]
    Span end
    int middle_count  # NONE when it has no star
    bint says_yes


cdef struct Patterns:
    Pattern* items
    int count


cdef list COMPILED_TEXTS = []  # what compiled spans point into


cdef Span lasting(str text) except *:
    cdef bytes encoded = text.encode()
    COMPILED_TEXTS.append(encoded + bytes(PADDING))
    return Span(<const uint8_t*><bytes>COMPILED_TEXTS[-1], len(encoded))


cdef inline uint64_t byte_set(Span text) noexcept nogil:
    """A bit for each byte. Most patterns are ruled out by it alone."""
    cdef uint64_t found = 0
    cdef Py_ssize_t index
    for index in range(text.size):
        found |= <uint64_t>1 << (text.at[index] & 63)
    return found


cdef Patterns compile_patterns(tuple texts) except *:
    cdef Patterns patterns = Patterns(<Pattern*>calloc(len(texts), sizeof(Pattern)), len(texts))
    cdef Pattern* pattern = patterns.items
    if pattern == NULL:
        raise MemoryError
    for text in texts:
        pieces = text.removeprefix("!").split("*")
        middles = [piece for piece in pieces[1:-1] if piece]
        if len(middles) > 4:
            raise ValueError(f"too many stars in {text}")
        pattern.says_yes = not text.startswith("!")
        pattern.needed = byte_set(lasting("".join(pieces)))
        pattern.start = lasting(pieces[0])
        pattern.end = lasting(pieces[-1] if len(pieces) > 1 else "")
        pattern.middle_count = len(middles) if len(pieces) > 1 else NONE
        for index, piece in enumerate(middles):
            pattern.middles[index] = lasting(piece)
        pattern += 1
    return patterns


cdef inline bint stands_at(const uint8_t* at, Span piece) noexcept nogil:
    cdef uint64_t differences = (load64(at) ^ load64(piece.at)) & first_bits(8 * piece.size)
    return differences == 0 and (piece.size <= 8 or memcmp(at, piece.at, piece.size) == 0)


cdef inline const uint8_t* find_piece(Span text, Span piece) noexcept nogil:
    """Where `piece`, which is not empty, first stands in `text`, or NULL."""
    cdef Py_ssize_t block = 0, places = text.size - piece.size + 1
    cdef uint64_t starts
    while block < places:
        starts = mask_equal(text.at + block, piece.at[0]) & first_bits(places - block)
        starts &= mask_equal(text.at + block + piece.size - 1, piece.at[piece.size - 1])
        while starts:
            if stands_at(text.at + block + lowest_bit(starts), piece):
                return text.at + block + lowest_bit(starts)
            starts &= starts - 1
        block += BLOCK
    return NULL


cdef inline bint fits(Span text, Pattern* pattern) noexcept nogil:
    cdef Py_ssize_t rest = text.size - pattern.start.size - pattern.end.size
    cdef const uint8_t* at = text.at + pattern.start.size
    cdef const uint8_t* end = at + rest
    cdef int index
    if rest < 0 or not stands_at(text.at, pattern.start) or not stands_at(end, pattern.end):
        return False
    for index in range(pattern.middle_count):
        at = find_piece(between(at, end), pattern.middles[index])
        if at == NULL:
            return False
        at += pattern.middles[index].size
    return rest == 0 or pattern.middle_count != NONE


cdef bint is_among(Span text, Patterns patterns) noexcept nogil:
    cdef int index
    cdef uint64_t lacking = ~byte_set(text)
    for index in range(patterns.count if text.at != NULL else 0):
        if not patterns.items[index].needed & lacking and fits(text, &patterns.items[index]):
            return patterns.items[index].says_yes
    return False


cdef struct Folded:  # room for a short text in lower case
    uint8_t data[2 * PADDING]


cdef uint8_t FOLDED_BYTES[256]
FOLDED_BYTES[:] = bytes(range(256)).lower().replace(b"\\", b"/")


cdef Span folded(Span text, Folded* room) noexcept nogil:
    """The end of a name or path, in lower case and with forward slashes."""
    cdef Py_ssize_t index, size = min(text.size, <Py_ssize_t>PADDING)
    for index in range(size):
        room.data[index] = FOLDED_BYTES[text.at[text.size - size + index]]
    return Span(&room.data[0], size)


cdef inline Span after_last(Span text, uint8_t separator) noexcept nogil:
    cdef const uint8_t* at = text.at + text.size
    while at > text.at and at[-1] != separator:
        at -= 1
    return between(at, text.at + text.size)
