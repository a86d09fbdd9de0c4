"""Tokens and costs of several sessions, as cells and tables."""

from collections.abc import Sequence

from dsh_health.base.language import say
from dsh_health.base.numbers import compact
from dsh_health.formats.document import Column, Span, Table, Text
from dsh_health.queries.totals import Fault, Group, Totals, tree_total
from dsh_health.summary import Summary, total_tokens
from dsh_health.views import phrases
from dsh_health.views.cost_phrases import Priced, causes_table, cost_notes, cost_text, marked


def of_sessions(sessions: Sequence[Summary], currency: str, *, lacks_logs: bool = False) -> tuple[str, str]:
    """Their tokens and their cost."""
    whole: Priced = sessions[0] if len(sessions) == 1 else tree_total(sessions, currency)
    return _cells(whole, lacks_logs or any(session["partial"] for session in sessions))


def of_group(group: Group | Totals, *, lacks_logs: bool = False) -> tuple[str, str]:
    return _cells(group, lacks_logs or group["partial_sessions"] > 0)


def _cells(whole: Priced, lacks_events: bool) -> tuple[str, str]:
    cost = cost_text(whole) if total_tokens(whole["tokens"]) or whole["unmetered_requests"] else "-"
    return phrases.tokens_cell(whole["tokens"], lacks_events), cost + "+" * (lacks_events and cost[-1].isdigit())


def caveats(sessions: Sequence[Summary]) -> list[Text]:
    """What the marks on their totals stand for."""
    lines = cost_notes(sessions)
    if count := sum(session["partial"] for session in sessions):
        lines.append(say("Partial totals (+) for {count:session(s)} with a damaged log.", count=count))
    return [Span(line, "yellow") for line in lines]


def tables(totals: Totals, most: int) -> list[Table]:
    """The costliest causes and faults, where there are any."""
    titles = say("Sessions"), say("Wasted tokens"), say("Cost")
    faults = Table(
        [Column(say("Costliest faults")), *(Column(title, right=True) for title in titles)],
        [[fault["kind"], f"{fault['sessions']:,}", *_waste(fault, totals)] for fault in totals["faults"][:most]],
    )
    return [table for table in (causes_table(totals["causes"], totals, most), faults) if table.rows]


def _waste(fault: Fault, totals: Totals) -> tuple[str, str]:
    """DSH records no usage for most failed requests, so no tokens does not mean no cost."""
    tokens = fault["wasted_tokens"]
    return (compact(tokens), marked(fault["wasted_cost"], of=totals)) if tokens else ("-", "-")
