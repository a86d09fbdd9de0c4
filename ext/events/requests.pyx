# The data of events about model requests: replies, stream chunks, failures and the context.

cdef void read_usage(Line* line) noexcept nogil:
    cdef Cursor* json = &line.json
    cdef Usage* usage = &line.event.facts.request.usage
    cdef Span key
    if not enter(json, c'{'):
        return
    line.event.flags |= HAS_USAGE
    usage[0] = Usage(NONE, NONE, NONE, NONE)
    while next_key(json, &key):
        if equals(key, "inputTokens"):
            usage.input = read_count(json, MOST_TOKENS)
        elif equals(key, "outputTokens"):
            usage.output = read_count(json, MOST_TOKENS)
        elif equals(key, "cacheReadTokens"):
            usage.cache_read = read_count(json, MOST_TOKENS)
        elif equals(key, "cacheWriteTokens"):
            usage.cache_write = read_count(json, MOST_TOKENS)
        else:
            skip_value(json)
    line.event.flags |= HAS_CACHE_FIELDS * (usage.cache_read != NONE or usage.cache_write != NONE)
    usage.cache_read, usage.cache_write = max(0, usage.cache_read), max(0, usage.cache_write)
    if usage.input == NONE or usage.output == NONE:  # both are required, so a missing one is an undercount
        json.mistyped = True
        usage.input = max(0, usage.input)
        usage.output = max(0, usage.output)


cdef inline bint read_route_member(Line* line, Span key) noexcept nogil:
    if equals(key, "model"):
        line.name = first_bytes(read_string(&line.json), EXCERPT_BYTES)
    elif equals(key, "provider"):
        line.code = first_bytes(read_string(&line.json), EXCERPT_BYTES)
    else:
        return False
    return True


cdef void read_route(Line* line) noexcept nogil:
    cdef Span key
    if enter(&line.json, c'{'):
        while next_key(&line.json, &key):
            if not read_route_member(line, key):
                skip_value(&line.json)


cdef void read_failure(Line* line) noexcept nogil:
    cdef Span key
    if enter(&line.json, c'{'):
        while next_key(&line.json, &key):
            if equals(key, "code"):
                line.code = first_bytes(read_string(&line.json), EXCERPT_BYTES)
            elif equals(key, "message"):
                line.text = read_string(&line.json)
                line.text = line.text if line.keep & KEEP_TEXT else first_bytes(line.text, EXCERPT_BYTES)
            else:
                skip_value(&line.json)


cdef Span read_reason(Line* line) noexcept nogil:
    """Why a turn or a stream ended."""
    cdef Cursor* json = &line.json
    cdef Span key, kind = absent()
    if enter(json, c'{'):
        while next_key(json, &key):
            if equals(key, "kind"):
                kind = first_bytes(read_string(json), EXCERPT_BYTES)
            elif equals(key, "error") or equals(key, "failure"):
                read_failure(line)
            elif equals(key, "reason") and peek(json) == c'{':
                line.code = first_bytes(read_string_member(json, "kind"), EXCERPT_BYTES)
            else:
                skip_value(json)
    return kind


cdef bint read_chunk(Line* line, bint may_stop) noexcept nogil:
    """Take the usage or the failure from one stream chunk. True for a failure."""
    cdef Cursor* json = &line.json
    cdef Span key, name
    cdef bint failed = False
    if enter(json, c'{'):
        while next_key(json, &key):
            if equals(key, "usage"):
                read_usage(line)
            elif equals(key, "reason"):
                name = read_reason(line)
                failed = equals(name, "error") or equals(name, "aborted")
            elif may_stop and equals(key, "type"):
                name = read_string(json)
                if not (equals(name, "usage") or equals(name, "finish")):
                    break
            else:
                skip_value(json)
    return failed


cdef void read_chunks(Line* line) noexcept nogil:
    """A packed row or an `assistant/chunk` of v0 and v1."""
    cdef Cursor* json = &line.json
    cdef bint has_data = enter_data(line, False)
    if line.event.type != CHUNK_TYPE:
        line.event.type = CHUNK_TYPE
        if has_data and go_to_key(json, "dt") and enter(json, c'['):
            line.event.span = count_members(json)
        else:
            give_up(json)
    elif has_data and go_to_key(json, "chunk") and not take_literal(json, '{"type":"block-'):
        if read_chunk(line, True):
            line.event.kind = FAILED_CHUNK
        elif line.event.flags & HAS_USAGE:
            line.event.kind = USAGE_CHUNK


