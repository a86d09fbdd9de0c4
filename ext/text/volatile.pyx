# The digest of a tool's output, without what differs between two runs of the same thing: durations, clock times,
# addresses, random ids and seeds, process ids, temporary names and counts of retries. Other counts stay, since they
# show progress.

cdef inline const uint8_t* past_digits(const uint8_t* at, const uint8_t* end) noexcept nogil:
    while at < end and is_digit(at[0]):
        at += 1
    return at


cdef inline const uint8_t* past_word(const uint8_t* at, const uint8_t* end) noexcept nogil:
    while at < end and is_alphanumeric(at[0]):
        at += 1
    return at


cdef inline const uint8_t* past_fraction(const uint8_t* at, const uint8_t* end) noexcept nogil:
    return past_digits(at + 1, end) if end - at > 1 and at[0] in b".," and is_digit(at[1]) else at


cdef bint has_shape(const uint8_t* at, const uint8_t* end, const char* shape) noexcept nogil:
    """In `shape`, 9 stands for a digit, f for a hexadecimal one and ? for anything."""
    cdef uint8_t wanted
    while shape[0]:
        wanted = shape[0]
        if at >= end or not (
            is_digit(at[0]) if wanted == c'9' else is_hex(at[0]) if wanted == c'f' else wanted in (c'?', at[0])
        ):
            return False
        at += 1
        shape += 1
    return True


cdef const uint8_t* past_time_unit(const uint8_t* at, const uint8_t* end) noexcept nogil:
    """The end of the unit that starts here, or NULL."""
    cdef const uint8_t* after = at
    cdef Span word = between(at, end)
    if word.size and at[0] >= 0x80:
        if starts_with(word, b"\xe7\xa7\x92") or starts_with(word, b"\xc2\xb5s") or starts_with(word, b"\xce\xbcs"):
            return at + 3  # 秒, and µs with either mu
        if starts_with(word, b"\xe6\xaf\xab\xe7\xa7\x92") or starts_with(word, b"\xe5\x88\x86\xe9\x92\x9f"):
            return at + 6  # 毫秒, 分钟
        return NULL
    if at[0] not in b"hmnsu":
        return NULL
    while after < end and is_letter(after[0]):
        after += 1
    word = between(at, after)
    if after < end and is_digit(after[0]):  # 1h2m3s
        return after if equals(word, "m") or equals(word, "h") else NULL
    if (equals(word, "m") or equals(word, "h")) and has_shape(after, end, " 9"):  # 1m 5s
        return after + 1 if has_shape(past_digits(after + 1, end), end, "s" if at[0] == c'm' else "m") else NULL
    if word.size > 2 and after[-1] == c's':
        word.size -= 1
    if (
        equals(word, "s") or equals(word, "ms") or equals(word, "us") or equals(word, "ns") or equals(word, "sec")
        or equals(word, "msec") or equals(word, "min") or equals(word, "minute") or ends_with(word, "second")
    ):
        return after
    return NULL


cdef bint is_random_word(Span word) noexcept nogil:
    cdef Py_ssize_t index, digits = 0, hexes = 0, changes = 0
    for index in range(word.size):
        digits += is_digit(word.at[index])
        hexes += is_hex(word.at[index])
        changes += index > 0 and is_digit(word.at[index]) != is_digit(word.at[index - 1])
    if digits == word.size:  # Unix time in seconds, milliseconds, microseconds or nanoseconds
        return word.size in (10, 13, 16, 19) and word.at[0] == c'1' and word.at[1] >= c'5'
    if starts_with(word, "0x"):
        return hexes == word.size - 1 and word.size >= 8
    return hexes == word.size or (word.size >= 12 and changes >= 3)


