"""Tokens and costs as cells and tables. A `+` marks a figure that lacks something."""

from collections.abc import Sequence

from dsh_health.base.language import say
from dsh_health.base.numbers import compact, money
from dsh_health.formats.document import Column, Span, Table, Text
from dsh_health.queries.totals import Fault, Group, Totals, tree_total
from dsh_health.summary import Summary
from dsh_health.views import phrases


def of_sessions(sessions: Sequence[Summary], currency: str, *, lacks_logs: bool = False) -> tuple[str, str]:
    """Their tokens and their cost."""
    total, too_low = tree_total(sessions, currency), lacks_logs or any(session["partial"] for session in sessions)
    cost = phrases.cost_cell(total["cost"], total["tokens"], too_low or total["unpriced_sessions"] > 0)
    return phrases.tokens_cell(total["tokens"], too_low), cost


def of_group(group: Group | Totals, *, lacks_logs: bool = False) -> tuple[str, str]:
    too_low = lacks_logs or group["partial_sessions"] > 0
    cost = phrases.cost_cell(group["cost"], group["tokens"], too_low or group["unpriced_sessions"] > 0)
    return phrases.tokens_cell(group["tokens"], too_low), cost


def caveats(totals: Totals) -> list[Text]:
    """Why a figure has a `+`."""
    lines: list[Text] = []
    if count := totals["unpriced_sessions"]:
        models = phrases.listed(totals["unpriced_models"])
        lines.append(
            Span(
                say(
                    "No price for {count:session(s)} ({models}): add yours to dsh-health.toml.",
                    count=count,
                    models=models,
                ),
                "yellow",
            )
        )
    if count := totals["partial_sessions"]:
        lines.append(Span(say("Partial totals (+) for {count:session(s)} with a damaged log.", count=count), "yellow"))
    return lines


def fault_table(totals: Totals, currency: str, most: int) -> Table:
    titles = say("Sessions"), say("Wasted tokens"), say("Cost")
    return Table(
        [Column(say("Costliest faults")), *(Column(title, right=True) for title in titles)],
        [[fault["kind"], f"{fault['sessions']:,}", *_waste(fault, currency)] for fault in totals["faults"][:most]],
    )


def _waste(fault: Fault, currency: str) -> tuple[str, str]:
    """DSH records no usage for most failed requests, so no tokens does not mean no cost."""
    tokens = fault["wasted_tokens"]
    return (compact(tokens), money(fault["wasted_cost"], currency)) if tokens else ("-", "-")


def tool_table(totals: Totals, currency: str, most: int) -> Table:
    titles = say("Calls"), say("Errors"), say("Tokens"), say("Cost")
    return Table(
        [
            Column(say("Costliest tools"), shrink_to=16),
            *(Column(title, right=True) for title in titles),
        ],
        [
            [t["name"], f"{t['calls']:,}", f"{t['errors']:,}", compact(t["tokens"]), money(t["cost"], currency)]
            for t in totals["tools"][:most]
        ],
    )
