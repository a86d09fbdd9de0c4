# One line to one Event, with no state. With the event_*.pyx files, this is all that knows v0 from v4.

cpdef enum:  # what to keep beyond a diagnosis's needs
    KEEP_ARGUMENTS = 1
    KEEP_RECORDS = 2  # the data of user messages, request headers and entries about subagents
    KEEP_STRUCTURE = 4  # event types and provenance
    KEEP_DETAILS = KEEP_RECORDS | KEEP_STRUCTURE
    KEEP_TEXT = 8  # passages in place of a diagnosis; a Sieve asks for it
    EXCERPT_BYTES = 240


cdef int64_t HIGHEST_SEQ = 1LL << 53
cdef int64_t LATEST_TIME = 253402300799999LL  # the end of the year 9999
cdef int64_t MOST_TOKENS = 1LL << 36  # in one request; sums of these cannot overflow
cdef int64_t HIGHEST_TURN = 0x7FFFFFFF


cdef struct Line:  # an Event whose texts still lie in the line
    Cursor json
    Event event
    Span name
    Span code
    Span text
    Span extra
    Span sources
    int keep
    const Wanted* wanted  # with KEEP_TEXT
    bint may_keep_output  # a tool's, so that its digest can wait until it is known to be needed


cdef Event NO_EVENT
NO_EVENT.seq = NO_EVENT.time = NO_EVENT.turn = NO_EVENT.step = NONE
NO_EVENT.span = 1


cdef inline void begin_line(Line* line, Span text, uint8_t* spare, int keep) noexcept nogil:
    line.event = NO_EVENT  # a memset of this size becomes `rep stos`, which is slow to start
    line.name = line.code = line.text = line.extra = line.sources = absent()
    line.json = open_cursor(text, spare)
    line.keep = keep


cdef inline void set_type(Line* line, Span name) noexcept nogil:
    line.event.type = type_number(name)
    line.event.kind = TYPES[line.event.type].kind
    if line.event.kind == UNKNOWN:
        line.name = first_bytes(name, EXCERPT_BYTES)


cdef inline bint can_be_replaced(uint8_t kind) noexcept nogil:
    return kind == USER_MESSAGE or kind == REPLY or kind == RESULT or kind == SYSTEM_MESSAGE


cdef inline bint is_record(uint8_t kind) noexcept nogil:
    return kind == USER_MESSAGE or kind == REQUEST_HEADER or kind == CHILD or kind == FOLDER_CHANGE


cdef bint read_line(Line* line, bint thorough) noexcept nogil:
    """False when the line is not an event. A thorough reading leaves the cursor behind the event's last brace.

    In DSH's own key order, `data` is read only as far as needed and the rest of the line is never touched.
    """
    cdef Cursor* json = &line.json
    cdef Span whole = between(json.at, json.end), key, name = absent(), data = absent(), operation = absent()
    if peek(json) != c'{':
        return False
    json.at += 1
    if take_literal(json, '"type":'):  # the loop below would do the same, in more steps
        name = read_string(json)
        set_type(line, name)
        if take_literal(json, ',"seq":') or take_literal(json, ',"seq0":'):
            line.event.seq = read_count(json, HIGHEST_SEQ)
        if take_literal(json, ',"time":') or take_literal(json, ',"time0":'):
            line.event.time = read_count(json, LATEST_TIME)
    while next_key(json, &key):
        if equals(key, "type"):
            name = read_string(json)
            set_type(line, name)
        elif equals(key, "seq") or equals(key, "seq0"):
            line.event.seq = read_count(json, HIGHEST_SEQ)
        elif equals(key, "time") or equals(key, "time0"):
            line.event.time = read_count(json, LATEST_TIME)
        elif equals(key, "data"):
            if (
                not thorough and name.size and line.event.kind != UNKNOWN
                and line.event.seq != NONE and line.event.time != NONE
                and (ends_with(whole, ',"surfaceOp":"append"}') if can_be_replaced(line.event.kind)
                     else ends_with(whole, "}"))
            ):
                read_data(line)
                return not json.broken
            data = skip_value(json)
        elif equals(key, "surfaceOp"):
            operation = skip_value(json)
        elif equals(key, "sourceEventSeqs"):
            line.sources = skip_value(json)
        elif equals(key, "ignorable"):
            line.event.flags |= IGNORABLE * read_flag(json)
        else:
            skip_value(json)
    if json.broken or name.size == 0:
        return False
    cdef const uint8_t* after = json.at
    if line.event.kind == HEADER:
        json.at = whole.at
        read_header(line)
    else:
        json.mistyped |= line.event.seq == NONE
        read_data_apart(line, data, operation)
    json.at = after
    return not json.broken


