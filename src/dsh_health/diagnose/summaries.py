"""A batch's tables to one summary a session."""

import numpy as np

from dsh_health._decoder import Outcome
from dsh_health.base.settings import Settings
from dsh_health.detectors.context import Context
from dsh_health.detectors.open_turns import open_turns
from dsh_health.detectors.rules import apply_rules
from dsh_health.diagnose import profiles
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


def summaries_of(tables: Tables, logs: list[Log], settings: Settings) -> list[Summary]:
    sessions, calls, requests, turns = tables.sessions, tables.calls, tables.requests, tables.turns
    context = Context(tables, settings)
    findings = apply_rules(context)

    def calls_that(chosen: Mask | Ints) -> list[int]:
        counts: list[int] = tables.count(calls.session, chosen).tolist()
        return counts

    turn_ends = np.where(turns.end_seq == NONE, sessions.updated[turns.session], turns.end_time)
    active = tables.count(turns.session, (turn_ends - turns.time).clip(min=0) * (turns.time != NONE)).tolist()
    ids, titles, cwds, parents = (c.tolist() for c in (sessions.id, sessions.title, sessions.cwd, sessions.parent))
    subagents, versions, events = sessions.subagent.tolist(), sessions.version.tolist(), sessions.events.tolist()
    created, updated, steps = sessions.created.tolist(), sessions.updated.tolist(), sessions.steps.tolist()
    created_at, updated_at = _iso_times(sessions.created), _iso_times(sessions.updated)
    turn_counts = context.turn_counts.tolist()
    own_calls, nested_calls, errors = calls_that(1 - calls.nested), calls_that(calls.nested), calls_that(calls.is_error)
    exits, timeouts = (calls_that(calls.outcome == outcome.value) for outcome in (Outcome.NONZERO, Outcome.TIMEOUT))
    inputs, reads, writes, outputs = (
        tables.count(requests.session, column).tolist()
        for column in (requests.input, requests.cache_read, requests.cache_write, requests.output)
    )
    spending = Spending(context, settings)
    usage, unpriced = profiles.usage(tables, context.bill)
    tools, compaction = profiles.tools(tables, context.bill), profiles.compaction(tables)
    plugins, damage, notes = profiles.plugins(tables, spending), damage_of(tables), notes_of(tables)
    failed = failures(tables, context.bill)
    refusals = dsh_refusals(tables, logs)
    labels, unjudged = sessions.label.tolist(), unjudged_shares(tables)
    unfinished = context.shared(open_turns)

    summaries: list[Summary] = []
    for row, log in enumerate(logs):
        own_findings = findings.get(row, [])
        own_findings.sort(key=lambda ruled: by_severity(ruled.finding))
        adjustments = adjustments_for(own_findings, int(context.progress_seq[row])) if own_findings else []
        version = versions[row] if versions[row] != NONE else version_from_path(log)
        summaries.append(
            {
                "id": tables.text(ids[row]) or id_from_path(log),
                "path": log.path,
                "member": log.member if log.kind == "zip" else None,
                "models": list({share["model"]: None for share in usage[row]}),
                "providers": list({share["provider"]: None for share in usage[row]}),
                "title": tables.excerpt(titles[row], TITLE_WIDTH, whole=True) or None,
                "cwd": tables.text(cwds[row]),
                "parent": tables.text(parents[row]),
                "subagent": subagents[row] == 1,
                "label": tables.excerpt(labels[row], TITLE_WIDTH, whole=True) or None,
                "store": log.kind,
                "format": "unknown" if version is None else f"v{version}",
                "created_at": created_at[row],
                "updated_at": updated_at[row],
                "created_ms": None if created[row] == NONE else created[row],
                "updated_ms": None if updated[row] == NONE else updated[row],
                "active_ms": active[row],
                "score": score_of(adjustments) if adjustments else 100,
                "events": events[row],
                "turns": turn_counts[row],
                "steps": steps[row],
                "tool_calls": own_calls[row],
                "nested_calls": nested_calls[row],
                "tool_errors": errors[row],
                "nonzero_exits": exits[row],
                "timeouts": timeouts[row],
                "tokens": {
                    "input": inputs[row],
                    "cache_read": reads[row],
                    "cache_write": writes[row],
                    "output": outputs[row],
                },
                "cost": spending.costs[row],
                "unpriced_models": unpriced.get(row, []),
                "unmetered_requests": spending.unmetered[row],
                "unmetered_searches": spending.searches[row],
                "unmetered_titles": spending.titles[row],
                "cause_tokens": spending.cause_tokens[row],
                "cause_costs": spending.cause_costs[row] if spending.costs[row] else None,
                "dearest": spending.dearest[row],
                "peak_surcharge": spending.peak_surcharge[row],
                "miss_surcharge": spending.miss_surcharge[row],
                "long_result_surcharge": spending.long_result_surcharge[row],
                "partial": row in damage,
                "unjudged_share": unjudged[row],
                "findings": [ruled.finding for ruled in own_findings],
                "damage": damage.get(row, []),
                "notes": notes.get(row, []),
                "dsh_refuses": refusals.get(row),
                "adjustments": adjustments,
                "usage": usage[row],
                "tools": tools[row],
                "failures": failed.get(row, []),
                "compaction": compaction[row],
                "plugins": plugins[row],
                "open_turn": unfinished.get(row),
            }
        )
    return summaries


def _iso_times(times: Ints) -> list[str | None]:
    texts = np.datetime_as_string(times.view("datetime64[ms]"), "s", "UTC").tolist()
    return [None if time == NONE else text for time, text in zip(times.tolist(), texts, strict=True)]
