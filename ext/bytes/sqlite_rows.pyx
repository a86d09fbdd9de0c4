# The rows of a SQLite store to Events. The columns are the envelope, and `data` is text or one zstd frame.

from cpython.bytes cimport PyBytes_AS_STRING


cdef inline Span bytes_span(object value):
    return Span(<const uint8_t*>PyBytes_AS_STRING(value), len(<bytes>value)) if type(value) is bytes else absent()


cdef inline int64_t whole_number(object value, int64_t most) except -2:
    cdef int64_t number = value if type(value) is int else NONE
    return number if 0 <= number <= most else NONE


cdef bint inflate_row(Reader* reader, Span blob) except -1 nogil:
    cdef Buffer* pending = &reader.scanner.pending
    cdef size_t room = ONE_SHOT_BYTES, size
    cdef uint8_t* target
    while True:
        target = reserve(pending, room)
        size = zstd_decompress(zstd_context(&reader.zstd), target, room, blob.at, blob.size)
        if zstd_error(size) != TARGET_TOO_SMALL:
            break
        if room >= MAX_LINE_BYTES:
            refuse(LONG_LINE, NONE)
        room = min(4 * room, <size_t>MAX_LINE_BYTES)
    if zstd_error(size):
        return False
    reader.frames += 1
    pending.size += size
    return True


cdef bint read_stored_sources(Span stored, Buffer* ranges, bint is_text) except -1 nogil:
    return read_seq_list(stored, ranges) if is_text else read_seq_varints(stored, ranges)


cdef int add_row(Reader* reader, tuple row) except -1:
    """`row` is seq, type, time, data, surface_op, ignorable; with KEEP_STRUCTURE also sources, sources are text."""
    cdef Scanner* scanner = &reader.scanner
    cdef Buffer* padded = &scanner.pending
    cdef Span name = first_bytes(bytes_span(row[1]), EXCERPT_BYTES), data = bytes_span(row[3])
    cdef Span sources = bytes_span(row[6]) if len(row) > 7 else absent()
    cdef Span operation = first_bytes(bytes_span(row[4]), EXCERPT_BYTES)
    cdef Line line
    scanner.lines += 1
    reader.stored_bytes += data.size
    if data.size > MAX_LINE_BYTES:
        refuse(LONG_LINE, NONE)
    drop_pending(scanner)
    append(padded, name.at, name.size)
    append(padded, sources.at, sources.size)
    append(padded, operation.at, operation.size)
    cdef Py_ssize_t data_start = padded.size
    if not (data.size >= 4 and memcmp(data.at, MAGIC, 4) == 0):
        append(padded, data.at, data.size)
    elif not inflate_row(reader, data):
        return note_damage(scanner, BAD_ROW, NONE)
    data = trimmed(between(padded.data + data_start, padded.data + padded.size))
    reader.decoded_bytes += data.size
    reader.work += data.size
    if name.size == 0 or data.size == 0 or (data.at[0] == c'{' and not ends_with(data, "}")):
        return note_damage(scanner, BAD_ROW, NONE)

    start_line(scanner, &line, data)
    set_type(&line, Span(padded.data, name.size))
    line.event.seq = whole_number(row[0], HIGHEST_SEQ)
    line.event.time = whole_number(row[2], LATEST_TIME)
    line.event.flags |= IGNORABLE * (whole_number(row[5], 1) == 1)
    operation.at = padded.data + data_start - operation.size
    read_data_apart(&line, data, operation)
    if line.json.too_deep:
        refuse(DEEP_NESTING, NONE)
    if line.json.broken or line.event.kind == HEADER or (data.at[0] != c'{' and line.json.mistyped):
        return note_damage(scanner, BAD_ROW, NONE)
    if sources.size:
        sources.at = padded.data + name.size
        line.json.mistyped |= not read_stored_sources(sources, &scanner.ranges, row[7])
    return commit(scanner, &line)


cdef int read_rows(Reader* reader, bytes header, object rows) except -1:
    cdef Scanner* scanner = &reader.scanner
    scanner.offset = NONE
    scanner.is_plain = False
    if reader.encoding != SQLITE:
        reader.encoding = SQLITE
        reader.stored_bytes = 0
        drop_pending(scanner)
        append(&scanner.pending, <char*>header, len(header))
        scan_line(scanner, Span(scanner.pending.data, scanner.pending.size), BAD_ROW)
    for row in rows:
        if len(<tuple?>row) < 6:
            raise ValueError("a row has too few columns")
        add_row(reader, row)
        check_stop(reader)
    drop_pending(scanner)
    return 0
