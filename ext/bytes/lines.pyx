# Decoded bytes to a list of Events: splitting lines, and getting what can be had from a bad one.

cdef enum:
    KEPT_OUTPUT_BYTES = 4 << 20  # of one log; past that, outputs are digested at once


cdef struct Scanner:
    Buffer events
    Buffer texts  # each is a 4-byte size and its bytes, aligned to 8
    Buffer pending  # decoded bytes that wait for the end of their line
    Py_ssize_t scanned  # how many of those are events already
    Py_ssize_t searched  # and how many were searched for a line end
    Buffer spare
    Buffer ranges
    int64_t offset  # what the next events get as their place in the file
    int64_t lines
    int64_t most_lines
    int keep
    const Wanted* wanted  # with KEEP_TEXT
    bint is_later_part  # of a log that several threads read
    bint is_plain  # no checksum vouches for the bytes, and each line has its own offset
    bint is_indented  # a pretty-printer spread each event over many lines


cdef inline Py_ssize_t event_count(Scanner* scanner) noexcept nogil:
    return <size_t>scanner.events.size // sizeof(Event)


cdef inline Event* event_at(Scanner* scanner, Py_ssize_t index) noexcept nogil:
    return <Event*>scanner.events.data + index


cdef inline Event* last_event(Scanner* scanner) noexcept nogil:
    return <Event*>(scanner.events.data + scanner.events.size) - 1 if scanner.events.size else NULL


cdef inline int64_t keep_text(Scanner* scanner, Span text) except -1 nogil:
    if text.at == NULL:
        return 0
    cdef uint32_t size = text.size
    cdef uint8_t* target = reserve(&scanner.texts, size + 16)
    cdef int64_t place = scanner.texts.size // 8 + 1
    if place > 0xFFFFFFFFLL:
        return out_of_memory()
    memcpy(target, &size, 4)
    memcpy(target + 4, text.at, size)
    scanner.texts.size += (size + 11) // 8 * 8
    return place


cdef inline Span text_at(Scanner* scanner, Text place) noexcept nogil:
    if place == 0:
        return absent()
    cdef const uint8_t* at = scanner.texts.data + 8 * (<Py_ssize_t>place - 1)
    return Span(at + 4, (<const uint32_t*>at)[0])


cdef int note_damage(Scanner* scanner, DamageKind kind, int64_t end) except -1 nogil:
    """Damage with no event in between is one stretch."""
    cdef Event* event = last_event(scanner)
    if event == NULL or event.kind != DAMAGE or event.facts.damage.kind != kind:
        event = <Event*>append_zeros(&scanner.events, sizeof(Event))
        event.kind = DAMAGE
        event.offset = scanner.offset
        event.facts.damage.kind = kind
    event.facts.damage.end = end
    return 0


cdef int commit(Scanner* scanner, Line* line) except -1 nogil:
    cdef Event* event = &line.event
    cdef Event* last = last_event(scanner)
    event.offset = scanner.offset
    event.flags |= MISTYPED * line.json.mistyped
    if (
        event.kind == CHUNKS and last != NULL and last.kind == CHUNKS and not (event.flags or last.flags)
        and last.seq + last.span == event.seq and last.span < 1 << 30
    ):
        last.span += event.span  # most lines of a v0 log end here, and take no memory
        last.time = event.time
        return 0
    if scanner.wanted != NULL:
        sift(scanner.wanted, line)
    event.name = keep_text(scanner, line.name)
    event.code = keep_text(scanner, line.code)
    event.text = keep_text(scanner, line.text)
    event.extra = keep_text(scanner, line.extra)
    if scanner.ranges.size:
        event.sources = keep_text(scanner, Span(scanner.ranges.data, scanner.ranges.size))
        scanner.ranges.size = 0
    append(&scanner.events, event, sizeof(Event))
    return 0


cdef inline int start_line(Scanner* scanner, Line* line, Span text) except -1 nogil:
    # No string is unescaped more than twice: arguments are JSON inside JSON, and a header is walked again.
    cdef int copies = 4 if scanner.keep & KEEP_TEXT else 2  # `transcribe` takes two more for its drafts
    begin_line(line, text, reserve(&scanner.spare, copies * (text.size + BLOCK)), scanner.keep)
    line.wanted = scanner.wanted
    line.may_keep_output = not scanner.is_later_part and scanner.texts.size + text.size < KEPT_OUTPUT_BYTES
    return 0


cdef const uint8_t* take_event(Scanner* scanner, Span text, bint thorough) except NULL nogil:
    """Where the event at the start of `text` ends, or that start if there is none."""
    cdef Line line
    start_line(scanner, &line, text)
    if not read_line(&line, thorough):
        if line.json.too_deep:
            refuse(DEEP_NESTING, scanner.offset)
        return text.at
    if line.keep & KEEP_STRUCTURE and line.sources.size:
        line.json.mistyped |= not read_seq_list(line.sources, &scanner.ranges)
    commit(scanner, &line)
    return line.json.at if thorough else text.at + text.size


