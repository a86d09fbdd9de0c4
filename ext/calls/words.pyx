# The words after a program: its subcommands, options and operands, each in one spelling.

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


cdef inline void add_operand(Reading* reading, Invocation* call, Word* word) noexcept nogil:
    tell_word(reading, "operand", word, call.command)
    call.command.words[call.operand_count] = word[0]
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
        add_operand(reading, call, &value)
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
            add_operand(reading, call, word)
