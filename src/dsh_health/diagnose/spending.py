"""What a summary says about money: the total, its causes, the dearest things and what could have been saved."""

import numpy as np

from dsh_health._decoder import PartKind
from dsh_health.arrays import greatest_of_each, known_sums
from dsh_health.base.settings import Settings
from dsh_health.diagnose.columns import Data, amounts, flags, integers, lists, objects, struct
from dsh_health.pricing.bill import Bill
from dsh_health.pricing.causes import Causes, rounded
from dsh_health.pricing.prompts import Prompts
from dsh_health.summary import CAUSES, LONG_RESULT_TOKENS, MOST_THINGS
from dsh_health.tables import NONE, Floats, Ints, Mask, Tables, plugin_name

SUBJECT_WIDTH = 60
SMALLEST_SHARE = 0.01  # of its session, for a thing to be named at all
NOTABLE_SHARE, NOTABLE_TOKENS = 0.1, 500_000


class Spending:
    """`fields` has the columns of a summary that are about money."""

    def __init__(
        self, tables: Tables, bill: Bill, prompts: Prompts, settings: Settings, is_wasted: Mask, is_bookkeeping: Mask
    ) -> None:
        self._tables = tables
        sessions, session = tables.sessions, tables.requests.session
        self._causes = Causes(tables, bill, prompts, is_wasted, is_bookkeeping)

        totals = known_sums(session, bill.request_cost, len(sessions))
        lacks_price = tables.count(session, np.isnan(bill.request_cost) & (bill.request_tokens > 0)) > 0
        self._is_priced = ~np.isnan(totals) & ~(lacks_price & (totals == 0))
        self._amounts = np.nan_to_num(totals)
        self._tokens = tables.count(session, bill.request_tokens)
        each_cause = np.full(len(sessions), len(CAUSES))

        # Titles and summaries come from the session's own provider. A search is always DeepSeek's.
        is_billed = tables.count(session, bill.is_billed & (bill.request_tokens > 0)) > 0
        titles = sessions.title_requests * is_billed
        failed_compactions = tables.count(tables.compactions.session, tables.compactions.error != NONE) * is_billed
        others = tables.count(session, bill.is_unmetered) + failed_compactions

        sizes = self._causes.carried.pieces["size"]
        long = np.flatnonzero((sizes > LONG_RESULT_TOKENS) & (tables.parts.kind == PartKind.RESULT_PART.value))
        self.fields = {
            "cost": struct(
                self._is_priced,
                amount=amounts(self._amounts),
                currency=objects([settings.currency] * len(sessions)),
                estimated=flags(tables.count(session, bill.is_estimated) > 0),
            ),
            "unmetered_requests": integers(sessions.searches + titles + others),
            "unmetered_searches": integers(sessions.searches),
            "unmetered_titles": integers(titles),
            "cause_tokens": lists(
                each_cause, integers(rounded(self._causes.tokens.by_session, self._tokens, 0).ravel())
            ),
            "cause_costs": lists(
                each_cause, amounts(rounded(self._causes.cost.by_session, self._amounts, 9).ravel()), self._is_priced
            ),
            "dearest": self._dearest(settings.dearest),
            "peak_surcharge": self._sums(session, np.fmax(bill.request_cost, 0) * (1 - 1 / bill.peak_factor)),
            "miss_surcharge": self._sums(prompts.session, prompts.miss_surcharge),
            "long_result_surcharge": self._sums(
                tables.parts.session[long],
                self._causes.cost.gross[long] * ((sizes[long] - LONG_RESULT_TOKENS) / sizes[long]),
            ),
        }

    def _sums(self, session: Ints, values: Floats) -> Data:
        return amounts(np.bincount(session, values, len(self._amounts)).astype(np.float64))

    def _dearest(self, least: int) -> Data:
        """The system text and the tools are left out: each is a cause by itself."""
        tables, parts = self._tables, self._tables.parts
        tokens, cost = self._causes.tokens.gross, self._causes.cost.gross
        counts, has_cost = tables.count(parts.session), self._amounts > 0
        share = np.where(has_cost.repeat(counts), cost, tokens)
        share /= np.where(has_cost, self._amounts, np.maximum(self._tokens, 1)).repeat(counts)
        share *= parts.kind <= PartKind.MESSAGE_PART.value
        rows = _ranked(parts.session, share, tokens, least)
        pieces = self._causes.carried.pieces[rows]
        is_own_reply = (parts.kind[rows] == PartKind.REPLY_PART.value) & (parts.source[rows] != NONE)
        things = struct(
            len(rows),
            seq=integers(parts.seq[rows]),
            cause=objects([CAUSES[cause] for cause in self._causes.of_parts[rows].tolist()]),
            name=objects(self._names(rows)),
            size=integers(np.where(is_own_reply, parts.size[rows], pieces["size"])),
            requests=integers((pieces["end"] - pieces["first"]).clip(min=0)),
            tokens=integers(tokens[rows].round()),
            cost=amounts(np.where(self._is_priced[parts.session[rows]], cost[rows], np.nan)),
        )
        return lists(tables.count(parts.session[rows]), things)

    def _names(self, rows: Ints) -> list[str]:
        tables = self._tables
        names = list(map(plugin_name, tables.labels(tables.parts.producer[rows], "")))
        results = np.flatnonzero(
            (tables.parts.kind[rows] == PartKind.RESULT_PART.value) & (tables.parts.source[rows] != NONE)
        )
        calls = tables.parts.source[rows[results]]
        tools, subjects = (
            tables.labels(tables.calls.tool[calls], "unknown"),
            tables.excerpts(tables.calls.subject[calls], SUBJECT_WIDTH),
        )
        for position, tool, subject in zip(results.tolist(), tools, subjects, strict=True):
            names[position] = f"{tool} {subject}".rstrip()
        return names

    def by_producer(self, session: Ints, producer: Ints) -> tuple[Floats, Floats]:
        """The tokens and cost of the messages that each of these producers injected into each of these sessions."""
        causes, parts = self._causes, self._tables.parts
        rows = causes.injections
        wanted = session << 32 | producer
        order = wanted.argsort()
        key = parts.session[rows] << 32 | parts.producer[rows]
        place = wanted[order].searchsorted(key)
        place[np.append(wanted[order], -1)[place] != key] = len(order)  # inherited, from a producer that is silent here
        group = np.append(order, len(order))[place]
        tokens, costs = (np.bincount(group, s.injected, len(order) + 1)[:-1] for s in (causes.tokens, causes.cost))
        return tokens.round().astype(np.float64), np.where(self._is_priced[session], costs, np.nan)


def _ranked(session: Ints, share: Floats, tokens: Floats, least: int) -> Ints:
    """Of each session the `least` dearest rows, and any more that may stand out among many sessions."""
    rows = np.flatnonzero((share >= SMALLEST_SHARE) | ((share > 0) & (tokens >= NOTABLE_TOKENS)))
    rows = rows[greatest_of_each(session[rows], share[rows], max(least, MOST_THINGS))]
    rank = np.arange(len(rows)) - session[rows].searchsorted(session[rows])
    is_notable = (share[rows] >= NOTABLE_SHARE) | (tokens[rows] >= NOTABLE_TOKENS)
    ranked: Ints = rows[(rank < least) | (is_notable & (rank < MOST_THINGS))]
    return ranked
