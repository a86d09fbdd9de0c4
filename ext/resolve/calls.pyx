# Tool calls, joined to their results and approvals.

cdef enum:
    NEIGHBOURS = 4  # calls on either side, whose results can be compared with a different call's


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
    row.traits = facts.traits
    row.traits |= CHANGES_TEST if facts.changed_tests & ~(resolver.created_tests | facts.created_tests) else 0
    row.traits |= CREATES_TEST if facts.created_tests & ~resolver.created_tests else 0
    resolver.created_tests |= facts.created_tests
    row.is_shell = facts.traits & IS_SHELL != 0
    row.writes = facts.traits & (EDITS | CHANGES) != 0 and (facts.traits & RUNS or facts.target) != 0
    row.first_line, row.last_line = facts.first_line or NONE, facts.last_line or NONE
    row.pause, row.timeout = facts.pause, facts.timeout
    row.argument_bytes, row.result_bytes = facts.size, 0
    row.subject = string_of(resolver, event.text)
    row.arguments = string_of(resolver, event.extra)
    row.outcome = PENDING
    row.is_error = row.last_words = row.is_silent = row.says_passed = 0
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


cdef void add_error(Resolver* resolver, CallRow* row, Event* event) noexcept nogil:
    cdef Span code = text_at(resolver.scanner, event.code)
    # A plan that the person sends back comes as an error with no code.
    row.outcome = error_outcome(event, code, row.outcome == DENIED or (row.traits & ASKS_PERSON and code.size == 0))
    row.is_error = row.outcome == ERROR_RESULT or row.outcome == TIMEOUT
    row.traits |= event.facts.result.traits if row.is_error else 0


cdef void add_ending(CallRow* row, Event* event) noexcept nogil:
    row.outcome = TIMEOUT if event.flags & TIMED_OUT else NONZERO if event.flags & EXITED_NONZERO else OK
    row.exit_code, row.target = event.facts.result.exit_code, row.target or event.facts.result.job
    row.traits |= event.facts.result.traits
    # grep, diff and test answer "no" with exit 1, unless something before them failed.
    cdef bint has_failed = event.flags & NAMES_CAUSE and not row.traits & ONLY_LOOKS
    if row.outcome == NONZERO and row.exit_code == 1 and not (event.code or row.traits & SANDBOX_DENIED):
        row.traits |= ANSWERS_NO if row.is_silent or (row.traits & COMPARES and not has_failed) else 0


cdef inline bint has_failed_somehow(CallRow* row) noexcept nogil:
    """A pipe hides the exit code, but not the words. Those of a mere look are somebody else's."""
    cdef int hidden = SAYS_FAILED | HIDES_STATUS
    return row.outcome != OK or row.traits & (hidden | ONLY_LOOKS | EDITS) == hidden


cdef int add_result(Resolver* resolver, Event* event) except -1 nogil:
    cdef ResultFacts* facts = &event.facts.result
    cdef CallRow* row = pending_call(resolver, facts.id)
    if row == NULL:  # the call never started, is the parent's, or was lost to damage
        return 0
    row.result_seq, row.result_time = resolver.seq, event.time
    row.result, row.result_bytes = facts.digest, facts.size
    row.is_silent, row.says_passed = event.flags & SILENT != 0, event.flags & SAYS_PASSED != 0
    if event.flags & IS_ERROR:
        add_error(resolver, row, event)
        row.code, row.failure = name_of(resolver, event.code), name_of(resolver, event.text)
    elif row.is_shell != (event.flags & OF_JOB != 0):  # in a file that was read, a marker is just text
        add_ending(row, event)
        row.missing = name_of(resolver, event.code)
        row.failure = name_of(resolver, event.text) if event.code or has_failed_somehow(row) else NONE
    else:
        row.outcome = OK
        row.traits ^= CREATES_TEST | CHANGES_TEST if row.traits & CREATES_TEST and event.flags & OVERWROTE else 0
    if has_failed_somehow(row):
        row.last_words = facts.last_words
        row.sketch_low = row.sketch_high = 0
        sketch_text(string_at(&resolver.tables.strings, row.subject), <uint8_t*>&row.sketch_low)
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


cdef int find_abandoned_jobs(Resolver* resolver, int64_t first_row) except -1 nogil:
    """A command that goes on as a job has not failed. It has timed out if its turn ends and nobody reads the job."""
    cdef Index* polled = &resolver.call_rows
    cdef int64_t index, open_from = INT64_MAX if resolver.open_turn == NONE else open_turn(resolver).seq
    cdef CallRow* row
    forget_all(polled)
    for index in range(row_count(resolver.tables, CALLS, sizeof(CallRow)) - 1, first_row - 1, -1):
        row = call_at(resolver, index)
        if row.target and row.traits & POLLS:
            remember(polled, row.target, index)
        elif row.target and row.is_shell and row.seq < open_from and look_up(polled, row.target) == NONE:
            row.outcome = TIMEOUT
    return 0


cdef bint has_neighbour_of_its_size(Resolver* resolver, int64_t index, int64_t first_row) noexcept nogil:
    cdef int64_t other, end = row_count(resolver.tables, CALLS, sizeof(CallRow))
    for other in range(max(first_row, index - NEIGHBOURS), min(end, index + NEIGHBOURS + 1)):
        if other != index and call_at(resolver, other).result_bytes == call_at(resolver, index).result_bytes:
            return True
    return False


cdef int digest_repeated_calls(Resolver* resolver, int64_t first_row) except -1 nogil:
    """Results are compared only between equal calls and between neighbours, so most never need their digest."""
    cdef KeptOutput* kept = <KeptOutput*>resolver.kept_outputs.data
    cdef Index* counts = &resolver.call_rows
    cdef int64_t index, count, kept_count = <size_t>resolver.kept_outputs.size // sizeof(KeptOutput)
    cdef CallRow* row
    forget_all(counts)
    for index in range(kept_count):
        remember(counts, call_at(resolver, kept[index].row).key, 0)
    for index in range(first_row, row_count(resolver.tables, CALLS, sizeof(CallRow))):
        row = call_at(resolver, index)
        count = look_up(counts, row.key)
        if count != NONE:
            remember(counts, row.key, count + 1)
    for index in range(kept_count):
        row = call_at(resolver, kept[index].row)
        if look_up(counts, row.key) > 1 or has_neighbour_of_its_size(resolver, kept[index].row, first_row):
            row.result = digest_output(resolver, kept[index])
        else:
            row.result = row.key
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
