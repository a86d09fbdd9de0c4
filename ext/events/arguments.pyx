# A call's arguments, reduced to what the call does, what tells it from others, and what names it.

cdef enum:
    MOST_WORDS = 256  # of one simple command, in a scan; later ones count only for the call's key
    UNQUOTING_BYTES = 8192


cdef struct Arguments:
    uint64_t digest
    uint64_t prose
    uint64_t prominence  # of the subject
    uint32_t roles  # a bit for each _Role that was given
    Span subject
    Span command_key
    Span command
    Span path
    Span folder
    int64_t first_line
    int64_t line_count


cdef inline bint has_role(Arguments* arguments, _Role role) noexcept nogil:
    return arguments.roles >> <int>role & 1


cdef inline void consider_subject(Arguments* arguments, uint64_t role, Span key, Span value) noexcept nogil:
    """Without a known role the longest tells most. Ties go by digest, so that key order never decides."""
    cdef uint64_t rank = 1
    cdef Folded room
    if role == QUESTION or role == PROGRAM_CODE:
        rank = 4
    elif role == FILE_PATH or role == ADDRESS:
        rank = 3
    elif role == COMMAND_LINE:
        rank = 2
    elif arguments.prominence >> 61 or is_among(folded(key, &room), SECRET_NAMES):
        return  # shown without its name, a secret could not be masked
    rank = rank << 60 | <uint64_t>value.size << 28 | hash_bytes(key, 0) >> 36
    if value.size and rank > arguments.prominence:
        arguments.prominence, arguments.subject = rank, value


cdef void read_setting(Arguments* arguments, uint64_t role, Cursor json, CallFacts* facts) noexcept nogil:
    """An argument that is no string. `json` is a copy: the caller still has to pass the value."""
    if role == TIME_LIMIT:
        facts.timeout = max(facts.timeout, min(read_count(&json, LATEST_TIME), HIGHEST_TURN))
    elif role == WAIT_FLAG:
        facts.traits |= WAITS * read_flag(&json)
    elif role == BACKGROUND_FLAG:
        facts.traits |= IN_BACKGROUND * read_flag(&json)
    elif role == FIRST_LINE:
        arguments.first_line = read_count(&json, HIGHEST_TURN)
    elif role == LINE_COUNT:
        arguments.line_count = read_count(&json, HIGHEST_TURN)
    elif role == LINE_RANGE and enter(&json, c'[') and next_item(&json):
        arguments.first_line = read_count(&json, HIGHEST_TURN)
        if next_item(&json):
            arguments.line_count = read_count(&json, HIGHEST_TURN) - arguments.first_line + 1


cdef inline void read_argument(
    Arguments* arguments, Span key, Cursor* json, uint64_t tool, CallFacts* facts, Reading* reading
) noexcept nogil:
    cdef uint64_t role = entry_of(form_with(ARGUMENT_FORMS, key)), digest
    cdef uint8_t first = peek(json)
    cdef const uint8_t* start = json.at
    cdef Span value
    if first != c'n':  # null
        arguments.roles |= 1 << role
    if first != c'"':
        read_setting(arguments, role, json[0], facts)
        digest = hash_member(key, hash_value(json, 1))
        arguments.digest += 0 if role == TIME_LIMIT else digest
        if first in b"[{" and json.at - start > 2:
            consider_subject(arguments, role, key, between(start, json.at))
        return
    value = take_string(json)
    if role == PROSE:
        arguments.prose += hash_member(key, hash_bytes(value, 0))
        return
    consider_subject(arguments, role, key, value)
    # Of a key that stands twice, the last counts, as it does for DSH.
    cdef bint is_vacant = arguments.command.at == NULL or hash_bytes(key, 0) == hash_bytes(arguments.command_key, 0)
    if is_vacant and (role == COMMAND_LINE or (role == TYPED_TEXT and says(tool, TAKES_TEXT))):
        arguments.command_key, arguments.command = key, value
        return
    arguments.digest += hash_member(key, hash_bytes(value, 0))
    if role == FILE_PATH or role == ADDRESS:
        facts.target += hash_bytes(value, 0)
        arguments.path = value if role == FILE_PATH else arguments.path
    elif role == WORKING_FOLDER:
        arguments.folder = value
    elif role == PROGRAM_CODE:
        add_pauses_in_code(reading, trimmed(value))


cdef inline bint is_filter(uint64_t entry) noexcept nogil:
    """Not `|| true`, with which a failure was expected."""
    return entry & (ONLY_LOOKS | DOES_NOTHING) == ONLY_LOOKS or says(entry, CAPTURES)