cdef Span volatile_word(const uint8_t* digit, const uint8_t* floor, const uint8_t* end) noexcept nogil:
    """The volatile token that holds this digit, or an empty span at the end of its word."""
    cdef const uint8_t* start = digit
    cdef const uint8_t* number_end = past_digits(digit, end)
    cdef const uint8_t* word_end = past_word(number_end, end)
    cdef const uint8_t* after
    while start > floor and is_alphanumeric(start[-1]):
        start -= 1
    if word_end - start >= 8:
        if has_shape(start, end, "ffffffff-ffff-ffff-ffff-ffffffffffff"):
            return between(start, start + 36)
        if is_random_word(between(start, word_end)):
            return between(start, past_fraction(word_end, end))
    elif start - floor >= 9 and start[-1] == c'-' and has_shape(start - 9, end, "ffffffff-ffff-ffff-ffff-ffffffffffff"):
        return between(start - 9, start + 27)  # its first group had no digit
    if start == digit and number_end < end:
        if number_end[0] == c':':
            if has_shape(number_end, end, ":99:99") and number_end - digit <= 2:
                return between(digit, past_fraction(number_end + 6, end))
            if has_shape(digit - 1 if digit > floor else digit, end, "[99:99<99:99"):  # a progress bar's clocks
                return between(digit, digit + 11)
        elif number_end[0] in b"-/":
            if has_shape(digit, end, "9999?99?99?99:99:99"):
                return between(digit, past_fraction(digit + 19, end))
            if has_shape(digit, end, "9999-99-99T99?99?99"):  # in a file's name
                return between(digit, past_digits(min(end, digit + 20), end))
        after = past_fraction(number_end, end)
        after = past_time_unit(after + (after < end and after[0] == c' '), end)
        if after != NULL:
            return between(digit, after)
    if start == digit and word_end == number_end and follows_seed(between(floor, digit)) and digit[-2] in b"dD:":
        return between(digit, word_end)
    if start == digit and word_end == number_end and follows_counter(between(floor, digit)):
        return between(digit, word_end)
    if start == digit and word_end == number_end and 3 <= word_end - start <= 7:
        if is_process_number(between(floor, digit), between(word_end, end)):
            return between(digit, word_end)
        if word_end - start == 5 and digit[0] >= c'3' and is_local_host(between(floor, digit)):
            return between(digit, word_end)  # a port that the system chose
    return between(word_end, word_end)


cdef inline bint is_process_number(Span before, Span after) noexcept nogil:
    """As syslog, Node, Rust, the sanitizers and bash print it."""
    return (
        (starts_with(after, "]: ") and ends_with(before, "["))
        or (starts_with(after, ")") and ends_with(before, "(node:")) or starts_with(after, ") panicked")
        or (starts_with(after, "==") and ends_with(before, "=="))
        or starts_with(after, " Segmentation fault") or starts_with(after, " Aborted") or starts_with(after, " Killed")
    )


cdef inline bint follows_seed(Span before) noexcept nogil:
    """Test runners shuffle their tests, and print the seed. One or two bytes may follow the word."""
    if before.size < 6:
        return False
    cdef uint64_t last = load64(before.at + before.size - 6) | 0x2020202020ULL
    cdef uint32_t seed = 0x64656573  # "seed"
    return (<uint32_t>last == seed) | (<uint32_t>(last >> 8) == seed)


cdef inline bint follows_counter(Span before) noexcept nogil:
    """As in "attempt 3" and "Retry #2"."""
    cdef Span word
    cdef int index
    before.size -= ends_with(before, "#")
    before.size -= ends_with(before, " ")
    for index in range(COUNTERS.count):
        word = COUNTERS.items[index].start
        if before.size >= word.size and stands_at(before.at + before.size - word.size, word):
            return True
    return False


cdef inline bint is_local_host(Span before) noexcept nogil:
    return ends_with(before, "127.0.0.1:") or ends_with(before, "localhost:") or ends_with(before, "[::1]:")


cdef Span process_id(const uint8_t* pair, const uint8_t* floor, const uint8_t* end) noexcept nogil:
    """The number after "pid", given where its "pi" may be."""
    cdef const uint8_t* at = pair + 3
    if at >= end or pair[2] | CASE_BIT != c'd' or (pair > floor and is_letter(pair[-1])):
        return between(pair, pair)
    while at < min(end, pair + 7) and at[0] in b' :="#':
        at += 1
    return between(at, past_digits(at, end))


