# A forward-only JSON cursor. It never allocates, and what it skips it does not validate.

from libc.stdlib cimport strtod


cdef struct Cursor:
    const uint8_t* at
    const uint8_t* end
    uint8_t* spare  # where unescaped strings go; the owner provides room for every string that gets read
    bint broken  # the text is not JSON. The cursor then rests at its end, so that every loop stops
    bint mistyped  # a field had the wrong type, and was taken as absent
    bint too_deep


cdef inline Cursor open_cursor(Span text, uint8_t* spare) noexcept nogil:
    return Cursor(text.at, text.at + text.size, spare, False, False, False)


cdef inline bint give_up(Cursor* json) noexcept nogil:
    json.broken = True
    json.at = json.end
    return False


cdef inline uint8_t peek(Cursor* json) noexcept nogil:
    """The next byte that is not white space, or 0 at the end."""
    while json.at < json.end:
        if json.at[0] > c' ' or not is_space(json.at[0]):
            return json.at[0]
        json.at += 1
    return 0


cdef inline uint64_t escaped_bytes(uint64_t backslashes, uint64_t* carry) noexcept nogil:
    """The bytes of a block that follow an odd number of backslashes. `carry` is that fact for the next block."""
    cdef uint64_t even = 0x5555555555555555ULL
    backslashes &= ~carry[0]
    cdef uint64_t followers = backslashes << 1 | carry[0]
    # Adding a run's first bit clears the run. Doing so for runs that start on odd bits tells the two kinds apart.
    cdef uint64_t even_runs = backslashes + (backslashes & ~followers & ~even)
    carry[0] = even_runs < backslashes
    return (even ^ (even_runs << 1)) & followers


cdef const uint8_t* closing_quote(const uint8_t* block, const uint8_t* end, bint* has_escapes) noexcept nogil:
    cdef uint64_t quotes, backslashes, carry = 0, seen = 0
    while block < end:
        backslashes = mask_equal(block, c'\\')
        quotes = mask_equal(block, c'"') & ~escaped_bytes(backslashes, &carry)
        if quotes:
            has_escapes[0] = (seen | (backslashes & (quotes ^ (quotes - 1)))) != 0
            return block + lowest_bit(quotes)
        seen |= backslashes
        block += BLOCK
    return end


cdef inline Span raw_string(Cursor* json, bint* has_escapes) noexcept nogil:
    """Pass the string whose opening quote is next."""
    cdef const uint8_t* start = json.at + 1
    cdef const uint8_t* close = start + plain_prefix(start)
    has_escapes[0] = False
    if close == start + 16:  # ids are a little longer than names
        close += plain_prefix(close)
    if close[0] != c'"':
        close = closing_quote(close, json.end, has_escapes)
    if close >= json.end:
        give_up(json)
        return absent()
    json.at = close + 1
    return between(start, close)


cdef uint8_t UNESCAPED[256]
UNESCAPED[:] = bytes(range(256)).translate(bytes.maketrans(b"bfnrt", b"\b\f\n\r\t"))


cdef inline int code_unit(const uint8_t* escape, const uint8_t* end) noexcept nogil:
    """The value of a four-digit escape, or -1."""
    cdef int index, value = 0
    if end - escape < 6 or escape[0] != c'\\' or escape[1] != c'u':
        return -1
    for index in range(2, 6):
        if not is_hex(escape[index]):
            return -1
        value = value << 4 | ((escape[index] & 15) + 9 * (escape[index] >> 6))
    return value


cdef const uint8_t* unescape_character(const uint8_t* escape, const uint8_t* end, uint8_t** target) noexcept nogil:
    cdef int point = code_unit(escape, end), low, extra, index
    escape += 6 if point >= 0 else 2
    if 0xD800 <= point < 0xE000:
        low = code_unit(escape, end)
        if point < 0xDC00 and 0xDC00 <= low < 0xE000:
            point = 0x10000 + ((point & 0x3FF) << 10 | low & 0x3FF)
            escape += 6
        else:
            point = 0xFFFD  # UTF-8 cannot hold half a pair
    elif point < 0:
        point = c'?'
    extra = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
    target[0][0] = point if extra == 0 else (0xFF80 >> extra | point >> 6 * extra) & 0xFF
    for index in range(1, extra + 1):
        target[0][index] = 0x80 | (point >> 6 * (extra - index)) & 0x3F
    target[0] += extra + 1
    return escape