cdef const uint8_t* next_event_start(Span text) noexcept nogil:
    """Inside a string its quotes would be escaped, and no nested object has a seq, so this starts an event."""
    cdef const uint8_t* end = text.at + text.size
    cdef const uint8_t* at = text.at
    cdef const uint8_t* close
    while True:
        at = <const uint8_t*>memchr(at + 1, c'{', end - at - 1)
        if at == NULL:
            return end
        if starts_with(between(at, end), '{"type":"'):
            close = <const uint8_t*>memchr(at + 9, c'"', min(64, end - at - 9))
            if close != NULL and (
                starts_with(between(close, end), '","seq') or starts_with(between(at + 9, end), 'session","version"')
            ):
                return at


cdef int scan_suspect_line(Scanner* scanner, Span text, DamageKind kind) except -1 nogil:
    """Take every whole event in a line that may also hold junk, NULs or events whose line ends were lost."""
    cdef const uint8_t* end = text.at + text.size
    cdef const uint8_t* nul = <const uint8_t*>memchr(text.at, 0, text.size)
    cdef const uint8_t* after
    cdef int failures = 0
    while text.size:
        if nul != NULL and nul < text.at:
            nul = <const uint8_t*>memchr(text.at, 0, text.size)
        after = take_event(scanner, text if nul == NULL else between(text.at, nul), True)
        if after == text.at:
            failures += 1
            after = next_event_start(text) if failures < 16 else end  # each try may walk the whole line
            note_damage(scanner, kind, scanner.offset + (after - text.at) * scanner.is_plain)
        scanner.offset += (after - text.at) * scanner.is_plain
        text = trimmed(between(after, end))
    return 0


cdef inline Span without_bom(Span text) noexcept nogil:
    return Span(text.at + 3, text.size - 3) if starts_with(text, b"\xef\xbb\xbf") else text


cdef inline int scan_line(Scanner* scanner, Span text, DamageKind kind) except -1 nogil:
    scanner.lines += 1
    if text.size > MAX_LINE_BYTES:
        refuse(LONG_LINE, scanner.offset)
    text = trimmed(without_bom(text))
    if text.size == 0:
        return 0
    if scanner.is_plain or kind == TORN_TAIL or take_event(scanner, text, scanner.keep & KEEP_DETAILS) == text.at:
        scan_suspect_line(scanner, text, kind)
    return 0


cdef inline bint opens_indented_event(Span text) noexcept nogil:
    return starts_with(text, "{\n ") or starts_with(text, "{\r\n ")


cdef inline bint closes_indented_event(Span text) noexcept nogil:
    return ends_with(text, "\n}\n") or ends_with(text, "\n}\r\n")


cdef inline bint is_too_much(Scanner* scanner, int64_t lines, Py_ssize_t text_bytes) noexcept nogil:
    return max(lines, text_bytes // KEPT_BYTES_PER_LINE) > scanner.most_lines


cdef int scan_pending(Scanner* scanner) except -1 nogil:
    """Turn the pending whole lines into events."""
    cdef const uint8_t* start = scanner.pending.data + scanner.scanned
    cdef const uint8_t* end = scanner.pending.data + scanner.pending.size
    cdef const uint8_t* at = scanner.pending.data + scanner.searched
    cdef int64_t offset
    if scanner.lines == 0:
        scanner.is_indented = opens_indented_event(without_bom(between(start, end)))
    while at < end:
        at = <const uint8_t*>memchr(at, c'\n', end - at)
        if at == NULL:
            break
        at += 1
        if scanner.is_indented and not closes_indented_event(between(start, at)):
            continue
        offset = scanner.offset
        scan_line(scanner, between(start, at - 1), BAD_LINE)
        scanner.offset = offset + (at - start) * scanner.is_plain
        start = at
    if end - start > MAX_LINE_BYTES:
        refuse(LONG_LINE, scanner.offset)
    if is_too_much(scanner, scanner.lines, scanner.texts.size):
        refuse(EXPANSION, scanner.offset)
    scanner.scanned, scanner.searched = start - scanner.pending.data, scanner.pending.size
    return 0


cdef inline void forget_scanned(Scanner* scanner) noexcept nogil:
    """Move the unfinished line, if any, to the front."""
    scanner.pending.size = scanner.searched = scanner.pending.size - scanner.scanned
    if scanner.scanned and scanner.pending.size:
        memmove(scanner.pending.data, scanner.pending.data + scanner.scanned, scanner.pending.size)
    scanner.scanned = 0


cdef inline void drop_pending(Scanner* scanner) noexcept nogil:
    scanner.pending.size = scanner.scanned = scanner.searched = 0


cdef int scan_last_line(Scanner* scanner) except -1 nogil:
    """A last line without its newline is either whole or torn."""
    if scanner.pending.size:
        scan_line(scanner, Span(scanner.pending.data, scanner.pending.size), TORN_TAIL)
        drop_pending(scanner)
    return 0
