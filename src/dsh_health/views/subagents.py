"""How subagents appear beside the conversation that started them."""

from collections.abc import Sequence

from dsh_health.base.language import say
from dsh_health.formats.document import Block, Cell, Column, Item, Paragraph, Span, Table, Text
from dsh_health.queries.conversations import AlikeSubagents, Conversation, alarms, alike_subagents
from dsh_health.scanning.family import Kin, children_of
from dsh_health.summary import Report, Summary
from dsh_health.views import phrases, spending
from dsh_health.views.next_steps import Commands

_MOST_LINES = 5
_MOST_ROWS = 200
_FEWEST_FOLDED = 3
_DEEPEST_INDENT = 6


def alarms_cell(conversation: Conversation) -> Span:
    """The session's own alarms, then its subagents' behind an arrow."""
    own = phrases.alarms_cell(conversation.session)
    if not (below := phrases.alarms_cell(*conversation.subagents)).text:
        return own
    return Span(f"{own.text} ↳ {below.text}".lstrip(), own.style if own.text else "yellow")


def alarm_section(subagents: Sequence[Summary], commands: Commands | None = None) -> list[Block]:
    """One item for subagents that fail alike. With `commands`, each says what to do and where to look."""
    groups = alike_subagents(subagents)
    items = []
    for group in groups[:_MOST_LINES]:
        lines = alarm_lines(group)
        if commands:
            lines += [f"→ {group.example['advice']}", commands.report(group.sessions[0])]
        items.append(Item(phrases.severity_label(group.example), lines))
    if more := sum(len(group.sessions) for group in groups[_MOST_LINES:]):
        items.append(Item("…", [Span(say("Other subagents with an alarm: {count:,}.", count=more), "dim")]))
    return phrases.section(say("Alarms in subagents"), items)


def alarm_lines(group: AlikeSubagents) -> list[Text]:
    worst, example, failed = group.sessions[0], group.example, len(group.sessions)
    name = group.label or (worst["title"] or worst["id"] if failed == 1 else say("no label"))
    if group.started > 1 and (group.label or failed > 1):
        name = say("{label} ({failed:,} of {started:,})", label=name, failed=failed, started=group.started)
    message = example["message"]
    if any(alarms(session)[0]["message"] != message for session in group.sessions):
        message = say("For example: {message}", message=message)
    return [[Span(f"↳ {name}", "bold"), " · ", Span(example["kind"], "bold"), say(": "), message]]


def tree_section(report: Report, currency: str) -> list[Block]:
    """Every descendant under its parent. Childless siblings with one label share a row."""
    if not report["subagents"] and not report["tree"]["unreadable"]:
        return []
    folded = _folded([report, *report["subagents"]])
    ids = phrases.short_ids(sessions[0]["id"] for _, sessions in folded)
    rows: list[list[Cell]] = []
    for depth, sessions in folded[:_MOST_ROWS]:
        first, arrow = sessions[0], "  " * min(depth - 1, _DEEPEST_INDENT) + "↳ " if depth else ""
        is_one = len(sessions) == 1
        rows.append(
            [
                phrases.score_cell(min(session["score"] for session in sessions)),
                arrow + (ids[first["id"]] if is_one else say("{count:session(s)}", count=len(sessions))),
                (phrases.title(first) if is_one else first["label"]) or "",
                phrases.alarms_cell(*sessions),
                *spending.of_sessions(sessions, currency),
            ]
        )
    unreadable = report["tree"]["unreadable"]
    total = spending.of_sessions([report, *report["subagents"]], currency, lacks_logs=bool(unreadable))
    rows.append([Span(text, "bold") for text in ("", say("Whole tree"), "", "", *total)])
    columns = [
        Column(say("Score"), right=True),
        Column(say("Session"), shrink_to=30),
        Column(say("Title"), shrink_to=12, optional=True),
        Column(say("Alarms")),
        Column(say("Tokens"), right=True),
        Column(say("Cost"), right=True),
    ]
    blocks: list[Block] = [Table(columns, rows)]
    if more := sum(len(sessions) for _, sessions in folded[_MOST_ROWS:]):
        text = say("The total includes {count:more session(s)}, which --format csv lists.", count=more)
        blocks.append(Paragraph([Span(text, "dim")]))
    return blocks + phrases.unreadable_items(unreadable)


def _folded(family: list[Summary]) -> list[tuple[int, list[Summary]]]:
    """The depth and the sessions of each row. `family` has parents before their children."""
    children = children_of([Kin.of(session) for session in family])
    rows = {position: (0, [session]) for position, session in enumerate(family)}
    for parent in sorted(children):
        namesakes: dict[str, list[int]] = {}
        for child in filter(parent.__lt__, children[parent]):
            rows[child] = rows[parent][0] + 1, [family[child]]
            if (label := family[child]["label"]) and child not in children:
                namesakes.setdefault(label, []).append(child)
        for first, *others in namesakes.values():
            if len(others) + 1 >= _FEWEST_FOLDED:
                rows[first][1].extend(rows.pop(other)[1][0] for other in others)
    return list(rows.values())
