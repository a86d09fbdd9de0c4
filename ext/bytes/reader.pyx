# The state of reading one log, which can stop at a mark and resume when the log has grown.

cdef struct Mark:  # a point at which no line is pending
    int64_t offset
    Py_ssize_t events_size
    Py_ssize_t texts_size
    int64_t lines
    int64_t frames
    int64_t decoded_bytes
    Event last  # the one event that later lines can still change


cdef struct Reader:
    Scanner scanner
    Source source
    void* zstd
    Encoding encoding
    int64_t offset  # of the next stored byte
    int64_t frames
    int64_t decoded_bytes
    int64_t stored_bytes
    int64_t work  # decoded bytes, with those that were rolled back
    Mark settled  # nothing that is appended to the log can change what lies before it
    volatile int* stop


class Stopped(Exception):
    """Another thread asked the decoder to stop."""


cdef int raise_stopped() except -1 with gil:
    raise Stopped


cdef inline int check_stop(Reader* reader) except -1 nogil:
    return raise_stopped() if reader.stop[0] else 0


cdef inline int scan_decoded(Reader* reader, Py_ssize_t size) except -1 nogil:
    """Scan bytes that were just written behind the pending ones."""
    reader.scanner.pending.size += size
    reader.decoded_bytes += size
    reader.work += size
    return scan_pending(&reader.scanner)


cdef inline int add_decoded(Reader* reader, Py_ssize_t size) except -1 nogil:
    scan_decoded(reader, size)
    forget_scanned(&reader.scanner)
    return check_stop(reader)


cdef inline void set_mark(Reader* reader, Mark* mark) noexcept nogil:
    mark.offset = reader.offset
    mark.events_size = reader.scanner.events.size
    mark.texts_size = reader.scanner.texts.size
    mark.lines = reader.scanner.lines
    mark.frames = reader.frames
    mark.decoded_bytes = reader.decoded_bytes
    if mark.events_size:
        mark.last = last_event(&reader.scanner)[0]


cdef void roll_back(Reader* reader, Mark* mark) noexcept nogil:
    reader.offset = mark.offset
    reader.scanner.events.size = mark.events_size
    reader.scanner.texts.size = mark.texts_size
    reader.scanner.ranges.size = 0
    reader.scanner.lines = mark.lines
    reader.frames = mark.frames
    reader.decoded_bytes = mark.decoded_bytes
    if mark.events_size:
        last_event(&reader.scanner)[0] = mark.last
    drop_pending(&reader.scanner)


cdef void start_over(Reader* reader) noexcept nogil:
    memset(&reader.settled, 0, sizeof(Mark))
    roll_back(reader, &reader.settled)
    reader.encoding = UNSEEN


cdef void release_scratch(Reader* reader) noexcept nogil:
    close_source(&reader.source)
    release(&reader.source.window)
    release(&reader.scanner.pending)
    drop_pending(&reader.scanner)
    release(&reader.scanner.spare)
    release(&reader.scanner.ranges)
    zstd_free(reader.zstd)
    reader.zstd = NULL


cdef void release_reader(Reader* reader) noexcept nogil:
    release_scratch(reader)
    release(&reader.scanner.events)
    release(&reader.scanner.texts)


cdef int detect_encoding(Reader* reader) except -1 nogil:
    """By content, since people rename logs. Damage may have hit the first bytes, so a later frame also counts."""
    cdef Span start
    view(&reader.source, 0, WINDOW_BYTES, &start)
    if starts_with(start, b"\xff\xfe{") or (starts_with(start, b"\xfe\xff") and start.size > 3 and start.at[3] == c'{'):
        refuse(UTF16, 0)
    cdef Span text = trimmed(without_bom(first_bytes(start, 64)))
    if starts_with(text, "[") and starts_with(trimmed(Span(text.at + 1, text.size - 1)), "{"):
        refuse(JSON_ARRAY, 0)
    reader.encoding = ZSTD if not starts_with(start, '{"') and find_magic(start) != NULL else PLAIN
    return 0


cdef int read_plain(Reader* reader, int64_t limit) except -1 nogil:
    cdef Scanner* scanner = &reader.scanner
    cdef Span block
    scanner.offset = reader.offset
    while reader.offset < min(limit, reader.source.size):
        view(&reader.source, reader.offset, 1, &block)
        block = first_bytes(block, limit - reader.offset)
        memcpy(reserve(&scanner.pending, block.size), block.at, block.size)
        reader.offset += block.size
        add_decoded(reader, block.size)
    set_mark(reader, &reader.settled)
    reader.settled.offset -= scanner.pending.size
    reader.settled.decoded_bytes -= scanner.pending.size
    return 0


cdef int read_log(Reader* reader, int64_t limit) except -1 nogil:
    """Go on from the settled mark up to `limit`, or a little further when that lies inside a frame."""
    roll_back(reader, &reader.settled)
    if reader.offset == 0 or reader.encoding == UNSEEN:
        detect_encoding(reader)
    reader.scanner.is_plain = reader.encoding == PLAIN
    reader.scanner.most_lines = FREE_LINES + reader.source.size
    if reader.encoding == PLAIN:
        read_plain(reader, limit)
    else:
        read_frames(reader, limit)
    reader.stored_bytes = reader.source.size
    if reader.offset >= reader.source.size:
        scan_last_line(&reader.scanner)
    return 0


cdef int join_part(Reader* reader, Reader* part) except -1 nogil:
    """Take over what another reader has settled, given that it began exactly where this one has."""
    roll_back(reader, &reader.settled)
    roll_back(part, &part.settled)
    cdef Scanner* scanner = &reader.scanner
    cdef Py_ssize_t index, first = event_count(scanner)
    cdef Text shift = scanner.texts.size // 8
    cdef Event* event
    if is_too_much(scanner, scanner.lines + part.scanner.lines, scanner.texts.size + part.scanner.texts.size):
        return 0  # reading on meets the refusal, at its own offset
    append(&scanner.texts, part.scanner.texts.data, part.scanner.texts.size)
    release(&part.scanner.texts)
    append(&scanner.events, part.scanner.events.data, part.scanner.events.size)
    release(&part.scanner.events)
    for index in range(first, event_count(scanner)):
        event = event_at(scanner, index)
        event.name += shift if event.name else 0
        event.code += shift if event.code else 0
        event.text += shift if event.text else 0
        event.extra += shift if event.extra else 0
        event.sources += shift if event.sources else 0
    reader.offset = part.offset
    reader.frames += part.frames
    reader.decoded_bytes += part.decoded_bytes
    reader.work += part.work
    scanner.lines += part.scanner.lines
    set_mark(reader, &reader.settled)
    return 0
