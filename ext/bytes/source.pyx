# A window on the stored bytes of a log: a file, read without the GIL, or a Python stream.
#
# Files are read, not mapped: DSH truncates live logs, and touching a mapped page that is gone kills the process.

from cpython.buffer cimport PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory
from cpython.ref cimport PyObject
from libc.errno cimport errno
from libc.stdio cimport FILE, SEEK_END, SEEK_SET, fclose, ferror, fread, setbuf

import os


cdef extern from * nogil:
    """
    #ifdef _WIN32
    #define open_file(path) _wfopen((const wchar_t *)(path), L"rb")
    #define fseeko _fseeki64
    #define ftello _ftelli64
    #else
    #define open_file(path) fopen(path, "rb")
    #endif
    """
    FILE* open_file(const char* path)
    int fseeko(FILE* file, int64_t offset, int whence)
    int64_t ftello(FILE* file)


cdef enum:
    WINDOW_BYTES = 512 << 10


cdef struct Source:
    FILE* file
    PyObject* stream
    int64_t size  # when it was opened: what is appended later waits for the next reading
    int64_t start  # the offset of the window
    Buffer window


cdef bytes native_path(str path):
    return (path + "\0").encode("utf-16-le", "surrogatepass") if os.name == "nt" else os.fsencode(path)


cdef int raise_os_error(int number) except -1 with gil:
    raise OSError(number, os.strerror(number))


cdef int open_source(Source* source, const char* path) except -1 nogil:
    source.file = open_file(path)
    if source.file == NULL:
        return raise_os_error(errno)
    setbuf(source.file, NULL)
    if fseeko(source.file, 0, SEEK_END) != 0:
        return raise_os_error(errno)
    source.size = ftello(source.file)
    return 0


cdef void close_source(Source* source) noexcept nogil:
    if source.file != NULL:
        fclose(source.file)
    source.file = NULL
    source.stream = NULL
    source.size = source.start = source.window.size = 0


cdef Py_ssize_t read_stream_at(PyObject* stream, int64_t offset, uint8_t* target, Py_ssize_t size) except -1 with gil:
    (<object>stream).seek(offset)
    return (<object>stream).readinto(PyMemoryView_FromMemory(<char*>target, size, PyBUF_WRITE))


cdef int slide_window(Source* source, int64_t offset) except -1 nogil:
    cdef Buffer* window = &source.window
    cdef Py_ssize_t kept = max(0, source.start + window.size - offset) if offset >= source.start else 0
    if kept:
        memmove(window.data, window.data + window.size - kept, kept)
    source.start = offset
    window.size = kept
    cdef Py_ssize_t got, wanted = max(0, min(WINDOW_BYTES, source.size - offset) - kept)
    cdef uint8_t* target = reserve(window, wanted)
    if source.file == NULL:
        got = read_stream_at(source.stream, offset + kept, target, wanted)
    else:
        got = fread(target, 1, wanted, source.file) if fseeko(source.file, offset + kept, SEEK_SET) == 0 else 0
        if ferror(source.file):
            return raise_os_error(errno)
    window.size += got
    if got < wanted:  # it shrank
        source.size = offset + window.size
    return 0


cdef inline int view(Source* source, int64_t offset, Py_ssize_t wanted, Span* span) except -1 nogil:
    """At least `wanted` bytes (up to WINDOW_BYTES) from `offset`, unless the log ends sooner."""
    cdef int64_t end = source.start + source.window.size
    if offset < source.start or offset >= end or min(offset + wanted, source.size) > end:
        slide_window(source, offset)
    span[0] = between(source.window.data + (offset - source.start), source.window.data + source.window.size)
    return 0
