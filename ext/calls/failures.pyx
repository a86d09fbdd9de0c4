# The lines of an output that say what failed. They name a failure; only a missing command or module makes one.

cdef enum:
    MOST_MISSING = 16  # lines of one output
    CUE_BYTES = 8
    FOREIGN_TAIL_BYTES = 512


# Cues in English all hold "no", as in "not found" and "Cannot find". These are their bytes from there on.
cdef uint64_t CUE_STARTS[16]
cdef int CUE_COUNT = 0
for _cue in _words.MISSING_CUES:
    if _cue.isascii():
        CUE_STARTS[CUE_COUNT] = load64(lasting(_cue[_cue.lower().index("no"):][:CUE_BYTES]).at)
        CUE_COUNT += 1


cdef bint may_report_missing(Span escaped) noexcept nogil:
    """One quick pass over every output. Cues in Chinese are sought only if its end, where stderr goes, may be so."""
    cdef const uint8_t* end = escaped.at + escaped.size
    cdef const uint8_t* block = escaped.at
    cdef uint64_t found, start
    cdef int index
    while block < end:
        found = mask_pair(block, c'n', c'o') & first_bits(end - block)
        while found:
            start = load64(block + lowest_bit(found))
            found &= found - 1
            for index in range(CUE_COUNT):
                if start == CUE_STARTS[index]:
                    return True
        block += BLOCK
    block = end - min(escaped.size, <Py_ssize_t>FOREIGN_TAIL_BYTES)
    while block < end:
        found = mask_between(block, 0xE4, 0xE9) | mask_equal(block, c'\\') & mask_equal(block + 1, c'u')
        if found & first_bits(end - block):
            return True
        block += BLOCK
    return False


cdef Span missing_lines(Span escaped, uint8_t* spare) noexcept nogil:
    """Each distinct line that reports a missing command or module, one below the other, written to `spare`."""
    cdef uint8_t lines[MOST_MISSING * (EXCERPT_BYTES + 1) + PADDING]
    cdef uint64_t seen[MOST_MISSING]
    cdef Span text = unescape(escaped, spare), cue, line
    cdef const uint8_t* end = text.at + text.size
    cdef const uint8_t* at
    cdef const uint8_t* line_end
    cdef int index, other, count = 0, size = 0
    for index in range(MISSING_CUES.count):
        cue = MISSING_CUES.items[index].start
        at = find_piece(text, cue)
        while at != NULL and count < MOST_MISSING:
            line_end = find_byte(at, end, c'\n')
            line = trimmed(between(after_last(between(text.at, at), c'\n').at, line_end))
            if line.size > EXCERPT_BYTES:
                line = between(max(line.at, at - EXCERPT_BYTES // 2), line.at + line.size)
            line = first_bytes(line, EXCERPT_BYTES)
            seen[count], other = hash_bytes(line, 0), 0
            while seen[other] != seen[count]:
                other += 1
            if other == count and is_among(line, MISSING_LINES):
                memcpy(&lines[size], line.at, line.size)
                lines[size + line.size] = c'\n'
                size, count = size + line.size + 1, count + 1
            at = find_piece(between(line_end, end), cue)
    if size == 0:
        return absent()
    size = min(size - 1, text.size)
    return Span(<uint8_t*>memcpy(spare, lines, size), size)


cdef Span find_cause(Span output) noexcept nogil:
    """The last of the last lines that reads like an error."""
    cdef Span line
    for _ in range(LINES_TO_SEARCH):
        line = first_bytes(trimmed(take_last_line(&output)), EXCERPT_BYTES)
        if line.size == 0:
            break
        if is_among(line, CAUSE_LINES):
            return line
    return absent()


cdef bint is_telling(Span line) noexcept nogil:
    """Not a divider, a bracket, a heading under which nothing stands, or an earlier step's success."""
    cdef Py_ssize_t index
    for index in range(line.size):
        if is_alphanumeric(line.at[index]) or 0xE3 <= line.at[index] or 0xC3 <= line.at[index] < 0xE2:
            return not is_among(line, UNTELLING_LINES)
    return False
