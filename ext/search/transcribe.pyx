# With KEEP_TEXT: the data of an event to the words in it, whole and unescaped, in place of the facts of a diagnosis.

cdef enum:
    DEEPEST_BLOCK = 3  # data, its message, a block that wraps a result, and a block of text
    DEEPEST_ARGUMENT = 32  # what lies deeper stays JSON


cdef struct Draft:  # lines that are being written. No text is longer than the JSON that it comes from
    uint8_t* start
    uint8_t* end
    const Wanted* sought  # makes it a trial, which stays empty unless a needle may be in it


cdef inline Draft new_draft(Cursor* json, const Wanted* sought) noexcept nogil:
    cdef Draft draft = Draft(json.spare, json.spare, sought)
    json.spare += json.end - json.at + BLOCK
    return draft


cdef inline void write_text(Draft* draft, Span text, const char* ending) noexcept nogil:
    memcpy(draft.end, text.at, text.size)
    memcpy(draft.end + text.size, ending, strlen(ending))
    draft.end += text.size + strlen(ending)


cdef inline void write_unescaped(Draft* draft, Span escaped) noexcept nogil:
    if draft.sought != NULL:
        draft.end += may_have_needle(draft.sought, escaped)
        return
    draft.end += unescape(escaped, draft.end).size + 1
    draft.end[-1] = c'\n'


cdef inline Span finished(Draft draft) noexcept nogil:
    return between(draft.start, draft.end - 1) if draft.end > draft.start else absent()


cdef void write_value(Cursor* json, Draft* draft, int depth) noexcept nogil:
    """Each member as `key: value`, and each item on a line of its own. A call's command needs no key."""
    cdef uint8_t first = peek(json)
    cdef uint8_t* start
    cdef Span key
    cdef Cursor ahead = json[0]
    if first == c'"':
        write_unescaped(draft, read_escaped(json))
    elif depth == DEEPEST_ARGUMENT or not contains(skip_value(&ahead), '"'):  # as in [1, 40]
        write_text(draft, skip_value(json), "\n")
    elif first == c'[':
        json.at += 1
        while next_item(json):
            write_value(json, draft, depth + 1)
    else:
        json.at += 1
        while next_key(json, &key):
            if depth == 0 and equals(key, "command"):
                write_value(json, draft, depth + 1)
                continue
            write_text(draft, key, ":\n")
            start = draft.end
            write_value(json, draft, depth + 1)
            if memchr(start, c'\n', draft.end - start) == draft.end - 1:
                start[-1] = c' '


cdef void write_arguments(Cursor* json, Draft* draft, uint8_t* room) noexcept nogil:
    """They are JSON in a string, or for a nested call JSON itself. What is no object stays as the model wrote it."""
    if draft.sought != NULL:
        draft.end += may_have_needle(draft.sought, skip_value(json)) or draft.sought.may_span_key
        return
    cdef Span arguments = unescape(read_escaped(json), room) if peek(json) == c'"' else skip_value(json)
    cdef Cursor inner = open_cursor(arguments, json.spare)
    cdef bint is_object = peek(&inner) == c'{'
    draft.end = draft.start
    if is_object:
        write_value(&inner, draft, 0)
    if not is_object or inner.broken or peek(&inner):
        draft.end = draft.start
        write_text(draft, arguments, "\n")


cdef void write_blocks(Line* line, Draft* text, Draft* reasoning, int depth) noexcept nogil:
    cdef Cursor* json = &line.json
    cdef uint8_t first = peek(json)
    if first == c'"':
        write_unescaped(text, read_escaped(json))
    elif depth > DEEPEST_BLOCK:
        skip_value(json)
    elif first == c'{':
        json.at += 1
        write_block(line, text, reasoning, depth)
    elif enter(json, c'['):
        while next_item(json):
            if enter(json, c'{'):
                write_block(line, text, reasoning, depth)


