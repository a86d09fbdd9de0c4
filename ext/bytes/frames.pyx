# The zstd frame loop: decompress, verify, scan; and after damage, go on at the next frame that verifies.

cdef enum:
    ONE_SHOT_BYTES = 4 << 20  # frames that decode to more are streamed
    RUN_BYTES = 32 << 10  # decoded before any is scanned
    RUN_FRAMES = 128
    # A failed frame with this many events is a whole history, not one write: keeping its rows beats losing it.
    MANY_EVENTS = 64
    # Besides a few readings of the log itself, this much work may go into frames that then fail.
    FREE_RETRY_BYTES = 256 << 20
    INCOMPLETE = 0
    MALFORMED = -1


cdef const uint8_t* MAGIC = b"\x28\xb5\x2f\xfd"


cdef const uint8_t* find_magic(Span data) noexcept nogil:
    cdef const uint8_t* end = data.at + data.size
    cdef const uint8_t* at = data.at + 3
    while at < end:
        at = <const uint8_t*>memchr(at, MAGIC[3], end - at)
        if at == NULL:
            break
        if memcmp(at - 3, MAGIC, 3) == 0:
            return at - 3
        at += 1
    return NULL


cdef inline bint is_skippable(Span data) noexcept nogil:
    return data.size >= 8 and load64(data.at) & 0xFFFFFFF0U == 0x184D2A50


cdef int64_t frame_size(Span data) noexcept nogil:
    """Walk the block headers (RFC 8878). INCOMPLETE when the frame goes on beyond `data`."""
    if data.size < 4:
        return INCOMPLETE
    if memcmp(data.at, MAGIC, 4) != 0:
        return MALFORMED
    if data.size < 5:
        return INCOMPLETE
    cdef uint8_t descriptor = data.at[4]
    cdef int single_segment = descriptor >> 5 & 1
    cdef int64_t at = 6 - single_segment + ((1 << (descriptor & 3)) >> 1)
    cdef uint32_t block
    if descriptor & 0x08:
        return MALFORMED
    at += 1 << (descriptor >> 6) if descriptor >> 6 else single_segment
    while at + 3 <= data.size:
        block = load64(data.at + at) & 0xFFFFFF
        if block >> 1 & 3 == 3 or block >> 3 > ZSTD_BLOCK_BYTES:
            return MALFORMED
        at += 3 + (1 if block >> 1 & 3 == 1 else block >> 3)
        if block & 1:
            at += descriptor & 4
            return at if at <= data.size else INCOMPLETE
    return INCOMPLETE


cdef int keep_or_drop(Reader* reader, Mark* before, int state) except -1 nogil:
    """Decide about the rows of a frame that failed. True when they stay."""
    cdef Scanner* scanner = &reader.scanner
    cdef Py_ssize_t index, first = <size_t>before.events_size // sizeof(Event), sound = 0
    drop_pending(scanner)
    for index in range(first, event_count(scanner)):
        event_at(scanner, index).flags |= UNVERIFIED_BYTES
        sound += event_at(scanner, index).kind != DAMAGE
    # A write that was only cut short yields no junk. A damaged block size does, by taking in the frames behind it.
    cdef bint is_torn = state == CUT_SHORT and sound == event_count(scanner) - first
    if sound < (1 if is_torn else 2 if before.offset == 0 else MANY_EVENTS):
        roll_back(reader, before)
        return False
    return True


cdef struct Frame:
    int32_t stored
    int32_t decoded


