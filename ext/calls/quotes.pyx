# A word without its quotes and escapes. Variables and substitutions stay as they were typed.

cdef inline Span unquoted(Reading* reading, Word* word, bint is_powershell) noexcept nogil:
    if word.is_quoted:
        word.text = without_quotes(reading, word.text, is_powershell)
        word.digest, word.is_quoted = hash_bytes(word.text, 0), False
    return word.text


cdef inline bint is_escaped(uint8_t byte, uint8_t quote, bint is_powershell) noexcept nogil:
    """Outside quotes a backslash stays before a name, since a shell of another name may be given Windows paths."""
    if is_powershell:
        return True
    return byte in b'"\\$`\n' if quote else not (is_alphanumeric(byte) or byte in b"._" or byte >= 0x80)


cdef Span without_quotes(Reading* reading, Span text, bint is_powershell) noexcept nogil:
    cdef const uint8_t* at = text.at
    cdef const uint8_t* end = text.at + text.size
    cdef const uint8_t* close
    cdef uint8_t* start = reading.spare
    cdef uint8_t quote = 0, escape = c'`' if is_powershell else c'\\'
    if is_powershell and opens_here_string(at, end):
        return trimmed(between(at + 2, max(at + 2, end - 2)))
    if text.size > reading.spare_end - start:  # so long a word is a script or data, in one pair of quotes
        return between(at + 1, end - 1) if text.size > 1 and at[0] in b"'\"" else text
    while at < end:
        close = at + 1
        if at[0] == quote and is_powershell and close < end and close[0] == quote:
            at, close = close, close + 1
        elif at[0] == quote or (quote == 0 and at[0] in b"'\""):
            quote ^= at[0]
            at = close
        elif quote == c"'" or close == end:
            pass
        elif at[0] == escape and is_escaped(close[0], quote, is_powershell):
            at, close = close + (close[0] == c'\n'), close + 1
        elif at[0] == c'$' and close[0] == c'(':
            close = past_brackets(close, end, c')')
        elif at[0] == c'$' and close[0] == c"'" and quote == 0:
            at = close
        while at < close:
            reading.spare[0] = at[0]
            reading.spare += 1
            at += 1
    return between(start, reading.spare)