cdef uint32_t run_command_line(Arguments* arguments, uint64_t tool, Reading* reading) noexcept nogil:
    cdef Span text = arguments.command
    cdef Lexer lexer = Lexer(reading, text.at, text.at + text.size, NULL, says(tool, IS_POWERSHELL), False)
    tell(reading, "line", text)
    lex_commands(&lexer, False)
    arguments.digest += hash_member(arguments.command_key, reading.digest)
    return (
        reading.traits & ~(ONLY_LOOKS | DOES_NOTHING | ONLY_ASKS | COMPARES)
        | (reading.shared_traits & (ONLY_LOOKS | DOES_NOTHING) if reading.commands else 0)
        | reading.last_entry & COMPARES
        | HIDES_STATUS * (reading.commands > 1 and is_filter(reading.last_entry))
        | WAITS * says(reading.last_entry, TAKES_DURATION) | RUNS | IS_SHELL * has_role(arguments, COMMAND_LINE)
    )


cdef uint32_t use_file(Arguments* arguments, uint64_t tool, CallFacts* facts, Reading* reading) noexcept nogil:
    tell(reading, "start", absent())
    if has_role(arguments, WHOLE_TEXT) or has_role(arguments, NEW_TEXT):
        tool = touch(reading, arguments.path, EDITED if has_role(arguments, NEW_TEXT) else WRITTEN, tool)
    elif tool & READS:
        touch(reading, arguments.path, WAS_READ, tool)
        if not says(tool, TAKES_SCRIPT_FIRST):
            facts.first_line = max(1, arguments.first_line)
            arguments.line_count = arguments.line_count if arguments.line_count > 0 else LINES_IN_A_READ
            facts.last_line = min(facts.first_line + arguments.line_count - 1, HIGHEST_TURN)
    if reading.listener != NULL:
        tell_finish(reading, tool & ALL_TRAITS)
    return tool & ALL_TRAITS


cdef inline void begin_reading(
    Reading* reading, Word* words, Py_ssize_t most_words, uint8_t* spare, Py_ssize_t room
) noexcept nogil:
    reading[0] = Reading(
        words, words + most_words, spare, spare + room, 0, 0, 0, ALL_TRAITS, 0, 0, 0, False, 0, 0, NULL
    )


cdef void understand_call(Span text, Line* line, Reading* reading) noexcept nogil:
    """Fill in a call from the model's JSON. Text that is not a JSON object is compared as it is."""
    # `text` may end where the spare room begins, and unescaping reads up to a block past its end.
    cdef Cursor json = open_cursor(text, line.json.spare + BLOCK)
    cdef CallFacts* facts = &line.event.facts.call
    cdef uint64_t name = hash_bytes(line.name, 0), tool = entry_of(mix(TOOL_FORMS, name))
    cdef Arguments arguments = Arguments(0, 0, 0, 0, absent(), absent(), absent(), absent(), absent(), NONE, NONE)
    cdef Span key
    cdef Folded room
    if peek(&json) != 0 and enter(&json, c'{'):
        while next_key(&json, &key):
            read_argument(&arguments, key, &json, tool, facts, reading)
    if json.broken or json.mistyped or peek(&json) != 0:
        arguments = Arguments(hash_bytes(text, 0), 0, 0, 0, text, absent(), absent(), absent(), absent(), NONE, NONE)
        facts.target = facts.traits = facts.timeout = 0
    if arguments.folder.size:
        tell(reading, "workdir", arguments.folder)
    # Deployments rename tools, so a shell is known by its arguments. An editor's `command` comes with a path.
    if arguments.command.at != NULL and facts.target == 0:
        facts.traits |= run_command_line(&arguments, tool, reading)
    else:
        if arguments.command.at != NULL:
            arguments.digest += hash_member(arguments.command_key, hash_bytes(arguments.command, 0))
            tool |= entry_of(form_with(ANY_TOOL, arguments.command))
        facts.traits |= use_file(&arguments, tool, facts, reading) if arguments.path.size else tool & ALL_TRAITS
        facts.traits |= reading.traits
        if tool == 0 and is_among(folded(line.name, &room), EDITING_TOOLS):
            facts.traits |= EDITS
    facts.traits |= ESCALATES * has_role(&arguments, WIDER_ACCESS)
    facts.key = mix(name, arguments.digest or arguments.prose)  # prose is all that some tools take
    facts.size, facts.pause = text.size, min(reading.pause, HIGHEST_TURN)
    facts.created_tests, facts.changed_tests = reading.created_tests, reading.changed_tests
    line.json.spare = json.spare
    line.text = first_bytes(trimmed(arguments.subject), EXCERPT_BYTES)
    if line.keep & KEEP_ARGUMENTS:
        line.extra = text


cdef void read_arguments(Span text, Line* line) noexcept nogil:
    cdef Word words[MOST_WORDS]
    cdef uint8_t spare[UNQUOTING_BYTES + PADDING]
    cdef Reading reading
    begin_reading(&reading, words, MOST_WORDS, spare, UNQUOTING_BYTES)
    understand_call(text, line, &reading)
