# What one simple command does, by the table: its program, options and operands, and the commands that it starts.

cdef struct Invocation:  # a command while its words are read
    Simple* command
    int next  # word
    uint64_t forms[3]  # of its program and subcommands
    int form_count
    uint64_t entry  # of all of these, and of its options
    int operand_count  # they are gathered at the front of the words
    int files_from  # the first operand that is a file
    Word destination
    Span code
    bint has_script
    bint in_milliseconds
    bint options_ended


cdef void tell_listener(Reading* reading, const char* part, Span text) noexcept with gil:
    (<list>reading.listener).append((part.decode(), text.at[:text.size].decode(errors="replace") if text.size else ""))


cdef inline void tell(Reading* reading, const char* part, Span text) noexcept nogil:
    if reading.listener != NULL:
        tell_listener(reading, part, text)


cdef inline void tell_word(Reading* reading, const char* part, Word* word, Simple* command) noexcept nogil:
    if reading.listener != NULL:
        tell_listener(reading, part, unquoted(reading, word, command.is_powershell))


cdef void tell_finish(Reading* reading, uint32_t traits) noexcept with gil:
    (<list>reading.listener).append(("finish", str(traits)))


cdef inline Word word_of(Span text) noexcept nogil:
    return Word(text, hash_bytes(text, 0), False)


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


cdef uint64_t find_option(Invocation* call, Span* option) noexcept nogil:
    """Its entry under the longest form that has one. `option` gets its usual spelling."""
    cdef uint64_t digest = hash_bytes(option[0], 0), entry
    cdef int index
    for index in range(call.form_count - 1, -1, -1):
        entry = entry_of(mix(call.forms[index], digest))
        if says(entry, IS_RESPELLED):
            option[0] = spelling_of(mix(call.forms[index], digest))
            return find_option(call, option) | bit(IS_RESPELLED)
        if entry:
            return entry
    return entry_of(mix(ANY_PROGRAM, digest))


cdef inline void add_operand(Reading* reading, Invocation* call, Word word) noexcept nogil:
    tell_word(reading, "operand", &word, call.command)
    call.command.words[call.operand_count] = word
    call.operand_count += 1


cdef void take_option(Reading* reading, Invocation* call, Span option, uint64_t entry, Span attached) noexcept nogil:
    cdef Simple* command = call.command
    cdef uint64_t kind = entry >> VALUE_SHIFT
    cdef Word value = Word(attached, 0, False)
    tell(reading, "option", option)
    if not (equals(attached, "false") or equals(attached, "$false")):
        call.entry |= entry & first_bits(<int>HAS_FORMS)
    if attached.at == NULL:
        if (kind == 0 and not says(entry, RUNS_CODE)) or kind == TAKES_SUFFIX or call.next == command.count:
            return
        value = command.words[call.next]
        call.next += 1
    tell_word(reading, "value", &value, command)
    if says(entry, RUNS_CODE):
        call.code = value.text
    call.has_script |= kind == GIVES_SCRIPT
    call.in_milliseconds |= kind == GIVES_MILLISECONDS
    if (kind == GIVES_OPERAND or kind == GIVES_MILLISECONDS) and call.operand_count < call.next:
        add_operand(reading, call, value)
    elif kind == GIVES_DESTINATION:
        call.destination = value
    elif kind == GIVES_OUTPUT:
        call.entry = touch_word(reading, command, &value, CAPTURED, call.entry)
    elif kind == GIVES_FOLDER:
        tell_word(reading, "folder", &value, command)


cdef void take_options(Reading* reading, Invocation* call, Span word) noexcept nogil:
    """One word: --name, --name=value, -Name, -Name:value, -abc or -abVALUE."""
    cdef const uint8_t* end = word.at + word.size
    cdef const uint8_t* at = word.at + 1
    cdef bint is_caseless = call.command.is_powershell or call.entry & (bit(IS_RESPELLED) | bit(IS_POWERSHELL)) != 0
    cdef Folded room
    while at < end and at[0] != c'=' and not (is_caseless and at[0] == c':'):
        at += 1
    cdef Span option = between(word.at, at), rest = between(at + 1, end) if at < end else absent()
    if (is_caseless and option.size > 2) or word.at[0] == c'/':
        option = folded(option, &room)
    cdef uint64_t entry = find_option(call, &option)
    if (
        entry or word.at[0] != c'-' or not is_letter(word.at[1]) or word.size == 2
        or says(call.entry, HAS_WHOLE_OPTIONS) or (is_caseless and word.size > 4)
    ):
        take_option(reading, call, option, entry, rest)
        return
    at = word.at + 1
    while at < end:
        room.data[0], room.data[1] = c'-', at[0]
        option = Span(&room.data[0], 2)
        entry = find_option(call, &option)
        at += 1
        if at < end and (entry >> VALUE_SHIFT or says(entry, RUNS_CODE) or not is_letter(at[0])):
            take_option(reading, call, option, entry, between(at + (at[0] == c'='), end))
            return
        take_option(reading, call, option, entry, absent())


cdef inline bint is_option(Invocation* call, Span word) noexcept nogil:
    cdef uint8_t first = word.at[word.at[0] in b"'\""]
    return word.size > 1 and not call.options_ended and (
        first == c'-' or (first == c'+' and says(call.entry, HAS_PLUS_OPTIONS))
        or (first == c'/' and word.size <= 4 and says(call.entry, HAS_SLASH_OPTIONS))
    )


