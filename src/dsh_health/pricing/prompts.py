"""The prompts of a batch's answered requests: how much of each the cache missed, and what each was made of.

A log has the size of every prompt, but not of its parts. What a prompt grew by is shared among the parts that are new
in it, by their bytes. A part then keeps that size in every later prompt, until a compaction drops it.
"""

from functools import cached_property

import numpy as np

from dsh_health._decoder import PartKind, Purpose
from dsh_health.arrays import changes, combine, is_among, running_total
from dsh_health.pricing.bill import Bill
from dsh_health.tables import NONE, Floats, Ints, Mask, Tables

SMALLEST_MISS = 4000  # tokens; providers cache in blocks, and short prompts not at all
FRAMING_BYTES = 16  # of a message, beside its text
USUAL_BYTES_PER_TOKEN = 4
MOST_BYTES_PER_TOKEN = 5


def ratio(part: Ints | Floats, whole: Ints | Floats) -> Floats:
    """For a `whole` that counts something, and so is 0 or at least 1."""
    quotient: Floats = part / np.maximum(whole, 1)
    return quotient


class Prompts:
    """Each array has a value for each of `rows`. An unknown price counts as 0."""

    def __init__(self, tables: Tables, bill: Bill) -> None:
        requests = tables.requests
        self._tables = tables
        self._has_prompt = (requests.purpose == Purpose.ANSWERED.value) & (bill.prompt_tokens > 0)
        self.rows: Ints = np.flatnonzero(self._has_prompt)
        rows = self.rows
        self.session: Ints = requests.session[rows]
        self.size: Ints = bill.prompt_tokens[rows]
        self.uncached: Ints = self.size - requests.cache_read[rows]
        self.full_price = ratio(np.fmax(bill.uncached_cost[rows], 0), self.uncached)
        self.read_price: Floats = np.fmax(bill.read_price[rows], 0)
        self.previous_size: Ints = np.roll(self.size, 1) * ~changes(self.session)
        self.is_on_new_route: Mask = changes(requests.model[rows]) | changes(requests.provider[rows])
        self.follows_compaction: Mask = changes(requests.context[rows])

        # The previous prompt is the start of this one, so the cache could have served that much.
        unserved = np.minimum(self.previous_size, self.size) - requests.cache_read[rows]
        self.unserved: Ints = unserved * ((unserved >= SMALLEST_MISS) & self._reports_cache())
        self.missed: Ints = self.unserved * ~self.follows_compaction
        self.miss_surcharge: Floats = self.missed * (self.full_price - self.read_price).clip(min=0)

    def _reports_cache(self) -> Mask:
        """One adapter leaves out a count of zero, so any request of the session on the same route may show it."""
        requests = self._tables.requests
        has_fields: Mask = requests.has_cache_fields[self.rows] == 1
        if has_fields.all():
            return has_fields
        route = combine(self.session, requests.provider[self.rows], requests.model[self.rows])
        return is_among(route, route[has_fields])

    @cached_property
    def parts(self) -> "CarriedParts":
        return CarriedParts(self._tables, self, running_total(self._has_prompt))


class CarriedParts:
    """The parts that some prompt held. Each of `rows` was in the prompts from `first` up to `end`."""

    def __init__(self, tables: Tables, prompts: Prompts, prompt_of_request: Ints) -> None:
        parts, count = tables.parts, len(prompts.rows)
        first = prompt_of_request[parts.first_request]
        session_end = tables.bounds(prompts.session)[1:][parts.session]
        end = np.where(parts.end_request == NONE, session_end, prompt_of_request[parts.end_request])
        self.rows: Ints = np.flatnonzero(end > first)
        self.first: Ints = first[self.rows]
        self.end: Ints = end[self.rows]
        self.kind: Ints = parts.kind[self.rows]

        was_dropped = np.bincount(self.end[self.end < session_end[self.rows]], minlength=count) > 0
        is_comparable = ~was_dropped & (~prompts.is_on_new_route | (prompts.previous_size == 0))
        self.size = self._sizes(parts.size[self.rows], (prompts.size - prompts.previous_size) * is_comparable)
        self.new_size: Floats = np.bincount(self.first, self.size, count).astype(np.float64)
        self.old_size: Floats = (self.new_size - np.bincount(self.end, self.size, count + 1)[:-1]).cumsum()
        self.old_size -= self.new_size

    def _sizes(self, logged: Ints, growth: Ints) -> Floats:
        """In whole tokens. A reply has its logged output, but some providers are not sent its reasoning again."""
        is_reply = self.kind == PartKind.REPLY_PART.value
        amount = logged + FRAMING_BYTES * ~is_reply
        group = 2 * self.first + is_reply
        totals = np.bincount(group, amount, 2 * len(growth))
        text_bytes, output = totals[::2], totals[1::2]
        text = np.minimum(
            np.maximum(growth - output, np.minimum(growth, text_bytes / MOST_BYTES_PER_TOKEN)), text_bytes
        )
        tokens = np.empty(len(totals))
        tokens[::2] = np.where(growth > 0, text, text_bytes / USUAL_BYTES_PER_TOKEN)
        tokens[1::2] = np.where(growth > 0, np.minimum(output, growth - text), output)
        sizes: Floats = (amount * ratio(tokens, totals)[group]).round()
        return sizes

    def total(self, when_new: Floats, when_old: Floats, grain: float) -> Floats:
        """For each part, what its tokens come to at these rates, which have a value for each prompt.

        Sums of multiples of a power of two are exact, so no session's figures depend on its neighbours in the batch.
        """
        running = np.zeros(len(when_old) + 1)
        np.cumsum((when_old / grain).round(), out=running[1:])
        later = running[self.end] - running[self.first + 1]
        totals: Floats = self.size * (when_new[self.first] + later * grain)
        return totals
