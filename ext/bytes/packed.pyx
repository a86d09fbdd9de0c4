# DSH's compact encodings: packed rows, seq ranges and varints.

cdef int64_t count_members(Cursor* json) noexcept nogil:
    """How many events a packed row stands for: one more than the gaps in its `dt`, which the cursor is in."""
    cdef const uint8_t* block
    cdef uint64_t closing, commas
    cdef int64_t members = 2
    if peek(json) == c']':
        return 1
    block = json.at
    while block < json.end:
        closing = mask_equal(block, c']') & first_bits(json.end - block)
        commas = mask_equal(block, c',') & (closing ^ (closing - 1))
        while commas:
            commas &= commas - 1
            members += 1
        if closing:
            return members
        block += BLOCK
    give_up(json)
    return 1


cdef struct SeqRange:
    int64_t first
    int64_t last


cdef int add_range(Buffer* ranges, int64_t first, int64_t last) except -1 nogil:
    """Ranges stay ranges, so that a huge one costs nothing, and neighbours merge."""
    cdef SeqRange added = SeqRange(first, last)
    cdef SeqRange* previous = <SeqRange*>(ranges.data + ranges.size) - 1 if ranges.size else NULL
    if previous != NULL and previous.last + 1 == first:
        previous.last = last
    else:
        append(ranges, &added, sizeof(added))
    return 0


cdef bint read_seq_list(Span text, Buffer* ranges) except -1 nogil:
    """Decode [3,[5,8],11]. False when it is malformed."""
    cdef Cursor json = open_cursor(text, NULL)
    cdef int64_t first, last
    if enter(&json, c'['):
        while next_item(&json):
            if peek(&json) == c'[':
                json.at += 1
                first = read_count(&json, HIGHEST_SEQ)
                last = read_count(&json, HIGHEST_SEQ) if next_item(&json) else NONE
                if next_item(&json):
                    return False
            else:
                first = last = read_count(&json, HIGHEST_SEQ)
            if not 0 <= first <= last:
                return False
            add_range(ranges, first, last)
    return not (json.broken or json.mistyped)


cdef bint read_seq_varints(Span blob, Buffer* ranges) except -1 nogil:
    """Decode a seq and then zigzag differences, all in LEB128. False when they are malformed."""
    cdef Py_ssize_t index
    cdef uint64_t value = 0
    cdef int64_t seq = NONE
    cdef int shift = 0
    for index in range(blob.size):
        value |= <uint64_t>(blob.at[index] & 0x7F) << shift
        if blob.at[index] & 0x80:
            shift += 7
            if shift > 49:
                return False
            continue
        if seq == NONE:
            seq = value
        else:
            seq += -<int64_t>((value + 1) >> 1) if value & 1 else <int64_t>(value >> 1)
        if not 0 <= seq <= HIGHEST_SEQ:
            return False
        add_range(ranges, seq, seq)
        value = shift = 0
    return shift == 0
