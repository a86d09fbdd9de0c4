"""What `cost` shows."""

from collections.abc import Sequence

from dsh_health.base.language import say
from dsh_health.base.numbers import compact, percent
from dsh_health.formats.document import Block, Column, Heading, Item, Paragraph, Span, Table
from dsh_health.queries.cost import Explanation, LocatedThing, Route
from dsh_health.summary import Summary, total_tokens
from dsh_health.views.cost_phrases import amount_text, cause_label, causes_table, cost_notes, cost_text, marked
from dsh_health.views.phrases import dotted, section, shell_command, short_ids

_MOST_ROWS = 8


def cost_view(bill: Explanation, sessions: Sequence[Summary], currency: str, store: Sequence[str]) -> list[Block]:
    """`store` has the arguments with which another command finds these sessions."""
    if not sessions:
        return []
    subject = sessions[0]["id"] if len(sessions) == 1 else say("{count:session(s)}", count=len(sessions))
    tokens = say("{tokens} tokens", tokens=compact(total_tokens(bill["tokens"])))
    method = say(
        "A message or result counts again in each later prompt, until a compaction drops it. Sizes within a request "
        "are estimates, scaled to its logged usage."
    )
    causes: list[Block] = [causes_table(bill["causes"], bill), Paragraph([Span(method, "dim")])]
    return [
        Heading(dotted(subject, tokens, cost_text(bill)), 1),
        *([Paragraph(notes)] if (notes := cost_notes(sessions)) else []),
        *section(say("Providers and models"), _routes(bill, currency)),
        *section(say("Causes"), causes if bill["causes"] else []),
        *section(say("Injections by plugin"), _injections(bill)),
        *section(say("Dearest single things"), _largest(bill, sessions, currency, store)),
        *section(say("What would save most"), _savings(bill)),
    ]


def _figures(*titles: str) -> list[Column]:
    return [Column(title, right=True) for title in titles]


def _routes(bill: Explanation, currency: str) -> list[Block]:
    columns = [Column(say("Provider"), shrink_to=12), Column(say("Model"), shrink_to=16, keep_end=True)]
    rows = [
        [r["provider"], r["model"], f"{r['requests']:,}", compact(r["tokens"]), _route_cost(r, currency)]
        for r in bill["routes"]
    ]
    return [Table(columns + _figures(say("Requests"), say("Tokens"), say("Cost")), rows)] if rows else []


def _route_cost(route: Route, currency: str) -> str:
    return amount_text(route["cost"], currency, estimated=route["estimated"], is_short=route["unmetered"] > 0)


def _injections(bill: Explanation) -> list[Block]:
    columns = [Column(say("Plugin"), shrink_to=16), *_figures(say("Tokens"), say("Cost"))]
    rows = [[i["plugin"], compact(i["tokens"]), marked(i["cost"], of=bill)] for i in bill["injections"][:_MOST_ROWS]]
    return [Table(columns, rows)] if rows else []


def _largest(bill: Explanation, sessions: Sequence[Summary], currency: str, store: Sequence[str]) -> list[Block]:
    if not (things := bill["largest"]):
        return []
    names = short_ids(session["id"] for session in sessions)
    columns = [
        Column(say("Session"), shrink_to=18, keep_end=True),
        Column("Seq", right=True),
        Column(say("What"), shrink_to=24),
        *_figures(say("Size"), say("Prompts")),
        Column(say("Tokens"), right=True, optional=True),
        Column(say("Cost"), right=True),
    ]
    rows = [
        [
            names[thing["id"]],
            str(thing["seq"]),
            _describe(thing),
            compact(thing["size"]),
            f"{thing['requests']:,}",
            compact(thing["tokens"]),
            amount_text(thing["cost"], currency, estimated=thing["estimated"]),
        ]
        for thing in things
    ]
    first = things[0]
    is_unique = sum(session["id"] == first["id"] for session in sessions) == 1 and len(sessions) > 1
    target = [names[first["id"]], *store] if is_unique or sessions[0]["store"] != "file" else [first["path"]]
    start = len(sessions) == 1
    return [
        Table(columns[start:], [row[start:] for row in rows]),
        Paragraph(
            [[say("To read the first: "), shell_command("dsh-health", "show", *target, "--seq", str(first["seq"]))]]
        ),
    ]


def _describe(thing: LocatedThing) -> str:
    match thing["cause"]:
        case "replies":
            return say("a reply")
        case "prompts":
            return say("a prompt")
        case "compactions":
            return say("a compaction's summary")
        case "tool-results":
            return thing["name"] or say("a tool result")
    return thing["name"] or cause_label(thing["cause"])


def _savings(bill: Explanation) -> list[Block]:
    amount, tokens = bill["cost"]["amount"] if bill["cost"] else 0, total_tokens(bill["tokens"])
    items: list[Block] = []
    for saving in bill["savings"]:
        saved = marked(saving["cost"], of=bill) if amount else compact(saving["tokens"])
        share = percent(saving["cost"] or 0, amount) if amount else percent(saving["tokens"], tokens)
        items.append(Item(Span(f"{saved} ({share})", "bold"), [saving["advice"]]))
    if len(items) > 1:
        items.append(Paragraph([Span(say("These overlap, so they do not add up."), "dim")]))
    return items
