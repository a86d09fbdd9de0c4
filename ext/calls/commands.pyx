# What one simple command does, by the table: its program, and the commands that it starts.

cdef inline str decoded(Span text):
    return text.at[:text.size].decode("utf-8", "replace") if text.size else ""


cdef void tell_listener(Reading* reading, const char* part, Span text) noexcept with gil:
    if type(<object>reading.listener) is list:
        (<list>reading.listener).append((part.decode(), decoded(text)))
    elif strcmp(part, "program") == 0:
        (<set>reading.listener).add(decoded(text))


cdef void tell_file(Reading* reading, const char* effect, Span path) noexcept with gil:
    if type(<object>reading.listener) is set:
        (<set>reading.listener).add(effect.decode())
    tell_listener(reading, effect, path)


cdef inline void tell(Reading* reading, const char* part, Span text) noexcept nogil:
    if reading.listener != NULL:
        tell_listener(reading, part, text)


cdef inline void tell_word(Reading* reading, const char* part, Word* word, Simple* command) noexcept nogil:
    if reading.listener != NULL:
        tell_listener(reading, part, unquoted(reading, word, command.is_powershell))


cdef void tell_finish(Reading* reading, uint32_t traits) noexcept with gil:
    if type(<object>reading.listener) is list:
        (<list>reading.listener).append(("finish", str(traits)))


cdef inline bint is_assignment(Span word) noexcept nogil:
    cdef Py_ssize_t at = 0
    while at < word.size and (is_alphanumeric(word.at[at]) or word.at[at] == c'_'):
        at += 1
    return 0 < at < word.size and word.at[at] == c'='


cdef uint64_t find_program(Reading* reading, Invocation* call, Word* word) noexcept nogil:
    """Its entry, whatever its folder, case, Windows ending or version."""
    cdef Folded room
    cdef Span name = word.text, stem
    cdef uint64_t form = mix(PROGRAM_FORMS, word.digest), entry = entry_of(form)
    if entry == 0:
        name = after_last(folded(unquoted(reading, word, call.command.is_powershell), &room), c'/')
        if is_among(name, PROGRAM_ENDINGS):
            name.size -= after_last(name, c'.').size + 1
        stem = name
        while stem.size and (is_digit(stem.at[stem.size - 1]) or stem.at[stem.size - 1] in b".-"):
            stem.size -= 1
        if says(entry_of(form_with(PROGRAM_FORMS, stem)), IS_VERSIONED):
            name = stem
        form = form_with(PROGRAM_FORMS, name)
        entry = entry_of(form) or traits_of_script(name)
    if says(entry, IS_RESPELLED):
        name = spelling_of(form)
        form = form_with(PROGRAM_FORMS, name)
        entry = entry_of(form) | bit(IS_RESPELLED)
    tell(reading, "program", name)
    call.forms[0], call.form_count = form, 1
    return entry | bit(IS_RESPELLED) if c'A' <= word.text.at[0] <= c'Z' else entry  # a cmdlet's options have no case


cdef inline uint32_t traits_of_script(Span name) noexcept nogil:
    return CHECKS if is_among(name, CHECK_NAMES) else MAY_BLOCK if is_among(name, WAIT_NAMES) else 0


cdef void run_line(Reading* reading, Span line, bint is_powershell, bint is_elsewhere) noexcept nogil:
    cdef Lexer lexer = Lexer(reading, line.at, line.at + line.size, NULL, is_powershell, is_elsewhere)
    lex_subshell(&lexer, False)


cdef inline bint ends_find_command(Span word) noexcept nogil:
    return equals(word, "+") or (word.size <= 3 and contains(word, ";"))


cdef bint run_inner(Reading* reading, Invocation* call) noexcept nogil:
    """Whether the command starts others that are known, as `sudo`, `sh -c` and `find -exec` do."""
    cdef Simple* inner = call.command  # it takes over the input and the redirections
    cdef Word* words = inner.words
    cdef int count = inner.count
    cdef bint is_powershell = says(call.entry, IS_POWERSHELL)
    cdef Word* first = call.command.words + call.next
    cdef int left = call.command.count - call.next
    if left == 0 and says(call.entry, RUNS_INPUT) and call.command.input.size:
        run_line(reading, call.command.input, is_powershell, call.command.is_elsewhere)
        return True
    if left == 0:
        return False
    if says(call.entry, RUNS_LINE) and (left == 1 or first.is_quoted):
        unquoted(reading, first, call.command.is_powershell)
        tell(reading, "value", first.text)
        run_line(reading, first.text, is_powershell, call.command.is_elsewhere)
        return True
    inner.words, inner.count = first, 0
    while inner.count < left and not (says(call.entry, TAKES_FILES) and ends_find_command(first[inner.count].text)):
        inner.count += 1
    inner.is_elsewhere |= says(call.entry, RUNS_ELSEWHERE)
    tell(reading, "rest", absent())
    reading.depth += 1
    understand_command(reading, inner)
    inner.words, inner.count, inner.file_count = words, count, 0
    reading.depth -= 1
    return True


