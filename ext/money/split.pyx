# cython: wraparound=False, initializedcheck=False
"""What each part of a prompt came to. pricing/causes.py says what goes in and names what comes out.

A log has the size of every prompt, but not of its parts. What a prompt grew by is shared among the parts that are new
in it, by their bytes. A part then keeps that size in every later prompt, until a compaction drops it.
"""

cimport cython
from libc.math cimport copysign, fabs
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t

import numpy as np

cdef enum:
    NONE = -1
    MOST_KINDS = 32
    FRAMING_BYTES = 16  # of a message, beside its text
    USUAL_BYTES_PER_TOKEN = 4
    MOST_BYTES_PER_TOKEN = 5

cdef double ALL_WHOLE = 2.0 ** 52  # from here on, a double has no fraction


cpdef enum Share:  # of a request, beside what its parts take
    OUTPUT
    MISSED
    RESENT
    LOOPING
    BOOKKEEPING
    UNEXPLAINED


cdef struct Piece:  # the prompts that held a part, and its tokens in each
    int32_t first
    int32_t end
    double size


cdef struct Rates:  # of one prompt
    double when_new
    double so_far  # the sum of the rates for old parts, up to and with this prompt, in grains


cdef object PIECE = np.dtype([("first", "i4"), ("end", "i4"), ("size", "f8")])
cdef object RATES = np.dtype([("when_new", "f8"), ("so_far", "f8")])


cdef inline double ratio(double part, double whole) noexcept nogil:
    return part / max(whole, 1.0)


cdef inline double nearest(double value) noexcept nogil:
    """As `rint`, which is a slow call where SSE4 cannot be assumed."""
    cdef double shift = copysign(ALL_WHOLE, value)
    return value + shift - shift if fabs(value) < ALL_WHOLE else value


cdef inline double along(Piece piece, Rates first, Rates last, double grain) noexcept nogil:
    return piece.size * (first.when_new + (last.so_far - first.so_far) * grain)