cdef void read_data_apart(Line* line, Span data, Span operation) noexcept nogil:
    if starts_with(operation, "{") and can_be_replaced(line.event.kind):
        line.event.flags |= REPLACEMENT
        line.event.kind = OTHER  # it rewrites history: nothing ran, and nothing was billed
    if data.at == NULL:
        line.json.mistyped |= line.event.kind != OTHER and line.event.kind != UNKNOWN
        return
    line.json.at = data.at
    line.json.end = data.at + data.size
    if line.keep & KEEP_RECORDS and is_record(line.event.kind):
        line.extra = data
    if line.event.flags & REPLACEMENT and not line.keep & KEEP_TEXT:
        read_replacement(line, operation)
    else:
        read_data(line)


cdef inline void read_data(Line* line) noexcept nogil:
    cdef uint8_t kind = line.event.kind
    if kind == CHUNKS:
        read_chunks(line)
    elif line.keep & KEEP_TEXT and has_content(kind):
        transcribe(line)
    elif kind == REPLY or kind == ATTEMPT:
        read_reply(line)
    elif kind == CALL or kind == NESTED_CALL:
        read_call(line)
    elif kind == RESULT or kind == NESTED_RESULT:
        read_result(line)
    elif kind == TURN_START or kind == STEP_START or kind == TURN_END:
        read_boundary(line)
    elif kind == SYSTEM_MESSAGE:
        measure_message(line)
    elif kind == USER_MESSAGE:
        measure_message(line)
        read_user_message(line)
    elif kind == RETRY:
        read_retry(line)
    elif kind == REQUEST_HEADER:
        read_request_header(line)
    elif kind == REQUEST_CONTEXT or kind == COMPACTION_SUMMARY or kind == COMPACTION_END or kind == PRUNE:
        read_context_change(line)
    elif kind == APPROVAL_ASKED or kind == APPROVAL_DECIDED:
        read_approval(line)
    elif kind == TITLE and find_key(&line.json, "title"):
        line.text = first_bytes(read_string(&line.json), 4 * EXCERPT_BYTES)
    elif kind == DESCRIPTOR:
        read_descriptor(line)
    elif kind == END_SEED and find_key(&line.json, "inherited"):
        line.event.flags |= INHERITED * read_flag(&line.json)


cdef void read_descriptor(Line* line) noexcept nogil:
    cdef Span key
    line.event.facts.header.version = NONE
    if enter(&line.json, c'{'):
        while next_key(&line.json, &key):
            if equals(key, "label"):
                line.text = first_bytes(read_string(&line.json), 4 * EXCERPT_BYTES)
            elif equals(key, "version"):
                line.event.facts.header.version = read_count(&line.json, HIGHEST_TURN)
            else:
                skip_value(&line.json)


cdef void read_header(Line* line) noexcept nogil:
    cdef Cursor* json = &line.json
    cdef HeaderFacts* header = &line.event.facts.header
    cdef Span key
    header[0] = HeaderFacts(NONE, NONE, NONE)
    enter(json, c'{')
    while next_key(json, &key):
        if equals(key, "version"):
            header.version = read_count(json, HIGHEST_TURN)
        elif equals(key, "id"):
            line.name = read_string(json)
        elif equals(key, "createdAt"):
            line.event.time = read_count(json, LATEST_TIME)
        elif equals(key, "cwd"):
            line.code = read_string(json)
        elif equals(key, "parentSession"):
            line.text = read_string(json)
        elif equals(key, "agentPreset"):
            line.extra = read_string(json)
        elif equals(key, "seedLength"):
            header.seed_length = read_count(json, HIGHEST_SEQ)
        elif equals(key, "delegationDepth"):
            header.depth = read_count(json, HIGHEST_TURN)
        elif equals(key, "isSeeded"):
            line.event.flags |= INHERITED * read_flag(json)
        elif equals(key, "origin"):
            line.event.flags |= SUBAGENT * equals(read_string(json), "subagent")
        else:
            skip_value(json)