cdef Span unescape(Span raw, uint8_t* start) noexcept nogil:
    # Whole blocks are copied and the target steps back over the excess, which is faster than exact copies.
    cdef const uint8_t* at = raw.at
    cdef const uint8_t* end = raw.at + raw.size
    cdef const uint8_t* block
    cdef const uint8_t* escape
    cdef uint8_t* target = start
    cdef uint8_t* moved
    cdef uint64_t escapes, carry
    cdef Py_ssize_t rest
    while at < end:
        block = at
        carry = 0
        escapes = mask_equal(block, c'\\')
        escapes &= ~escaped_bytes(escapes, &carry) & first_bits(end - block)
        while escapes:
            escape = block + lowest_bit(escapes)
            escapes &= escapes - 1
            memcpy(target, at, BLOCK)
            target += escape - at
            if escape[1] == c'u':
                moved = target
                at = unescape_character(escape, end, &moved)
                target = moved
                escapes &= ~first_bits(at - block)
            else:
                target[0] = UNESCAPED[escape[1]]
                target += 1
                at = escape + 2
        rest = max(0, min(block + BLOCK - at, end - at))
        memcpy(target, at, BLOCK)
        target += rest
        at += rest
    return between(start, target)


cdef inline Span take_string(Cursor* json) noexcept nogil:
    cdef bint has_escapes
    cdef Span text = raw_string(json, &has_escapes)
    if has_escapes and text.at != NULL:
        text = unescape(text, json.spare)
        json.spare += text.size
    return text


cdef void skip_container(Cursor* json) noexcept nogil:
    cdef const uint8_t* block = json.at
    cdef uint64_t quoted, opening, brackets, carry = 0, in_string = 0
    cdef int depth = 0, index
    while block < json.end:
        quoted = mask_equal(block, c'"') & ~escaped_bytes(mask_equal(block, c'\\'), &carry)
        for index in range(6):  # a running xor turns the quotes into the bytes between them
            quoted ^= quoted << (1 << index)
        quoted ^= in_string
        in_string = 0 - (quoted >> 63)
        opening = mask_folded(block, c'{')  # brackets are the upper case of braces
        brackets = (opening | mask_folded(block, c'}')) & ~quoted & first_bits(json.end - block)
        while brackets:
            index = lowest_bit(brackets)
            brackets &= brackets - 1
            depth += 2 * <int>(opening >> index & 1) - 1
            if depth == 0:
                json.at = block + index + 1
                return
        if depth > MAX_NESTING:
            json.too_deep = True
            break
        block += BLOCK
    give_up(json)


cdef inline Span take_scalar(Cursor* json) noexcept nogil:
    cdef const uint8_t* start = json.at
    while json.at < json.end and (is_alphanumeric(json.at[0]) or json.at[0] in b"+-."):
        json.at += 1
    if json.at == start:
        give_up(json)
    return between(start, json.at)


cdef Span skip_value(Cursor* json) noexcept nogil:
    cdef bint has_escapes
    cdef uint8_t first = peek(json)
    cdef const uint8_t* start = json.at
    if first == c'"':
        raw_string(json, &has_escapes)
    elif first == c'{' or first == c'[':
        skip_container(json)
    else:
        take_scalar(json)
    return between(start, json.at)


cdef bint skip_mistyped(Cursor* json) noexcept nogil:
    if not equals(skip_value(json), "null"):
        json.mistyped = True
    return False


cdef inline bint enter(Cursor* json, uint8_t bracket) noexcept nogil:
    if peek(json) != bracket:
        return skip_mistyped(json)
    json.at += 1
    return True


cdef inline bint next_member(Cursor* json, uint8_t closing) noexcept nogil:
    cdef uint8_t first = peek(json)
    if first == 0:
        return give_up(json)
    json.at += first == c',' or first == closing
    return first != closing


cdef inline bint next_item(Cursor* json) noexcept nogil:
    return next_member(json, c']')


