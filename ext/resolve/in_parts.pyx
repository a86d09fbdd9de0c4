# A large log, resolved part by part as threads read it, so that its events are never in memory together.
# That holds only while no later event can change what an earlier one means: no rewind, no damage, no fork's marker.

cdef bint runs_straight(Scanner* scanner, int64_t seq, bint is_first, bint is_last) noexcept nogil:
    cdef Event* event = event_at(scanner, 0)
    cdef Event* end = event_at(scanner, event_count(scanner))
    if is_last and event < end and end[-1].kind == DAMAGE and end[-1].facts.damage.kind == TORN_TAIL:
        end -= 1
    if is_first:
        if event == end or event.kind != HEADER or event.flags & (INHERITED | MISTYPED) or scanner.is_indented:
            return False
        event += 1
    while event < end:
        if event.kind == DAMAGE or event.kind == HEADER or event.seq != seq or event.flags & MISTYPED:
            return False
        seq += event.span
        event += 1
    return True


cdef bint resolve_part(
    Reader* part, Tables* tables, Sequence* sequence, Resolver* resolver, bint is_first, bint is_last
) except -1 nogil:
    """False when the log has to be resolved whole."""
    cdef Scanner* scanner = &part.scanner
    cdef SessionRow* row = &resolver.row
    cdef Event* first = event_at(scanner, 0)
    cdef Py_ssize_t count = event_count(scanner)
    if not runs_straight(scanner, 0 if is_first else row.last_seq + 1, is_first, is_last):
        return False
    if is_first:
        begin_session(part, tables, sequence, resolver)
    else:
        if is_too_much(scanner, row.lines + scanner.lines, tables.strings.data.size):
            return False
        if count and first.kind == TURN_START and resolver.nesting.in_turn == 1:  # the event before it decides
            return False
        resolver.scanner = sequence.scanner = scanner
        sequence.links.size, sequence.tip, sequence.first_seq = 0, NONE, row.last_seq + 1
        link_events(sequence)
        row.stored_bytes = part.stored_bytes
        row.decoded_bytes += part.decoded_bytes
        row.frames += part.frames
        row.lines += scanner.lines
        if row.objection == NONE and resolver.nesting.version != NONE:
            follow_nesting(resolver, first, first + count, sequence.first_seq)
    resolve_history(resolver, sequence, INT64_MAX)
    if resolver.usage_chunk != NULL:
        resolver.earlier_usage_chunk = resolver.usage_chunk[0]
        resolver.usage_chunk = &resolver.earlier_usage_chunk
    if is_last:
        end_session(resolver, sequence)
    return True
