# A command line of a POSIX shell or of PowerShell to simple commands, each of which goes to `understand_command`.
# It never allocates and never fails: what is left open ends with the text.

cdef enum:
    DEEPEST_COMMAND = 16  # substitutions, scripts and wrappers inside each other
    MOST_REDIRECTS = 8


cdef struct Word:
    Span text
    uint64_t digest  # of the text
    bint is_quoted  # the text still has its quotes or escapes


cdef struct Simple:  # one command
    Word* words
    int count
    Word files[MOST_REDIRECTS]  # of its redirections
    int file_count
    int outputs  # a bit for each of those that is written
    int appends  # and for each that keeps what it holds
    Span input  # a here-document
    bint is_piped  # its input is the last command's output
    bint may_be_expression  # in PowerShell, unless `&` calls it
    bint is_powershell
    bint is_elsewhere


cdef struct Reading:  # of one call
    Word* words  # the free part of a stack
    Word* words_end
    uint8_t* spare  # the same, for unquoted texts
    uint8_t* spare_end
    int depth
    uint64_t digest  # of words and operators, not of spacing or comments
    uint32_t traits  # of any command
    uint32_t shared_traits  # of all
    uint64_t last_entry  # of the latest
    int commands
    int64_t pause
    bint is_in_scratch
    uint64_t created_tests  # a bit for each file, chosen by its name
    uint64_t changed_tests
    void* listener  # a list for every part of every command, a set for their outline, or NULL


cdef struct Lexer:
    Reading* reading
    const uint8_t* at
    const uint8_t* end
    const uint8_t* next_line  # past the here-documents of this line, or NULL
    bint is_powershell
    bint is_elsewhere


cdef enum:
    IS_PLAIN
    IS_BLANK
    IS_OPERATOR
    IS_SPECIAL  # inside a word

cdef uint8_t BYTE_KINDS[2][256]
for _dialect, _classes in enumerate([(b" \t\r", b"\n;&|<>)", b"'\"\\`$("), (b" \t\r,", b"\n;&|<>){}", b"'\"`$(@")]):
    for _kind, _members in enumerate(_classes, 1):
        for _byte in _members:
            BYTE_KINDS[_dialect][_byte] = _kind


cdef inline const uint8_t* find_byte(const uint8_t* at, const uint8_t* end, uint8_t byte) noexcept nogil:
    cdef uint64_t found
    while at < end:
        found = mask_equal(at, byte)
        if found:
            return min(at + lowest_bit(found), end)
        at += BLOCK
    return end


cdef const uint8_t* past_brackets(const uint8_t* at, const uint8_t* end, uint8_t closing) noexcept nogil:
    cdef uint8_t opening = at[0]
    cdef Py_ssize_t depth = 0
    while at < end:
        depth += (at[0] == opening) - (at[0] == closing)
        at += 1
        if depth == 0:
            break
    return at


cdef const uint8_t* lex_inner(Lexer* outer, Span text, bint is_bracketed) noexcept nogil:
    """The commands of a substitution. Returns where they end."""
    cdef Lexer lexer = Lexer(outer.reading, text.at, text.at + text.size, NULL, outer.is_powershell, outer.is_elsewhere)
    lex_subshell(&lexer, is_bracketed)
    return lexer.at


cdef void lex_subshell(Lexer* lexer, bint is_bracketed) noexcept nogil:
    if lexer.reading.depth < DEEPEST_COMMAND:
        lexer.reading.depth += 1
        tell(lexer.reading, "enter", absent())
        lex_commands(lexer, is_bracketed)
        tell(lexer.reading, "leave", absent())
        lexer.reading.depth -= 1