cdef bint take_subcommand(Reading* reading, Invocation* call, Word* word) noexcept nogil:
    cdef Span name = unquoted(reading, word, call.command.is_powershell) if word.text.size < BLOCK else word.text
    cdef uint64_t parent = call.forms[call.form_count - 1], form = mix(parent, word.digest), entry = entry_of(form)
    if says(entry, IS_RESPELLED):
        name = spelling_of(form)
        form = form_with(parent, name)
        entry = entry_of(form)
    if says(entry, IS_FILLER):
        return call.next < call.command.count
    call.entry &= ~bit(HAS_FORMS)
    if entry == 0 or call.form_count == 3:
        call.entry |= traits_of_script(name) if says(call.entry, RUNS_SCRIPTS) and call.form_count == 1 else 0
        return False
    tell(reading, "operand", name)
    call.entry = call.entry & ~bit(WRAPS) | entry
    call.forms[call.form_count] = form
    call.form_count += 1
    return True


cdef void read_words(Reading* reading, Invocation* call) noexcept nogil:
    """Up to the end, or to the words of a command that this one starts."""
    cdef Simple* command = call.command
    cdef Word* word
    cdef Span text
    cdef uint64_t entry
    while call.next < command.count and not says(call.entry, RUNS_LINE) and not says(call.entry, RUNS_REST):
        word = &command.words[call.next]
        call.next += 1
        if is_option(call, word.text) and unquoted(reading, word, command.is_powershell).size > 1:
            text = word.text
            if equals(text, "--"):
                entry = find_option(call, &text)
                call.entry |= entry
                call.options_ended = True
                call.files_from = call.operand_count if says(entry, FILES_FOLLOW) else 0
            else:
                take_options(reading, call, text)
        elif says(call.entry, HAS_FORMS) and take_subcommand(reading, call, word):
            pass
        elif (
            says(call.entry, WRAPS) and call.operand_count >= says(call.entry, SKIPS_OPERAND)
            and not (call.entry & ONLY_ASKS or says(call.entry, RUNS_CODE) or equals(word.text, "-"))
        ):
            call.next -= 1
            call.entry |= bit(RUNS_REST)
        else:
            if call.operand_count < 2 and not call.entry & ONLY_LOOKS:
                call.entry |= entry_of(mix(ANY_PROGRAM, word.digest))
            add_operand(reading, call, word[0])


cdef void run_line(Reading* reading, Span line, bint is_powershell, bint is_elsewhere) noexcept nogil:
    cdef Lexer lexer = Lexer(reading, line.at, line.at + line.size, NULL, is_powershell, is_elsewhere)
    lex_subshell(&lexer, False)


cdef inline bint ends_find_command(Span word) noexcept nogil:
    return equals(word, "+") or (word.size <= 3 and contains(word, ";"))


cdef bint run_inner(Reading* reading, Invocation* call) noexcept nogil:
    """Whether the command starts others that are known, as `sudo`, `sh -c` and `find -exec` do."""
    cdef Simple inner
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
    inner = call.command[0]
    inner.words, inner.count = first, 0
    while inner.count < left and not (says(call.entry, TAKES_FILES) and ends_find_command(first[inner.count].text)):
        inner.count += 1
    inner.is_elsewhere |= says(call.entry, RUNS_ELSEWHERE)
    call.command.file_count = 0  # the redirections go with it
    tell(reading, "rest", absent())
    reading.depth += 1
    understand_command(reading, &inner)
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
        call.entry, call.next, first = ONLY_LOOKS | bit(AUTHORS), command.count, command.count
    if first < command.count:
        call.entry = find_program(reading, &call, &command.words[first])
    call.options_ended = says(call.entry, TAKES_TEXT)
    for index in range(first, command.count if reading.listener != NULL else 0):
        tell(reading, "word", without_quotes_if_any(reading, command.words[index], command.is_powershell))
    read_words(reading, &call)
    if call.entry & ONLY_ASKS:
        call.entry = call.entry & COMPARES | ONLY_ASKS | ONLY_LOOKS
    for index in range(call.operand_count if call.entry & DOES_NOTHING else 0):
        if contains(command.words[index].text, "$"):  # it shows a variable
            call.entry &= ~<uint64_t>DOES_NOTHING
    touch_operands(reading, &call)
    cdef bint starts_others = not call.entry & ONLY_ASKS and run_inner(reading, &call)
    touch_redirections(reading, &call)
    if not starts_others:
        add_pauses(reading, &call)
        reading.commands += 1
        reading.last_entry = call.entry
    if call.entry & (EDITS | CHANGES) or says(call.entry, ACTS):
        call.entry &= ~<uint64_t>(ONLY_LOOKS | DOES_NOTHING)
    if not starts_others or call.entry & (EDITS | CHANGES) or command.outputs:
        reading.shared_traits &= call.entry
    reading.traits |= call.entry & ALL_TRAITS
    if reading.listener != NULL:
        tell_finish(reading, call.entry & ALL_TRAITS)


cdef Span without_quotes_if_any(Reading* reading, Word word, bint is_powershell) noexcept nogil:
    """The word itself keeps its quotes, so that a listener changes nothing."""
    return unquoted(reading, &word, is_powershell)
