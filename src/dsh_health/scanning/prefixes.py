"""Which logs of one session are the start of another, and which go their own way. It reads them again."""

from collections.abc import Iterable
from typing import NamedTuple

from dsh_health._decoder import Purpose
from dsh_health.base.language import say
from dsh_health.base.settings import Settings
from dsh_health.stores.decoding import Columns, decode
from dsh_health.stores.log import log_of
from dsh_health.summary import Summary

# What a row says about the past, which a conversion to another format keeps. Seqs are not among it.
_TRACES = {
    "turns": ("time",),
    "calls": ("time", "key"),
    "requests": ("time", "purpose", "input", "cache_read", "output"),
}
Trace = tuple[int, ...]


class _History(NamedTuple):
    summary: Summary
    traces: dict[Trace, int]  # with the seq of each


def distinct_runs(namesakes: list[Summary], settings: Settings) -> list[tuple[Summary, list[Summary]]]:
    """Each run with its copies. `namesakes` has the longest first."""
    runs: list[tuple[_History, list[Summary]]] = []
    holders: dict[Trace, list[int]] = {}
    for history in map(_history, namesakes):
        last = max(history.traces, default=None)
        candidates = range(len(runs)) if last is None else holders.get(last, ())
        if (whole := next((run for run in candidates if _is_prefix(history, runs[run][0])), None)) is not None:
            runs[whole][1].append(history.summary)
            continue
        shared = {seq: holders[trace][0] for trace, seq in history.traces.items() if trace in holders}
        for trace in history.traces:
            holders.setdefault(trace, []).append(len(runs))
        if shared:
            other = runs[shared[max(shared)]][0].summary
            history = history._replace(summary=_billed_without(history.summary, set(shared), other, settings))
        runs.append((history, []))
    return [(history.summary, copies) for history, copies in runs]


def _history(summary: Summary) -> _History:
    columns = decode([log_of(summary)]).columns
    return _History(summary, {trace: seq for table in _TRACES for trace, seq in _traces(columns, table)})


def _traces(columns: Columns, table: str) -> Iterable[tuple[Trace, int]]:
    traces = zip(*(columns.column(table, name) for name in _TRACES[table]), strict=True)
    rows = zip(traces, columns.column(table, "seq"), strict=True)
    # A failed attempt is one event in some formats, and the end of a stream in others.
    return (row for row in rows if table != "requests" or row[0][1] != Purpose.FAILED_ATTEMPT)


def _is_prefix(short: _History, long: _History) -> bool:
    """Given that `long` has the last trace of `short`. Damage may have taken earlier ones from it."""
    return long.summary["partial"] or short.traces.keys() <= long.traces.keys()


def _billed_without(summary: Summary, seqs: set[int], other: Summary, settings: Settings) -> Summary:
    from dsh_health.diagnose.batch import diagnose

    log = log_of(summary)
    decoded = decode([log])
    shared = [row for row, seq in enumerate(decoded.columns.column("requests", "seq")) if seq in seqs]
    for name in ("input", "cache_read", "cache_write", "output"):
        tokens = decoded.columns.view("requests", name)
        for row in shared:
            tokens[row] = 0
    result = diagnose(decoded, settings).results[log]
    if "error" in result:  # it has just gone
        return summary
    note = say(
        "It was resumed from the same session as {path}. The {requests:request(s)} that both hold are billed there.",
        path=other["path"],
        requests=len(shared),
    )
    return result | {"notes": [*result["notes"], note]}
