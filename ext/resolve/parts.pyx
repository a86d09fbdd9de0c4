# The parts of the prompt: what entered it before which request, and when it was taken out again.

cdef inline PartRow* part_at(Resolver* resolver, int64_t index) noexcept nogil:
    return <PartRow*>row_at(resolver.tables, PARTS, sizeof(PartRow), index)


cdef inline int64_t part_count(Resolver* resolver) noexcept nogil:
    return row_count(resolver.tables, PARTS, sizeof(PartRow))


cdef inline int64_t next_request(Resolver* resolver) noexcept nogil:
    return row_count(resolver.tables, REQUESTS, sizeof(RequestRow))


cdef PartRow* add_part(Resolver* resolver, PartKind kind, int64_t size) except NULL nogil:
    cdef PartRow* row = <PartRow*>new_row(resolver.tables, PARTS, sizeof(PartRow))
    row.session, row.seq, row.place = resolver.session, resolver.seq, resolver.seq
    row.kind, row.size, row.first_request = kind, size, next_request(resolver)
    return row


cdef int64_t first_part_from(Resolver* resolver, int64_t seq) noexcept nogil:
    cdef int64_t low = resolver.first_part, high = part_count(resolver), middle
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if part_at(resolver, middle).seq < seq else (low, middle)
    return low


cdef int64_t place_of(Resolver* resolver, int64_t seq) noexcept nogil:
    cdef int64_t index = first_part_from(resolver, seq)
    if index < part_count(resolver) and part_at(resolver, index).seq == seq and part_at(resolver, index).place != NONE:
        return part_at(resolver, index).place
    return seq


cdef int64_t drop_parts(Resolver* resolver, ReplacementFacts replaced) noexcept nogil:
    """Returns the place of what stands in for them: that of the last, from where the next search can start."""
    cdef int64_t first = place_of(resolver, replaced.first), last = place_of(resolver, replaced.last), index
    cdef bint is_single = replaced.first == replaced.last
    cdef int64_t start = first_part_from(resolver, replaced.first if is_single else first)
    cdef PartRow* row
    if first == NONE or last == NONE:
        return resolver.seq
    for index in range(start, min(start + 1, part_count(resolver)) if is_single else part_count(resolver)):
        row = part_at(resolver, index)
        if first <= row.place <= last and row.end_request == NONE:
            row.end_request = next_request(resolver)
    return last


cdef int renew(Resolver* resolver, Standing* standing, PartKind kind, uint64_t digest, int64_t size) except -1 nogil:
    """A header repeats the system text and the tools, which are new parts only when they differ."""
    if digest == standing.digest or (size == 0 and standing.part == NONE):
        return 0
    if standing.part != NONE:
        part_at(resolver, standing.part).end_request = next_request(resolver)
    standing[0] = Standing(digest, part_count(resolver))
    add_part(resolver, kind, size).place = NONE  # no compaction drops it
    return 0


cdef int64_t answered_call(Resolver* resolver) noexcept nogil:
    """The call that the result at hand has just answered. Results come in the order of the calls, with few between."""
    cdef int64_t index, count = row_count(resolver.tables, CALLS, sizeof(CallRow))
    for index in range(resolver.oldest_call, min(count, resolver.oldest_call + 64)):
        if call_at(resolver, index).result_seq == resolver.seq:
            return index
    return NONE


cdef int follow_parts(Resolver* resolver, Event* event) except -1 nogil:
    """For inherited events too, since a fork's prompt begins with them. A reply's own request is already counted."""
    cdef uint8_t kind = TYPES[event.type].kind
    cdef StandingFacts* standing = &event.facts.standing
    cdef int64_t place = resolver.seq, size = event.size
    cdef PartRow* row
    if kind == REQUEST_HEADER:
        renew(resolver, &resolver.system, SYSTEM_PART, standing.system, standing.system_size)
        return renew(resolver, &resolver.tools, TOOLS_PART, standing.tools, standing.tools_size)
    if not can_be_replaced(kind):
        return 0
    if event.flags & REPLACEMENT:
        place = drop_parts(resolver, event.facts.replacement)
        size = size // 4 if kind == REPLY else size
    elif kind == RESULT:
        size = event.facts.result.size
    elif kind == REPLY and resolver.reply != NONE:
        size = request_at(resolver, resolver.reply).output
    elif kind == REPLY:
        size = event.facts.request.usage.output
    row = add_part(
        resolver,
        REPLY_PART if kind == REPLY else RESULT_PART if kind == RESULT
        else MESSAGE_PART if kind == USER_MESSAGE else SYSTEM_PART,
        size,
    )
    row.place = place
    if kind == USER_MESSAGE:
        row.producer = name_of(resolver, event.name)
    elif event.kind == RESULT:
        row.source = answered_call(resolver)
    elif event.kind == REPLY:
        row.source = resolver.reply
    return 0
