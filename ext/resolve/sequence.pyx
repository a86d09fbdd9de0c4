# Which events are the session's history: seq checks, rewinds, and the account of what damage cost.

cdef struct Sequence:
    Scanner* scanner
    Tables* tables
    int64_t session
    Event* header
    Buffer links
    Index abandoned  # from the seq that would continue a branch to that branch's last link
    Buffer dead_links  # those of the abandoned branches, once `links` has only the live one
    int64_t first_seq  # what is expected first: 0, but for a later part of a log
    int64_t tip  # the live branch's last link
    int64_t open_damage  # the damage row that a gap in front of the next event belongs to
    int64_t bad_fields  # the one row that counts them


cdef struct Link:  # an event as the history has it: a run of chunks may be cut short, and a bad seq mended
    Event* event
    int64_t seq
    int64_t previous


cdef inline Link* link_at(Sequence* sequence, int64_t index) noexcept nogil:
    return <Link*>sequence.links.data + index


cdef inline int64_t link_count(Sequence* sequence) noexcept nogil:
    return <size_t>sequence.links.size // sizeof(Link)


cdef inline int64_t next_seq(Sequence* sequence) noexcept nogil:
    if sequence.tip == NONE:
        return sequence.first_seq
    return link_at(sequence, sequence.tip).seq + link_at(sequence, sequence.tip).event.span


cdef inline DamageRow* damage_at(Sequence* sequence, int64_t index) noexcept nogil:
    return <DamageRow*>row_at(sequence.tables, DAMAGES, sizeof(DamageRow), index)


cdef int64_t add_damage(Sequence* sequence, int64_t kind, int64_t offset, int64_t first, int64_t last) except -1 nogil:
    cdef DamageRow* row = <DamageRow*>new_row(sequence.tables, DAMAGES, sizeof(DamageRow))
    row[0] = DamageRow(sequence.session, kind, offset, NONE, first, last, 1)
    return row_count(sequence.tables, DAMAGES, sizeof(DamageRow)) - 1


cdef int add_stretch(Sequence* sequence, Event* event) except -1 nogil:
    cdef DamageFacts facts = event.facts.damage
    if sequence.open_damage == NONE or damage_at(sequence, sequence.open_damage).kind != facts.kind:
        sequence.open_damage = add_damage(sequence, facts.kind, event.offset, next_seq(sequence), NONE)
    cdef DamageRow* row = damage_at(sequence, sequence.open_damage)
    row.size = facts.end - row.offset if facts.end > row.offset else NONE
    return 0


cdef int count_bad_field(Sequence* sequence, Event* event, int64_t seq) except -1 nogil:
    if sequence.bad_fields == NONE:
        sequence.bad_fields = add_damage(sequence, BAD_FIELD, event.offset, seq, NONE)
    else:
        damage_at(sequence, sequence.bad_fields).count += 1
    return 0


cdef int take_header(Sequence* sequence, Event* event) except -1 nogil:
    cdef Span known, other = text_at(sequence.scanner, event.name)
    if sequence.header == NULL:
        sequence.header = event
        if event.flags & MISTYPED:
            count_bad_field(sequence, event, NONE)
        return 0
    known = text_at(sequence.scanner, sequence.header.name)
    if hash_bytes(known, sequence.header.time) != hash_bytes(other, event.time):
        refuse(SECOND_SESSION, event.offset)
    return 0


cdef bint is_mistaken(Sequence* sequence, Py_ssize_t index) noexcept nogil:
    """Whether this event alone has a wrong seq: the next one goes on as if it were right."""
    if index + 1 == event_count(sequence.scanner):
        return False
    cdef Event* following = event_at(sequence.scanner, index + 1)
    return following.kind != DAMAGE and following.seq == next_seq(sequence) + event_at(sequence.scanner, index).span