cdef int skip_to_program(Reading* reading, Simple* command) noexcept nogil:
    """Pass keywords and assignments. NONE when the words are no command."""
    cdef int at = 0
    cdef Word* word
    cdef uint64_t entry
    while at < command.count:
        word = &command.words[at]
        entry = entry_of(mix(PROGRAM_FORMS, word.digest))
        if says(entry, IS_HEADING):
            return NONE
        if says(entry, IS_KEYWORD):
            reading.last_entry &= ~bit(TAKES_DURATION)  # the sleep was inside a loop or a branch
        elif entry == 0 and is_assignment(word.text):
            tell_word(reading, "assignment", word, command)
        elif command.is_powershell and at + 1 < command.count and equals(word[1].text, "="):
            at += 1
        else:
            break
        at += 1
    return at


cdef void understand_command(Reading* reading, Simple* command) noexcept nogil:
    cdef Invocation call
    cdef int index, first = skip_to_program(reading, command)
    if first == NONE or (first == command.count and command.file_count == 0) or reading.depth >= DEEPEST_COMMAND:
        return
    call.command, call.next, call.entry = command, min(first + 1, command.count), ONLY_LOOKS
    call.operand_count = call.files_from = call.has_script = call.in_milliseconds = False
    call.destination.text, call.code = absent(), absent()
    tell(reading, "start", command.input)
    if command.is_piped:
        tell(reading, "piped", absent())
    if first < command.count and command.may_be_expression and command.words[first].text.at[0] in b"'\"@$(":
        call.entry = ONLY_LOOKS | bit(AUTHORS)
        if command.count == 1 and command.words[0].text.at[0] in b"'\"" and not contains(command.words[0].text, "$"):
            call.entry |= DOES_NOTHING  # PowerShell's shortest echo
        call.next = first = command.count
    if first < command.count:
        call.entry = find_program(reading, &call, &command.words[first])
    call.options_ended = says(call.entry, TAKES_TEXT)
    for index in range(first, command.count if reading.listener != NULL else 0):
        tell(reading, "word", without_quotes_if_any(reading, command.words[index], command.is_powershell))
    for index in range(first, command.count if call.entry & DOES_NOTHING else 0):
        if command.words[index].is_quoted and contains(command.words[index].text, "$"):  # it shows a variable
            call.entry &= ~<uint64_t>DOES_NOTHING
    # Half of all commands only look whatever their words say, and a scan needs to know no more.
    cdef bint words_matter = call.entry & (MOVES | bit(HAS_FORMS) | bit(TAKES_DURATION)) != 0
    if reading.listener != NULL or words_matter or not call.entry & ONLY_LOOKS:
        read_words(reading, &call)
    else:
        call.next = command.count
    if call.entry & ONLY_ASKS:
        call.entry = call.entry & COMPARES | ONLY_ASKS | ONLY_LOOKS
    touch_operands(reading, &call)
    cdef bint starts_others = not call.entry & ONLY_ASKS and run_inner(reading, &call)
    touch_redirections(reading, &call)
    if not starts_others:
        add_pauses(reading, &call)
        reading.commands += 1
        reading.last_entry = call.entry
    if call.entry & (EDITS | CHANGES) or says(call.entry, ACTS):
        call.entry &= ~<uint64_t>(ONLY_LOOKS | DOES_NOTHING)
    if not starts_others or call.entry & (EDITS | CHANGES) or (command.file_count and command.outputs):
        reading.shared_traits &= call.entry
    reading.traits |= call.entry & ALL_TRAITS
    if reading.listener != NULL:
        tell_finish(reading, call.entry & ALL_TRAITS)


cdef Span without_quotes_if_any(Reading* reading, Word word, bint is_powershell) noexcept nogil:
    """The word itself keeps its quotes, so that a listener changes nothing."""
    return unquoted(reading, &word, is_powershell)
