# Events to table rows: everything that spans lines, done once and in order.

cdef enum:
    MOST_CLOSED_CALLS = 24  # in `call_rows`: they can get no result any more, and a small index stays in the cache
    COMPARED_CALLS = 32  # of one reply


cdef struct Standing:  # the system text or the tools of the latest header
    uint64_t digest
    int64_t part


cdef struct Nesting:  # of turns, steps and calls, as DSH checks it
    int64_t version
    int64_t turn  # the latest, whether or not it is open
    int64_t step
    bint in_turn
    bint in_step
    int64_t unanswered
    int64_t calls
    uint64_t call_ids[COMPARED_CALLS]


cdef struct Resolver:
    Scanner* scanner
    Tables* tables
    SessionRow row
    int64_t session
    int64_t seq  # of the event at hand
    int64_t turn
    int64_t step
    int64_t prompts  # how many a person has given
    int64_t open_turn  # these three are rows, or NONE
    int64_t open_compaction
    int64_t failed_attempt
    int64_t model
    int64_t provider
    int64_t window
    int64_t context  # rises when the prompt's history is rewritten, which empties the provider's cache
    int64_t reply
    bint streamed  # v0: chunks came since the last request ended
    int64_t open_searches  # since the last tool result
    int64_t first_part
    Standing system
    Standing tools
    int64_t config  # the digest of the latest header's, or NONE
    Event* usage_chunk  # v0: usage that no message has claimed yet
    int64_t oldest_call  # the first one that can still get a result
    uint64_t created_tests
    Event earlier_usage_chunk  # what that points to when it was in an earlier part of the log
    int64_t first_call
    Nesting nesting
    Index call_rows
    Index approved_calls
    Buffer kept_outputs


cdef inline int64_t name_of(Resolver* resolver, Text text) except -2 nogil:
    return add_name(&resolver.tables.strings, text_at(resolver.scanner, text))


cdef inline int64_t string_of(Resolver* resolver, Text text) except -2 nogil:
    return add_string(&resolver.tables.strings, text_at(resolver.scanner, text))


cdef inline TurnRow* open_turn(Resolver* resolver) noexcept nogil:
    return <TurnRow*>row_at(resolver.tables, TURNS, sizeof(TurnRow), resolver.open_turn)


cdef int start_turn(Resolver* resolver, Event* event) except -1 nogil:
    close_step(resolver, event)
    resolver.open_turn = row_count(resolver.tables, TURNS, sizeof(TurnRow))
    resolver.step = NONE
    cdef TurnRow* row = <TurnRow*>new_row(resolver.tables, TURNS, sizeof(TurnRow))
    row.session, row.seq, row.time, row.turn = resolver.session, resolver.seq, event.time, resolver.turn
    return 0


cdef int end_turn(Resolver* resolver, Event* event) except -1 nogil:
    close_step(resolver, event)
    if resolver.open_turn == NONE:  # it closes an inherited turn, or damage took its start
        if resolver.row.steps == 0:
            return 0
        start_turn(resolver, event)
    cdef TurnRow* row = open_turn(resolver)
    row.end_seq, row.end_time = resolver.seq, event.time
    row.reason = name_of(resolver, event.name)
    row.code = name_of(resolver, event.code)
    row.message = string_of(resolver, event.text)
    resolver.open_turn = NONE
    return 0


cdef int close_step(Resolver* resolver, Event* event) except -1 nogil:
    if resolver.usage_chunk != NULL:
        add_request(resolver, event, FAILED_ATTEMPT)
    resolver.failed_attempt = resolver.reply = resolver.row.back_off = NONE
    resolver.row.open_approvals = 0
    resolver.oldest_call = row_count(resolver.tables, CALLS, sizeof(CallRow))
    if resolver.call_rows.count >= MOST_CLOSED_CALLS:
        forget_all(&resolver.call_rows)
    return 0


cdef int start_step(Resolver* resolver, Event* event) except -1 nogil:
    close_step(resolver, event)
    resolver.row.steps += 1
    if resolver.open_turn != NONE:
        open_turn(resolver).step = resolver.step
    return 0


cdef int add_message(Resolver* resolver, Span producer) except -1 nogil:
    cdef Tables* tables = resolver.tables
    cdef int64_t name = add_name(&tables.strings, producer)
    (<MessageRow*>new_row(tables, MESSAGES, sizeof(MessageRow)))[0] = MessageRow(
        resolver.session, resolver.seq, resolver.turn, resolver.step, resolver.prompts, name,
        row_count(tables, CALLS, sizeof(CallRow)), row_count(tables, REQUESTS, sizeof(RequestRow)), NONE, NONE,
    )
    return 0


