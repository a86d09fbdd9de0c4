"""Each session's totals by provider, model and day, by tool, by plugin, and for compaction."""

from itertools import pairwise
from operator import itemgetter
from typing import TypeVar

import numpy as np

from dsh_health._decoder import CompactionStatus, Outcome
from dsh_health.arrays import Groups, combine
from dsh_health.diagnose.spending import Spending
from dsh_health.pricing.bill import Bill
from dsh_health.summary import CompactionProfile, PluginProfile, ToolProfile, Usage
from dsh_health.tables import Ints, Tables, plugin_name

DAY_MS = 86_400_000

Item = TypeVar("Item")


def _by_session(tables: Tables, session: Ints, items: list[Item]) -> list[list[Item]]:
    return [items[start:end] for start, end in pairwise(tables.bounds(session).tolist())]


def usage(tables: Tables, bill: Bill) -> tuple[list[list[Usage]], dict[int, list[str]]]:
    """Also, by session, the models whose tokens have no price."""
    requests = tables.requests
    day = requests.time // DAY_MS
    groups = Groups(combine(requests.session, requests.provider, requests.model, day))
    session, models = requests.session[groups.first_rows], tables.labels(requests.model[groups.first_rows], "unknown")
    shares: list[Usage] = [
        {
            "provider": provider,
            "model": model,
            "day": date,
            "requests": count,
            "tokens": {"input": uncached, "cache_read": read, "cache_write": written, "output": output},
            "cost": cost,
            "estimated": estimates > 0,
            "unmetered": unmetered,
            "echoed": echoed,
        }
        for provider, model, date, count, uncached, read, written, output, cost, estimates, unmetered, echoed in zip(
            tables.labels(requests.provider[groups.first_rows], "unknown"),
            models,
            np.datetime_as_string(day[groups.first_rows].view("datetime64[D]")).tolist(),
            groups.totals(),
            groups.totals(requests.input),
            groups.totals(requests.cache_read),
            groups.totals(requests.cache_write),
            groups.totals(requests.output),
            groups.amounts(bill.request_cost),
            groups.totals(bill.is_estimated),
            groups.totals(bill.is_unmetered),
            groups.totals(bill.echoed),
            strict=True,
        )
    ]
    unpriced: dict[int, set[str]] = {}
    for group in np.flatnonzero(groups.totals(np.isnan(bill.request_cost) & (bill.request_tokens > 0))).tolist():
        unpriced.setdefault(int(session[group]), set()).add(models[group])
    return _by_session(tables, session, shares), {row: sorted(names) for row, names in unpriced.items()}


def tools(tables: Tables, bill: Bill) -> list[list[ToolProfile]]:
    """The most called first."""
    calls = tables.calls
    groups = Groups(combine(calls.session, calls.tool))
    found: list[ToolProfile] = [
        {
            "name": name,
            "calls": count,
            "errors": errors,
            "nonzero_exits": exits,
            "timeouts": timeouts,
            "tokens": tokens,
            "cost": cost,
        }
        for name, count, errors, exits, timeouts, tokens, cost in zip(
            tables.labels(calls.tool[groups.first_rows], "unknown"),
            groups.totals(),
            groups.totals(calls.is_error),
            groups.totals(calls.outcome == Outcome.NONZERO.value),
            groups.totals(calls.outcome == Outcome.TIMEOUT.value),
            groups.totals(bill.call_tokens),
            groups.amounts(bill.call_cost),
            strict=True,
        )
    ]
    by_session = _by_session(tables, calls.session[groups.first_rows], found)
    for profiles in by_session:
        profiles.sort(key=itemgetter("calls"), reverse=True)
    return by_session


def compaction(tables: Tables) -> list[CompactionProfile]:
    session, status = tables.compactions.session, tables.compactions.status
    done, pruned = status == CompactionStatus.COMPACTED.value, status == CompactionStatus.PRUNED.value
    failed = (status == CompactionStatus.COMPACTION_FAILED.value) | (status == CompactionStatus.ABANDONED.value)
    columns = (done, failed, pruned, tables.compactions.shadowed_tokens * (done | pruned))
    return [
        {"done": done, "failed": failed, "prunes": prunes, "shadowed_tokens": shadowed}
        for done, failed, prunes, shadowed in zip(*(tables.count(session, c).tolist() for c in columns), strict=True)
    ]


def plugins(tables: Tables, spending: Spending) -> list[list[PluginProfile]]:
    messages = tables.messages
    rows = np.flatnonzero(~tables.among(messages.producer, {"user", ""}))
    groups = Groups(combine(messages.session[rows], messages.producer[rows]))
    first = rows[groups.first_rows]
    names = tables.labels(messages.producer[first], "")
    spent = spending.by_producer(messages.session[first], messages.producer[first])
    found: list[PluginProfile] = [
        {"name": plugin_name(name), "events": count, "tokens": tokens, "cost": cost}
        for name, count, (tokens, cost) in zip(names, groups.totals(), spent, strict=True)
    ]
    return _by_session(tables, messages.session[first], found)
