# Model requests and compactions. Each attempt's usage is counted exactly once.

cdef inline RequestRow* request_at(Resolver* resolver, int64_t index) noexcept nogil:
    return <RequestRow*>row_at(resolver.tables, REQUESTS, sizeof(RequestRow), index)


cdef int64_t add_request(Resolver* resolver, Event* event, Purpose purpose) except -1 nogil:
    cdef Event* billed = event
    if purpose != SUMMARISED and resolver.usage_chunk != NULL:
        billed = event if event.flags & HAS_USAGE else resolver.usage_chunk
        resolver.usage_chunk = NULL
    cdef Usage usage = billed.facts.request.usage if billed.flags & HAS_USAGE else Usage(0, 0, 0, 0)
    cdef bint names_model = event.name and (event.kind == REPLY or event.kind == COMPACTION_SUMMARY)
    cdef int64_t model = name_of(resolver, event.name) if names_model else resolver.model
    cdef int64_t provider = name_of(resolver, event.code) if names_model and event.code else resolver.provider
    cdef RequestRow* row = <RequestRow*>new_row(resolver.tables, REQUESTS, sizeof(RequestRow))
    row.session, row.seq, row.turn, row.step = resolver.session, resolver.seq, resolver.turn, resolver.step
    row.time = resolver.row.updated  # the event's own, or the last one known
    row.purpose, row.model, row.window, row.context = purpose, model, resolver.window, resolver.context
    row.provider, row.streamed = provider, resolver.streamed or event.flags & STREAMED != 0
    resolver.streamed = False
    row.has_usage, row.has_cache_fields = billed.flags & HAS_USAGE != 0, billed.flags & HAS_CACHE_FIELDS != 0
    row.input, row.output = usage.input, usage.output
    row.cache_read, row.cache_write = usage.cache_read, usage.cache_write
    row.repeated_bytes = row.repeated_times = row.in_reasoning = 0
    return row_count(resolver.tables, REQUESTS, sizeof(RequestRow)) - 1


cdef int add_reply(Resolver* resolver, Event* event) except -1 nogil:
    resolver.reply = add_request(resolver, event, ANSWERED)
    resolver.failed_attempt = NONE
    cdef RequestRow* row = request_at(resolver, resolver.reply)
    row.repeated_bytes, row.repeated_times = event.facts.request.amount, event.facts.request.times
    row.in_reasoning = event.flags & IN_REASONING != 0
    row.text = string_of(resolver, event.text)
    row.is_empty = not event.flags & (SAYS_SOMETHING | MAKES_CALLS)
    row.markup = string_of(resolver, event.extra)
    return 0


cdef int add_failed_attempt(Resolver* resolver, Event* event) except -1 nogil:
    resolver.failed_attempt = add_request(resolver, event, FAILED_ATTEMPT)
    cdef RequestRow* row = request_at(resolver, resolver.failed_attempt)
    row.code = name_of(resolver, event.code)
    row.text = string_of(resolver, event.text)
    return 0


cdef int add_retry(Resolver* resolver, Event* event) except -1 nogil:
    if resolver.failed_attempt == NONE or resolver.usage_chunk != NULL:  # the attempt left no row of its own
        add_failed_attempt(resolver, event)
    cdef RequestRow* row = request_at(resolver, resolver.failed_attempt)
    if row.code == NONE:
        row.code = name_of(resolver, event.code)
        row.text = string_of(resolver, event.text)
    row.back_off = resolver.row.back_off = event.facts.request.amount
    resolver.failed_attempt = NONE
    return 0


cdef inline void follow_unmetered(Resolver* resolver, Event* event) noexcept nogil:
    """The signs of requests that are billed and leave no usage."""
    if event.kind == CHUNKS:
        resolver.streamed = True
    elif event.kind == STEP_START:
        resolver.streamed = resolver.open_searches = 0
    elif event.kind == TITLE_REQUEST:
        resolver.row.title_requests += 1
    elif event.kind == SEARCH_REQUEST:
        resolver.row.searches += 1
        resolver.open_searches += 1
    elif resolver.open_searches and (event.kind == RESULT or event.kind == NESTED_RESULT):
        if event.flags & IS_ERROR and starts_with(text_at(resolver.scanner, event.code), "WEB_"):
            resolver.row.searches -= resolver.open_searches  # refused, as for a bad key
        resolver.open_searches = 0


cdef inline CompactionRow* open_compaction(Resolver* resolver) noexcept nogil:
    return <CompactionRow*>row_at(resolver.tables, COMPACTIONS, sizeof(CompactionRow), resolver.open_compaction)


cdef void close_compaction(Resolver* resolver, Event* event, CompactionStatus status) noexcept nogil:
    cdef CompactionRow* row = open_compaction(resolver)
    row.status, row.end_seq, row.end_time = status, resolver.seq, event.time
    resolver.open_compaction = NONE


cdef inline void abandon_compaction(Resolver* resolver, Event* event) noexcept nogil:
    """The log goes on, so the open compaction will never end."""
    if resolver.open_compaction != NONE:
        close_compaction(resolver, event, ABANDONED)


cdef int64_t add_compaction(Resolver* resolver, Event* event, CompactionStatus status) except -1 nogil:
    cdef CompactionRow* row = <CompactionRow*>new_row(resolver.tables, COMPACTIONS, sizeof(CompactionRow))
    row.session, row.seq, row.time = resolver.session, resolver.seq, event.time
    row.turn, row.step, row.status = resolver.turn, resolver.step, status
    row.shadowed_tokens = event.facts.request.amount if status == PRUNED else 0
    return row_count(resolver.tables, COMPACTIONS, sizeof(CompactionRow)) - 1


cdef int follow_compaction(Resolver* resolver, Event* event) except -1 nogil:
    if event.kind == PRUNE:
        resolver.context += 1
        add_compaction(resolver, event, PRUNED)
        return 0
    if event.kind == COMPACTION_START:
        abandon_compaction(resolver, event)
    if resolver.open_compaction == NONE:
        resolver.open_compaction = add_compaction(resolver, event, RUNNING)
    if event.kind == COMPACTION_SUMMARY:
        add_request(resolver, event, SUMMARISED)
        resolver.context += 1
        open_compaction(resolver).shadowed_tokens = event.facts.request.amount
    elif event.kind == COMPACTION_END:
        open_compaction(resolver).error = string_of(resolver, event.text)
        close_compaction(resolver, event, COMPACTION_FAILED if event.text else COMPACTED)
    return 0