cdef Span temporary_name(const uint8_t* pair, const uint8_t* floor, const uint8_t* end) noexcept nogil:
    """The random part of names like /tmpq8x_1zk3, /tmp.Xy3kLm9QwZ and /tmp/pytest-of-ann/pytest-12, given "mp"."""
    cdef const uint8_t* start = pair + 2
    cdef const uint8_t* at
    if pair - floor < 2 or start >= end or pair[-1] != c't' or pair[-2] not in b"/\\":
        return between(pair, pair)
    if starts_with(between(start, end), "/pytest-of-"):
        at = past_word(start + 11, end)
        if starts_with(between(at, end), "/pytest-"):
            return between(at, past_digits(at + 8, end))
    at = start + (start[0] == c'.')
    while at < end and (is_alphanumeric(at[0]) or at[0] == c'_'):
        at += 1
    return between(start, at) if at - start >= 6 else between(pair, pair)


# Most numbers are plain counts. By the byte that follows one: how many digits it needs to be worth a closer look.
cdef uint8_t FEWEST_DIGITS[256]
cdef uint8_t FEWEST_DIGITS_BEFORE_SPACE[256]
FEWEST_DIGITS[:] = [
    1 if byte >= 0x80 or chr(byte).isalpha() or chr(byte) == ":"
    else 3 if chr(byte) in "])=" else 4 if chr(byte) in "-/" else 5 for byte in range(256)
]
FEWEST_DIGITS_BEFORE_SPACE[:] = [
    1 if byte >= 0x80 or chr(byte) in "mnsu" else 3 if chr(byte) in "SAK" else 5 for byte in range(256)
]


cdef inline bint is_plain_count(const uint8_t* digit, int digits, const uint8_t* start) noexcept nogil:
    cdef const uint8_t* after = digit + digits
    cdef int fewest = FEWEST_DIGITS_BEFORE_SPACE[after[1]] if after[0] == c' ' else FEWEST_DIGITS[after[0]]
    cdef bint is_named = is_letter(digit[-(digit > start)]) | follows_seed(between(start, digit))
    is_named = is_named or follows_counter(between(start, digit))
    return (digits < fewest) & (not is_digit(after[0])) & (not is_named)


cdef inline const uint8_t* whole_part(const uint8_t* digit, const uint8_t* floor) noexcept nogil:
    """The start of the number, if these digits are its fraction."""
    if digit - floor < 2 or digit[-1] not in b".," or not is_digit(digit[-2]):
        return digit
    digit -= 2
    while digit > floor and is_digit(digit[-1]):
        digit -= 1
    return digit


cdef uint64_t hash_output(Span text) noexcept nogil:
    cdef const uint8_t* end = text.at + text.size
    cdef const uint8_t* block = text.at
    cdef const uint8_t* unhashed = text.at
    cdef const uint8_t* examined = text.at
    cdef const uint8_t* at
    cdef uint64_t digits, candidates, digest = 0
    cdef int index, length
    cdef Span token
    while block < end:
        digits = mask_between(block, c'0', c'9')
        candidates = digits & ~(digits << 1) | mask_pair(block, c'm', c'p') | mask_pair(block, c'p', c'i')
        candidates &= first_bits(end - block)
        while candidates:
            index = lowest_bit(candidates)
            candidates &= candidates - 1
            at = block + index
            length = lowest_bit(~(digits >> index) | 32)
            if (length and at + length + 1 < end and is_plain_count(at, length, text.at)) or at < examined:
                continue
            if length:
                token = volatile_word(whole_part(at, examined), unhashed, end)
                if token.at + token.size <= at:
                    token = volatile_word(at, unhashed, end)
            elif at[0] | CASE_BIT == c'p':
                token = process_id(at, unhashed, end)
            else:
                token = temporary_name(at, unhashed, end)
            examined = token.at + token.size
            if token.size:
                if token.at > unhashed:  # "1m2s" leaves the same trace as "2s"
                    digest = hash_bytes(between(unhashed, token.at), digest)
                unhashed = examined
        block += BLOCK
    return hash_bytes(between(unhashed, end), digest)
