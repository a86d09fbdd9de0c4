"""A batch's tables to one summary a session."""

from functools import cache

import numpy as np

from dsh_health._decoder import Outcome
from dsh_health._rows import Column, rows_of
from dsh_health.base.masking import mask_name
from dsh_health.base.settings import Settings
from dsh_health.detectors.context import Context
from dsh_health.detectors.open_turns import open_turns
from dsh_health.detectors.rules import apply_rules, needless_calls
from dsh_health.diagnose import profiles
from dsh_health.diagnose.columns import Data, amounts, flags, integers, objects, sparse, struct
from dsh_health.diagnose.damage import damage_of, notes_of, unjudged_shares
from dsh_health.diagnose.failures import failures
from dsh_health.diagnose.opening import dsh_refusals
from dsh_health.diagnose.spending import Spending
from dsh_health.score import adjustments_for, by_severity, score_of
from dsh_health.stores import Log
from dsh_health.stores.headers import id_from_path, version_from_path
from dsh_health.summary import Summary
from dsh_health.tables import NONE, Ints, Mask, Tables

TITLE_WIDTH = 200


def summaries_of(context: Context, logs: list[Log], settings: Settings) -> list[Summary]:
    """Rows over columns, in the order of `Summary`'s fields. No Python object is made for a field until it is read."""
    size, tables, bill = len(logs), context.tables, context.bill
    judgement, is_wasted, is_bookkeeping = _judgement(context), needless_calls(context), context.novelty.is_bookkeeping
    context.forget()
    spending = Spending(tables, bill, context.prompts, settings, is_wasted, is_bookkeeping)
    routes, damage = profiles.Routes(tables, bill), damage_of(tables)
    fields = {
        **_identity(tables, logs),
        **_counts(tables, context),
        **judgement,
        **spending.fields,
        "models": routes.models,
        "providers": routes.providers,
        "unpriced_models": routes.unpriced_models,
        "partial": flags(tables.count(tables.damage.session) > 0),
        "unjudged_share": amounts(unjudged_shares(tables)),
        "damage": sparse(damage, size, []),
        "notes": sparse(notes_of(tables), size, []),
        "dsh_refuses": sparse(dsh_refusals(tables, logs), size),
        "usage": routes.usage,
        "tools": profiles.tools(tables, bill),
        "failures": failures(tables, bill),
        "compaction": profiles.compaction(tables),
        "plugins": profiles.plugins(tables, spending),
        "last_turn_end": _last_turn_ends(tables),
        "setup_digest": integers(tables.sessions.setup),
    }
    return rows_of(Column(struct(size, **{name: fields[name] for name in Summary.__annotations__})))


def _identity(tables: Tables, logs: list[Log]) -> dict[str, Data]:
    sessions = tables.sessions
    ids, versions = map(tables.text, sessions.id.tolist()), sessions.version.tolist()
    cwds = {number: tables.text(number) for number in set(sessions.cwd.tolist())}

    def headings(column: Ints) -> Data:
        return objects([text or None for text in tables.excerpts(column, TITLE_WIDTH, whole=True)])

    return {
        "id": objects([id or id_from_path(log) for id, log in zip(ids, logs, strict=True)]),
        "path": objects([log.path for log in logs]),
        "member": objects([log.member if log.kind == "zip" else None for log in logs]),
        "title": headings(sessions.title),
        "cwd": objects([cwds[number] for number in sessions.cwd.tolist()]),
        "parent": objects(list(map(tables.text, sessions.parent.tolist()))),
        "subagent": flags(sessions.subagent == 1),
        "label": headings(sessions.label),
        "store": objects([log.kind for log in logs]),
        "format": objects(
            [_format(version_from_path(log) if v == NONE else v) for v, log in zip(versions, logs, strict=True)]
        ),
        "created_at": objects(_iso_times(sessions.created)),
        "updated_at": objects(_iso_times(sessions.updated)),
        "created_ms": integers(sessions.created),
        "updated_ms": integers(sessions.updated),
    }


def _counts(tables: Tables, context: Context) -> dict[str, Data]:
    sessions, calls, requests, turns = tables.sessions, tables.calls, tables.requests, tables.turns

    def calls_that(chosen: Mask | Ints) -> Data:
        return integers(tables.count(calls.session, chosen))

    turn_ends = np.where(turns.end_seq == NONE, sessions.updated[turns.session], turns.end_time)
    tokens = {kind: integers(tables.count(requests.session, getattr(requests, kind))) for kind in profiles.TOKEN_KINDS}
    return {
        "active_ms": integers(tables.count(turns.session, (turn_ends - turns.time).clip(min=0) * (turns.time != NONE))),
        "events": integers(sessions.events),
        "turns": integers(context.turn_counts),
        "steps": integers(sessions.steps),
        "tool_calls": calls_that(calls.nested == 0),
        "nested_calls": calls_that(calls.nested),
        "tool_errors": calls_that(calls.is_error),
        "nonzero_exits": calls_that(calls.outcome == Outcome.NONZERO.value),
        "timeouts": calls_that(calls.outcome == Outcome.TIMEOUT.value),
        "tokens": struct(len(sessions), **tokens),
    }


def _last_turn_ends(tables: Tables) -> Data:
    reasons = np.full(len(tables.sessions), NONE)
    is_last = np.diff(tables.turns.session, append=NONE) != 0
    reasons[tables.turns.session[is_last]] = tables.turns.reason[is_last]
    names = {number: mask_name(tables.text(number) or "") or None for number in set(reasons.tolist())}
    return objects([names[number] for number in reasons.tolist()])


def _judgement(context: Context) -> dict[str, Data]:
    size = len(context.tables.sessions)
    scores, findings, adjustments = np.full(size, 100), {}, {}
    for row, found in apply_rules(context).items():
        found.sort(key=lambda ruled: by_severity(ruled.finding))
        findings[row] = [ruled.finding for ruled in found]
        adjustments[row] = adjustments_for(found, int(context.progress_seq[row]))
        scores[row] = score_of(adjustments[row])
    return {
        "score": integers(scores),
        "findings": sparse(findings, size, []),
        "adjustments": sparse(adjustments, size, []),
        "open_turn": sparse(context.shared(open_turns), size),
    }


@cache
def _format(version: int | None) -> str:
    return "unknown" if version is None else f"v{version}"


def _iso_times(times: Ints) -> list[str | None]:
    texts = np.datetime_as_string(times.view("datetime64[ms]"), "s", "UTC").tolist()
    return [None if time == NONE else text for time, text in zip(times.tolist(), texts, strict=True)]
