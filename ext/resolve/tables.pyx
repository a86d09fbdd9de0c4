# The tables of a batch of sessions while they are being filled.

cpdef enum Encoding:
    UNSEEN
    PLAIN
    ZSTD
    SQLITE


cpdef enum DamageKind:
    TORN_TAIL
    CORRUPT_FRAME
    UNVERIFIED_FRAME
    BAD_LINE
    BAD_ROW
    BAD_FIELD
    NO_HEADER
    SEQ_GAP
    SEQ_REWIND


cpdef enum Outcome:
    PENDING
    OK
    NONZERO
    TIMEOUT
    ERROR_RESULT
    DENIED
    CANCELLED


cpdef enum Purpose:
    ANSWERED
    FAILED_ATTEMPT
    SUMMARISED
    DEAD_BRANCH


cpdef enum PartKind:
    REPLY_PART
    RESULT_PART
    MESSAGE_PART
    SYSTEM_PART
    TOOLS_PART


cpdef enum CompactionStatus:
    RUNNING
    ABANDONED
    COMPACTED
    COMPACTION_FAILED
    PRUNED


cdef enum Table:
    SESSIONS
    TURNS
    REQUESTS
    PARTS
    CALLS
    COMPACTIONS
    MESSAGES
    DAMAGES
    RECORDS
    EVENTS
    SOURCES
    PASSAGES
    TABLE_COUNT


cdef struct Tables:
    Buffer rows[<int>TABLE_COUNT]
    Strings strings


cdef inline void* new_row(Tables* tables, Table table, size_t size) except NULL nogil:
    """A row with every field NONE."""
    cdef uint8_t* row = reserve(&tables.rows[<int>table], size)
    tables.rows[<int>table].size += size
    return memset(row, 0xFF, size)


cdef inline int64_t row_count(Tables* tables, Table table, size_t size) noexcept nogil:
    return <size_t>tables.rows[<int>table].size // size


cdef inline void* row_at(Tables* tables, Table table, size_t size, int64_t index) noexcept nogil:
    return tables.rows[<int>table].data + index * size


cdef void release_tables(Tables* tables) noexcept nogil:
    cdef int table
    for table in range(<int>TABLE_COUNT):
        release(&tables.rows[table])
    release(&tables.strings.offsets)
    release(&tables.strings.data)
    forget_all(&tables.strings.names)


cdef union AnyRow:
    SessionRow sessions
    TurnRow turns
    RequestRow requests
    PartRow parts
    CallRow calls
    CompactionRow compactions
    MessageRow messages
    DamageRow damage
    RecordRow records
    EventRow events
    SourceRow sources
    PassageRow passages


cdef dict field_widths():
    """Cython turns structs into dicts. That gives the names of tables and columns, and a field's value its width."""
    cdef AnyRow row
    memset(&row, 1, sizeof(row))
    cdef dict shapes = row
    widths = {table: {name: 1 + ones.bit_length() // 8 for name, ones in shapes[table].items()} for table in shapes}
    for fields in widths.values():
        assert list(fields.values()) == sorted(fields.values(), reverse=True), "there would be gaps between fields"
    return widths


cdef dict FIELD_WIDTHS = field_widths()


cdef tuple take_tables(Tables* tables):
    columns = {name: take_columns(&tables.rows[index], FIELD_WIDTHS[name]) for index, name in enumerate(FIELD_WIDTHS)}
    return columns, take_strings(&tables.strings)
