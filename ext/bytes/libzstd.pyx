# libzstd, through the function pointers that dsh_health/libzstd.py takes from the zstandard wheel.

from dsh_health.base.libzstd import function_address


cdef struct ZstdBuffer:  # ZSTD_inBuffer and ZSTD_outBuffer
    void* data
    size_t size
    size_t position


cdef enum:
    ZSTD_BLOCK_BYTES = 128 << 10


cdef enum:  # ZSTD_ErrorCode values below 100 are stable
    WINDOW_TOO_LARGE = 16
    ALLOCATION_FAILED = 64
    TARGET_TOO_SMALL = 70
    HIGHEST_ERROR = 120
    RESET_SESSION = 1


ctypedef void* (*CreateContext)() noexcept nogil
ctypedef size_t (*FreeContext)(void*) noexcept nogil
ctypedef size_t (*ResetContext)(void*, int) noexcept nogil
ctypedef size_t (*Decompress)(void*, void*, size_t, const void*, size_t) noexcept nogil
ctypedef size_t (*DecompressStream)(void*, ZstdBuffer*, ZstdBuffer*) noexcept nogil

cdef CreateContext zstd_create = <CreateContext><size_t>function_address("ZSTD_createDCtx")
cdef FreeContext zstd_free = <FreeContext><size_t>function_address("ZSTD_freeDCtx")
cdef ResetContext zstd_reset = <ResetContext><size_t>function_address("ZSTD_DCtx_reset")
cdef Decompress zstd_decompress = <Decompress><size_t>function_address("ZSTD_decompressDCtx")
cdef DecompressStream zstd_stream = <DecompressStream><size_t>function_address("ZSTD_decompressStream")


cdef inline size_t zstd_error(size_t result) noexcept nogil:
    """0 when `result` is no error."""
    return 0 - result if 0 - result < HIGHEST_ERROR else 0


cdef inline void* zstd_context(void** context) except NULL nogil:
    if context[0] == NULL:
        context[0] = zstd_create()
        if context[0] == NULL:
            out_of_memory()
    return context[0]