cdef inline bint read_position(Line* line, Span key) noexcept nogil:
    if equals(key, "turn"):
        line.event.turn = read_count(&line.json, HIGHEST_TURN)
    elif equals(key, "step"):
        line.event.step = read_count(&line.json, HIGHEST_TURN)
    else:
        return False
    return True


cdef inline bint enter_data(Line* line, bint wants_position) noexcept nogil:
    """Go into `data`, and in one stride past the turn and step with which DSH begins it."""
    cdef Cursor* json = &line.json
    cdef const uint8_t* at = json.at
    cdef int64_t turn, step
    if memcmp(at, b'{"turn":', 8) == 0 and is_digit(at[8]):
        at += 8 + leading_digits(at + 8, &turn)
        if memcmp(at, b',"step":', 8) == 0 and is_digit(at[8]):
            at += 8 + leading_digits(at + 8, &step)
            if at < json.end and at[0] in b",}":
                json.at = at
                if wants_position:
                    line.event.turn, line.event.step = turn, step
                return True
    return enter(json, c'{')


cdef void read_boundary(Line* line) noexcept nogil:
    cdef Span key
    if enter_data(line, True):
        while next_key(&line.json, &key):
            if equals(key, "reason"):
                line.name = read_reason(line)
            elif not read_position(line, key):
                skip_value(&line.json)


cdef Span read_message_text(Line* line) noexcept nogil:
    """The last text in a list of blocks, still escaped."""
    cdef Cursor* json = &line.json
    cdef Span key, text = absent()
    if enter(json, c'['):
        while next_item(json):
            if enter(json, c'{'):
                while next_key(json, &key):
                    if equals(key, "text"):
                        text = read_escaped(json)
                    else:
                        skip_value(json)
    return text


cdef Span read_source(Line* line) noexcept nogil:
    """Its kind becomes the line's name. Returns the plugin, if it names one."""
    cdef Cursor* json = &line.json
    cdef Cursor start = line.json
    cdef Span key, plugin = absent()
    if enter(json, c'{'):
        while next_key(json, &key):
            if equals(key, "kind"):
                line.name = read_string(json)
            elif equals(key, "plugin"):
                plugin = read_string(json)
            elif line.event.kind == USER_MESSAGE and (equals(key, "changes") or equals(key, "entries")):
                line.event.facts.standing.setup += hash_bytes(skip_value(json), 0)
            else:
                skip_value(json)
    if equals(line.name, "plugin") and not json.broken:
        start.spare = json.spare
        line.event.flags |= NAMES_PLUGIN | ODD_SOURCE * is_odd_plugin_source(start)
    return plugin


cdef void read_user_message(Line* line) noexcept nogil:
    cdef Cursor* json = &line.json
    cdef Span key, plugin = absent(), said = absent()
    if enter(json, c'{'):
        while (line.name.at == NULL or said.at == NULL) and next_key(json, &key):
            if equals(key, "content"):
                said = read_message_text(line)
            elif equals(key, "source"):
                plugin = read_source(line)
            else:
                skip_value(json)
    if equals(line.name, "user") and said.size:
        said = unescape(said, json.spare)
        line.text = first_bytes(said, EXCERPT_BYTES)
        line.code = last_bytes(said, EXCERPT_BYTES) if said.size > EXCERPT_BYTES else absent()
    if equals(line.name, "plugin") and plugin.size and not equals(plugin, "user"):
        line.name = plugin
    line.name = first_bytes(line.name, EXCERPT_BYTES)
