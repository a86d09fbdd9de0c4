"""Every call, request and compaction as Arrow tables, beside the summaries of their sessions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dsh_health._decoder import Outcome
from dsh_health.base.language import speaking
from dsh_health.base.settings import Settings
from dsh_health.diagnose.batch import diagnose
from dsh_health.pricing.bill import Bill
from dsh_health.scanning.scan import assemble
from dsh_health.scanning.threads import decoding
from dsh_health.stores import Log
from dsh_health.stores.decoding import decode
from dsh_health.summary import Diagnosed, Scan, place_of
from dsh_health.tables import COMPACTION_NAMES, NONE, OUTCOME_NAMES, PURPOSE_NAMES, Ints, Mask, StepTable, Tables

SUBJECT_WIDTH = 120


class Details(NamedTuple):
    """Each table's `session` is a position in `scan.sessions`. Text is masked."""

    scan: Scan
    calls: pa.Table
    requests: pa.Table
    compactions: pa.Table


def detail_tables(
    logs: list[Log],
    settings: Settings,
    progress: Callable[[int, int], None] | None = None,
    *,
    with_text: bool = True,
    runs_are_over: bool = False,
) -> Details:
    """Without `with_text`, calls have no subject and no failure, which take the most time."""
    results: dict[Log, Diagnosed] = {}
    decoded_logs: list[Log] = []
    parts: list[tuple[pa.Table, ...]] = []
    with speaking(settings.language), decoding(logs) as batches:
        for decoded in batches if logs else [decode([])]:
            diagnosed, tables, bill = diagnose(decoded, settings)
            results |= diagnosed
            parts.append(
                (
                    _table(tables.calls, len(decoded_logs), _calls(tables, bill, with_text)),
                    _table(tables.requests, len(decoded_logs), _requests(tables, bill)),
                    _table(tables.compactions, len(decoded_logs), _compactions(tables)),
                )
            )
            decoded_logs += decoded.logs
            if progress:
                progress(len(results), len(logs))
        scan = assemble(results.values(), settings, runs_are_over=runs_are_over)
    # Of a session's copies only one is in the scan.
    kept = {place_of(session): row for row, session in enumerate(scan.sessions)}
    positions = np.array([kept.get(place_of(results[log]), NONE) for log in decoded_logs], np.int64)
    return Details(scan, *(_by_session(pa.concat_tables(part), positions) for part in zip(*parts, strict=True)))


def _table(table: StepTable, first_log: int, columns: dict[str, pa.Array]) -> pa.Table:
    place = table.as_arrow("seq", "turn", "step", "time")
    return pa.table(
        {
            "session": table.session + first_log,
            **{name: place[name] if name == "time" else place[name].cast(pa.int64()) for name in place.schema.names},
            **columns,
        }
    )


def _by_session(table: pa.Table, positions: Ints) -> pa.Table:
    """Turn `session` from a log's number into its position in the scan, and order the rows by that."""
    session = positions[table["session"].to_numpy()]
    table = table.set_column(0, "session", pa.array(session))
    if (session[1:] >= session[:-1]).all() and NONE not in session[:1]:
        return table
    order = session.argsort(kind="stable")
    return table.take(order[session[order] != NONE])


def _numbers(column: Ints, absent: Mask | None = None) -> pa.Array:
    return pa.array(column, pa.int64(), mask=column == NONE if absent is None else absent)


def _durations(start: Ints, end: Ints) -> pa.Array:
    return _numbers((end - start).clip(min=0), (start == NONE) | (end == NONE))


def _words(names: tuple[str, ...], column: Ints) -> pa.Array:
    return pa.array(names, pa.string()).take(column)


def _labels(tables: Tables, column: Ints) -> pa.Array:
    distinct = _numbers(column).dictionary_encode()
    return pa.array(tables.labels(distinct.dictionary.to_numpy(), ""), pa.string()).take(distinct.indices)


def _excerpts(tables: Tables, column: Ints) -> pa.Array:
    distinct = _numbers(column).dictionary_encode()
    return pa.array(tables.excerpts(distinct.dictionary.to_numpy(), SUBJECT_WIDTH), pa.string()).take(distinct.indices)


def _calls(tables: Tables, bill: Bill, with_text: bool) -> dict[str, pa.Array]:
    calls = tables.calls
    went_wrong = (calls.outcome != Outcome.OK.value) | (calls.missing != NONE)
    return {
        "tool": _labels(tables, calls.tool),
        "subject": _excerpts(tables, np.where(with_text, calls.subject, NONE)),
        "nested": pa.array(calls.nested == 1),
        "outcome": _words(OUTCOME_NAMES, calls.outcome),
        "result_seq": _numbers(calls.result_seq),
        "duration_ms": _durations(calls.time, calls.result_time),
        "exit_code": _numbers(calls.exit_code),
        "error_code": _labels(tables, calls.code),
        "failure": _excerpts(tables, np.where(with_text & went_wrong, calls.failure, NONE)),
        "tokens": pa.array(bill.call_tokens),
        "cost": pa.array(bill.call_cost, mask=np.isnan(bill.call_cost)),
    }


def _requests(tables: Tables, bill: Bill) -> dict[str, pa.Array]:
    requests = tables.requests
    buckets = ("input", "cache_read", "cache_write", "output")
    return {
        "model": _labels(tables, requests.model),
        "kind": _words(PURPOSE_NAMES, requests.purpose),
        **{name: _numbers(getattr(requests, name), requests.has_usage == 0) for name in buckets},
        "cost": pa.array(bill.request_cost, mask=np.isnan(bill.request_cost)),
        "context_window": _numbers(requests.window),
        "error_code": _labels(tables, requests.code),
        "provider": _labels(tables, requests.provider),
        "cost_estimated": pa.array(bill.is_estimated),
    }


def _compactions(tables: Tables) -> dict[str, pa.Array]:
    compactions = tables.compactions
    return {
        "outcome": _words(COMPACTION_NAMES, compactions.status),
        "duration_ms": _durations(compactions.time, compactions.end_time),
        "shadowed_tokens": pa.array(compactions.shadowed_tokens),
        "error": _excerpts(tables, compactions.error),
    }
