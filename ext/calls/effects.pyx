# What a command does to files, and how long it sleeps.

cdef enum Effect:
    NAMED  # as by `ls` and `find`, which may hand the file on
    WAS_READ
    EDITED
    WRITTEN  # an edit that gives the whole content
    CHANGED
    CAPTURED  # it gets a program's output
    COPIED_TO


cdef const char* EFFECT_NAMES[7]
EFFECT_NAMES[:] = [b"named", b"reads", b"edits", b"edits", b"changes", b"changes", b"destination"]


cdef inline void tell_effect(Reading* reading, Effect effect, Span path) noexcept nogil:
    if reading.listener != NULL:
        tell_file(reading, EFFECT_NAMES[<int>effect], path)


cdef uint64_t touch(Reading* reading, Span path, Effect effect, uint64_t entry) noexcept nogil:
    """Returns `entry` with what this effect adds to its traits, and without what it rules out."""
    cdef Folded room
    if effect <= WAS_READ:
        tell_effect(reading, effect, path)
        return entry
    cdef Span plain = folded(path, &room), name = after_last(plain, c'/')
    if is_among(plain, NO_FILES):
        return entry
    tell_effect(reading, effect, path)
    entry &= ~<uint64_t>(ONLY_LOOKS | DOES_NOTHING)
    if effect == CAPTURED:
        return entry
    entry |= EDITS if effect == EDITED or effect == WRITTEN else CHANGES
    if (
        not entry_of(form_with(ENDING_FORMS, after_last(name, c'.'))) or is_among(plain, SCRATCH_PATHS)
        or (reading.is_in_scratch and plain.at[0] != c'/')
    ):
        return entry
    if is_among(name, TEST_FILES) or is_among(plain, TEST_FOLDERS):
        if effect == WRITTEN or effect == COPIED_TO:
            reading.created_tests |= <uint64_t>1 << (hash_bytes(name, 0) >> 58)
        elif not (contains(name, "*") or contains(name, "$")):  # those may stand for the session's own files
            reading.changed_tests |= <uint64_t>1 << (hash_bytes(name, 0) >> 58)
    return entry | WRITES_CODE if entry & EDITS else entry


cdef inline uint64_t touch_word(
    Reading* reading, Simple* command, Word* word, Effect effect, uint64_t entry
) noexcept nogil:
    if command.is_elsewhere or (effect <= WAS_READ and reading.listener == NULL):
        return entry
    return touch(reading, unquoted(reading, word, command.is_powershell), effect, entry)


cdef inline bint prints_content(Reading* reading, Invocation* call) noexcept nogil:
    """Rather than a log: `echo x > f` and `echo x | tee f` author f, while `make | tee f` does not."""
    if says(call.entry, CAPTURES):
        return call.command.input.at != NULL or not call.command.is_piped or says(reading.last_entry, AUTHORS)
    return says(call.entry, AUTHORS)


cdef void touch_operands(Reading* reading, Invocation* call) noexcept nogil:
    cdef Word* operands = call.command.words
    cdef uint64_t entry = call.entry
    cdef int index, first = call.files_from, end = call.operand_count
    cdef Effect effect = NAMED
    cdef Folded room
    if entry & MOVES and end:
        reading.is_in_scratch = operands[0].text.size > 3 and is_among(folded(operands[0].text, &room), SCRATCH_PATHS)
    if not (says(entry, TAKES_FILES) or says(entry, FILES_FOLLOW)) or says(entry, SPARES_FILES):
        return
    if says(entry, CAPTURES):
        effect = WRITTEN if prints_content(reading, call) else CAPTURED
    elif entry & EDITS:
        effect = WRITTEN if says(entry, TAKES_ONE_FILE) else EDITED
    elif entry & READS or says(entry, COPIES):
        effect = WAS_READ
    elif entry & CHANGES:
        effect = CHANGED
    if effect <= WAS_READ and reading.listener == NULL and not says(entry, COPIES):
        return
    while first < end and unquoted(reading, &operands[first], call.command.is_powershell).size == 0 and entry & EDITS:
        first += 1  # the empty suffix of BSD's `sed -i ''`
    first += says(entry, TAKES_SCRIPT_FIRST) and not call.has_script
    if says(entry, TAKES_ONE_FILE):
        end = min(end, first + 1)
    if says(entry, HAS_DESTINATION) and call.destination.text.at == NULL and end - first > 1:
        end -= 1
        call.destination = operands[end]
    for index in range(first, end):
        call.entry = touch_word(reading, call.command, &operands[index], effect, call.entry)
    if call.destination.text.at != NULL:
        call.entry = touch_word(reading, call.command, &call.destination, COPIED_TO, call.entry)


cdef inline void touch_redirections(Reading* reading, Invocation* call) noexcept nogil:
    cdef Simple* command = call.command
    cdef Effect output
    cdef int index
    for index in range(command.file_count):
        output = WRITTEN if prints_content(reading, call) else CAPTURED
        output = EDITED if output == WRITTEN and command.appends >> index & 1 else output
        call.entry = touch_word(
            reading, command, &command.files[index], output if command.outputs >> index & 1 else WAS_READ, call.entry
        )


cdef int64_t duration_ms(Span text, double unit) noexcept nogil:
    """Of a text that begins like 5, 0.5 or 2m. A variable counts as one unit."""
    cdef const uint8_t* end = text.at + text.size
    cdef const uint8_t* after = past_fraction(past_digits(text.at, end), end)
    cdef double number = starts_with(text, "$")
    parse_number(between(text.at, after), &number)
    if after + 1 == end:
        unit *= 60 if after[0] == c'm' else 3600 if after[0] == c'h' else 1
    return <int64_t>min(number * unit, 1e9)


cdef void add_pauses_in_code(Reading* reading, Span code) noexcept nogil:
    cdef const uint8_t* end = code.at + code.size
    cdef const uint8_t* at
    cdef Span call
    cdef int index
    for index in range(PAUSES_IN_CODE.count):
        call = PAUSES_IN_CODE.items[index].start
        at = find_piece(code, call)
        while at != NULL:
            at += call.size
            reading.pause += duration_ms(between(at, end), 1000)
            if end - past_fraction(past_digits(at, end), end) <= 2:
                reading.traits |= WAITS
            at = find_piece(between(at, end), call)


cdef inline void add_pauses(Reading* reading, Invocation* call) noexcept nogil:
    cdef Span text
    if says(call.entry, TAKES_DURATION) and call.operand_count:
        text = unquoted(reading, &call.command.words[0], call.command.is_powershell)
        reading.pause += duration_ms(text, 1 if call.in_milliseconds else 1000)
        call.entry |= WAITS if reading.commands == 0 else 0
    elif call.code.size:
        add_pauses_in_code(reading, call.code)
    elif says(call.entry, WRAPS) and call.command.input.size:  # an interpreter
        add_pauses_in_code(reading, call.command.input)