cdef int read_small_frames(Reader* reader, int64_t limit, bint* is_large) except -1 nogil:
    """How many verified. They are scanned together: taking turns at each, libzstd's code and ours evict each other."""
    cdef Scanner* scanner = &reader.scanner
    cdef Frame frames[RUN_FRAMES]
    cdef Span data
    cdef int count = 0, index
    cdef int64_t size = 0, stored = 0, filled = 0
    cdef size_t decoded = 0
    cdef uint8_t* target = reserve(&scanner.pending, RUN_BYTES + ONE_SHOT_BYTES)
    view(&reader.source, reader.offset, 32, &data)
    if frame_size(data) == INCOMPLETE:
        view(&reader.source, reader.offset, WINDOW_BYTES, &data)
    while count < RUN_FRAMES and filled < RUN_BYTES and reader.offset + stored < limit:
        size = frame_size(Span(data.at + stored, data.size - stored))
        if size <= 0:
            break
        decoded = zstd_decompress(zstd_context(&reader.zstd), target + filled, ONE_SHOT_BYTES, data.at + stored, size)
        if zstd_error(decoded):
            break
        frames[count] = Frame(size, decoded)
        count, stored, filled = count + 1, stored + size, filled + decoded
    is_large[0] = zstd_error(decoded) == TARGET_TOO_SMALL or (size == INCOMPLETE and data.size >= WINDOW_BYTES)
    for index in range(count):
        scanner.offset = reader.offset
        reader.offset += frames[index].stored
        reader.frames += 1
        scan_decoded(reader, frames[index].decoded)
        if scanner.pending.size == scanner.scanned:
            set_mark(reader, &reader.settled)
    forget_scanned(scanner)
    check_stop(reader)
    return count


cdef int read_next(Reader* reader, int64_t limit, bint* kept_unverified) except -1 nogil:
    """A FrameState. Only frames that verify move the reader's offset."""
    cdef Span data
    cdef Mark before
    cdef bint is_large
    if read_small_frames(reader, limit, &is_large):
        return VERIFIED
    view(&reader.source, reader.offset, 32, &data)
    if is_skippable(data) and reader.offset + 8 + <int64_t>(load64(data.at) >> 32) <= reader.source.size:
        reader.offset += 8 + (load64(data.at) >> 32)
        return VERIFIED
    if data.size < 4:
        return CUT_SHORT
    if memcmp(data.at, MAGIC, 4) != 0:
        return CORRUPT
    set_mark(reader, &before)
    cdef int state = stream_frame(reader)
    if state == VERIFIED:
        reader.frames += 1
        return VERIFIED
    kept_unverified[0] = keep_or_drop(reader, &before, state)
    if state == OVERSIZED_WINDOW and not is_large:
        return CORRUPT  # a small frame needs no window, so it was damage that asked for one
    return state


cdef int64_t next_magic(Source* source, int64_t offset) except -1 nogil:
    """The offset of the next frame that may be one, or the size of the log."""
    cdef Span data
    cdef const uint8_t* found
    while offset + 4 <= source.size:
        view(source, offset, 4, &data)
        found = find_magic(data)
        if found != NULL:
            return offset + (found - data.at)
        offset += max(1, data.size - 3)
    return source.size


cdef int read_frames(Reader* reader, int64_t limit) except -1 nogil:
    cdef Scanner* scanner = &reader.scanner
    cdef int64_t failed_work = 0, work
    cdef Py_ssize_t torn = NONE  # the damage that is a torn tail unless a later frame verifies
    cdef bint kept_unverified
    cdef int state
    while reader.offset < min(limit, reader.source.size):
        scanner.offset = reader.offset
        kept_unverified = False
        work = reader.work - reader.decoded_bytes
        state = read_next(reader, limit, &kept_unverified)
        if state == VERIFIED:
            if torn != NONE:
                event_at(scanner, torn).facts.damage.kind = CORRUPT_FRAME
                torn = NONE
            if scanner.pending.size == 0:
                set_mark(reader, &reader.settled)
            continue
        if state == OVERSIZED_WINDOW:
            refuse(LARGE_WINDOW, reader.offset)
        failed_work += reader.work - reader.decoded_bytes - work + 256
        if failed_work > FREE_RETRY_BYTES + 16 * reader.source.size:
            refuse(EXPANSION, reader.offset)
        drop_pending(scanner)
        reader.offset = next_magic(&reader.source, reader.offset + 1)
        if torn != NONE and torn == event_count(scanner) - 1:
            event_at(scanner, torn).facts.damage.end = reader.offset
        elif state == CUT_SHORT and torn == NONE:
            note_damage(scanner, TORN_TAIL, reader.offset)
            torn = event_count(scanner) - 1
        else:
            note_damage(scanner, UNVERIFIED_FRAME if kept_unverified else CORRUPT_FRAME, reader.offset)
        check_stop(reader)
    return 0
