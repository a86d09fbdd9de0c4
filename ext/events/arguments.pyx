# A call's arguments, reduced to what tells two calls apart and what they have in common.

cdef inline bint is_prose_key(Span key) noexcept nogil:
    return equals(key, "description") or equals(key, "justification") or equals(key, "explanation")


cdef inline bint is_path_key(Span key) noexcept nogil:
    return equals(key, "file_path") or equals(key, "path") or equals(key, "url")


cdef inline bint is_new_text_key(Span key) noexcept nogil:
    return equals(key, "content") or equals(key, "new_string") or equals(key, "new_str") or equals(key, "file_text")


cdef bint may_name_secret(Span key) noexcept nogil:
    cdef uint8_t letters[PADDING]
    cdef Span name = Span(&letters[0], min(key.size, BLOCK))
    cdef Py_ssize_t index
    for index in range(name.size):
        letters[index] = key.at[index] | CASE_BIT
    return (
        contains(name, "pass") or contains(name, "pwd") or contains(name, "secret") or contains(name, "token")
        or contains(name, "key") or contains(name, "auth") or contains(name, "credential") or contains(name, "cookie")
    )


cdef uint64_t prominence(Span key, Span value) noexcept nogil:
    """Which argument names a call best. Ties go by digest, so that key order never decides."""
    cdef uint64_t rank = 1
    if equals(key, "pattern") or equals(key, "query") or equals(key, "code"):
        rank = 4
    elif is_path_key(key):
        rank = 3
    elif equals(key, "command"):
        rank = 2
    elif may_name_secret(key):  # shown without its name, the value could not be masked
        return 0
    return rank << 60 | hash_bytes(key, 0) >> 4 if value.size else 0


cdef void read_string_argument(Span key, Span value, Line* line) noexcept nogil:
    cdef Pause pause
    if is_path_key(key):
        line.event.facts.call.target += hash_bytes(value, 0)
    elif is_new_text_key(key):
        line.event.flags |= WRITES
    elif equals(key, "command") or equals(key, "code"):
        if equals(key, "command"):
            line.event.flags |= HAS_COMMAND
        pause = measure_pause(trimmed(value))
        line.event.facts.call.pause = max(line.event.facts.call.pause, pause.milliseconds)
        line.event.flags |= WAITS * pause.frames_command


cdef void read_other_argument(Span key, Cursor json, Line* line) noexcept nogil:
    """`json` is a copy: the caller still has to pass the value."""
    if equals(key, "timeoutMs") or equals(key, "timeout_ms"):
        line.event.facts.call.timeout = max(line.event.facts.call.timeout, read_count(&json, LATEST_TIME))
    elif equals(key, "wait") and read_flag(&json):
        line.event.flags |= WAITS


cdef void read_arguments(Span text, Line* line) noexcept nogil:
    """Fill in a call from the model's JSON. Text that is not a JSON object is compared as it is."""
    # `text` may end where the spare room begins, and unescaping reads up to a block past its end.
    cdef Cursor json = open_cursor(text, line.json.spare + BLOCK)
    cdef Event untouched = line.event
    cdef uint64_t digest = 0, prose = 0, best = 0
    cdef Span key, value, subject = text
    if peek(&json) != 0 and enter(&json, c'{'):
        while next_key(&json, &key):
            if peek(&json) != c'"':
                read_other_argument(key, json, line)
                digest += hash_member(key, hash_value(&json, 1))
                continue
            value = take_string(&json)
            if is_prose_key(key):
                prose += hash_member(key, hash_bytes(value, 0))
                continue
            digest += hash_member(key, hash_bytes(value, 0))
            read_string_argument(key, value, line)
            if prominence(key, value) > best:
                best = prominence(key, value)
                subject = value
    if json.broken or json.mistyped or peek(&json) != 0:
        line.event = untouched
        subject = text
        digest = hash_bytes(text, 0)
    elif best == 0:
        subject = absent()
    line.json.spare = json.spare
    line.event.facts.call.key = digest if digest else prose  # prose is all that some tools take
    line.text = first_bytes(trimmed(subject), EXCERPT_BYTES)
    if line.keep & KEEP_ARGUMENTS:
        line.extra = text
