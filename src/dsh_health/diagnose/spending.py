"""What a summary says about money: the total, its causes, the dearest things and what could have been saved."""

import numpy as np

from dsh_health._decoder import PartKind
from dsh_health.arrays import known_sums
from dsh_health.base.settings import Settings
from dsh_health.detectors.context import Context
from dsh_health.detectors.rules import needless_calls
from dsh_health.pricing.causes import CAUSE, Causes, rounded
from dsh_health.pricing.prompts import ratio
from dsh_health.summary import CAUSES, LONG_RESULT_TOKENS, MOST_THINGS, Cost, Thing
from dsh_health.tables import NONE, Floats, Ints, plugin_name

SUBJECT_WIDTH = 60
SMALLEST_SHARE = 0.01  # of its session, for a thing to be named at all
NOTABLE_SHARE, NOTABLE_TOKENS = 0.1, 500_000


class Spending:
    """Each list has a value for each session."""

    def __init__(self, context: Context, settings: Settings) -> None:
        tables, bill, prompts = context.tables, context.bill, context.prompts
        self._context = context
        sessions, session = tables.sessions, tables.requests.session
        self._causes = Causes(tables, bill, prompts, needless_calls(context), context.novelty.is_bookkeeping)

        amounts = known_sums(session, bill.request_cost, len(sessions))
        lacks_price = tables.count(session, np.isnan(bill.request_cost) & (bill.request_tokens > 0)).tolist()
        estimates = tables.count(session, bill.is_estimated).tolist()
        self.costs: list[Cost | None] = [
            None
            if amount is None or (lacking and not amount)
            else {"amount": amount, "currency": settings.currency, "estimated": estimated > 0}
            for amount, lacking, estimated in zip(amounts, lacks_price, estimates, strict=True)
        ]
        self._amounts = np.array([amount or 0 for amount in amounts], np.float64)
        self._tokens = tables.count(session, bill.request_tokens)
        self.cause_tokens = rounded(self._causes.tokens.by_session, self._tokens, 0).astype(np.int64).tolist()
        self.cause_costs = rounded(self._causes.cost.by_session, self._amounts, 9).tolist()
        self.dearest = self._dearest(settings.dearest)

        # Titles and summaries come from the session's own provider. A search is always DeepSeek's.
        is_billed = tables.count(session, bill.is_billed & (bill.request_tokens > 0)) > 0
        titles = sessions.title_requests * is_billed
        failed_compactions = tables.count(tables.compactions.session, tables.compactions.error != NONE) * is_billed
        others = tables.count(session, bill.is_unmetered) + failed_compactions
        self.searches, self.titles = sessions.searches.tolist(), titles.tolist()
        self.unmetered = (sessions.searches + titles + others).tolist()

        parts = prompts.parts
        excess = (parts.size - LONG_RESULT_TOKENS).clip(min=0) * (parts.kind == PartKind.RESULT_PART.value)
        self.peak_surcharge = self._sums(session, np.fmax(bill.request_cost, 0) * (1 - 1 / bill.peak_factor))
        self.miss_surcharge = self._sums(prompts.session, prompts.miss_surcharge)
        self.long_result_surcharge = self._sums(
            self._causes.part_session, self._causes.cost.gross * ratio(excess, parts.size)
        )

    def _sums(self, session: Ints, amounts: Floats) -> list[float]:
        sums: list[float] = np.bincount(session, amounts, len(self.costs)).round(9).tolist()
        return sums

    def _dearest(self, least: int) -> list[list[Thing]]:
        """The system text and the tools are left out: each is a cause by itself."""
        parts, carried = self._context.tables.parts, self._context.prompts.parts
        size, prompts, tokens, cost = figures = np.zeros((4, len(parts)))
        figures[:, carried.rows] = (
            carried.size,
            carried.end - carried.first,
            self._causes.tokens.gross,
            self._causes.cost.gross,
        )
        replies = np.flatnonzero((parts.kind == PartKind.REPLY_PART.value) & (parts.source != NONE))
        size[replies] = output = parts.size[replies]
        tokens[replies] += output
        cost[replies] += output * np.fmax(self._context.bill.output_price[parts.source[replies]], 0)

        amounts = self._amounts[parts.session]
        share = np.divide(cost, amounts, out=ratio(tokens, self._tokens[parts.session]), where=amounts > 0)
        rows = _ranked(parts.session, share * (parts.kind <= PartKind.MESSAGE_PART.value), tokens, least)
        columns = (parts.session, parts.seq, self._causes.of_parts, size, prompts, tokens, cost)
        found: list[list[Thing]] = [[] for _ in self.costs]
        for name, owner, seq, cause, its_size, its_prompts, its_tokens, its_cost in zip(
            self._names(rows), *(column[rows].tolist() for column in columns), strict=True
        ):
            found[owner].append(
                {
                    "seq": seq,
                    "cause": CAUSES[cause],
                    "name": name,
                    "size": round(its_size),
                    "requests": round(its_prompts),
                    "tokens": round(its_tokens),
                    "cost": round(its_cost, 9) if self.costs[owner] else None,
                }
            )
        return found

    def _names(self, rows: Ints) -> list[str]:
        tables = self._context.tables
        names = list(map(plugin_name, tables.labels(tables.parts.producer[rows], "")))
        results = np.flatnonzero(
            (tables.parts.kind[rows] == PartKind.RESULT_PART.value) & (tables.parts.source[rows] != NONE)
        )
        calls = tables.parts.source[rows[results]]
        tools, subjects = tables.labels(tables.calls.tool[calls], "unknown"), tables.calls.subject[calls].tolist()
        for position, tool, subject in zip(results.tolist(), tools, subjects, strict=True):
            names[position] = f"{tool} {tables.excerpt(subject, SUBJECT_WIDTH)}".rstrip()
        return names

    def by_producer(self, session: Ints, producer: Ints) -> list[tuple[int, float | None]]:
        """The tokens and cost of the messages that each of these producers injected into each of these sessions."""
        causes, parts = self._causes, self._context.prompts.parts
        rows = np.flatnonzero(causes.of_parts[parts.rows] == CAUSE["injections"])
        wanted = session << 32 | producer
        order = wanted.argsort()
        key = causes.part_session[rows] << 32 | self._context.tables.parts.producer[parts.rows[rows]]
        place = wanted[order].searchsorted(key)
        place[np.append(wanted[order], -1)[place] != key] = len(order)  # inherited, from a producer that is silent here
        group = np.append(order, len(order))[place]
        tokens, costs = (np.bincount(group, s.net[rows], len(order) + 1)[:-1] for s in (causes.tokens, causes.cost))
        return [
            (round(count), round(cost, 9) if self.costs[owner] else None)
            for owner, count, cost in zip(session.tolist(), tokens.tolist(), costs.tolist(), strict=True)
        ]


def _ranked(session: Ints, share: Floats, tokens: Floats, least: int) -> Ints:
    """Of each session the `least` dearest rows, and any more that may stand out among many sessions."""
    rows = np.flatnonzero((share >= SMALLEST_SHARE) | ((share > 0) & (tokens >= NOTABLE_TOKENS)))
    rows = rows[np.lexsort((-share[rows], session[rows]))]
    rank = np.arange(len(rows)) - session[rows].searchsorted(session[rows])
    is_notable = (share[rows] >= NOTABLE_SHARE) | (tokens[rows] >= NOTABLE_TOKENS)
    ranked: Ints = rows[(rank < least) | (is_notable & (rank < MOST_THINGS))]
    return ranked
