"""How a cost is marked wherever it shows, and what its causes are called."""

from collections.abc import Sequence

from dsh_health.base.language import say
from dsh_health.base.numbers import compact, money, percent
from dsh_health.formats.document import Column, Table
from dsh_health.queries.totals import Cause, Group, Totals, lacks_price
from dsh_health.summary import Summary, Tree, total_tokens
from dsh_health.views.phrases import listed

Priced = Summary | Tree | Totals | Group


def cost_text(whole: Priced) -> str:
    """`~` marks an estimate. `+` marks a figure that lacks something: lost events, a price, or a request's usage."""
    cost = whole["cost"]
    if cost is None or (not cost["amount"] and whole["unmetered_requests"]):
        return say("unknown") if total_tokens(whole["tokens"]) or whole["unmetered_requests"] else "-"
    gaps = ("partial", "partial_sessions", "unpriced_models", "unpriced_sessions", "unmetered_requests")
    return marked(cost["amount"], of=whole) + "+" * any(map(whole.get, gaps))


def is_estimated(whole: Priced) -> bool:
    return bool(whole["cost"] and whole["cost"]["estimated"])


def marked(amount: float | None, *, of: Priced) -> str:
    """A part of a cost."""
    cost = of["cost"]
    if amount is None or cost is None:
        return say("unknown")
    return amount_text(amount, cost["currency"], estimated=cost["estimated"])


def amount_text(amount: float | None, currency: str, *, estimated: bool, is_short: bool = False) -> str:
    """An unknown amount has neither mark."""
    return money(None, currency) if amount is None else "~" * estimated + money(amount, currency) + "+" * is_short


def cost_notes(sessions: Sequence[Summary]) -> list[str]:
    """What the marks on the cost of these sessions stand for."""
    usages = [usage for session in sessions for usage in session["usage"]]
    notes = []
    if providers := sorted({usage["provider"] for usage in usages if usage["estimated"]}):
        notes.append(
            say(
                "~ Estimated from list prices: {providers} may charge otherwise. Set your own in dsh-health.toml.",
                providers=listed(providers),
            )
        )
    unpriced = {
        (usage["model"], usage["provider"])
        for session in sessions
        if session["unpriced_models"]
        for usage in session["usage"]
        if lacks_price(usage, session)
    }
    if models := [say("{models} via {providers}", models=model, providers=via) for model, via in sorted(unpriced)]:
        notes.append(say("+ No price is known for {models}. Set one in dsh-health.toml.", models=listed(models)))
    if unmetered := sum(session["unmetered_requests"] for session in sessions):
        searches = sum(session["unmetered_searches"] for session in sessions)
        titles = sum(session["unmetered_titles"] for session in sessions)
        others = unmetered - searches - titles
        kinds = (
            (searches, say("{count:,} for web searches", count=searches)),
            (titles, say("{count:,} for titles", count=titles)),
            (others, say("{count:,} for replies or compactions", count=others)),
        )
        notes.append(
            say(
                "+ The log has no usage for {count:billed request(s)} ({kinds}), so the bill is higher.",
                count=unmetered,
                kinds=listed([words for count, words in kinds if count]),
            )
        )
    return notes


def cause_label(kind: str) -> str:
    return {
        "replies": say("Replies and reasoning"),
        "tool-results": say("Tool results"),
        "prompts": say("Your prompts"),
        "system-text": say("Standing prompt: system text"),
        "tool-schemas": say("Standing prompt: tool schemas"),
        "instructions": say("Standing prompt: instructions"),
        "skills": say("Standing prompt: skills"),
        "injections": say("Standing prompt: injections"),
        "cache-misses": say("Cache misses"),
        "compactions": say("Compactions"),
        "retries": say("Retries and loops"),
        "bookkeeping": say("Bookkeeping requests"),
        "echo": say("Input reported twice, billed once"),
        "other": say("Prompt that the log does not show"),
    }[kind]


def causes_table(causes: Sequence[Cause], whole: Priced, limit: int | None = None) -> Table:
    """Past the limit, one row stands for the rest. A share is of the cost, or of the tokens if nothing has a price."""
    amount = whole["cost"]["amount"] if whole["cost"] else 0

    def row(label: str, parts: Sequence[Cause]) -> list[str]:
        tokens, costs = sum(part["tokens"] for part in parts), [p["cost"] for p in parts if p["cost"] is not None]
        share = sum(costs) / amount if amount else tokens / total_tokens(whole["tokens"])
        return [label, compact(tokens), marked(sum(costs) if costs else None, of=whole), percent(share, 1)]

    columns = [
        Column(say("Cause"), shrink_to=16),
        *(Column(t, right=True) for t in (say("Tokens"), say("Cost"), say("Share"))),
    ]
    shown = causes if limit is None or len(causes) <= limit + 1 else causes[:limit]
    rows = [row(cause_label(cause["kind"]), [cause]) for cause in shown]
    if rest := causes[len(shown) :]:
        rows.append(row(say("{count:other cause(s)}", count=len(rest)), rest))
    return Table(columns, rows)
