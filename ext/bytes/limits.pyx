# What one log may demand. docs/formats.md states these limits, and stores/refusals.py words them.

cpdef enum:
    MAX_LINE_BYTES = 128 << 20
    MAX_NESTING = 1000
    MAX_WINDOW_BYTES = 128 << 20  # libzstd's own default for streams
    # Past this many lines, a log must spend a stored byte a line. Real ones spend hundreds.
    FREE_LINES = 2_000_000
    # The text that stays in memory, for each line that a log may have.
    KEPT_BYTES_PER_LINE = 256


cpdef enum Refusal:
    LONG_LINE
    DEEP_NESTING
    LARGE_WINDOW
    EXPANSION
    SECOND_SESSION
    UTF16
    JSON_ARRAY


class Refused(Exception):
    """The decoder will not read this log. The arguments are a Refusal and the offset in the file."""


cdef int refuse(Refusal reason, int64_t offset) except -1 with gil:
    raise Refused(reason, offset)
