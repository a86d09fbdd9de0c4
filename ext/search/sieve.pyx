# Which texts a reader keeps. A search drops nearly all of them here, before they cost memory or the GIL.

import re


cdef struct Needle:  # with CASE_BIT set in every byte
    Span whole
    Span piece  # the longest that JSON need not escape


cdef struct Wanted:
    const Needle* needles
    Py_ssize_t needle_count
    bint may_span_key  # a piece may match the ": " that a call's text has after a key, and its JSON has not
    const int64_t* seqs  # ascending; NULL for all
    Py_ssize_t seq_count


@cython.final
cdef class Sieve:
    """As a decoder's `keep`, it fills the table of passages. Any number of threads can share one.

    A text stays if it holds one of `needles`, whatever the case of its ASCII letters, and its seq is in `seqs`.
    Without either, every text passes that test. A few texts without a needle may pass too.
    """

    cdef Wanted wanted
    cdef list folded
    cdef Buffer needles
    cdef Buffer seqs

    def __cinit__(self, needles=(), seqs=None):
        cdef Needle folded
        cdef int64_t seq
        self.folded = []
        for needle in needles:
            piece = max(re.split(rb'["\\\x00-\x1f]', needle), key=len)
            self.wanted.may_span_key |= b":" in piece or piece.startswith(b" ")
            folded = Needle(self.fold(needle), self.fold(piece))
            append(&self.needles, &folded, sizeof(Needle))
        self.wanted.needles, self.wanted.needle_count = <Needle*>self.needles.data, len(self.folded) // 2
        if seqs is not None:
            reserve(&self.seqs, 0)
            for seq in sorted(seqs):
                append(&self.seqs, &seq, 8)
            self.wanted.seqs, self.wanted.seq_count = <int64_t*>self.seqs.data, self.seqs.size // 8

    cdef Span fold(self, bytes text):
        self.folded.append(bytes([byte | CASE_BIT for byte in text]))
        return bytes_span(self.folded[-1])

    def __dealloc__(self):
        release(&self.needles)
        release(&self.seqs)


cdef bint holds_folded(Span text, Span needle) noexcept nogil:
    cdef Py_ssize_t last = needle.size - 1, block = 0, matched, effort = 0
    cdef const uint8_t* at
    cdef uint64_t starts
    if needle.size == 0:
        return True
    while block + last < text.size:
        at = text.at + block
        starts = mask_folded(at, needle.at[0]) & mask_folded(at + last, needle.at[last])
        starts &= first_bits(text.size - last - block)
        while starts:
            at = text.at + block + lowest_bit(starts)
            matched = 1
            while matched < last and at[matched] | CASE_BIT == needle.at[matched]:
                matched += 1
            effort += matched
            if matched >= last or effort > 4 * text.size:  # near misses everywhere are for a linear-time search
                return True
            starts &= starts - 1
        block += BLOCK
    return False


cdef bint has_needle(const Wanted* wanted, Span text) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(wanted.needle_count):
        if holds_folded(text, wanted.needles[index].whole):
            return True
    return wanted.needle_count == 0


cdef bint may_have_needle(const Wanted* wanted, Span escaped) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(wanted.needle_count):
        if holds_folded(escaped, wanted.needles[index].piece):
            return True
    return has_optional_escape(escaped)


cdef bint has_optional_escape(Span escaped) noexcept nogil:
    """DSH has next to none, but other programs write slashes and Chinese that way."""
    cdef const uint8_t* end = escaped.at + escaped.size
    cdef const uint8_t* at = escaped.at
    while at < end:
        if mask_equal(at, c'\\') & (mask_equal(at + 1, c'u') | mask_equal(at + 1, c'/')) & first_bits(end - at):
            return True
        at += BLOCK
    return False


cdef bint has_seq(const Wanted* wanted, int64_t seq) noexcept nogil:
    cdef Py_ssize_t low = 0, high = wanted.seq_count, middle
    while low < high:
        middle = (low + high) // 2
        if wanted.seqs[middle] < seq:
            low = middle + 1
        else:
            high = middle
    return wanted.seqs == NULL or (low < wanted.seq_count and wanted.seqs[low] == seq)


cdef void sift(const Wanted* wanted, Line* line) noexcept nogil:
    if gives_reason(line.event.kind):
        line.text, line.name = spell_out_reason(line), absent()
    elif not has_content(line.event.kind):
        return
    cdef bint is_wanted = has_seq(wanted, line.event.seq)
    if not (is_wanted and has_needle(wanted, line.text)):
        line.text = absent()
    if not (is_wanted and has_needle(wanted, line.extra)):
        line.extra = absent()
