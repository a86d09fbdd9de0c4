# The rows of the tables, which src/dsh_health/tables.py describes. Every field is a signed integer, and a row begins
# with the widest. Text is a number in the batch's strings, and NONE marks what is absent.

from libc.stdint cimport int8_t, int32_t, int64_t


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
    int64_t session, seq, time, input, cache_read, cache_write, output, window, back_off
    int32_t turn, step, model, provider, context, repeated_bytes, repeated_times, code, text, markup
    int8_t purpose, has_usage, has_cache_fields, streamed, in_reasoning, is_empty


cdef struct PartRow:
    int64_t session, seq, size, place
    int32_t producer, source, first_request, end_request
    int8_t kind


cdef struct CallRow:
    int64_t session, seq, time, request, key, target, sketch_low, sketch_high, result_seq, result_time, exit_code
    int64_t result, last_words
    int32_t turn, step, prompt, tool, traits, pause, timeout, first_line, last_line, subject, arguments, code
    int32_t failure, missing, argument_bytes, result_bytes
    int8_t nested, is_shell, writes, outcome, is_error, is_silent, says_passed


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
