"""The errors that keep coming back: each with its spread, its fix and a command that shows it."""

from dsh_health.base.language import say
from dsh_health.base.numbers import compact
from dsh_health.formats.document import Block, Heading, Item, Paragraph, Span, Text
from dsh_health.formats.spreadsheet import Sheet
from dsh_health.queries.errors import Errors, RecurringError
from dsh_health.queries.errors_causes import NO_KNOWN_FIX
from dsh_health.summary import Summary
from dsh_health.views import phrases
from dsh_health.views.cost_phrases import amount_text
from dsh_health.views.next_steps import Commands


def errors_view(result: Errors, sessions: list[Summary], limit: int | None, commands: Commands) -> list[Block]:
    if not sessions:
        return []
    errors = result["errors"]
    title = say(
        "{causes:cause(s)} of failed calls in {sessions:session(s)}", causes=len(errors), sessions=len(sessions)
    )
    by_place = {(session["id"], session["path"], session["member"]): session for session in sessions}
    blocks: list[Block] = [Heading(title, level=1)]
    for rank, error in enumerate(errors[:limit], 1):
        example = error["example"]
        session = by_place[example["id"], example["path"], example["member"]]
        lines: list[Text] = [[Span(error["cause"], "bold"), " · ", _extent(error)]]
        lines += [] if error["advice"] == say(NO_KNOWN_FIX) else [f"→ {error['advice']}"]
        lines.append(commands.on("show", session, "--seq", str(example["seq"]), "--context", "1"))
        blocks.append(Item(Span(f"{rank}.", "dim"), lines))
    notes = []
    if limit and len(errors) > limit:
        notes.append(say("{count:more cause(s)}: --limit 0 shows all.", count=len(errors) - limit))
    if silent := result["unexplained_calls"]:
        notes.append(say("{count:other call(s)} failed without saying why.", count=silent))
    return blocks + ([Paragraph([Span(text, "dim") for text in notes])] if notes else [])


def _extent(error: RecurringError) -> str:
    cost = error["cost"]
    return phrases.dotted(
        say("{count:session(s)}", count=error["sessions"]),
        say("{count:call(s)}", count=error["calls"]),
        amount_text(cost["amount"], cost["currency"], estimated=cost["estimated"], is_short=error["unpriced_calls"] > 0)
        if cost
        else say("{tokens} tokens", tokens=compact(error["tokens"])),
    )


def errors_sheet(errors: list[RecurringError]) -> Sheet:
    titles = ["cause", "kind", "sessions", "calls", "tokens", "cost", "currency", "advice", "id", "path", "seq"]
    rows = ({**error, **(error["cost"] or {}), **error["example"]} for error in errors)
    return Sheet(titles, [[row.get("amount" if title == "cost" else title) for title in titles] for row in rows])
