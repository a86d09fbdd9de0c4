# What an event puts into the prompt of later requests, and what it takes out.

cdef int64_t measure_text(Cursor* json, int depth) noexcept nogil:
    """Pass a message, or a list of blocks, and count the bytes of its texts."""
    cdef Span key
    cdef int64_t size = 0
    cdef uint8_t first = peek(json)
    if depth > 5 or first not in b"[{":
        skip_value(json)
        return 0
    json.at += 1
    if first == c'[':
        while next_item(json):
            size += measure_text(json, depth + 1)
        return size
    while next_key(json, &key):
        if equals(key, "text"):
            size += read_escaped(json).size
        elif equals(key, "content") or equals(key, "message"):
            size += measure_text(json, depth + 1)
            if depth == 0:
                break
        else:
            skip_value(json)
    return size


cdef inline void measure_message(Line* line) noexcept nogil:
    cdef Cursor json = line.json
    line.event.size = measure_text(&json, 0)


cdef void read_replacement(Line* line, Span operation) noexcept nogil:
    """The cursor is at the data of an event that stands in for earlier ones."""
    cdef Cursor json = open_cursor(operation, line.json.spare)
    cdef ReplacementFacts* facts = &line.event.facts.replacement
    cdef Span key
    facts.first = facts.last = NONE
    enter(&json, c'{')
    while next_key(&json, &key):
        if equals(key, "startSeq") or equals(key, "start"):
            facts.first = read_count(&json, HIGHEST_SEQ)
        elif equals(key, "endSeq") or equals(key, "end"):
            facts.last = read_count(&json, HIGHEST_SEQ)
        else:
            skip_value(&json)
    measure_message(line)
    if TYPES[line.event.type].kind == USER_MESSAGE:
        read_user_message(line)


cdef Span take_tools(Cursor* json) noexcept nogil:
    """DSH writes the bulky schemas last, so their end is found from behind. That leaves the cursor unfit for use."""
    cdef const uint8_t* close = json.end - 1
    while close > json.at and close[0] != c']' and json.end - close < 64:
        close -= 1
    if peek(json) == c'[' and starts_with(between(close, json.end), ']},"reason":'):
        return between(json.at, close + 1)
    return skip_value(json)


cdef void read_request_header(Line* line) noexcept nogil:
    cdef Cursor* json = &line.json
    cdef StandingFacts* facts = &line.event.facts.standing
    cdef Span key, text
    if find_key(json, "header") and enter(json, c'{'):
        while next_key(json, &key):
            if equals(key, "config"):
                text.at = json.at
                read_route(line)
                facts.setup = hash_bytes(between(text.at, json.at), 0)
            elif equals(key, "system"):
                text = skip_value(json)
                facts.system, facts.system_size = hash_bytes(text, 0), text.size
            elif equals(key, "tools"):
                text = take_tools(json)
                facts.tools, facts.tools_size = hash_bytes(text, 0), text.size
                if json.at == text.at:
                    return
            else:
                skip_value(json)