cdef inline bint next_key(Cursor* json, Span* key) noexcept nogil:
    """Most keys are short and plain, with no space around them."""
    cdef const uint8_t* quote = json.at + (json.at[0] == c',')
    cdef const uint8_t* close = quote + 1 + plain_prefix(quote + 1)
    if quote[0] == c'"' and memcmp(close, b'":', 2) == 0 and close + 2 < json.end:
        key[0] = between(quote + 1, close)
        json.at = close + 2
        return True
    if json.at[0] == c'}' and json.at < json.end:
        json.at += 1
        return False
    return next_unusual_key(json, key)


cdef bint next_unusual_key(Cursor* json, Span* key) noexcept nogil:
    if not next_member(json, c'}'):
        return False
    if peek(json) != c'"':
        return give_up(json)
    key[0] = take_string(json)
    if peek(json) != c':':
        return give_up(json)
    json.at += 1
    return True


cdef inline Span read_string(Cursor* json) noexcept nogil:
    if peek(json) == c'"':
        return take_string(json)
    skip_mistyped(json)
    return absent()


cdef inline Span read_escaped(Cursor* json) noexcept nogil:
    """A string as it is written, for a caller that may need only a part of it."""
    cdef bint has_escapes
    if peek(json) == c'"':
        return raw_string(json, &has_escapes)
    skip_mistyped(json)
    return absent()


cdef inline bint take_literal(Cursor* json, const char* literal) noexcept nogil:
    if not starts_with(between(json.at, json.end), literal):
        return False
    json.at += strlen(literal)
    return True


cdef bint read_flag(Cursor* json) noexcept nogil:
    cdef Span value = skip_value(json)
    if not (equals(value, "true") or equals(value, "false") or equals(value, "null")):
        json.mistyped = True
    return equals(value, "true")


cdef bint parse_number(Span text, double* value) noexcept nogil:
    cdef char digits[64]
    cdef char* end = NULL
    if not 0 < text.size < 64 or not (is_digit(text.at[0]) or text.at[0] == c'-'):
        return False
    memcpy(digits, text.at, text.size)
    digits[text.size] = 0
    value[0] = strtod(digits, &end)
    return end - &digits[0] == text.size


cdef int64_t POWERS_OF_TEN[9]
POWERS_OF_TEN[:] = [10 ** exponent for exponent in range(9)]


cdef inline int leading_digits(const uint8_t* at, int64_t* value) noexcept nogil:
    """How many of the next eight bytes are digits, and their value, with no loop to mispredict."""
    cdef uint64_t digits = load64(at) ^ 0x3030303030303030ULL
    cdef uint64_t others = (digits + 0x7676767676767676ULL | digits) & 0x8080808080808080ULL
    cdef int count = lowest_bit(others) >> 3 if others else 8
    digits = digits << 32 - 4 * count << 32 - 4 * count
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFULL
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFFULL
    value[0] = (digits * 10000 + (digits >> 32)) & 0xFFFFFFFFULL
    return count


cdef inline int64_t read_count(Cursor* json, int64_t most) noexcept nogil:
    """A number from 0 to `most`, without its fraction, or NONE."""
    cdef int64_t count, rest
    cdef int digits = leading_digits(json.at, &count), more
    if digits == 8:
        more = leading_digits(json.at + 8, &rest)
        count = count * POWERS_OF_TEN[more] + rest
        digits += more
    if digits and json.at + digits < json.end and json.at[digits] in b",}]" and count <= most:
        json.at += digits
        return count
    return read_unusual_count(json, most)


cdef int64_t read_unusual_count(Cursor* json, int64_t most) noexcept nogil:
    cdef double value = 0
    cdef Span text = skip_value(json)
    if parse_number(text, &value) and 0 <= value <= most:
        return <int64_t>value
    json.mistyped |= not equals(text, "null")
    return NONE


cdef inline bint go_to_key(Cursor* json, const char* wanted) noexcept nogil:
    """Go on in an object, up to the value of one key. What follows that value is left unread."""
    cdef Span key
    while next_key(json, &key):
        if equals(key, wanted):
            return True
        skip_value(json)
    return False


cdef inline bint find_key(Cursor* json, const char* wanted) noexcept nogil:
    return enter(json, c'{') and go_to_key(json, wanted)


cdef inline Span read_string_member(Cursor* json, const char* wanted) noexcept nogil:
    """Pass a whole object, and return one of its strings."""
    cdef Span key, found = absent()
    if find_key(json, wanted):
        found = read_string(json)
        while next_key(json, &key):
            skip_value(json)
    return found
