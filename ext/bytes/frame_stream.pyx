# A frame that is too large, or too damaged, to decompress at once. It is scanned before its checksum is known.

cdef enum:
    STRETCH_BYTES = 2 << 20


cdef enum FrameState:
    VERIFIED
    CUT_SHORT
    CORRUPT
    OVERSIZED_WINDOW
    GOES_ON


@cython.final
@cython.internal
cdef class FrameStream:
    cdef Source* source
    cdef void* context
    cdef int64_t offset
    cdef size_t wanted
    cdef Buffer stretch  # being filled
    cdef Buffer ready

    def __dealloc__(self):
        release(&self.stretch)
        release(&self.ready)

    cdef int inflate_block(self) except -1 nogil:
        cdef Span data
        view(self.source, self.offset, min(self.wanted, <size_t>WINDOW_BYTES), &data)
        # libzstd gets only what it asks for, so that it hands over the last block before it meets the checksum.
        cdef ZstdBuffer source = ZstdBuffer(<void*>data.at, min(self.wanted, <size_t>data.size), 0)
        cdef ZstdBuffer target = ZstdBuffer(reserve(&self.stretch, 2 * ZSTD_BLOCK_BYTES), 2 * ZSTD_BLOCK_BYTES, 0)
        self.wanted = zstd_stream(self.context, &target, &source)
        if zstd_error(self.wanted) == ALLOCATION_FAILED:
            return out_of_memory()
        if zstd_error(self.wanted):
            return OVERSIZED_WINDOW if zstd_error(self.wanted) == WINDOW_TOO_LARGE else CORRUPT
        self.offset += source.position
        self.stretch.size += target.position
        if self.wanted == 0:
            return VERIFIED
        return GOES_ON if source.position or target.position else CUT_SHORT

    def inflate_stretch(self):
        """Returns a FrameState."""
        cdef int state = GOES_ON
        with nogil:
            while state == GOES_ON and self.stretch.size < STRETCH_BYTES:
                state = self.inflate_block()
        return state

    cdef void swap_stretches(self) noexcept:
        self.ready, self.stretch = self.stretch, self.ready
        self.stretch.size = 0

    cdef int scan_ready(self, Reader* reader) except -1:
        with nogil:
            memcpy(reserve(&reader.scanner.pending, self.ready.size), self.ready.data, self.ready.size)
            return add_decoded(reader, self.ready.size)


cdef int scan_while_inflating(Reader* reader, FrameStream frame) except -1:
    """A frame cannot be split, but one thread can decompress the next stretch while another scans this one."""
    from concurrent.futures import ThreadPoolExecutor

    cdef int state = GOES_ON
    with ThreadPoolExecutor(1) as inflater:
        while state == GOES_ON:
            frame.swap_stretches()
            ahead = inflater.submit(frame.inflate_stretch)
            frame.scan_ready(reader)
            state = ahead.result()
    return state


cdef int stream_frame(Reader* reader) except -1 with gil:
    """Returns a FrameState."""
    cdef FrameStream frame = FrameStream()
    frame.source, frame.context = &reader.source, zstd_context(&reader.zstd)
    frame.offset, frame.wanted = reader.offset, 5
    zstd_reset(frame.context, RESET_SESSION)
    cdef int state = frame.inflate_stretch()
    if state == GOES_ON:
        state = scan_while_inflating(reader, frame)
    frame.swap_stretches()
    frame.scan_ready(reader)
    if state == VERIFIED:
        reader.offset = frame.offset
    return state
