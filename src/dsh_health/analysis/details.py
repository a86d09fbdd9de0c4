"""Every call, request and compaction as Arrow tables, beside the summaries of their sessions."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dsh_health.analysis.batch import diagnose
from dsh_health.analysis.scan import assemble
from dsh_health.analysis.threads import decoding
from dsh_health.language import speaking
from dsh_health.pricing.bill import Bill
from dsh_health.settings import Settings
from dsh_health.stores import Log
from dsh_health.stores.decoding import decode
from dsh_health.summary import Outcome, Scan
from dsh_health.tables import COMPACTION_NAMES, NONE, OUTCOME_NAMES, PURPOSE_NAMES, Ints, Mask, StepTable, Tables

SUBJECT_WIDTH = 120


class Details(NamedTuple):
    """Each table's `session` is a position in `scan.sessions`. Text is masked."""

    scan: Scan
    calls: pa.Table
    requests: pa.Table
    compactions: pa.Table


def detail_tables(logs: list[Log], settings: Settings, progress: Callable[[int, int], None] | None = None) -> Details:
    results: dict[Log, Outcome] = {}
    batches: list[tuple[list[Log], Tables]] = []
    with speaking(settings.language), decoding(logs) as decoded_batches:
        for decoded in decoded_batches:
            results |= diagnose(decoded, settings)
            batches.append((decoded.logs, Tables(decoded.columns)))
            if progress:
                progress(len(results), len(logs))
        scan = assemble(results.values())
    # Of a session's copies only one is in the scan. It is known by where it is stored.
    kept = {(session["path"], session["member"], session["id"]): row for row, session in enumerate(scan.sessions)}

    def parts(build: Callable[[Tables, Bill], tuple[StepTable, dict[str, pa.Array]]]) -> Iterator[pa.Table]:
        for batch_logs, tables in batches or [([], Tables(decode([]).columns))]:
            places = (tuple(results[log].get(name) for name in ("path", "member", "id")) for log in batch_logs)
            table, columns = build(tables, Bill(tables, settings))
            session = np.array([kept.get(place, NONE) for place in places], np.int64)[table.session]  # type: ignore[arg-type]
            place = {name: _numbers(getattr(table, name)) for name in ("seq", "turn", "step")}
            yield pa.table({"session": session, **place, **columns})

    def joined(build: Callable[[Tables, Bill], tuple[StepTable, dict[str, pa.Array]]]) -> pa.Table:
        table = pa.concat_tables(parts(build))
        session = np.concatenate([np.empty(0, np.int64), *(chunk.to_numpy() for chunk in table["session"].chunks)])
        if (session[1:] >= session[:-1]).all() and NONE not in session[:1]:
            return table
        order = session.argsort(kind="stable")
        return table.take(order[session[order] != NONE])

    return Details(scan, joined(_calls), joined(_requests), joined(_compactions))


def _numbers(column: Ints, absent: Mask | None = None) -> pa.Array:
    return pa.array(column, mask=column == NONE if absent is None else absent)


def _times(column: Ints) -> pa.Array:
    return _numbers(column).view(pa.timestamp("ms", "UTC"))


def _durations(start: Ints, end: Ints) -> pa.Array:
    return _numbers((end - start).clip(min=0), (start == NONE) | (end == NONE))


def _words(names: tuple[str, ...], column: Ints) -> pa.Array:
    return pa.array(np.array(names, object)[column], pa.string())


def _labels(tables: Tables, column: Ints) -> pa.Array:
    return pa.array(tables.labels(column, ""), pa.string(), mask=column == NONE)


def _excerpts(tables: Tables, column: Ints) -> pa.Array:
    return pa.array([None if n == NONE else tables.excerpt(n, SUBJECT_WIDTH) for n in column.tolist()], pa.string())


def _calls(tables: Tables, bill: Bill) -> tuple[StepTable, dict[str, pa.Array]]:
    calls = tables.calls
    return calls, {
        "time": _times(calls.time),
        "tool": _labels(tables, calls.tool),
        "subject": _excerpts(tables, calls.subject),
        "nested": pa.array(calls.nested == 1),
        "outcome": _words(OUTCOME_NAMES, calls.outcome),
        "result_seq": _numbers(calls.result_seq),
        "duration_ms": _durations(calls.time, calls.result_time),
        "exit_code": _numbers(calls.exit_code),
        "error_code": _labels(tables, calls.code),
        "failure": _excerpts(tables, calls.failure),
        "tokens": pa.array(bill.call_tokens),
        "cost": pa.array(bill.call_cost, mask=np.isnan(bill.call_cost)),
    }


def _requests(tables: Tables, bill: Bill) -> tuple[StepTable, dict[str, pa.Array]]:
    requests = tables.requests
    buckets = ("input", "cache_read", "cache_write", "output")
    return requests, {
        "time": _times(requests.time),
        "model": _labels(tables, requests.model),
        "kind": _words(PURPOSE_NAMES, requests.purpose),
        **{name: _numbers(getattr(requests, name), requests.has_usage == 0) for name in buckets},
        "cost": pa.array(bill.request_cost, mask=np.isnan(bill.request_cost)),
        "context_window": _numbers(requests.window),
        "error_code": _labels(tables, requests.code),
    }


def _compactions(tables: Tables, bill: Bill) -> tuple[StepTable, dict[str, pa.Array]]:
    compactions = tables.compactions
    return compactions, {
        "time": _times(compactions.time),
        "outcome": _words(COMPACTION_NAMES, compactions.status),
        "duration_ms": _durations(compactions.time, compactions.end_time),
        "shadowed_tokens": pa.array(compactions.shadowed_tokens),
        "error": _excerpts(tables, compactions.error),
    }
