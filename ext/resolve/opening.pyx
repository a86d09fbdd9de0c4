# Why DSH will not open a log, as far as its events show. In doubt there is no objection: `diag` checks every rule.

cpdef enum Objection:
    HEADER_LOST
    HEADER_NOT_ALONE
    NEWER_FORMAT
    BROKEN_FRAME  # its place is an offset, and the others' a seq. DSH may still take the frame for a torn one
    BROKEN_LINE
    BROKEN_SEQUENCE
    FOREIGN_EVENT
    FOREIGN_SOURCE
    OLD_DESCRIPTOR
    REPEATED_CALL_ID
    EMPTY_CALL_ID
    UNANSWERED_CALL
    BROKEN_NESTING


cdef Index CONVERTED_SOURCES  # the kinds that DSH's conversion of formats up to v2 knows
cdef uint64_t EMPTY_ID = hash_bytes(lasting(""), 0)
cdef uint16_t SPLICE_TYPE = list(KNOWN_TYPES).index("agent/inbox/spliced")
OLD_SOURCE_KINDS = frozenset("""
    user plugin model tool agent-instructions session-reference team-message goal skill-invocation skill-catalog
    coordinator subagent-report subagent-settled webhook agent-message
""".split())


cdef void index_sources():
    for kind in OLD_SOURCE_KINDS:
        remember(&CONVERTED_SOURCES, hash_bytes(lasting(kind), 0), 0)


index_sources()


cdef bint is_odd_plugin_source(Cursor json) noexcept nogil:
    """Whether it has a field or a form that the conversion of formats up to v2 refuses."""
    cdef Span key, value, form = absent()
    cdef bint has_summary = False, has_sections = False
    enter(&json, c'{')
    while next_key(&json, &key):
        value = skip_value(&json)
        if equals(key, "form"):
            form = value
        elif equals(key, "summary"):
            has_summary = True
        elif equals(key, "sections"):
            has_sections = True
        elif not (
            equals(key, "kind") or equals(key, "plugin")
            or equals(key, "compactionId") or equals(key, "sourceCommandId")
        ):
            return True
    if form.at == NULL or memchr(form.at, c'\\', form.size) != NULL:
        return False
    if has_summary != equals(form, '"notice"') or has_sections != equals(form, '"snapshot"'):
        return True
    return not (
        has_summary or has_sections or equals(form, '"instructions"') or equals(form, '"catalog"')
        or equals(form, '"relay"') or equals(form, '"recall"')
    )


cdef int64_t objection_to_call(Nesting* nesting, uint64_t call_id) noexcept nogil:
    cdef int64_t index
    if call_id == EMPTY_ID:
        return EMPTY_CALL_ID
    for index in range(min(nesting.calls, COMPARED_CALLS)):
        if nesting.call_ids[index] == call_id:
            return REPEATED_CALL_ID
    nesting.call_ids[nesting.calls % COMPARED_CALLS] = call_id
    nesting.calls += 1
    nesting.unanswered += 1
    return NONE


cdef int64_t objection_to_source(Nesting* nesting, Scanner* scanner, Event* event) noexcept nogil:
    if event.flags & NAMES_PLUGIN:
        return FOREIGN_SOURCE if nesting.version == 4 or (nesting.version < 3 and event.flags & ODD_SOURCE) else NONE
    if nesting.version > 2 or not event.name:
        return NONE
    return FOREIGN_SOURCE if look_up(&CONVERTED_SOURCES, hash_bytes(text_at(scanner, event.name), 0)) == NONE else NONE


