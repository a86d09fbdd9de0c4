# Tool calls, joined to their results and approvals.

cdef struct KeptOutput:
    int64_t row
    Text text


cdef inline CallRow* call_at(Resolver* resolver, int64_t index) noexcept nogil:
    return <CallRow*>row_at(resolver.tables, CALLS, sizeof(CallRow), index)


cdef int add_call(Resolver* resolver, Event* event) except -1 nogil:
    cdef CallFacts* facts = &event.facts.call
    remember(&resolver.call_rows, facts.id, row_count(resolver.tables, CALLS, sizeof(CallRow)))
    cdef CallRow* row = <CallRow*>new_row(resolver.tables, CALLS, sizeof(CallRow))
    row.session, row.seq, row.time = resolver.session, resolver.seq, event.time
    row.turn, row.step, row.prompt, row.request = resolver.turn, resolver.step, resolver.prompts, resolver.reply
    row.nested = event.kind == NESTED_CALL
    row.tool = name_of(resolver, event.name)
    row.key, row.target = facts.key, facts.target
    # Deployments rename tools, so a shell is known by its arguments. An editor's `command` comes with a path.
    row.is_shell = event.flags & HAS_COMMAND != 0 and facts.target == 0
    row.writes, row.waits = event.flags & WRITES != 0, event.flags & WAITS != 0
    row.pause, row.timeout = facts.pause, facts.timeout
    row.argument_bytes, row.result_bytes = facts.size, 0
    row.subject = string_of(resolver, event.text)
    row.arguments = string_of(resolver, event.extra)
    row.outcome = PENDING
    row.is_error = row.last_words = row.is_silent = row.says_passed = row.may_block = row.compares = 0
    row.result = facts.id  # until the result comes
    return 0


cdef CallRow* pending_call(Resolver* resolver, uint64_t call_id) noexcept nogil:
    """Ids need not be unique, so only this step's calls count, and the oldest goes first as DSH writes them."""
    cdef int64_t count = row_count(resolver.tables, CALLS, sizeof(CallRow)), index
    while resolver.oldest_call < count and call_at(resolver, resolver.oldest_call).result_seq != NONE:
        resolver.oldest_call += 1
    if resolver.oldest_call < count and <uint64_t>call_at(resolver, resolver.oldest_call).result == call_id:
        return call_at(resolver, resolver.oldest_call)
    index = look_up(&resolver.call_rows, call_id)
    if index >= resolver.oldest_call and call_at(resolver, index).result_seq == NONE:
        return call_at(resolver, index)
    return NULL


cdef Outcome error_outcome(Event* event, Span code, bint was_denied) noexcept nogil:
    if (
        event.flags & SYNTHETIC or starts_with(code, "ABORTED") or ends_with(code, "_ABORTED")
        or equals(code, "ASK_CANCELLED") or equals(code, "TOOL_OUTCOME_UNKNOWN") or equals(code, "TOOL_NOT_STARTED")
    ):
        return CANCELLED
    if was_denied or event.flags & REFUSED or equals(code, "AUTO_REVIEW_DENIED"):
        return DENIED
    return TIMEOUT if ends_with(code, "TIMEOUT") else ERROR_RESULT


cdef int add_result(Resolver* resolver, Event* event) except -1 nogil:
    cdef ResultFacts* facts = &event.facts.result
    cdef CallRow* row = pending_call(resolver, facts.id)
    if row == NULL:  # the call never started, is the parent's, or was lost to damage
        return 0
    row.result_seq, row.result_time = resolver.seq, event.time
    row.result, row.result_bytes = facts.digest, facts.size
    row.is_silent, row.says_passed = event.flags & SILENT != 0, event.flags & SAYS_PASSED != 0
    if event.flags & IS_ERROR:
        row.outcome = error_outcome(event, text_at(resolver.scanner, event.code), row.outcome == DENIED)
        row.is_error = row.outcome == ERROR_RESULT or row.outcome == TIMEOUT
        row.code = name_of(resolver, event.code)
    elif row.is_shell != (event.flags & OF_JOB != 0):  # in a file that was read, a marker is just text
        row.outcome = TIMEOUT if event.flags & TIMED_OUT else NONZERO if event.flags & EXITED_NONZERO else OK
        row.exit_code = facts.exit_code
    else:
        row.outcome = OK
    cdef Span subject = string_at(&resolver.tables.strings, row.subject)
    cdef bint is_whole_command = row.is_shell and subject.size < EXCERPT_BYTES
    row.may_block = is_whole_command and names_a_wait(subject)
    if row.outcome != OK:
        row.compares = is_whole_command and ends_in_comparison(subject)
        row.last_words = facts.last_words
        row.sketch_low = row.sketch_high = 0
        sketch_text(subject, <uint8_t*>&row.sketch_low)
        row.failure = string_of(resolver, event.text)
    cdef KeptOutput kept = KeptOutput(row - call_at(resolver, 0), event.extra)
    if row.last_words == WHOLE_RESULT:
        row.last_words = row.result = digest_output(resolver, kept)
    elif kept.text:
        append(&resolver.kept_outputs, &kept, sizeof(kept))
    return 0


cdef uint64_t digest_output(Resolver* resolver, KeptOutput kept) except? 0 nogil:
    cdef Span text = text_at(resolver.scanner, kept.text)
    cdef uint64_t digest = call_at(resolver, kept.row).result
    return finish_digest(digest, text, reserve(&resolver.scanner.spare, text.size)) if kept.text else digest


cdef int digest_repeated_calls(Resolver* resolver, int64_t first_row) except -1 nogil:
    """Results are compared only between equal calls, so most never need their digest."""
    cdef KeptOutput* kept = <KeptOutput*>resolver.kept_outputs.data
    cdef Index* counts = &resolver.call_rows
    cdef int64_t index, count, kept_count = <size_t>resolver.kept_outputs.size // sizeof(KeptOutput)
    forget_all(counts)
    for index in range(kept_count):
        remember(counts, call_at(resolver, kept[index].row).key, 0)
    for index in range(first_row, row_count(resolver.tables, CALLS, sizeof(CallRow))):
        count = look_up(counts, call_at(resolver, index).key)
        if count != NONE:
            remember(counts, call_at(resolver, index).key, count + 1)
    for index in range(kept_count):
        if look_up(counts, call_at(resolver, kept[index].row).key) > 1:
            call_at(resolver, kept[index].row).result = digest_output(resolver, kept[index])
    return 0


cdef int follow_approval(Resolver* resolver, Event* event) except -1 nogil:
    cdef CallFacts* facts = &event.facts.call
    cdef CallRow* row
    if event.kind == APPROVAL_ASKED:
        resolver.row.open_approvals += 1
        return remember(&resolver.approved_calls, facts.key, facts.id)
    resolver.row.open_approvals = max(0, resolver.row.open_approvals - 1)
    row = pending_call(resolver, look_up(&resolver.approved_calls, facts.key))
    if row != NULL and event.flags & REFUSED:
        row.outcome = DENIED
    return 0
