"""A scan for reading: the verdict, the conversations, where the money went, and what to open next."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from dsh_health.base.language import say, say_as
from dsh_health.base.numbers import compact, percent
from dsh_health.formats.document import Block, Cell, Column, Heading, Paragraph, Span, Text
from dsh_health.queries.conversations import Conversation, Standing, conversations
from dsh_health.queries.totals import Totals, totals
from dsh_health.summary import Scan, total_tokens
from dsh_health.views import phrases, refusals, spending, subagents
from dsh_health.views.listing import Listing
from dsh_health.views.next_steps import Commands
from dsh_health.views.scan_tables import conversation_table, group_table

_COSTLIEST = 5
_LONGEST = 3
_FEW_ALARMS = 0.25  # of the conversations
# The smallest key comes first.
_ORDERS: dict[str, Callable[[Conversation], Any]] = {
    "score": lambda conversation: conversation.scores,
    "tokens": lambda conversation: -sum(total_tokens(session["tokens"]) for session in conversation.members),
    "cost": lambda conversation: -conversation.cost,
}


def ranked(listing: Listing) -> list[Conversation]:
    """In the order asked for, but the empty ones last."""
    found = conversations(listing.scan.sessions)
    if order := _ORDERS.get(listing.sort or ""):
        found.sort(key=order)
    return sorted(found, key=lambda conversation: conversation.is_empty)


def commands_for(listing: Listing) -> Commands:
    return Commands((session["id"] for session in listing.scan.sessions), listing.store_arguments)


def scan_view(listing: Listing) -> list[Block]:
    scan, currency, limit = listing.scan, listing.currency, listing.limit
    unreadable = phrases.section(say("Unreadable logs"), phrases.unreadable_items(scan.unreadable))
    if not scan.sessions:
        return unreadable
    found, sums, commands = ranked(listing), totals(scan.sessions, currency), commands_for(listing)
    if listing.group_by:
        table = group_table(listing.group_by, listing.groups[:limit], scan.sessions)
    else:
        table = conversation_table(found[:limit], scan.sessions, commands.short_ids, listing.sort or "time", currency)
    urgent = refusals.misplaced_lines(scan.sessions, commands)
    blocks: list[Block] = [Paragraph(urgent)] if urgent else []
    results = [block for section in benchmark_sections(listing, commands, limit) for block in section]
    blocks += [*results, Heading(say("Health"))] if results else []
    blocks += [Paragraph([_verdict(found, scan)]), table]
    if (more := len(listing.groups or found) - len(table.rows)) > 0:
        blocks.append(Paragraph([Span(say("{more:,} more not shown; --limit 0 shows all.", more=more), "dim")]))
    if refused := refusals.scan_lines(scan.sessions, commands):
        blocks.append(Paragraph(refused))
    total = Paragraph([_total(sums, scan), *spending.caveats(scan.sessions)])
    return [
        *blocks,
        *subagent_section(found),
        *longest_section(found, commands),
        *phrases.section(say("Where the money went"), [total, *spending.tables(sums, _COSTLIEST)]),
        *unreadable,
        *next_step(found, commands),
    ]


def benchmark_sections(listing: Listing, commands: Commands, limit: int | None) -> list[list[Block]]:
    if listing.benchmark is None:
        return []
    from dsh_health.views import benchmark_view

    return benchmark_view.benchmark_sections(listing.benchmark, listing.currency, commands, limit)


def standings(found: Sequence[Conversation]) -> dict[Standing, int]:
    counts = Counter(conversation.standing for conversation in found)
    return {standing: counts[standing] for standing in phrases.STANDING_STYLES}


def _verdict(found: Sequence[Conversation], scan: Scan) -> Text:
    count, comma = len(scan.sessions), say_as("between clauses", ", ")
    whole = say("{count:session(s)}: ", count=count)
    if len(found) < count:
        whole = say("{conversations:conversation(s)} ({count:session(s)}): ", conversations=len(found), count=count)
    parts: list[Cell] = [Span(whole, "bold")]
    for standing, number in standings(found).items():
        if number:
            text = say("{number:,} {band}", number=number, band=phrases.band_name(standing))
            parts += [Span(text, phrases.STANDING_STYLES[standing]), comma]
    if scan.unreadable:
        parts += [Span(say("and {unreadable:unreadable log(s)}", unreadable=len(scan.unreadable)), "red"), comma]
    return parts[:-1]


def subagent_section(found: Sequence[Conversation]) -> list[Block]:
    started = [s for conversation in found if conversation.subagents for s in conversation.members if s["subagent"]]
    return subagents.alarm_section(started)


def longest_section(found: Sequence[Conversation], commands: Commands) -> list[Block]:
    """Where to look when alarms say little. It has no bearing on a score."""
    begun = [conversation for conversation in found if not conversation.is_empty]
    if not begun or sum(conversation.has_alarm for conversation in begun) > _FEW_ALARMS * len(begun):
        return []
    begun.sort(key=lambda conversation: conversation.written_tokens, reverse=True)
    usual = begun[len(begun) // 2].written_tokens
    rows = [
        [commands.short_ids[c.session["id"]], phrases.title(c.session) or "", compact(c.written_tokens)]
        for c in begun[:_LONGEST]
        if c.written_tokens > usual
    ]
    if not rows:
        return []
    columns = [Column(say("Session")), Column(say("Title"), shrink_to=12), Column(say("Output tokens"), right=True)]
    why = say("Few have an alarm. A run can fail without one, most often a run that writes a lot. This is not scored.")
    table, first = phrases.without_blank_columns(columns, rows), commands.report(begun[0].session)
    return phrases.section(say("Wrote the most"), [Paragraph([Span(why, "dim")]), table, Paragraph([first])])


def _total(sums: Totals, scan: Scan) -> Text:
    tokens = sums["tokens"]
    if not total_tokens(tokens):
        return say("No tokens were recorded.")
    count, cost = spending.of_group(sums, lacks_logs=bool(scan.unreadable))
    cached = percent(tokens["cache_read"], phrases.prompt_tokens(tokens))
    rest = say(" for {count} tokens; {cached} of input came from the cache.", count=count, cached=cached)
    return [say("Total "), Span(cost, "bold"), rest]


def next_step(found: Sequence[Conversation], commands: Commands) -> list[Block]:
    alarmed = [conversation for conversation in found if conversation.has_alarm]
    if not alarmed:
        return []
    worst = min(alarmed, key=lambda conversation: conversation.scores)
    return [Paragraph([say("Next, see what went wrong in the worst session:"), commands.report(worst.session)])]
