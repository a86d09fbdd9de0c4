"""A scan for reading: the verdict, the sessions, where the money went, and what to open next."""

from collections.abc import Sequence

from dsh_health.base.language import say, say_as
from dsh_health.base.numbers import compact, money, percent
from dsh_health.formats.document import Block, Cell, Column, Heading, Item, Paragraph, Span, Table, Text
from dsh_health.queries.totals import Fault, Group, Grouping, Totals
from dsh_health.summary import Scan, Summary, Unreadable, total_tokens
from dsh_health.views import phrases
from dsh_health.views.scan_tables import group_cost, group_table, session_table

_COSTLIEST = 5


def scan_view(
    scan: Scan,
    totals: Totals,
    group_by: Grouping | None,
    groups: Sequence[Group],
    sort: str | None,
    limit: int | None,
    currency: str,
    store_arguments: Sequence[str],
) -> list[Block]:
    if not scan.sessions:
        return unreadable_section(scan.unreadable)
    ids = phrases.short_ids(session["id"] for session in scan.sessions)
    if group_by:
        table = group_table(group_by, groups[:limit], scan.sessions)
    else:
        table = session_table(scan.sessions, ids, sort or "time", limit)
    blocks: list[Block] = [Paragraph([_verdict(totals, len(scan.unreadable))]), table]
    if (more := len(groups or scan.sessions) - len(table.rows)) > 0:
        text = say("{more:,} more not shown; --limit 0 shows all.", more=more)
        blocks.append(Paragraph([Span(text, "dim")]))
    blocks += [Heading(say("Where the money went")), Paragraph([_total(totals), *caveats(totals)])]
    blocks += [table for table in (fault_table(totals, currency), tool_table(totals, currency)) if table.rows]
    return blocks + unreadable_section(scan.unreadable) + _next_step(scan.sessions, ids, store_arguments)


def _verdict(totals: Totals, unreadable: int) -> Text:
    count, comma = totals["sessions"], say_as("between clauses", ", ")
    parts: list[Cell] = [Span(say("{count:session(s)}: ", count=count), "bold")]
    for colour in ("red", "yellow", "green"):
        if number := totals["bands"][colour]:
            parts += [Span(say("{number:,} {band}", number=number, band=phrases.band_name(colour)), colour), comma]
    if unreadable:
        lost = say("and {unreadable:unreadable log(s)}", unreadable=unreadable)
        parts += [Span(lost, "red"), comma]
    return parts[:-1]


def _total(totals: Totals) -> Text:
    tokens = totals["tokens"]
    count, cached = compact(total_tokens(tokens)), percent(tokens["cache_read"], phrases.prompt_tokens(tokens))
    if not total_tokens(tokens):
        return say("No tokens were recorded.")
    rest = say(" for {count} tokens; {cached} of input came from the cache.", count=count, cached=cached)
    return [say("Total "), Span(group_cost(totals), "bold"), rest]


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


def fault_table(totals: Totals, currency: str, most: int = _COSTLIEST) -> Table:
    titles = say("Sessions"), say("Wasted tokens"), say("Cost")
    return Table(
        [Column(say("Costliest faults")), *(Column(title, right=True) for title in titles)],
        [[fault["kind"], f"{fault['sessions']:,}", *_waste(fault, currency)] for fault in totals["faults"][:most]],
    )


def _waste(fault: Fault, currency: str) -> tuple[str, str]:
    """DSH records no usage for most failed requests, so no tokens does not mean no cost."""
    tokens = fault["wasted_tokens"]
    return (compact(tokens), money(fault["wasted_cost"], currency)) if tokens else ("-", "-")


def tool_table(totals: Totals, currency: str, most: int = _COSTLIEST) -> Table:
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


def unreadable_section(unreadable: Sequence[Unreadable]) -> list[Block]:
    items = [Item(Span("✗", "red"), [Span(log["path"], "code"), log["error"]]) for log in unreadable]
    return [Heading(say("Unreadable logs")), *items] if items else []


def _next_step(sessions: Sequence[Summary], ids: dict[str, str], store_arguments: Sequence[str]) -> list[Block]:
    worst = min(sessions, key=lambda session: session["score"])
    if not phrases.alarm_kinds(worst):
        return []
    id = worst["id"]
    if id != "latest" and not id.startswith("-") and sum(session["id"] == id for session in sessions) == 1:
        words = [ids[id], *store_arguments]
    else:
        words = [worst["path"]] if worst["store"] == "file" else ["--root", worst["path"], "--", id]
    lead = say("Next, see what went wrong in the worst session:")
    return [Paragraph([lead, phrases.shell_command("dsh-health", "report", *words)])]