cdef void read_stream(Line* line) noexcept nogil:
    cdef Cursor* json = &line.json
    cdef Span key
    if enter(json, c'['):
        while next_item(json):
            if enter(json, c'{'):
                while next_key(json, &key):
                    if equals(key, "chunk"):
                        read_chunk(line, False)
                    else:
                        line.event.flags |= STREAMED * equals(key, "dt")  # only a run of deltas has one
                        skip_value(json)


cdef void note_reply_block(Line* line, Span kind, Span escaped) noexcept nogil:
    """Whether the reply says or calls anything, and how it ends if that may be the markup of a call."""
    if equals(kind, "tool-call"):
        line.event.flags |= MAKES_CALLS
        line.extra = absent()
        return
    while escaped.size and (escaped.at[escaped.size - 1] == c' ' or ends_with(escaped, "\\n")):
        escaped.size -= 1 if escaped.at[escaped.size - 1] == c' ' else 2
    if not equals(kind, "reasoning"):
        line.event.flags |= SAYS_SOMETHING * (escaped.size > 0 or not equals(kind, "text"))
    if escaped.size and escaped.at[escaped.size - 1] in b">]}":
        line.extra = last_bytes(escaped, 4 * EXCERPT_BYTES)


cdef void read_reply_block(Line* line) noexcept nogil:
    cdef Cursor* json = &line.json
    cdef RequestFacts* facts = &line.event.facts.request
    cdef Span key, text, kind = absent(), escaped = absent()
    cdef Repetition found = Repetition(0, 0, absent())
    while next_key(json, &key):
        if equals(key, "text"):
            text = escaped = read_escaped(json)
            if text.size >= SHORTEST_BLOCK:
                text = unescape(text, json.spare)
                json.spare += text.size
                found = measure_repetition(text)
        elif equals(key, "type"):
            kind = read_string(json)
        else:
            skip_value(json)
    note_reply_block(line, kind, escaped)
    if found.size > facts.amount:
        facts.amount = found.size
        facts.times = found.times
        line.text = first_bytes(found.sample, EXCERPT_BYTES)
        line.event.flags = line.event.flags & ~IN_REASONING | IN_REASONING * equals(kind, "reasoning")


cdef bint read_reply_member(Line* line, Span key) noexcept nogil:
    cdef Cursor* json = &line.json
    if equals(key, "content"):
        if enter(json, c'['):
            while next_item(json):
                if enter(json, c'{'):
                    read_reply_block(line)
    elif equals(key, "source"):
        read_route(line)
    else:
        return False
    return True


cdef void read_reply(Line* line) noexcept nogil:
    """An `assistant/message` or `assistant/attempt`. Its bulky stream is read only for want of usage."""
    cdef Cursor* json = &line.json
    cdef Span key, stream = absent(), sample, provider
    cdef bint has_message = False
    if not enter_data(line, True):
        return
    while next_key(json, &key):
        if equals(key, "message"):
            has_message = True
            if enter(json, c'{'):
                take_literal(json, '"role":"assistant"')
                while next_key(json, &key):
                    if not read_reply_member(line, key):
                        skip_value(json)
        elif equals(key, "usage"):
            read_usage(line)
        elif equals(key, "stream"):
            stream = skip_value(json)
        elif not (read_position(line, key) or read_reply_member(line, key)):  # the oldest logs have no `message`
            skip_value(json)
        if has_message and line.event.flags & HAS_USAGE and line.event.turn != NONE and line.event.step != NONE:
            return
    if stream.at != NULL and not json.broken and not line.event.flags & HAS_USAGE:
        sample, provider = line.text, line.code
        json.at = stream.at
        read_stream(line)
        if line.event.kind == REPLY:
            line.text, line.code = sample, provider


cdef void read_retry(Line* line) noexcept nogil:
    cdef Span key
    if enter(&line.json, c'{'):
        while next_key(&line.json, &key):
            if equals(key, "failure"):
                read_failure(line)
            elif equals(key, "delayMs"):
                line.event.facts.request.amount = max(0, read_count(&line.json, MOST_TOKENS))
            elif not read_position(line, key):
                skip_value(&line.json)


cdef void read_context_change(Line* line) noexcept nogil:
    """`request/context` and the compaction events, which share their keys."""
    cdef Cursor* json = &line.json
    cdef Span key
    if enter(json, c'{'):
        while next_key(json, &key):
            if equals(key, "contextWindow") or equals(key, "shadowedTokenCount"):
                line.event.facts.request.amount = max(0, read_count(json, MOST_TOKENS))
            elif equals(key, "usage"):
                read_usage(line)
            elif equals(key, "error"):
                line.text = first_bytes(read_string(json), EXCERPT_BYTES)
            elif not read_route_member(line, key):
                skip_value(json)
