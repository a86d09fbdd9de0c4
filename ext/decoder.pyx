"""DSH logs in, columns out. The parts are compiled as one unit, so that they inline into each other."""

cimport cython
from libc.stdint cimport INT64_MAX, int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy, memmove, memset, strcmp, strlen

from events cimport *
from simd cimport *
from spans cimport *
from tables cimport *

include "bytes/limits.pyx"
include "resolve/columns.pyx"
include "resolve/strings.pyx"
include "resolve/tables.pyx"

# Text to facts
include "json/cursor.pyx"
include "text/digest.pyx"
include "text/volatile.pyx"
include "text/repetition.pyx"
include "bytes/packed.pyx"

# What a call does, and how it ended
include "calls/patterns.pyx"
include "calls/vocabulary.pyx"
include "calls/lexer.pyx"
include "calls/redirections.pyx"
include "calls/quotes.pyx"
include "calls/words.pyx"
include "calls/commands.pyx"
include "calls/effects.pyx"
include "calls/endings.pyx"
include "calls/failures.pyx"

# A line to an event
include "events/types.pyx"
include "events/events.pyx"
include "events/arguments.pyx"
include "events/requests.pyx"
include "events/prompt.pyx"
include "events/tools.pyx"
include "calls/face.pyx"

# Stored bytes to lines
include "bytes/lines.pyx"
include "bytes/libzstd.pyx"
include "bytes/source.pyx"
include "bytes/reader.pyx"
include "bytes/frame_stream.pyx"
include "bytes/frames.pyx"
include "bytes/sqlite_rows.pyx"

# Events to rows
include "resolve/sequence.pyx"
include "resolve/resolve.pyx"
include "resolve/requests.pyx"
include "resolve/parts.pyx"
include "resolve/calls.pyx"
include "resolve/dead_branches.pyx"
include "resolve/opening.pyx"
include "resolve/in_parts.pyx"

# Events to their words
include "search/transcribe.pyx"
include "search/sieve.pyx"
include "search/passages.pyx"


@cython.final
cdef class StopFlag:
    """Makes the decoders that share it raise Stopped, from any thread."""

    cdef volatile int raised

    def set(self):
        self.raised = 1


@cython.final
cdef class LogReader:
    """The events of one log. Each read goes on where the last one settled. For one thread at a time."""

    cdef Reader reader
    cdef StopFlag stop
    cdef Sieve sieve

    def __cinit__(self, keep=0, StopFlag stop=None):
        self.stop = stop or StopFlag()
        self.reader.stop = &self.stop.raised
        if isinstance(keep, Sieve):
            self.sieve, keep = keep, KEEP_TEXT
            self.reader.scanner.wanted = &self.sieve.wanted
        self.reader.scanner.keep = keep

    def __dealloc__(self):
        release_reader(&self.reader)

    cdef int read_source(self, int64_t limit) except -1:
        try:
            with nogil:
                read_log(&self.reader, limit)
        finally:
            release_scratch(&self.reader)
        return 0

    def read_file(self, str path, int64_t limit=INT64_MAX):
        close_source(&self.reader.source)
        open_source(&self.reader.source, native_path(path))
        self.read_source(limit)

    def read_stream(self, stream, int64_t size):
        close_source(&self.reader.source)
        self.reader.source.stream = <PyObject*>stream
        self.reader.source.size = size
        self.read_source(INT64_MAX)

    def read_rows(self, bytes header, rows):
        read_rows(&self.reader, header, rows)

    def skip_to(self, int64_t offset):
        """Make this the reader of a later part of a log, for `join`."""
        self.reader.settled.offset = offset
        self.reader.scanner.is_later_part = True

    def join(self, LogReader part not None):
        """Take over the part that starts at `settled_offset`."""
        with nogil:
            join_part(&self.reader, &part.reader)

    @property
    def settled_offset(self):
        return self.reader.settled.offset

    @property
    def is_line_based(self):
        """Whether a reader that starts at any line would find the same events."""
        return not self.reader.scanner.is_indented

    @property
    def keeps_structure(self):
        return self.reader.scanner.keep & KEEP_STRUCTURE != 0

    @property
    def decoded_bytes(self):
        return self.reader.work


@cython.final
cdef class Batch:
    """The tables of many sessions. For one thread at a time."""

    cdef Tables tables
    cdef Sequence sequence
    cdef Resolver resolver
    cdef Py_ssize_t row_marks[<int>TABLE_COUNT]
    cdef LogReader shared_reader

    def __cinit__(self, keep=0, StopFlag stop=None):
        self.shared_reader = LogReader(keep, stop)
        append_zeros(&self.tables.strings.offsets, 8)

    def __dealloc__(self):
        release_tables(&self.tables)
        release(&self.sequence.links)
        release(&self.sequence.dead_links)
        forget_all(&self.sequence.abandoned)
        release_resolver(&self.resolver)

    cdef int add_session(self, Reader* reader, int64_t last_seq) except -1 nogil:
        cdef int table
        begin_session(reader, &self.tables, &self.sequence, &self.resolver)
        resolve_history(&self.resolver, &self.sequence, last_seq)
        end_session(&self.resolver, &self.sequence)
        for table in range(<int>TABLE_COUNT):
            self.row_marks[table] = self.tables.rows[table].size
        return 0

    cdef void drop_unfinished_session(self) noexcept:
        cdef int table
        for table in range(<int>TABLE_COUNT):
            self.tables.rows[table].size = self.row_marks[table]

    def add(self, LogReader log not None, int64_t last_seq=INT64_MAX):
        """Add a log's session, as it was at `last_seq`."""
        try:
            with nogil:
                self.add_session(&log.reader, last_seq)
        finally:
            self.drop_unfinished_session()

    def add_parts(self, parts):
        """Fill an empty batch from one log's (reader, is_last). False if that failed, which spoils the batch."""
        cdef LogReader part
        cdef bint is_first = True, is_last = False, is_done
        for part, is_last in parts:
            with nogil:
                is_done = resolve_part(&part.reader, &self.tables, &self.sequence, &self.resolver, is_first, is_last)
            if not is_done:
                return False
            is_first = False
        return is_last

    def add_files(self, list paths, int64_t most_bytes=INT64_MAX):
        """Add one session a file, without the GIL. Returns the errors, by position, of those that were not added."""
        cdef list encoded = [native_path(path) for path in paths]
        cdef Reader* reader = &self.shared_reader.reader
        cdef Buffer names = Buffer(NULL, 0, 0)
        cdef Py_ssize_t index = 0, count = len(encoded)
        cdef const char* name
        errors = {}
        try:
            for name in encoded:
                append(&names, &name, sizeof(name))
            while index < count:
                try:
                    with nogil:
                        while index < count:
                            start_over(reader)
                            open_source(&reader.source, (<const char**>names.data)[index])
                            reader.source.size = min(reader.source.size, most_bytes)
                            read_log(reader, INT64_MAX)
                            close_source(&reader.source)
                            self.add_session(reader, INT64_MAX)
                            index += 1
                except (Refused, OSError, MemoryError) as error:
                    errors[index] = error
                    index += 1
                    release_reader(reader)
                    self.drop_unfinished_session()
        finally:
            release(&names)
            release_reader(reader)
        return errors

    def finish(self):
        """({table: {name: column}}, their Dictionary). Call it once."""
        return take_tables(&self.tables)
