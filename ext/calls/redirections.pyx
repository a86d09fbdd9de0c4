# Redirections and here-documents.

cdef Span take_document(Lexer* lexer, Span delimiter, bint is_indented) noexcept nogil:
    """A here-document begins on the next line, or after the one before it."""
    cdef const uint8_t* end = lexer.end
    cdef const uint8_t* start = lexer.next_line
    cdef const uint8_t* line
    cdef const uint8_t* at
    cdef uint64_t ends
    if start == NULL:
        start = find_byte(lexer.at, end, c'\n')
        while start < end and start[-1] == c'\\':
            start = find_byte(start + 1, end, c'\n')
    line = start
    while line < end:
        ends = mask_equal(line, c'\n')
        if delimiter.size and not is_indented:
            ends &= mask_equal(line + 1, delimiter.at[0])
        line += lowest_bit(ends) + 1 if ends else BLOCK
        at = line
        while ends and is_indented and at < end and at[0] == c'\t':
            at += 1
        if ends and end - at >= delimiter.size and stands_at(at, delimiter):
            lexer.next_line = at + delimiter.size
            if lexer.next_line == end or lexer.next_line[0] in b"\r\n":
                return between(start + 1, line)
    lexer.next_line = end
    return between(min(start + 1, end), end)


cdef void take_redirect(Lexer* lexer, Simple* command) noexcept nogil:
    cdef const uint8_t* start = lexer.at
    cdef int index
    lexer.at += 1
    while lexer.at < lexer.end and lexer.at - start < 3 and (
        lexer.at[0] in b"<>&" or (lexer.at[0] == c'|' and lexer.at[-1] == c'>')
        or (lexer.at[0] == c'-' and lexer.at - start == 2 and lexer.at[-1] == c'<')
    ):
        lexer.at += 1
    cdef Span sign = between(start, lexer.at)
    lexer.reading.digest = hash_bytes(sign, lexer.reading.digest)
    if lexer.at < lexer.end and lexer.at[0] == c'(' and not lexer.is_powershell:  # a process substitution
        lexer.at = lex_inner(lexer, between(lexer.at + 1, lexer.end), True)
        return
    for index in range(min(command.count, 3)):
        if equals(command.words[index].text, "[["):  # there it compares
            return
    skip_blanks(lexer)
    cdef Word word = take_word(lexer)
    if equals(sign, "<<<"):
        command.input = unquoted(lexer.reading, &word, False)
    elif starts_with(sign, "<<"):
        command.input = take_document(lexer, unquoted(lexer.reading, &word, False), ends_with(sign, "-"))
        lexer.reading.digest = hash_bytes(command.input, lexer.reading.digest)
    elif not ends_with(sign, "&") and command.file_count < MOST_REDIRECTS:
        command.outputs |= (start[0] != c'<') << command.file_count
        command.appends |= ends_with(sign, ">>") << command.file_count
        command.files[command.file_count] = word
        command.file_count += 1
