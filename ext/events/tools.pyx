# The data of events about tools: calls, results and approvals.

cdef enum:
    TAIL_BYTES = 384
    FAILED_TAIL_BYTES = 2048
    WHOLE_RESULT = 1  # as `last_words`: failures are alike only if their results are


cdef inline uint64_t read_id(Cursor* json) noexcept nogil:
    return hash_bytes(read_string(json), 0)


cdef void read_call(Line* line) noexcept nogil:
    cdef Cursor* json = &line.json
    cdef Span key, arguments = between(json.at, json.at)
    if enter_data(line, True):
        while next_key(json, &key):
            if equals(key, "callId") or equals(key, "subCallId"):
                line.event.facts.call.id = read_id(json)
            elif equals(key, "name"):
                line.name = first_bytes(read_string(json), EXCERPT_BYTES)
            elif equals(key, "arguments"):  # JSON in a string, but for nested calls JSON itself
                if peek(json) == c'"':
                    arguments = take_string(json)
                else:
                    arguments = skip_value(json)
                    json.mistyped |= line.event.kind == CALL and not starts_with(arguments, "{")
            elif not read_position(line, key):
                skip_value(json)
    if not json.broken:
        read_arguments(arguments, line)


cdef struct Output:  # the texts are still escaped
    Span first
    Span last
    bint has_id


cdef void read_result_blocks(Line* line, Output* output, int depth) noexcept nogil:
    """The digest takes in all but the first text, which is left to `finish_digest`."""
    cdef Cursor* json = &line.json
    cdef ResultFacts* result = &line.event.facts.result
    cdef Span key
    cdef uint64_t digest
    if not enter(json, c'['):
        return
    while next_item(json):
        if not enter(json, c'{'):
            continue
        digest = 0
        take_literal(json, '"type":"text"')
        while next_key(json, &key):
            if equals(key, "text"):
                output.last = read_escaped(json)
                result.size += output.last.size
                if output.first.size == 0:
                    output.first = output.last
                elif output.last.size:
                    digest += hash_output(unescape(output.last, json.spare))
            elif equals(key, "type"):
                skip_value(json)
            elif not read_result_member(line, key, output, depth + 1):  # up to v3, a block wraps the result
                digest += hash_member(key, hash_value(json, 1))  # an image, say
        if digest:
            result.digest = mix(result.digest, digest)


cdef inline uint64_t finish_digest(uint64_t digest, Span escaped, uint8_t* spare) noexcept nogil:
    return mix(digest, hash_result(unescape(escaped, spare)))


cdef bint read_result_member(Line* line, Span key, Output* output, int depth) noexcept nogil:
    """The members that sit in `data`, in `message` or in its first block, depending on the version."""
    cdef Cursor* json = &line.json
    cdef Span call_id = absent()
    if equals(key, "content") and depth < 2:
        read_result_blocks(line, output, depth)
    elif equals(key, "isError"):
        line.event.flags |= IS_ERROR * read_flag(json)
    elif equals(key, "source") and depth == 0:
        call_id = read_string_member(json, "callId")
    elif equals(key, "toolCallId") or equals(key, "callId") or equals(key, "subCallId"):
        call_id = read_string(json)
    else:
        return False
    if call_id.at != NULL and not output.has_id:
        line.event.facts.result.id = hash_bytes(call_id, 0)
        output.has_id = True
    return True


cdef void read_result_message(Line* line, Output* output) noexcept nogil:
    cdef Cursor* json = &line.json
    cdef Span key, name
    if enter(json, c'{'):
        take_literal(json, '"role":"tool"')
        while next_key(json, &key):
            if equals(key, "id"):
                name = read_string(json)
                if starts_with(name, "interrupted-tool-result-") or starts_with(name, "forked-tool-result-"):
                    line.event.flags |= SYNTHETIC
            elif not read_result_member(line, key, output, 0):
                skip_value(json)


cdef uint64_t hash_without_numbers(Span text) noexcept nogil:
    cdef uint64_t digest = 0
    cdef Py_ssize_t index
    for index in range(min(text.size, EXCERPT_BYTES)):
        if not is_digit(text.at[index]):
            digest = digest * ODD_A + text.at[index]
    return digest


cdef Ending find_ending(Span escaped, Py_ssize_t tail_bytes, uint8_t* spare) noexcept nogil:
    """Only as much is unescaped as the last lines need."""
    cdef const uint8_t* cut = escaped.at + max(0, escaped.size - tail_bytes)
    cdef Ending ending
    while cut > escaped.at and cut[-1] == c'\\':
        cut -= 1
    if cut > escaped.at and escaped.at[0] not in b"Y\\":  # the one marker at the start is "Your command timed out"
        ending = read_ending(unescape(between(cut, escaped.at + escaped.size), spare), False)
        if not ending.reached_start:
            # Its first line is only part of one.
            ending.output = between(find_byte(spare, ending.last_line.at, c'\n'), ending.output.at + ending.output.size)
            return ending
    return read_ending(unescape(escaped, spare), True)