@cython.final
cdef class CarriedParts:
    """`pieces` has `first`, `end` and `size` for each part. One that no prompt held ends where it begins."""

    cdef readonly object pieces
    cdef Piece[::1] piece
    cdef double[::1] new_size, old_size  # of each prompt: the tokens of its parts
    cdef object parts, prompts
    cdef const uint8_t[:] is_reply

    def __init__(self, parts, is_reply, prompts, const int64_t[:] prompt_of_request, const int64_t[:] session_ends):
        self.parts, self.prompts, self.is_reply = parts, prompts, is_reply
        self.piece = self.pieces = np.zeros(len(parts), PIECE)
        cdef const int32_t[:] first_request = parts.first_request, end_request = parts.end_request
        cdef const int64_t[:] session = parts.session, logged = parts.size
        cdef Py_ssize_t row, last, count = len(prompts.rows)
        cdef double[:, ::1] amounts = np.zeros((count, 2))  # of each prompt's new parts: bytes of text, and output
        cdef uint8_t[::1] lost_parts = np.zeros(count, np.uint8)
        cdef Piece* piece
        with nogil:
            for row in range(len(self.piece)):
                piece = &self.piece[row]
                piece.first = prompt_of_request[first_request[row]]
                last = session_ends[session[row]]
                piece.end = last if end_request[row] == NONE else prompt_of_request[end_request[row]]
                if piece.end > piece.first:
                    piece.size = logged[row] + (0 if self.is_reply[row] else FRAMING_BYTES)
                    amounts[piece.first, self.is_reply[row]] += piece.size
                    if piece.end < last:
                        lost_parts[piece.end] = True
        self.to_scales(amounts, lost_parts)
        self.take_sizes(amounts)

    cdef to_scales(self, double[:, ::1] amounts, const uint8_t[::1] lost_parts):
        """Tokens for each byte of text and each token of output. Some providers are not sent the reasoning again."""
        cdef const int64_t[:] size = self.prompts.size, previous_size = self.prompts.previous_size
        cdef const uint8_t[:] is_on_new_route = self.prompts.is_on_new_route
        cdef Py_ssize_t at
        cdef double growth, text, output
        with nogil:
            for at in range(len(size)):
                growth, text, output = size[at] - previous_size[at], amounts[at, 0], amounts[at, 1]
                if growth <= 0 or lost_parts[at] or (is_on_new_route[at] and previous_size[at]):
                    text /= USUAL_BYTES_PER_TOKEN
                else:
                    text = min(max(growth - output, min(growth, text / MOST_BYTES_PER_TOKEN)), text)
                    output = min(output, growth - text)
                amounts[at, 0], amounts[at, 1] = ratio(text, amounts[at, 0]), ratio(output, amounts[at, 1])

    cdef take_sizes(self, const double[:, ::1] scales):
        self.new_size, self.old_size = np.zeros((2, len(scales) + 1))
        cdef Py_ssize_t at
        cdef Piece* piece
        cdef double held = 0
        with nogil:
            for at in range(len(self.piece)):
                piece = &self.piece[at]
                if piece.end > piece.first:
                    piece.size = nearest(piece.size * scales[piece.first, self.is_reply[at]])
                    self.new_size[piece.first] += piece.size
                    self.old_size[piece.end] -= piece.size
            for at in range(len(scales)):
                self.old_size[at] += held
                held = self.old_size[at] + self.new_size[at]

    def split(self, tariff, const double[:] looping, const double[:] bookkeeping, const int8_t[:] kinds, chosen):
        """(Sums by session and Share, sums by session and kind, the `chosen` parts' amounts, all gross amounts).

        `looping` and `bookkeeping` are the shares of each prompt's request that went into those. Each part has
        one of the `kinds`.
        """
        prompts = self.prompts
        cdef const int64_t[:] request = prompts.rows, session = prompts.session, size = prompts.size
        cdef const int64_t[:] uncached = prompts.uncached, missed = prompts.missed, unserved = prompts.unserved
        cdef const int64_t[:] written = prompts.requests.output
        cdef const uint8_t[:] follows_compaction = prompts.follows_compaction
        cdef const double[:] full = tariff.full, read = tariff.read, output = tariff.output, whole = tariff.whole
        cdef double grain = tariff.grain, resent, again, fresh, fresh_uncached, new, old, old_size, per_old, own, rest
        cdef double per_grain = 1 / grain, net_so_far = 0, gross_so_far = 0
        sums = np.zeros((prompts.session_count, len(Share)))
        cdef double[:, ::1] total = sums
        cdef Rates[:, ::1] rates = np.empty((len(size), 2), RATES)
        cdef double* share
        cdef Py_ssize_t at
        with nogil:
            for at in range(len(size)):
                # After a compaction, what is new in the prompt was never in the cache.
                resent = min(<double>unserved[at], max(uncached[at] - self.new_size[at], 0.0)) * follows_compaction[at]
                again = missed[at] + resent
                fresh = min(self.new_size[at], size[at] - again)
                fresh_uncached = min(fresh, uncached[at] - again)
                new = fresh_uncached * full[at] + (fresh - fresh_uncached) * read[at]
                old = uncached[at] * full[at] + (size[at] - uncached[at]) * read[at] - new
                # Where the prompt is larger than its known parts, the rest stays unexplained.
                old_size = max(size[at] - fresh, self.old_size[at])
                per_old = ratio(old - again * full[at], old_size)
                own = 1 - looping[at] - bookkeeping[at]
                # Sums of whole grains are exact, so no session's figures depend on its neighbours in the batch.
                net_so_far += nearest(per_old * own * per_grain)
                gross_so_far += nearest(ratio(old, old_size) * per_grain)
                rates[at, 0] = Rates(ratio(new, self.new_size[at]) * own, net_so_far)
                rates[at, 1] = Rates(ratio(new, self.new_size[at]), gross_so_far)

                share, rest = &total[session[at], 0], whole[request[at]] - again * full[at]
                share[<int>OUTPUT] += written[request[at]] * output[request[at]] * own
                share[<int>MISSED] += missed[at] * full[at]
                share[<int>RESENT] += resent * full[at]
                share[<int>LOOPING] += rest * looping[at]
                share[<int>BOOKKEEPING] += rest * bookkeeping[at]
                share[<int>UNEXPLAINED] += per_old * (old_size - self.old_size[at]) * own
        return sums, *self.amounts_at(rates, output, grain, kinds, chosen)

    cdef tuple amounts_at(
        self, Rates[:, ::1] rates, const double[:] output, double grain, const int8_t[:] kinds, int8_t chosen
    ):
        sums, grosses = np.zeros((self.prompts.session_count, MOST_KINDS)), np.zeros(len(self.piece))
        nets = np.zeros(np.count_nonzero(np.asarray(kinds) == chosen))
        cdef double[:, ::1] total = sums
        cdef double[::1] chosen_net = nets, gross = grosses
        cdef const int32_t[:] source = self.parts.source
        cdef const int64_t[:] session = self.parts.session, logged = self.parts.size
        cdef Py_ssize_t row, count = 0
        cdef Piece piece
        cdef double net
        with nogil:
            for row in range(len(self.piece)):
                piece, net = self.piece[row], 0
                if piece.end > piece.first:
                    net = along(piece, rates[piece.first, 0], rates[piece.end - 1, 0], grain)
                    gross[row] = along(piece, rates[piece.first, 1], rates[piece.end - 1, 1], grain)
                if self.is_reply[row] and source[row] != NONE:
                    gross[row] += logged[row] * output[source[row]]
                total[session[row], kinds[row]] += net
                if kinds[row] == chosen:
                    chosen_net[count] = net
                    count += 1
        return sums, nets, grosses