cdef inline int64_t objection_to(Nesting* nesting, Scanner* scanner, Event* event) noexcept nogil:
    """`event` is never the first of the log, which is the header."""
    cdef uint8_t kind = event.kind
    if kind == REPLY or kind == CALL or kind == RESULT or kind == STEP_END:
        if not nesting.in_step:
            return BROKEN_NESTING
        if kind == CALL:
            return objection_to_call(nesting, event.facts.call.id)
        if kind == REPLY:
            nesting.calls = 0
        elif kind == RESULT:
            nesting.unanswered -= 1
        elif nesting.unanswered > 0:
            return UNANSWERED_CALL
        else:
            nesting.in_step = False
    elif kind == STEP_START:
        if nesting.in_step or not nesting.in_turn or event.step not in (nesting.step + 1, NONE):
            return BROKEN_NESTING
        nesting.in_step, nesting.step, nesting.unanswered, nesting.calls = True, nesting.step + 1, 0, 0
    elif kind == TURN_START:
        # Older releases went on from a queued prompt without ending the turn, and the conversion ends it for them.
        if nesting.in_turn and (nesting.in_step or nesting.version == 4 or event[-1].type != SPLICE_TYPE):
            return BROKEN_NESTING
        if event.turn not in (nesting.turn + 1, NONE):
            return BROKEN_NESTING
        nesting.in_turn, nesting.turn, nesting.step = True, nesting.turn + 1, 0
    elif kind == TURN_END:
        if nesting.in_step or not nesting.in_turn:
            return BROKEN_NESTING
        nesting.in_turn = False
    elif kind == USER_MESSAGE:
        return objection_to_source(nesting, scanner, event)
    elif kind == UNKNOWN and (nesting.version < 3 or not event.flags & IGNORABLE):
        return FOREIGN_EVENT
    elif kind == DESCRIPTOR and nesting.version == 0 and event.facts.header.version not in (3, NONE):
        return OLD_DESCRIPTOR
    return NONE


cdef int object_to(Resolver* resolver, int64_t objection, int64_t place, Text name) except -1 nogil:
    resolver.row.objection, resolver.row.objection_place = objection, place
    resolver.row.objection_name = name_of(resolver, name)
    return 0


cdef int weigh_bad_row(Resolver* resolver, Event* event, Event* end, int64_t seq, bint is_strict) except -1 nogil:
    """DSH drops all from the first bad row on as a torn tail, unless a turn ends in it or the format `is_strict`."""
    cdef int64_t objection = BROKEN_LINE if event.kind == DAMAGE else BROKEN_SEQUENCE
    cdef bint ends_turn
    while event < end:
        if event.kind == DAMAGE and event.facts.damage.kind != BAD_LINE:
            if resolver.row.encoding == ZSTD and event.facts.damage.kind != TORN_TAIL:
                object_to(resolver, BROKEN_FRAME, event.offset, 0)
            break
        ends_turn = event.kind == TURN_END and event[-1].kind != DAMAGE  # junk on its own line would hide it from DSH
        if not event.flags & UNVERIFIED_BYTES and (ends_turn or (is_strict and event.kind != DAMAGE)):
            return object_to(resolver, objection, seq, 0)
        event += 1
    return 0


cdef int find_objection(Resolver* resolver) except -1 nogil:
    """Events are taken in the order of the file, inherited ones too, as DSH takes them."""
    cdef Scanner* scanner = resolver.scanner
    cdef Event* event = event_at(scanner, 0)
    cdef Event* end = event_at(scanner, event_count(scanner))
    cdef bint is_framed = resolver.row.encoding == ZSTD
    cdef Nesting* nesting = &resolver.nesting
    if resolver.row.encoding == SQLITE or event == end:  # only old releases open a database, and they check little
        return 0
    if event.kind != HEADER:
        return object_to(resolver, HEADER_LOST, NONE, 0)
    nesting.version = event.facts.header.version
    if nesting.version == NONE:
        return 0
    if nesting.version > 4:
        return object_to(resolver, NEWER_FORMAT, NONE, 0)
    if is_framed and event + 1 < end and event[1].offset == event.offset:
        return object_to(resolver, HEADER_NOT_ALONE, NONE, 0)
    nesting.turn = nesting.step = nesting.in_turn = nesting.in_step = 0
    return follow_nesting(resolver, event + 1, end, 0)


cdef int follow_nesting(Resolver* resolver, Event* event, Event* end, int64_t seq) except -1 nogil:
    cdef Nesting* nesting = &resolver.nesting
    cdef int64_t objection
    while event < end and event.seq != NONE:
        if event.kind == DAMAGE or event.seq != seq or event.flags & UNVERIFIED_BYTES:
            return weigh_bad_row(resolver, event, end, seq, resolver.row.encoding == ZSTD and nesting.version == 4)
        objection = objection_to(nesting, resolver.scanner, event)
        if objection != NONE:
            return object_to(resolver, objection, seq, event.name)
        seq += event.span
        event += 1
    return 0
