# With KEEP_TEXT: the events of the live history to rows of passages, and the seqs and turns that seeking goes by.

cdef int64_t next_place(Index* places, uint64_t counter) except -1 nogil:
    cdef int64_t place = look_up(places, counter) + 1
    remember(places, counter, place)
    return place


cdef int64_t name_or_tool(Resolver* resolver, Event* event) except -1 nogil:
    """A result has its call's name. Ids need not be unique, so a step's nth result with an id answers the nth call."""
    cdef Index* names = &resolver.call_rows
    cdef uint64_t call_id = event.facts.call.id
    if event.kind == RESULT or event.kind == NESTED_RESULT:
        return max(0, look_up(names, mix(call_id, next_place(names, mix(call_id, -1)))))
    if event.kind == CALL or event.kind == NESTED_CALL:
        remember(names, mix(call_id, next_place(names, mix(call_id, -2))), event.name)
    return event.name


cdef const char* passage_kind(Resolver* resolver, Event* event) noexcept nogil:
    """One of stores/passages.py's Kind."""
    if event.kind == USER_MESSAGE:
        return "prompt" if equals(text_at(resolver.scanner, event.name), "user") else "notice"
    if event.kind == CALL or event.kind == NESTED_CALL:
        return "call"
    if event.kind == RESULT or event.kind == NESTED_RESULT:
        return "result"
    if event.kind == REPLY:
        return "reply"
    if event.kind == COMPACTION_SUMMARY:
        return "summary"
    return "end" if event.kind == TURN_END else "failure"


cdef PassageRow* add_passage(Resolver* resolver, Event* event, const char* kind, Text text) except NULL nogil:
    cdef Tables* tables = resolver.tables
    cdef uint8_t padded[PADDING]
    cdef PassageRow* row = <PassageRow*>new_row(tables, PASSAGES, sizeof(PassageRow))
    row.session, row.seq, row.time = resolver.session, resolver.seq, event.time
    row.turn, row.step = resolver.turn, resolver.step
    row.kind = add_name(&tables.strings, Span(<uint8_t*>memcpy(padded, kind, strlen(kind)), strlen(kind)))
    row.text = string_of(resolver, text)
    row.nested = event.kind == NESTED_CALL or event.kind == NESTED_RESULT
    row.failed = 0
    return row


cdef int add_passages(Resolver* resolver, Event* event) except -1 nogil:
    if event.kind == TURN_START:
        resolver.step = NONE
    elif event.kind == STEP_START:
        forget_all(&resolver.call_rows)
    if not (has_content(event.kind) or gives_reason(event.kind)):
        return 0
    cdef Text name = name_or_tool(resolver, event)
    if event.extra:
        add_passage(resolver, event, "reasoning", event.extra)
    if not event.text:
        return 0
    cdef PassageRow* row = add_passage(resolver, event, passage_kind(resolver, event), event.text)
    cdef Ending ending
    row.name = name_of(resolver, name)
    if event.kind == RESULT or event.kind == NESTED_RESULT:
        ending = read_ending(text_at(resolver.scanner, event.text), True)
        row.failed = event.flags & IS_ERROR != 0 or ending.failed or ending.timed_out
    return 0


def positions(LogReader log not None):
    """(seq, turn) of the first and of the last event that has been read and has both; None without any."""
    cdef Scanner* scanner = &log.reader.scanner
    cdef Py_ssize_t first = 0, last = event_count(scanner) - 1
    while first <= last and not has_position(event_at(scanner, first)):
        first += 1
    while first <= last and not has_position(event_at(scanner, last)):
        last -= 1
    if first > last:
        return None
    return tuple([(event_at(scanner, index).seq, event_at(scanner, index).turn) for index in (first, last)])


cdef inline bint has_position(Event* event) noexcept nogil:
    return event.kind != DAMAGE and event.seq != NONE and event.turn != NONE
