# Requests that only an abandoned branch of the history has. They were made, so they are billed, but not judged.

cdef inline uint64_t request_identity(Event* event) noexcept nogil:
    """Equal for a request that was written twice."""
    cdef Usage usage = event.facts.request.usage
    return mix(mix(mix(usage.input, usage.output), mix(usage.cache_read, usage.cache_write)), event.time)


cdef int bill_dead_branches(Resolver* resolver, Sequence* sequence, int64_t own_from) except -1 nogil:
    cdef Link* dead = <Link*>sequence.dead_links.data
    cdef int64_t count = <size_t>sequence.dead_links.size // sizeof(Link), index, row
    cdef Index* billed = &sequence.abandoned
    cdef Event* event
    forget_all(billed)
    for index in range(link_count(sequence) if count else 0):
        if link_at(sequence, index).event.flags & HAS_USAGE:
            remember(billed, request_identity(link_at(sequence, index).event), 0)
    for index in range(count - 1, -1, -1):  # they are stored backwards
        event = dead[index].event
        if not event.flags & HAS_USAGE or dead[index].seq < own_from or is_claimed(dead, index):
            continue
        if look_up(billed, request_identity(event)) == NONE:
            remember(billed, request_identity(event), 0)
            resolver.seq, resolver.turn, resolver.step = dead[index].seq, event.turn, event.step
            row = add_request(resolver, event, DEAD_BRANCH)
            if event.time != NONE:
                request_at(resolver, row).time = event.time
    return 0


cdef bint is_claimed(Link* backwards, int64_t index) noexcept nogil:
    """Whether this is a usage chunk of v0 whose reply, next in the log but for other chunks, repeats the usage."""
    if backwards[index].event.kind != USAGE_CHUNK:
        return False
    index -= 1
    while index > 0 and backwards[index].event.kind == CHUNKS:
        index -= 1
    return index >= 0 and backwards[index].event.flags & HAS_USAGE and (
        backwards[index].event.kind == REPLY or backwards[index].event.kind == USAGE_CHUNK
    )
