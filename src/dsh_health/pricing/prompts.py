"""The prompts of a batch's answered requests, and how much of each the cache missed."""

import numpy as np

from dsh_health._decoder import Purpose
from dsh_health.arrays import changes, combine, is_among
from dsh_health.pricing.bill import Bill
from dsh_health.tables import Floats, Ints, Mask, Tables

SMALLEST_MISS = 4000  # tokens; providers cache in blocks, and short prompts not at all


def ratio(part: Ints | Floats, whole: Ints | Floats) -> Floats:
    """For a `whole` that counts something, and so is 0 or at least 1."""
    quotient: Floats = part / np.maximum(whole, 1)
    return quotient


class Prompts:
    """Each array has a value for each of `rows`. An unknown price counts as 0."""

    def __init__(self, tables: Tables, bill: Bill) -> None:
        requests = self.requests = tables.requests
        self.session_count = len(tables.sessions)
        self.has_prompt: Mask = (requests.purpose == Purpose.ANSWERED.value) & (bill.prompt_tokens > 0)
        self.rows: Ints = np.flatnonzero(self.has_prompt)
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
        requests = self.requests
        has_fields: Mask = requests.has_cache_fields[self.rows] == 1
        if has_fields.all():
            return has_fields
        route = combine(self.session, requests.provider[self.rows], requests.model[self.rows])
        return is_among(route, route[has_fields])