cdef bint change_branch(Sequence* sequence, Event* event) except -1 nogil:
    """Make the branch that `event` continues the live one. False when the event cannot be trusted with that."""
    cdef int64_t expected = next_seq(sequence), tip = look_up(&sequence.abandoned, mix(event.seq, 0))
    if tip == NONE and event.seq > expected:
        return True
    if tip == NONE:
        tip = sequence.tip
        while tip != NONE and link_at(sequence, tip).seq >= event.seq:
            if event.flags & UNVERIFIED_BYTES and not link_at(sequence, tip).event.flags & UNVERIFIED_BYTES:
                return False
            tip = link_at(sequence, tip).previous
    if event.seq < expected:
        add_damage(sequence, SEQ_REWIND, event.offset, event.seq, expected - 1)
    remember(&sequence.abandoned, mix(expected, 0), sequence.tip)
    sequence.tip = tip
    return True


cdef int account_for_gap(Sequence* sequence, Event* event, int64_t seq) except -1 nogil:
    cdef int64_t expected = next_seq(sequence)
    cdef DamageRow* row
    if sequence.open_damage != NONE:
        row = damage_at(sequence, sequence.open_damage)
        row.first_seq = expected if seq > expected else NONE
        row.last_seq = seq - 1 if seq > expected else NONE
        sequence.open_damage = NONE
    elif seq > expected:
        add_damage(sequence, SEQ_GAP, event.offset, expected, seq - 1)
    return 0


cdef int link_events(Sequence* sequence) except -1 nogil:
    cdef Py_ssize_t index
    cdef Event* event
    cdef Link link
    for index in range(event_count(sequence.scanner)):
        event = event_at(sequence.scanner, index)
        if event.kind == DAMAGE:
            add_stretch(sequence, event)
            continue
        if event.kind == HEADER:
            take_header(sequence, event)
            continue
        link = Link(event, next_seq(sequence), NONE)
        if event.seq != link.seq and event.seq != NONE and not is_mistaken(sequence, index):
            if not change_branch(sequence, event):
                continue
            link.seq = event.seq
        if event.flags & MISTYPED or event.seq != link.seq:
            count_bad_field(sequence, event, link.seq)
        account_for_gap(sequence, event, link.seq)
        link.previous = sequence.tip
        sequence.tip = link_count(sequence)
        append(&sequence.links, &link, sizeof(Link))
    return 0


cdef int keep_live_branch(Sequence* sequence) except -1 nogil:
    """Leave only the links that lead to the tip, in order."""
    cdef int64_t count = link_count(sequence), first = count, live = sequence.tip, index
    cdef Link link
    sequence.dead_links.size = 0
    if sequence.abandoned.count == 0:
        return 0
    for index in range(count - 1, -1, -1):
        link = link_at(sequence, index)[0]
        if index == live:
            first -= 1
            link_at(sequence, first)[0] = link
            live = link.previous
        else:
            append(&sequence.dead_links, &link, sizeof(Link))
    memmove(sequence.links.data, link_at(sequence, first), (count - first) * sizeof(Link))
    sequence.links.size = (count - first) * sizeof(Link)
    return 0


cdef inline int64_t live_span(Sequence* sequence, int64_t index) noexcept nogil:
    cdef Link* link = link_at(sequence, index)
    return link.event.span if index + 1 == link_count(sequence) else min(link.event.span, link[1].seq - link.seq)


cdef int64_t first_own_seq(Sequence* sequence) noexcept nogil:
    """Where a fork's copy of its parent's events ends."""
    cdef Event* header = sequence.header
    cdef Link* link
    cdef int64_t index
    if header != NULL and not header.flags & INHERITED:
        return max(0, header.facts.header.seed_length)
    for index in range(link_count(sequence) - 1, -1, -1):
        link = link_at(sequence, index)
        if link.event.kind == END_SEED and link.event.flags & INHERITED:
            return link.seq + 1
    if header != NULL:  # the marker was lost, or is yet to be written; copied events are older than their session
        for index in range(link_count(sequence)):
            if link_at(sequence, index).event.time >= header.time:
                return link_at(sequence, index).seq
        return HIGHEST_SEQ
    return 0