cdef const uint8_t* past_expansion(Lexer* lexer, const uint8_t* at) noexcept nogil:
    """From a dollar sign, a backtick or a backslash."""
    cdef const uint8_t* end = lexer.end
    cdef const uint8_t* close
    if at + 1 >= end:
        return end
    if at[0] == (c'`' if lexer.is_powershell else c'\\'):
        return at + 2
    if at[0] == c'`':
        close = find_byte(at + 1, end, c'`')
        lex_inner(lexer, between(at + 1, close), False)
        return min(close + 1, end)
    if at[1] == c'{':
        return past_brackets(at + 1, end, c'}')
    if at[1] != c'(':
        return at + 1
    if at + 2 < end and at[2] == c'(' and not lexer.is_powershell:  # arithmetic
        return past_brackets(at + 1, end, c')')
    return lex_inner(lexer, between(at + 2, end), True)


cdef const uint8_t* past_double_quotes(Lexer* lexer, const uint8_t* at) noexcept nogil:
    cdef uint64_t stops
    while at < lexer.end:
        stops = mask_equal(at, c'"') | mask_equal(at, c'$') | mask_equal(at, c'`')
        stops |= 0 if lexer.is_powershell else mask_equal(at, c'\\')
        at += lowest_bit(stops) if stops else BLOCK
        if stops and at < lexer.end:
            if at[0] == c'"':
                return at + 1
            at = past_expansion(lexer, at)
    return lexer.end


cdef inline bint opens_here_string(const uint8_t* at, const uint8_t* end) noexcept nogil:
    return end - at > 2 and at[0] == c'@' and at[1] in b"'\"" and at[2] in b"\r\n"


cdef const uint8_t* past_special(Lexer* lexer, const uint8_t* start, const uint8_t* at) noexcept nogil:
    """Pass the quoted or expanded part of the word at `start` that begins at `at`. A part that ends it stays."""
    cdef const uint8_t* end = lexer.end
    cdef uint8_t quote = at[1]
    if at[0] == c"'":
        return min(find_byte(at + 1, end, c"'") + 1, end)
    if at[0] == c'"':
        return past_double_quotes(lexer, at + 1)
    if at[0] == c'(':
        if lexer.is_powershell:
            return lex_inner(lexer, between(at + 1, end), True)
        return past_brackets(at, end, c')') if at > start and at[-1] == c'=' else at  # an array
    if opens_here_string(at, end):
        while at < end and not (at[0] == c'\n' and at[1] == quote and at[2] == c'@'):
            at = find_byte(at + 1, end, c'\n')
        return min(at + 3, end)
    if at[0] == c'$' and quote == c"'" and not lexer.is_powershell:  # in $'...' a quote can be escaped
        at += 2
        while at < end and at[0] != c"'":
            at += 1 + (at[0] == c'\\')
        return min(at + 1, end)
    return past_expansion(lexer, at)


cdef inline const uint8_t* past_plain(const uint8_t* kinds, const uint8_t* at, const uint8_t* end) noexcept nogil:
    """Eight bytes at a time, since the end of a loop over bytes would be mispredicted for every word."""
    cdef uint64_t others = 0
    while at < end:
        others = (
            kinds[at[0]] | kinds[at[1]] << 2 | kinds[at[2]] << 4 | kinds[at[3]] << 6
            | kinds[at[4]] << 8 | kinds[at[5]] << 10 | kinds[at[6]] << 12 | kinds[at[7]] << 14
        )
        if others:
            return min(at + (lowest_bit(others) >> 1), end)
        at += 8
    return end


cdef inline Word take_word(Lexer* lexer) noexcept nogil:
    cdef const uint8_t* kinds = BYTE_KINDS[lexer.is_powershell]
    cdef const uint8_t* at = lexer.at
    cdef const uint8_t* end = lexer.end
    cdef const uint8_t* after
    cdef Word word
    word.is_quoted = False
    while True:
        at = past_plain(kinds, at, end)
        if at >= end or kinds[at[0]] != IS_SPECIAL:
            break
        after = past_special(lexer, lexer.at, at)
        if after == at:
            break
        word.is_quoted, at = True, after
    word.text = between(lexer.at, at)
    word.digest = hash_bytes(word.text, 0)
    lexer.reading.digest = lexer.reading.digest * ODD_A + word.digest
    lexer.at = at
    return word


cdef inline void skip_blanks(Lexer* lexer) noexcept nogil:
    while lexer.at < lexer.end and BYTE_KINDS[lexer.is_powershell][lexer.at[0]] == IS_BLANK:
        lexer.at += 1


