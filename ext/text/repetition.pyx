# How much of a block of model text only says again what it has said.
#
# The text is cut into phrases at line ends and punctuation, since a repeated phrase may hold no newline. A phrase is
# stale from its fourth occurrence, so code that is quoted twice is not. The measure is the best stretch of stale
# phrases, in which every fresh one costs dearly: the rows of a table or a list each bring something new.
# A flood of one character or a few has no phrases, and is measured by itself.

cdef enum:
    SHORTEST_BLOCK = 400
    LONGEST_PHRASE = 96
    STALE_AFTER = 3
    FRESH_PHRASE_COST = 600
    PHRASE_SLOTS = 1 << 14
    LONGEST_UNIT = 8  # bytes of what a flood repeats
    SHORTEST_FLOOD = 512  # longer than any divider


cdef struct Repetition:
    int64_t size  # bytes in the stretch
    int64_t times  # occurrences of its phrases, on average
    Span sample


cdef struct Phrases:
    uint32_t* slots  # the top 12 bits count, the rest identify. A newcomer evicts the rarer of two
    uint64_t slot_mask
    int64_t score
    int64_t best_score
    int64_t counts
    int64_t stale
    const uint8_t* start
    Repetition best


cdef bint is_prose(Span phrase) noexcept nogil:
    """Not a divider, a table row or a run of numbers."""
    cdef Py_ssize_t index, letters = 0, bars = 0
    for index in range(phrase.size):
        bars += phrase.at[index] == c'|'
        letters += is_letter(phrase.at[index]) + 2 * (0xC3 <= phrase.at[index] <= 0xD9)
        letters += 3 * (0xE3 <= phrase.at[index] <= 0xED or phrase.at[index] == 0xE0)  # 0xE2 starts box drawing
    cdef bint is_row = bars > 1 or (bars and (starts_with(phrase, "|") or ends_with(phrase, "|")))
    return not is_row and 5 * letters >= 2 * phrase.size


cdef inline void add_phrase(Phrases* phrases, Span phrase) noexcept nogil:
    cdef uint64_t digest = hash_bytes(phrase, 0)
    cdef uint32_t* slot = &phrases.slots[digest & phrases.slot_mask]
    cdef uint32_t* other = &phrases.slots[digest >> 20 & phrases.slot_mask]
    cdef uint32_t tag = digest >> 44
    if slot[0] & 0xFFFFF != tag and (other[0] & 0xFFFFF == tag or other[0] >> 20 < slot[0] >> 20):
        slot = other
    cdef uint32_t seen = slot[0] >> 20 if slot[0] & 0xFFFFF == tag else 0
    slot[0] = min(seen + 1, <uint32_t>0xFFF) << 20 | tag
    if seen < STALE_AFTER:
        phrases.score = max(0, phrases.score - FRESH_PHRASE_COST)
    elif is_prose(trimmed(phrase)):
        if phrases.score == 0:
            phrases.start = phrase.at
            phrases.counts = phrases.stale = 0
        phrases.score += phrase.size
        phrases.counts += seen
        phrases.stale += 1
        if phrases.score > phrases.best_score:
            phrases.best_score = phrases.score
            phrases.best.sample = between(phrases.start, phrase.at + phrase.size)
            phrases.best.size = phrases.score
            # The counts rise evenly through the stretch, so their mean lies halfway to the last.
            phrases.best.times = 2 * phrases.counts // phrases.stale - STALE_AFTER + 1


cdef void cut_long_phrase(Phrases* phrases, const uint8_t** start, const uint8_t* end) noexcept nogil:
    """Cut at spaces where there are any, so that the cuts fall alike in every round of a repetition."""
    cdef const uint8_t* cut
    while end - start[0] > 2 * LONGEST_PHRASE:
        cut = <const uint8_t*>memchr(start[0] + LONGEST_PHRASE // 2, c' ', LONGEST_PHRASE // 2)
        cut = start[0] + LONGEST_PHRASE if cut == NULL else cut + 1
        while cut < end and cut[0] & 0xC0 == 0x80 and cut < start[0] + LONGEST_PHRASE + 3:  # inside a character
            cut += 1
        add_phrase(phrases, between(start[0], cut))
        start[0] = cut


cdef Repetition longest_flood(Span text) noexcept nogil:
    """Two looks in each SHORTEST_FLOOD bytes cannot miss one."""
    cdef Repetition best = Repetition(0, 0, absent())
    cdef Py_ssize_t look = 0, unit, start, end
    while look + 8 + LONGEST_UNIT <= text.size:
        unit = 1
        while unit <= LONGEST_UNIT and load64(text.at + look) != load64(text.at + look + unit):
            unit += 1
        if unit <= LONGEST_UNIT:
            start, end = look, look + unit
            while start > 0 and text.at[start - 1] == text.at[start - 1 + unit]:
                start -= 1
            while end < text.size and text.at[end] == text.at[end - unit]:
                end += 1
            while start < end and text.at[start] & 0xC0 == 0x80:
                start += 1
            if end - start >= max(<int64_t>SHORTEST_FLOOD, best.size) and not is_data(Span(text.at + start, unit)):
                best = Repetition(end - start, (end - start) // unit, between(text.at + start, text.at + end))
            look = max(look, end - SHORTEST_FLOOD // 2)
        look += SHORTEST_FLOOD // 2
    return best


cdef bint is_data(Span unit) noexcept nogil:
    """As in a list of zeros, a hex dump or an empty table."""
    cdef Py_ssize_t index
    for index in range(unit.size):
        if unit.size > 1 and (is_digit(unit.at[index]) or unit.at[index] == c'|'):
            return True
    return False


cdef Repetition measure_repetition(Span text) noexcept nogil:
    cdef Repetition phrases = stale_phrases(text), flood = longest_flood(text)
    return flood if flood.size > phrases.size else phrases


cdef Repetition stale_phrases(Span text) noexcept nogil:
    cdef uint32_t slots[PHRASE_SLOTS]
    cdef Phrases phrases
    memset(&phrases, 0, sizeof(phrases))
    if text.size < SHORTEST_BLOCK:
        return phrases.best
    cdef Py_ssize_t slot_count = 256
    while slot_count < min(text.size // 4, PHRASE_SLOTS):
        slot_count *= 2
    memset(slots, 0, 4 * slot_count)
    phrases.slots = slots
    phrases.slot_mask = slot_count - 1

    cdef const uint8_t* end = text.at + text.size
    cdef const uint8_t* block = text.at
    cdef const uint8_t* start = text.at
    cdef const uint8_t* cut
    cdef uint64_t stops
    while block < end:
        stops = mask_equal(block, c'\n') | mask_equal(block, c'.') | mask_equal(block, c'?') | mask_equal(block, c'!')
        stops |= mask_equal(block, 0xE3) | mask_equal(block, 0xEF)  # the first bytes of Chinese punctuation
        stops &= first_bits(end - block)
        while stops:
            cut = block + lowest_bit(stops)
            stops &= stops - 1
            cut = min(end, cut + (3 if cut[0] >= 0x80 else 1))
            if cut - start > 2 * LONGEST_PHRASE:
                cut_long_phrase(&phrases, &start, cut)
            if cut > start:
                add_phrase(&phrases, between(start, cut))
                start = cut
        block += BLOCK
    cut_long_phrase(&phrases, &start, end)
    return phrases.best