cdef void judge_error(Line* line, Span escaped) noexcept nogil:
    cdef ResultFacts* result = &line.event.facts.result
    cdef Span text = first_bytes(trimmed(unescape(escaped, line.json.spare)), EXCERPT_BYTES)
    line.text = trimmed(between(text.at, find_byte(text.at + min(text.size, 20), text.at + text.size, c'\n')))
    result.last_words = hash_without_numbers(text)
    if starts_with(text, "Error: the user rejected"):
        line.event.flags |= REFUSED
    elif equals(line.code, "FS_SANDBOX_DENIED") or contains(text, "[sandbox: file access denied"):
        result.traits |= SANDBOX_DENIED


cdef void judge_failure(Line* line, Ending* ending) noexcept nogil:
    cdef ResultFacts* result = &line.event.facts.result
    cdef Span last_line = first_bytes(ending.last_line, EXCERPT_BYTES), cause = find_cause(ending.output)
    result.last_words = hash_output(ending.last_line) if is_among(last_line, EXCEPTION_LINES) else WHOLE_RESULT
    line.event.flags |= NAMES_CAUSE * (cause.size > 0)
    if cause.size:
        line.text = cause
    elif line.text.size == 0 and is_telling(last_line):
        line.text = last_line


cdef void judge_output(Line* line, Output* output) noexcept nogil:
    """What holds if a shell gave this result. Only the resolver knows whether one did."""
    cdef ResultFacts* result = &line.event.facts.result
    cdef uint8_t* spare = line.json.spare
    if line.may_keep_output:
        line.extra = output.first
    elif output.first.at != NULL:
        result.digest = finish_digest(result.digest, output.first, spare)
    if line.event.flags & IS_ERROR:
        judge_error(line, output.first)
        return
    line.code = absent()
    if starts_with(output.last, "<path>"):  # from a file tool
        line.event.flags |= OVERWROTE * ends_with(output.last, "Updated file\\n</content>")
        result.exit_code = NONE
        return
    if may_report_missing(output.last):
        line.code = missing_lines(output.last, spare)
    if line.code.size:
        line.text = between(line.code.at, find_byte(line.code.at, line.code.at + line.code.size, c'\n'))
        spare += line.code.size
    cdef bint may_have_failed = ends_with(output.last, "]") and not ends_with(output.last, " 0]")
    cdef Ending ending = find_ending(output.last, FAILED_TAIL_BYTES if may_have_failed else TAIL_BYTES, spare)
    if ending.last_line.size == 0 or equals(ending.last_line, "(no output)"):
        line.event.flags |= SILENT * (output.first.at == output.last.at or output.first.size == 0)
    elif ending.failed or ending.timed_out:
        judge_failure(line, &ending)
    elif ending.last_line.size <= LONGEST_VERDICT:
        if is_among(ending.last_line, PASSED_LINES):
            line.event.flags |= SAYS_PASSED
        elif is_among(ending.last_line, FAILED_LINES):
            if line.code.size == 0:
                judge_failure(line, &ending)
            result.traits, result.last_words = result.traits | SAYS_FAILED, WHOLE_RESULT
    if ending.job.size:
        result.job = hash_bytes(ending.job, 0)
    if ending.denial.size:
        line.text = first_bytes(ending.denial, EXCERPT_BYTES)
        result.traits |= SANDBOX_DENIED
    result.exit_code = ending.exit_code
    result.traits |= ending.traits
    line.event.flags |= EXITED_NONZERO * ending.failed | TIMED_OUT * ending.timed_out | OF_JOB * ending.of_job


cdef void read_result(Line* line) noexcept nogil:
    cdef Cursor* json = &line.json
    cdef Output output = Output(absent(), between(json.at, json.at), False)
    cdef Span key
    if enter_data(line, False):
        while next_key(json, &key):
            if equals(key, "message"):
                read_result_message(line, &output)
                if not line.event.flags & IS_ERROR:  # only `meta` is left
                    break
            elif equals(key, "error"):
                line.code = first_bytes(read_string_member(json, "code"), EXCERPT_BYTES)
            elif not read_result_member(line, key, &output, 0):
                skip_value(json)
    if output.last.at == NULL:
        output.last = between(json.at, json.at)
    judge_output(line, &output)


cdef void read_approval(Line* line) noexcept nogil:
    cdef Cursor* json = &line.json
    cdef Span key
    if enter(json, c'{'):
        while next_key(json, &key):
            if equals(key, "id"):
                line.event.facts.call.key = read_id(json)
            elif equals(key, "callId"):
                line.event.facts.call.id = read_id(json)
            elif equals(key, "outcome"):
                line.event.flags |= REFUSED * (not starts_with(read_string(json), "allowed"))
            else:
                skip_value(json)
