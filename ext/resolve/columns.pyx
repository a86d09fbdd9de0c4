# Growable buffers, and their hand-over to Python in Arrow's layout.

from cpython.buffer cimport PyBuffer_FillInfo
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
from libc.stdlib cimport calloc, free, realloc


cdef enum:
    SHRINK_BYTES = 4 << 20


cdef struct Buffer:  # always has PADDING readable bytes after `capacity`
    uint8_t* data
    Py_ssize_t size
    Py_ssize_t capacity


cdef int out_of_memory() except -1 with gil:
    raise MemoryError


cdef int resize(Buffer* buffer, Py_ssize_t capacity) except -1 nogil:
    cdef void* data = realloc(buffer.data, capacity + PADDING)
    if data == NULL:
        return out_of_memory()
    buffer.data = <uint8_t*>data
    buffer.capacity = capacity
    return 0


cdef inline uint8_t* reserve(Buffer* buffer, Py_ssize_t extra) except NULL nogil:
    """Where `extra` more bytes can be written. Pointers into the buffer do not survive this."""
    if buffer.size + extra >= buffer.capacity:
        resize(buffer, max(buffer.size + extra + 1, buffer.capacity + buffer.capacity // 2, 4096))
    return buffer.data + buffer.size


cdef inline void* append(Buffer* buffer, const void* source, Py_ssize_t size) except NULL nogil:
    cdef uint8_t* target = reserve(buffer, size)
    if size:
        memcpy(target, source, size)
    buffer.size += size
    return target


cdef inline void* append_zeros(Buffer* buffer, Py_ssize_t size) except NULL nogil:
    cdef uint8_t* target = reserve(buffer, size)
    memset(target, 0, size)
    buffer.size += size
    return target


cdef void release(Buffer* buffer) noexcept nogil:
    free(buffer.data)
    memset(buffer, 0, sizeof(Buffer))


@cython.final
@cython.internal
cdef class Owner:
    """Of a Buffer's memory, once Python has it."""

    cdef Buffer buffer

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.buffer.data, self.buffer.size, True, flags)

    def __dealloc__(self):
        release(&self.buffer)


cdef Owner lent(Buffer* buffer):
    cdef Owner owner = Owner.__new__(Owner)
    owner.buffer, buffer[0] = buffer[0], Buffer(NULL, 0, 0)
    return owner


ctypedef fused Field:
    int8_t
    int32_t
    int64_t


cdef inline void copy_field(Field* column, const uint8_t* field, Py_ssize_t stride, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(count):
        column[index] = (<const Field*>(field + index * stride))[0]


cdef dict take_columns(Buffer* rows, dict widths):
    """Turn rows, whose fields have these widths in bytes, into a memoryview for each column."""
    cdef uint8_t* targets[64]
    cdef Py_ssize_t sizes[64]
    cdef Py_ssize_t count = len(widths), stride = (sum(widths.values()) + 7) // 8 * 8, height = rows.size // stride
    cdef Py_ssize_t first = height, tile, index
    cdef const uint8_t* field
    columns = {}
    for index, (name, width) in enumerate(widths.items()):
        column = PyByteArray_FromStringAndSize(NULL, height * width)
        targets[index], sizes[index] = <uint8_t*>PyByteArray_AS_STRING(column), width
        columns[name] = memoryview(column).cast("b" if width == 1 else "i" if width == 4 else "q")
    with nogil:
        while first > 0:  # a tile at a time, to stay in the cache; from the end, to give back what has been copied
            if rows.capacity - first * stride > SHRINK_BYTES:
                resize(rows, first * stride)
            tile = min(64, first)
            first -= tile
            field = rows.data + first * stride
            for index in range(count):
                if sizes[index] == 8:
                    copy_field(<int64_t*>targets[index] + first, field, stride, tile)
                elif sizes[index] == 4:
                    copy_field(<int32_t*>targets[index] + first, field, stride, tile)
                else:
                    copy_field(<int8_t*>targets[index] + first, field, stride, tile)
                field += sizes[index]
        release(rows)
    return columns


cdef struct Slot:
    uint64_t digest  # 0 when free
    int64_t value


cdef struct Index:  # from digests to numbers
    Slot* slots
    size_t capacity
    size_t count


cdef inline Slot* slot_for(Index* index, uint64_t digest) noexcept nogil:
    cdef size_t at = (digest >> 1) & (index.capacity - 1)
    while index.slots[at].digest != 0 and index.slots[at].digest != digest | 1:
        at = (at + 1) & (index.capacity - 1)
    return &index.slots[at]


cdef inline int64_t look_up(Index* index, uint64_t digest) noexcept nogil:
    if index.count == 0:
        return NONE
    cdef Slot* slot = slot_for(index, digest)
    return slot.value if slot.digest else NONE


cdef int remember(Index* index, uint64_t digest, int64_t value) except -1 nogil:
    cdef Index larger
    cdef size_t at
    if 2 * index.count >= index.capacity:
        larger = Index(NULL, max(<size_t>64, 2 * index.capacity), index.count)
        larger.slots = <Slot*>calloc(larger.capacity, sizeof(Slot))
        if larger.slots == NULL:
            return out_of_memory()
        for at in range(index.capacity):
            if index.slots[at].digest:
                slot_for(&larger, index.slots[at].digest)[0] = index.slots[at]
        free(index.slots)
        index[0] = larger
    cdef Slot* slot = slot_for(index, digest)
    index.count += slot.digest == 0
    slot[0] = Slot(digest | 1, value)
    return 0


cdef void forget_all(Index* index) noexcept nogil:
    free(index.slots)
    memset(index, 0, sizeof(Index))