cdef void write_block(Line* line, Draft* text, Draft* reasoning, int depth) noexcept nogil:
    """An event's data, its message or a block of content: which member sits in which depends on the version."""
    cdef Cursor* json = &line.json
    cdef Span key, kind = absent(), said = absent()
    cdef bint is_call = line.event.kind == CALL or line.event.kind == NESTED_CALL
    while next_key(json, &key):
        if equals(key, "type"):
            kind = read_string(json)
        elif equals(key, "text") or (equals(key, "error") and line.event.kind == COMPACTION_END):
            said = read_escaped(json)
        elif equals(key, "content") or equals(key, "summary") or equals(key, "message"):
            write_blocks(line, text, reasoning, depth + 1)
            if depth == 0 and equals(key, "message") and line.event.step != NONE:
                return  # what follows is large, and only repeats it
        elif equals(key, "isError"):
            line.event.flags |= IS_ERROR * read_flag(json)
        elif equals(key, "toolCallId") or equals(key, "callId") or equals(key, "subCallId"):
            line.event.facts.call.id = hash_bytes(read_string(json), 0)
        elif is_call and equals(key, "name"):
            line.name = first_bytes(read_string(json), EXCERPT_BYTES)
        elif is_call and equals(key, "arguments"):
            write_arguments(json, text, reasoning.start)  # a call has no reasoning
        elif depth or not read_position(line, key):
            skip_value(json)
    if said.at != NULL:
        write_unescaped(reasoning if equals(kind, "reasoning") else text, said)
    elif equals(kind, "image") or equals(kind, "file"):
        write_text(text, absent(), "[")
        write_text(text, kind, "]\n")


cdef inline bint is_call_or_result(uint8_t kind) noexcept nogil:
    return kind == CALL or kind == NESTED_CALL or kind == RESULT or kind == NESTED_RESULT


cdef inline bint has_content(uint8_t kind) noexcept nogil:
    return (
        kind == REPLY or is_call_or_result(kind) or kind == USER_MESSAGE
        or kind == COMPACTION_SUMMARY or kind == COMPACTION_END
    )


cdef inline bint gives_reason(uint8_t kind) noexcept nogil:
    """The diagnosis reads all that these say, as a name, a code and a message."""
    return kind == TURN_END or kind == ATTEMPT or kind == FAILED_CHUNK


cdef void transcribe(Line* line) noexcept nogil:
    """The words go to `text`, and reasoning to `extra`. A search unescapes only the few events that pass a trial."""
    cdef const uint8_t* data = line.json.at
    if line.event.kind == USER_MESSAGE:
        read_user_message(line)
        line.json.at = data
    cdef uint8_t* spare = line.json.spare
    if line.wanted.needle_count:
        if not write_data(line, line.wanted):
            return
        line.json.at, line.json.spare = data, spare
    write_data(line, NULL)


cdef bint write_data(Line* line, const Wanted* sought) noexcept nogil:
    """True when there is any text."""
    cdef Draft text = new_draft(&line.json, sought), reasoning = new_draft(&line.json, sought)
    if enter_data(line, True):
        write_block(line, &text, &reasoning, 0)
    line.text, line.extra = finished(text), finished(reasoning)
    if line.text.at == NULL and sought == NULL and is_call_or_result(line.event.kind):
        line.text = Span(text.start, 0)
    return line.text.at != NULL or line.extra.at != NULL


cdef Span spell_out_reason(Line* line) noexcept nogil:
    """As in "error: AUTH: the key is not valid". A turn that was completed needs no words."""
    cdef Draft draft = Draft(line.json.spare, line.json.spare, NULL)
    if line.event.kind == TURN_END and line.name.size:
        if equals(line.name, "completed"):
            return absent()
        write_text(&draft, line.name, ": ")
    if line.code.size:
        write_text(&draft, line.code, ": ")
    if line.text.size:
        write_text(&draft, line.text, ": ")
    return between(draft.start, draft.end - 2) if draft.end > draft.start else absent()
