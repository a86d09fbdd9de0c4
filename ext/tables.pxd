# The rows of the tables, which src/dsh_health/tables.py describes. Every field is an int64, so that rows turn into
# columns by transposition. Text is a number in the batch's strings, and NONE marks what is absent.

from libc.stdint cimport int64_t


cdef enum:
    NONE = -1


cdef struct SessionRow:
    int64_t id, cwd, parent, preset, title, label, version, has_header, subagent, seeded, seed_length, depth
    int64_t created, updated, last_seq, own_from, events, inherited_events, steps
    int64_t encoding, stored_bytes, decoded_bytes, frames, lines
    int64_t objection, objection_place, objection_name
    int64_t open_approvals, back_off
    int64_t searches, title_requests, setup


cdef struct TurnRow:
    int64_t session, seq, time, turn, step, end_seq, end_time, reason, code, message


cdef struct RequestRow:
    int64_t session, seq, time, turn, step, purpose, model, has_usage, input, cache_read, cache_write, output
    int64_t window, context, repeated_bytes, repeated_times, in_reasoning, code, text, back_off
    int64_t is_empty, markup
    int64_t provider, has_cache_fields, streamed


cdef struct PartRow:
    int64_t session, seq, kind, producer, source, size, place, first_request, end_request


cdef struct CallRow:
    int64_t session, seq, time, turn, step, prompt, request, nested, tool, key, target, sketch_low, sketch_high
    int64_t is_shell, writes, pause, timeout, subject, arguments
    int64_t result_seq, result_time, outcome, is_error, exit_code, code, result, last_words, failure
    int64_t is_silent, says_passed, argument_bytes, result_bytes, traits, first_line, last_line, missing


cdef struct CompactionRow:
    int64_t session, seq, time, turn, step, status, end_seq, end_time, shadowed_tokens, error


cdef struct MessageRow:
    int64_t session, seq, turn, step, prompt, producer, next_call, next_request, start, end


cdef struct DamageRow:
    int64_t session, kind, offset, size, first_seq, last_seq, count


cdef struct RecordRow:
    int64_t session, seq, type, data


cdef struct EventRow:
    int64_t session, type, span, is_unknown


cdef struct SourceRow:
    int64_t session, seq, type, first, last


cdef struct PassageRow:  # only with a Sieve; stores/passages.py describes it
    int64_t session, seq, time, turn, step, kind, name, nested, failed, text