cdef int add_user_message(Resolver* resolver, Event* event) except -1 nogil:
    cdef Span producer = text_at(resolver.scanner, event.name)
    resolver.prompts += equals(producer, "user")
    add_message(resolver, producer)
    cdef MessageRow* row = <MessageRow*>row_at(
        resolver.tables, MESSAGES, sizeof(MessageRow), row_count(resolver.tables, MESSAGES, sizeof(MessageRow)) - 1
    )
    row.start, row.end = string_of(resolver, event.text), string_of(resolver, event.code)
    return 0


cdef int follow_state(Resolver* resolver, Event* event) except -1 nogil:
    """What holds for a fork even when it was set in the inherited events."""
    cdef int64_t model
    if event.turn != NONE:
        resolver.turn = event.turn
    if event.step != NONE:
        resolver.step = event.step
    if event.kind == TITLE and event.text:
        resolver.row.title = string_of(resolver, event.text)
    elif event.kind == REQUEST_HEADER or event.kind == REQUEST_CONTEXT:
        model = name_of(resolver, event.name)
        resolver.model = resolver.model if model == NONE else model
        resolver.provider = name_of(resolver, event.code) if event.code else resolver.provider
        if event.kind == REQUEST_CONTEXT:
            resolver.window = event.facts.request.amount or NONE
    return 0


cdef inline void follow_setup(Resolver* resolver, Event* event) noexcept nogil:
    """Digest all that `activity.Setup` is made of. It is cut to 53 bits, which JSON carries exactly."""
    cdef StandingFacts* facts = &event.facts.standing
    cdef uint64_t digest = resolver.row.setup
    if event.kind == REQUEST_HEADER and <int64_t>facts.setup != resolver.config:
        digest = mix(digest, facts.setup + facts.tools * (resolver.config == NONE))
        resolver.config = facts.setup
    elif event.kind == USER_MESSAGE and facts.setup and resolver.config == NONE:
        digest = mix(digest, facts.setup)
    else:
        return
    resolver.row.setup = digest >> 11


cdef int resolve_event(Resolver* resolver, Event* event) except -1 nogil:
    cdef uint8_t kind = event.kind
    if kind == STEP_START:
        start_step(resolver, event)
    elif kind == STEP_END:
        close_step(resolver, event)
    elif kind == REPLY:
        add_reply(resolver, event)
    elif kind == CALL or kind == NESTED_CALL:
        add_call(resolver, event)
    elif kind == RESULT or kind == NESTED_RESULT:
        add_result(resolver, event)
    elif kind == USAGE_CHUNK:
        resolver.usage_chunk = event
    elif kind == ATTEMPT or kind == FAILED_CHUNK:
        add_failed_attempt(resolver, event)
    elif kind == RETRY:
        add_retry(resolver, event)
    elif kind == RETRY_STARTED:
        resolver.row.back_off = NONE
    elif kind == TURN_START:
        start_turn(resolver, event)
    elif kind == TURN_END:
        end_turn(resolver, event)
    elif kind == USER_MESSAGE:
        add_user_message(resolver, event)
    elif kind == APPROVAL_ASKED or kind == APPROVAL_DECIDED:
        follow_approval(resolver, event)
    elif kind == COMPACTION_START or kind == COMPACTION_SUMMARY or kind == COMPACTION_END or kind == PRUNE:
        follow_compaction(resolver, event)
    elif kind == DESCRIPTOR:
        resolver.row.label = string_of(resolver, event.text)
    elif kind == HOOK:
        add_message(resolver, type_name(event.type))
    elif kind == UNKNOWN:
        add_message(resolver, text_at(resolver.scanner, event.name))
    if kind == STEP_START or kind == REPLY or kind == TURN_START:
        abandon_compaction(resolver, event)
    return 0


cdef int keep_details(Resolver* resolver, Event* event, int64_t span) except -1 nogil:
    cdef Tables* tables = resolver.tables
    cdef bint is_unknown = event.kind == UNKNOWN
    cdef Span type_text = text_at(resolver.scanner, event.name) if is_unknown else type_name(event.type)
    cdef int64_t name = add_name(&tables.strings, type_text)
    cdef Span ranges = text_at(resolver.scanner, event.sources)
    cdef SeqRange sources
    cdef Py_ssize_t at
    cdef int64_t data
    if event.extra and is_record(event.kind):
        data = string_of(resolver, event.extra)
        (<RecordRow*>new_row(tables, RECORDS, sizeof(RecordRow)))[0] = RecordRow(
            resolver.session, resolver.seq, name, data
        )
    if resolver.scanner.keep & KEEP_STRUCTURE:
        (<EventRow*>new_row(tables, EVENTS, sizeof(EventRow)))[0] = EventRow(
            resolver.session, name, span, is_unknown and not event.flags & IGNORABLE
        )
    at = 0
    while at < ranges.size:
        memcpy(&sources, ranges.at + at, sizeof(SeqRange))
        (<SourceRow*>new_row(tables, SOURCES, sizeof(SourceRow)))[0] = SourceRow(
            resolver.session, resolver.seq, name, sources.first, sources.last
        )
        at += sizeof(SeqRange)
    return 0


