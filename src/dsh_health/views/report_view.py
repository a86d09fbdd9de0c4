"""One session for reading: the verdict, what went wrong and where, what to do, and then the figures."""

import re

from dsh_health.base.language import say
from dsh_health.base.numbers import compact, duration, money, percent
from dsh_health.formats.document import Block, Cell, Column, Heading, Item, Paragraph, Span, Table, Text
from dsh_health.queries.conversations import Conversation, alarms, conversation_of
from dsh_health.queries.totals import causes, tree_total
from dsh_health.summary import Finding, Report, Summary, is_alarm, total_tokens
from dsh_health.views import phrases, refusals, subagents
from dsh_health.views.cost_phrases import causes_table, cost_notes, cost_text, is_estimated, marked
from dsh_health.views.next_steps import Commands

_EVIDENCE_SHOWN = 5
_COSTLIEST = 5
_MOST_ROWS = 100


def report_view(report: Report, currency: str, commands: Commands | None = None) -> list[Block]:
    conversation = conversation_of(report)
    standing, estimated = conversation.standing, is_estimated(report)
    score = "" if conversation.is_empty else f"{report['score']}/100 "
    verdict = Span(score + phrases.band_name(standing), phrases.STANDING_STYLES[standing])
    blocks: list[Block] = [
        Heading([verdict, "  ", phrases.title(report) or report["id"]], level=1),
        Paragraph(
            [headline(conversation), *(Span(line, "dim") for line in identity(report)), *caveats(report, commands)]
        ),
        *_alarms(report, currency),
        *subagents.alarm_section(conversation.subagents, commands),
        *phrases.section(
            say("Worth knowing"),
            [
                finding_item(f, currency, estimated=estimated, with_advice=True)
                for f in report["findings"]
                if not is_alarm(f)
            ],
        ),
        *phrases.damage_section(report["damage"]),
        *(block for section in figures(report, currency) for block in section),
        Paragraph([Span(phrases.location(report["path"], report["member"]), "code")]),
    ]
    if commands and (show := commands.show_worst(conversation)):
        blocks.append(Paragraph([say("Next, read what happened there:"), *show]))
    return blocks


def headline(conversation: Conversation) -> str:
    session = conversation.session
    own, below = len(alarms(session)), sum(len(alarms(subagent)) for subagent in conversation.subagents)
    turns, steps, calls = session["turns"], session["steps"], session["tool_calls"]
    found = say("{alarms:alarm(s)}", alarms=own) if own else say("No alarms of its own") if below else say("No alarms")
    text = say(
        "{found} in {turns:turn(s)}, {steps:step(s)} and {calls:tool call(s)}.",
        found=found,
        turns=turns,
        steps=steps,
        calls=calls,
    )
    return text + say(" Its subagents have {count:alarm(s)}.", count=below) if below else text


def identity(report: Summary) -> list[str]:
    parent = report["parent"]
    origin = say("subagent of {parent}", parent=parent)
    if not report["subagent"]:
        origin = say("fork of {parent}", parent=parent)
    active = duration(report["active_ms"])
    return [
        phrases.dotted(report["id"], _routes(report), report["format"], origin if parent else None),
        phrases.dotted(
            phrases.local_time(report["created_at"]), say("active for {active}", active=active), report["cwd"]
        ),
    ]


def _routes(report: Summary) -> str:
    models = phrases.listed(report["models"])
    if not models or not report["providers"]:
        return models
    return say("{models} via {providers}", models=models, providers=phrases.listed(report["providers"]))


def caveats(report: Report, commands: Commands | None) -> list[Text]:
    lines = list(report["notes"])
    if report["partial"]:
        lines.append(say("Totals are partial (+): the log is damaged."))
    lines += cost_notes([report, *report["subagents"]])
    if open_turn := report["open_turn"]:
        waiting = phrases.waiting_for(open_turn)
        lines.append(say("The last turn is still open, {waiting}.", waiting=waiting))
    return [*refusals.report_lines(report, commands or Commands()), *(Span(line, "yellow") for line in lines)]


def _alarms(report: Report, currency: str) -> list[Block]:
    found = alarms(report)
    return [
        *phrases.section(
            say("What went wrong"), [finding_item(f, currency, estimated=is_estimated(report)) for f in found]
        ),
        *phrases.section(say("What to do"), _advice(found)),
    ]


def _advice(found: list[Finding]) -> list[Item]:
    """Each piece once, under the kinds that it answers."""
    kinds: dict[str, dict[str, None]] = {}
    for alarm in found:
        kinds.setdefault(alarm["advice"], {})[alarm["kind"]] = None
    colon = say(": ")
    return [Item("→", [[Span(phrases.listed([*names]), "bold"), colon, text]]) for text, names in kinds.items()]


