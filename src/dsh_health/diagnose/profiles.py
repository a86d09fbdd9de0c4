"""Each session's totals by provider, model and day, by tool, by plugin, and for compaction, as columns."""

import numpy as np

from dsh_health._decoder import CompactionStatus, Outcome
from dsh_health.arrays import Groups, combine
from dsh_health.diagnose.columns import Data, amounts, flags, integers, lists, objects, per_session, sparse, struct
from dsh_health.diagnose.spending import Spending
from dsh_health.pricing.bill import Bill
from dsh_health.tables import Ints, Tables, plugin_name

DAY_MS = 86_400_000
TOKEN_KINDS = ("input", "cache_read", "cache_write", "output")


class Routes:
    """Requests by provider, model and day."""

    def __init__(self, tables: Tables, bill: Bill) -> None:
        requests = tables.requests
        day = requests.time // DAY_MS
        groups = Groups(combine(requests.session, requests.provider, requests.model, day))
        first, session = groups.first_rows, requests.session[groups.first_rows]
        self.usage = per_session(
            tables,
            session,
            provider=objects(tables.labels(requests.provider[first], "unknown")),
            model=objects(models := tables.labels(requests.model[first], "unknown")),
            day=objects(_dates(day[first])),
            requests=integers(groups.totals()),
            tokens=struct(
                len(first), **{kind: integers(groups.totals(getattr(requests, kind))) for kind in TOKEN_KINDS}
            ),
            cost=amounts(groups.amounts(bill.request_cost)),
            estimated=flags(groups.totals(bill.is_estimated) > 0),
            unmetered=integers(groups.totals(bill.is_unmetered)),
            echoed=integers(groups.totals(bill.echoed)),
        )
        self.models = _distinct(tables, session, requests.model[first])
        self.providers = _distinct(tables, session, requests.provider[first])
        unpriced: dict[int, set[str]] = {}
        for group in np.flatnonzero(groups.totals(np.isnan(bill.request_cost) & (bill.request_tokens > 0))).tolist():
            unpriced.setdefault(int(session[group]), set()).add(models[group])
        self.unpriced_models = sparse({row: sorted(names) for row, names in unpriced.items()}, len(tables.sessions), [])


def _dates(days: Ints) -> list[str]:
    distinct = list(set(listed := days.tolist()))
    dates = dict(zip(distinct, np.datetime_as_string(np.array(distinct, "datetime64[D]")).tolist(), strict=True))
    return [dates[day] for day in listed]


def _distinct(tables: Tables, session: Ints, names: Ints) -> Data:
    first = Groups(combine(session, names)).first_rows
    return lists(tables.count(session[first]), objects(tables.labels(names[first], "unknown")))


def tools(tables: Tables, bill: Bill) -> Data:
    """The most called first."""
    calls = tables.calls
    groups = Groups(combine(calls.session, calls.tool))
    session, counts = calls.session[groups.first_rows], groups.totals()
    order = np.lexsort((-counts, session))
    return per_session(
        tables,
        session,
        name=objects(tables.labels(calls.tool[groups.first_rows[order]], "unknown")),
        calls=integers(counts[order]),
        errors=integers(groups.totals(calls.is_error)[order]),
        nonzero_exits=integers(groups.totals(calls.outcome == Outcome.NONZERO.value)[order]),
        timeouts=integers(groups.totals(calls.outcome == Outcome.TIMEOUT.value)[order]),
        tokens=integers(groups.totals(bill.call_tokens)[order]),
        cost=amounts(groups.amounts(bill.call_cost)[order]),
    )


def compaction(tables: Tables) -> Data:
    session, status = tables.compactions.session, tables.compactions.status
    done, pruned = status == CompactionStatus.COMPACTED.value, status == CompactionStatus.PRUNED.value
    failed = (status == CompactionStatus.COMPACTION_FAILED.value) | (status == CompactionStatus.ABANDONED.value)
    return struct(
        len(tables.sessions),
        done=integers(tables.count(session, done)),
        failed=integers(tables.count(session, failed)),
        prunes=integers(tables.count(session, pruned)),
        shadowed_tokens=integers(tables.count(session, tables.compactions.shadowed_tokens * (done | pruned))),
    )


def plugins(tables: Tables, spending: Spending) -> Data:
    messages = tables.messages
    rows = np.flatnonzero(~tables.among(messages.producer, {"user", ""}))
    groups = Groups(combine(messages.session[rows], messages.producer[rows]))
    first = rows[groups.first_rows]
    tokens, cost = spending.by_producer(messages.session[first], messages.producer[first])
    return per_session(
        tables,
        messages.session[first],
        name=objects(list(map(plugin_name, tables.labels(messages.producer[first], "")))),
        events=integers(groups.totals()),
        tokens=integers(tokens),
        cost=amounts(cost),
    )
