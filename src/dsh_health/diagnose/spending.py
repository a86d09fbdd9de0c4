"""What a summary says about money: the total, its causes, the dearest things and what could have been saved."""

import numpy as np

from dsh_health._decoder import PartKind
from dsh_health.arrays import known_sums
from dsh_health.base.settings import Settings
from dsh_health.detectors.context import Context
from dsh_health.detectors.rules import needless_calls
from dsh_health.pricing.causes import CAUSE, Causes, rounded
from dsh_health.pricing.prompts import ratio
from dsh_health.summary import CAUSES, LONG_RESULT_TOKENS, Cost, Thing
from dsh_health.tables import Floats, Ints, plugin_name

SUBJECT_WIDTH = 60
SMALLEST_THING = 0.01  # of its session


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

        # A title is written by the session's own model. A search is always DeepSeek's.
        titles = sessions.title_requests * (tables.count(session, bill.is_billed) >= (context.request_counts > 0))
        others = tables.count(session, bill.is_unmetered) + self._failed_compactions()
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

    def _failed_compactions(self) -> Ints:
        tables = self._context.tables
        is_billed = tables.count(tables.requests.session, self._context.bill.is_billed) > 0
        return tables.count(tables.compactions.session, tables.compactions.error >= 0) * is_billed

    def _dearest(self, most: int) -> list[list[Thing]]:
        """The system text and the tools are left out: each is a cause by itself."""
        tables, parts, causes = self._context.tables, self._context.prompts.parts, self._causes
        session = causes.part_session
        tokens, cost = causes.tokens.gross, causes.cost.gross
        share = ratio(tokens, self._tokens[session])
        np.divide(cost, self._amounts[session], out=share, where=self._amounts[session] > 0)
        chosen = np.flatnonzero((share >= SMALLEST_THING) & (parts.kind <= PartKind.MESSAGE_PART.value))
        chosen = chosen[np.lexsort((-share[chosen], session[chosen]))]
        rank = np.arange(len(chosen)) - session[chosen].searchsorted(session[chosen])
        chosen = chosen[rank < most]

        rows = parts.rows[chosen]
        columns = (session, causes.part_cause, parts.size.astype(np.int64), parts.end - parts.first, tokens, cost)
        found: list[list[Thing]] = [[] for _ in self.costs]
        for seq, name, owner, cause, size, requests, its_tokens, its_cost in zip(
            tables.parts.seq[rows].tolist(), self._names(rows), *(c[chosen].tolist() for c in columns), strict=True
        ):
            found[owner].append(
                {
                    "seq": seq,
                    "cause": CAUSES[cause],
                    "name": name,
                    "size": size,
                    "requests": requests,
                    "tokens": round(its_tokens),
                    "cost": round(its_cost, 9) if self.costs[owner] else None,
                }
            )
        return found

    def _names(self, rows: Ints) -> list[str]:
        tables = self._context.tables
        call = tables.parts.call[rows]
        tools = tables.labels(np.append(tables.calls.tool, -1)[call], "")
        subjects = np.append(tables.calls.subject, -1)[call].tolist()
        return [
            f"{tool} {tables.excerpt(subject, SUBJECT_WIDTH)}".strip() if tool else plugin_name(producer)
            for tool, subject, producer in zip(
                tools, subjects, tables.labels(tables.parts.producer[rows], ""), strict=True
            )
        ]

    def by_producer(self, session: Ints, producer: Ints) -> list[tuple[int, float | None]]:
        """The tokens and cost of the messages that each of these producers injected into each of these sessions."""
        causes, parts = self._causes, self._context.prompts.parts
        rows = np.flatnonzero(causes.part_cause == CAUSE["injections"])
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