cdef int describe_log(Resolver* resolver, Reader* reader, Event* header) except -1 nogil:
    cdef SessionRow* row = &resolver.row
    row.events = row.inherited_events = row.steps = row.open_approvals = 0
    row.encoding, row.stored_bytes, row.decoded_bytes = reader.encoding, reader.stored_bytes, reader.decoded_bytes
    row.frames, row.lines = reader.frames, reader.scanner.lines
    row.has_header = header != NULL
    row.setup = 0
    row.subagent = header != NULL and header.flags & SUBAGENT != 0
    row.seeded = header != NULL and header.flags & INHERITED != 0
    if header != NULL:
        row.id = string_of(resolver, header.name)
        row.cwd = name_of(resolver, header.code)
        row.parent = string_of(resolver, header.text)
        row.preset = name_of(resolver, header.extra)
        if header.extra:
            row.setup = hash_bytes(text_at(resolver.scanner, header.extra), 0) >> 11
        row.created = row.updated = header.time
        row.version = header.facts.header.version
        row.seed_length, row.depth = header.facts.header.seed_length, header.facts.header.depth
    return 0


cdef int resolve_history(Resolver* resolver, Sequence* sequence, int64_t last_seq) except -1 nogil:
    cdef int64_t own_from = resolver.row.own_from, index, span
    cdef Event* event
    for index in range(link_count(sequence)):
        event = link_at(sequence, index).event
        resolver.seq = link_at(sequence, index).seq
        if resolver.seq > last_seq:
            break
        span = live_span(sequence, index)
        resolver.row.last_seq = resolver.seq + span - 1
        follow_state(resolver, event)
        follow_setup(resolver, event)
        if resolver.scanner.keep & KEEP_DETAILS:
            keep_details(resolver, event, span)
        elif resolver.scanner.keep & KEEP_TEXT:
            add_passages(resolver, event)
        if resolver.seq < own_from:
            resolver.row.inherited_events += span
            follow_parts(resolver, event)
            continue
        resolver.row.events += span
        if event.time != NONE:
            resolver.row.updated = event.time
        if not resolver.scanner.keep & KEEP_TEXT:
            resolve_event(resolver, event)
            follow_unmetered(resolver, event)
            follow_parts(resolver, event)
    return 0


cdef void release_resolver(Resolver* resolver) noexcept nogil:
    forget_all(&resolver.call_rows)
    forget_all(&resolver.approved_calls)
    release(&resolver.kept_outputs)


cdef int begin_session(Reader* reader, Tables* tables, Sequence* sequence, Resolver* resolver) except -1 nogil:
    """The caller owns `sequence` and `resolver`, so that it can free them whatever happens."""
    sequence.scanner, sequence.tables, sequence.header = &reader.scanner, tables, NULL
    sequence.session = row_count(tables, SESSIONS, sizeof(SessionRow))
    sequence.links.size = sequence.first_seq = 0
    sequence.tip = sequence.open_damage = sequence.bad_fields = NONE
    forget_all(&sequence.abandoned)
    link_events(sequence)
    keep_live_branch(sequence)
    if sequence.header == NULL:
        add_damage(sequence, NO_HEADER, NONE if reader.encoding == SQLITE else 0, NONE, NONE)

    release_resolver(resolver)
    memset(resolver, 0xFF, sizeof(Resolver))
    resolver.call_rows = resolver.approved_calls = Index(NULL, 0, 0)
    resolver.kept_outputs = Buffer(NULL, 0, 0)
    resolver.scanner, resolver.tables, resolver.session = &reader.scanner, tables, sequence.session
    resolver.usage_chunk = NULL
    resolver.prompts = resolver.created_tests = resolver.context = 0
    resolver.streamed = resolver.open_searches = resolver.row.searches = resolver.row.title_requests = 0
    resolver.first_part = part_count(resolver)
    resolver.oldest_call = resolver.first_call = row_count(tables, CALLS, sizeof(CallRow))
    resolver.row.own_from = first_own_seq(sequence)
    describe_log(resolver, reader, sequence.header)
    return find_objection(resolver)


cdef int end_session(Resolver* resolver, Sequence* sequence) except -1 nogil:
    cdef Event end
    if resolver.usage_chunk != NULL:
        memset(&end, 0, sizeof(Event))
        end.time = resolver.usage_chunk.time
        add_request(resolver, &end, ANSWERED)
    bill_dead_branches(resolver, sequence, resolver.row.own_from)
    find_abandoned_jobs(resolver, resolver.first_call)
    digest_repeated_calls(resolver, resolver.first_call)
    append(&resolver.tables.rows[<int>SESSIONS], &resolver.row, sizeof(SessionRow))
    return 0