cdef inline void begin_command(Lexer* lexer, Simple* command, bint is_piped) noexcept nogil:
    lexer.reading.words = command.words
    command.count = command.file_count = command.outputs = command.appends = 0
    command.input, command.may_be_expression = absent(), lexer.is_powershell
    command.is_piped, command.is_powershell, command.is_elsewhere = is_piped, lexer.is_powershell, lexer.is_elsewhere


cdef inline bint skip_ignored(Lexer* lexer) noexcept nogil:
    """A comment, or a line's continuation."""
    cdef Span rest = between(lexer.at, lexer.end)
    if rest.at[0] == c'#':
        lexer.at = find_byte(rest.at, lexer.end, c'\n')
    elif rest.at[0] == (c'`' if lexer.is_powershell else c'\\') and rest.size > 1 and rest.at[1] in b"\r\n":
        lexer.at = min(find_byte(rest.at, lexer.end, c'\n') + 1, lexer.end) if rest.at[2] == c'\n' else rest.at + 2
    elif lexer.is_powershell and starts_with(rest, "<#"):
        while lexer.at < lexer.end and not ends_with(between(rest.at + 2, lexer.at), "#>"):
            lexer.at += 1
    else:
        return False
    return True


cdef void lex_commands(Lexer* lexer, bint is_bracketed) noexcept nogil:
    """Up to the end of the text, or past the closing bracket."""
    cdef Reading* reading = lexer.reading
    cdef uint8_t* spare = reading.spare
    cdef uint8_t byte
    cdef bint is_pipe
    cdef Word word
    cdef Simple command
    command.words = reading.words
    begin_command(lexer, &command, False)
    while True:
        skip_blanks(lexer)
        byte = lexer.at[0] if lexer.at < lexer.end else c'\n'
        if byte in b"#\\`<" and skip_ignored(lexer):
            continue
        if BYTE_KINDS[lexer.is_powershell][byte] != IS_OPERATOR and (byte != c'(' or lexer.is_powershell):
            word = take_word(lexer)
            if word.text.size == 1 and lexer.at < lexer.end and lexer.at[0] in b"<>" and byte in b"0123456789*":
                continue  # the stream that is redirected
            if reading.words < reading.words_end:
                reading.words[0] = word
                reading.words += 1
                command.count += 1
            continue
        if byte in b"<>" or (byte == c'&' and starts_with(between(lexer.at, lexer.end), "&>")):
            take_redirect(lexer, &command)
            continue
        # `name()` declares a function, and `pattern)` begins a branch of a `case`.
        if (command.count or command.file_count) and not (
            starts_with(between(lexer.at, lexer.end), "()") or (byte == c')' and not is_bracketed)
        ):
            reading.digest = mix(reading.digest, command.count)
            understand_command(reading, &command)
        is_pipe = command.is_piped and command.count == 0 and byte != c'|'
        is_pipe |= byte == c'|' and command.count > 0 and not starts_with(between(lexer.at, lexer.end), "||")
        begin_command(lexer, &command, is_pipe)
        command.may_be_expression &= byte != c'&'
        reading.spare = spare
        if lexer.at >= lexer.end:
            return
        lexer.at += 1
        if byte == c'\n':
            lexer.at, lexer.next_line = max(lexer.at, lexer.next_line) if lexer.next_line else lexer.at, NULL
            continue
        reading.digest = mix(reading.digest, byte)
        if byte == c')' and is_bracketed:
            return
        if byte == c'(' and starts_with(between(lexer.at, lexer.end), "("):  # arithmetic, or two subshells
            word.text = between(lexer.at, past_brackets(lexer.at, min(lexer.end, lexer.at + PADDING), c')'))
            if word.text.at + word.text.size < lexer.end and word.text.at[word.text.size] == c')':
                reading.digest = hash_bytes(word.text, reading.digest)
                lexer.at += word.text.size + 1
                continue
        if byte == c'(':
            lex_subshell(lexer, True)