def finding_item(finding: Finding, currency: str, *, estimated: bool = False, with_advice: bool = False) -> Item:
    seqs = [str(seq) for seq in finding["evidence"]]
    if len(seqs) > _EVIDENCE_SHOWN:
        seqs[_EVIDENCE_SHOWN - 2 : -1] = ["…"]
    lines: list[Text] = [[Span(finding["kind"], "bold"), say(": "), finding["message"]]]
    if where := phrases.dotted(
        whereabouts(finding, currency, estimated=estimated), f"seq {' '.join(seqs)}" if seqs else None
    ):
        lines.append(Span(where, "dim"))
    if with_advice:
        lines.append(f"→ {finding['advice']}")
    return Item(phrases.severity_label(finding), lines)


def whereabouts(finding: Finding, currency: str, *, estimated: bool = False) -> str:
    tokens, cost = finding["wasted_tokens"], finding["wasted_cost"]
    price = say("cost unknown") if cost is None else "~" * estimated + money(cost, currency)
    wasted = say("wasted {tokens} tokens, {price}", tokens=compact(tokens), price=price) if tokens else None
    place = phrases.place(finding["turn"], finding["step"])
    already_said = re.search(rf"{place}(?!\d)", finding["message"])
    return phrases.dotted(None if already_said else place, wasted)


def figures(report: Report, currency: str) -> list[list[Block]]:
    """The sections under the findings that have something to say."""
    sections = (
        (say("Score"), _adjustments(report)),
        (say("Where the money went"), _causes(report, currency)),
        (say("Tools"), _tools(report)),
        (say("Tokens"), _tokens(report)),
        (say("Compaction"), _compaction(report)),
        (say("Plugins"), _plugins(report)),
        (say("Subagents and forks"), subagents.tree_section(report, currency)),
    )
    return [phrases.section(title, blocks) for title, blocks in sections if blocks]


def _adjustments(report: Report) -> list[Block]:
    return [
        Item(Span(f"{change['points']:+}", "green" if change["points"] > 0 else "red"), [change["reason"]])
        for change in report["adjustments"]
    ]


def _causes(report: Report, currency: str) -> list[Block]:
    return [causes_table(found, tree_total([report], currency), _COSTLIEST)] if (found := causes([report])) else []


def _tools(report: Report) -> list[Block]:
    titles = say("Calls|Errors|Non-zero exits|Timeouts|Tokens|Cost").split("|")
    rows: list[list[Cell]] = [
        [
            tool["name"],
            f"{tool['calls']:,}",
            *(
                Span(f"{n:,}", "plain" if n else "dim")
                for n in (tool["errors"], tool["nonzero_exits"], tool["timeouts"])
            ),
            compact(tool["tokens"]),
            marked(tool["cost"], of=report),
        ]
        for tool in report["tools"][:_MOST_ROWS]
    ]
    columns = [Column(say("Tool"), shrink_to=12), *(Column(title, right=True) for title in titles)]
    blocks: list[Block] = [Table(columns, rows), *phrases.left_out(len(report["tools"]) - len(rows))] if rows else []
    if nested := report["nested_calls"]:
        text = say("Includes {nested:call(s)} made by programs.", nested=nested)
        blocks.append(Paragraph([Span(text, "dim")]))
    return blocks


def _tokens(report: Report) -> list[Block]:
    tokens = report["tokens"]
    if not total_tokens(tokens):
        return []
    titles = say("Input|Cache read|Cache write|Output|Total|Cache hits|Cost").split("|")
    row: list[Cell] = [f"{count:,}" for count in tokens.values()]
    row += [
        f"{total_tokens(tokens):,}" + "+" * report["partial"],
        percent(tokens["cache_read"], phrases.prompt_tokens(tokens)),
        Span(cost_text(report), "bold"),
    ]
    return [Table([Column(title, right=True, optional=title == titles[-2]) for title in titles], [row])]


def _compaction(report: Report) -> list[Block]:
    profile = report["compaction"]
    done, failed, prunes, shadowed = profile["done"], profile["failed"], profile["prunes"], profile["shadowed_tokens"]
    text = say(
        "{done:,} done, {failed:,} failed, {prunes:prune(s)}; {shadowed:,} tokens shadowed.",
        done=done,
        failed=failed,
        prunes=prunes,
        shadowed=shadowed,
    )
    return [Paragraph([text])] if done or failed or prunes else []


def _plugins(report: Report) -> list[Block]:
    titles = say("Events"), say("Tokens"), say("Cost")
    columns = [Column(say("Plugin"), shrink_to=20), *(Column(title, right=True) for title in titles)]
    rows = [
        [p["name"], f"{p['events']:,}", compact(p["tokens"]), marked(p["cost"], of=report)]
        for p in report["plugins"][:_MOST_ROWS]
    ]
    return [Table(columns, rows), *phrases.left_out(len(report["plugins"]) - len(rows))] if rows else []
