"""A scan for reading: the verdict, the sessions, where the money went, and what to open next."""

from collections.abc import Sequence
from datetime import datetime

from dsh_health.analysis.totals import Group, Grouping, Totals
from dsh_health.clock import now_ms
from dsh_health.language import counted, say
from dsh_health.render import phrases
from dsh_health.render.document import Block, Cell, Column, Heading, Item, Paragraph, Span, Table, Text
from dsh_health.render.numbers import age, compact, money, percent
from dsh_health.summary import Scan, Summary, Unreadable, total_tokens

_COSTLIEST = 5


def scan_view(
    scan: Scan,
    totals: Totals,
    group_by: Grouping | None,
    groups: Sequence[Group],
    limit: int | None,
    currency: str,
    store_arguments: Sequence[str],
) -> list[Block]:
    if not scan.sessions:
        return unreadable_section(scan.unreadable)
    ids = phrases.short_ids(session["id"] for session in scan.sessions)
    table = group_table(group_by, groups[:limit], scan.sessions) if group_by else _sessions(scan.sessions[:limit], ids)
    blocks: list[Block] = [Paragraph([_verdict(totals, len(scan.unreadable))]), table]
    if (more := len(groups or scan.sessions) - len(table.rows)) > 0:
        text = say(f"{more:,} more not shown; --limit 0 shows all.", f"另有 {more:,} 行未显示；--limit 0 显示全部。")
        blocks.append(Paragraph([Span(text, "dim")]))
    blocks += [Heading(say("Where the money went", "费用去向")), Paragraph([_total(totals), *caveats(totals)])]
    blocks += [table for table in (fault_table(totals, currency), tool_table(totals, currency)) if table.rows]
    return blocks + unreadable_section(scan.unreadable) + _next_step(scan.sessions, ids, store_arguments)


def _verdict(totals: Totals, unreadable: int) -> Text:
    count, comma = totals["sessions"], say(", ", "，")
    parts: list[Cell] = [Span(say(f"{counted(count, 'session')}: ", f"{count:,} 个会话："), "bold")]
    for colour in ("red", "yellow", "green"):
        if number := totals["bands"][colour]:
            parts += [Span(f"{number:,} {say('', '个')}{phrases.band_name(colour)}", colour), comma]
    if unreadable:
        lost = say(f"and {counted(unreadable, 'unreadable log')}", f"另有 {unreadable:,} 个日志无法读取")
        parts += [Span(lost, "red"), comma]
    return parts[:-1]


def _sessions(sessions: Sequence[Summary], ids: dict[str, str]) -> Table:
    now = now_ms()
    columns = [
        Column(say("Score", "得分"), right=True),
        Column(say("Session", "会话"), shrink_to=36),
        Column(say("Title", "标题"), shrink_to=18, optional=True),
        Column(say("Alarms", "告警"), shrink_to=12),
        Column(say("Age", "距今"), right=True, optional=True),
        Column(say("Tokens", "Token"), right=True, optional=True),
        Column(say("Cost", "费用"), right=True),
    ]
    rows: list[list[Cell]] = [
        [
            phrases.score_cell(session["score"]),
            ids[session["id"]],
            "↳ " * session["subagent"] + (session["title"] or ""),
            phrases.alarms_cell(session),
            Span(age(now - datetime.fromisoformat(last).timestamp() * 1000) if last else "-", "dim"),
            phrases.tokens_cell(session["tokens"], session["partial"]),
            phrases.session_cost(session),
        ]
        for session, last in ((session, session["updated_at"]) for session in sessions)
    ]
    return Table(columns, rows)


def group_table(by: Grouping, groups: Sequence[Group], sessions: Sequence[Summary]) -> Table:
    titles = {
        "project": say("Project", "项目"),
        "model": say("Model", "模型"),
        "day": say("Day (UTC)", "日期（UTC）"),
        "tree": say("Root session", "根会话"),
    }
    ids = phrases.short_ids(session["id"] for session in sessions) if by == "tree" else {}
    columns = [
        Column(titles[by], shrink_to=24, keep_end=by == "project"),
        Column(say("Sessions", "会话数"), right=True),
        Column(say("Alarmed", "有告警"), right=True),
        Column(say("Lowest", "最低分"), right=True),
        Column(say("Tokens", "Token"), right=True),
        Column(say("Cost", "费用"), right=True),
    ]
    rows: list[list[Cell]] = [
        [
            ids.get(group["key"], group["key"]) if group["key"] else Span(say("(none)", "（无）"), "dim"),
            f"{group['sessions']:,}",
            f"{group['alarmed_sessions']:,}",
            phrases.score_cell(group["lowest_score"]),
            phrases.tokens_cell(group["tokens"], group["partial_sessions"] > 0),
            group_cost(group),
        ]
        for group in groups
    ]
    return Table(columns, rows)


def group_cost(group: Group | Totals) -> str:
    too_low = group["unpriced_sessions"] + group["partial_sessions"] > 0
    return phrases.cost_cell(group["cost"], group["tokens"], too_low)


def _total(totals: Totals) -> Text:
    tokens = totals["tokens"]
    count, cached = compact(total_tokens(tokens)), percent(tokens["cache_read"], phrases.prompt_tokens(tokens))
    if not total_tokens(tokens):
        return say("No tokens were recorded.", "没有记录到 token 用量。")
    rest = say(
        f" for {count} tokens; {cached} of input came from the cache.",
        f"，共 {count} token；输入的 {cached} 命中缓存。",
    )
    return [say("Total ", "合计 "), Span(group_cost(totals), "bold"), rest]


def caveats(totals: Totals) -> list[Text]:
    """Why a figure has a `+`."""
    lines: list[Text] = []
    if count := totals["unpriced_sessions"]:
        models = phrases.listed(totals["unpriced_models"])
        english = f"No price for {counted(count, 'session')} ({models}): add yours to dsh-health.toml."
        lines.append(
            Span(say(english, f"{count:,} 个会话没有价格（{models}）：可在 dsh-health.toml 中添加。"), "yellow")
        )
    if count := totals["partial_sessions"]:
        english = f"Partial totals (+) for {counted(count, 'session')} with a damaged log."
        lines.append(Span(say(english, f"{count:,} 个会话的日志有损坏，其合计不完整（+）。"), "yellow"))
    return lines


def fault_table(totals: Totals, currency: str, most: int = _COSTLIEST) -> Table:
    titles = say("Sessions", "会话数"), say("Wasted tokens", "浪费的 token"), say("Cost", "费用")
    return Table(
        [Column(say("Costliest faults", "代价最高的故障")), *(Column(title, right=True) for title in titles)],
        [
            [f["kind"], f"{f['sessions']:,}", compact(f["wasted_tokens"]), money(f["wasted_cost"], currency)]
            for f in totals["faults"][:most]
        ],
    )


def tool_table(totals: Totals, currency: str, most: int = _COSTLIEST) -> Table:
    titles = say("Calls", "调用"), say("Errors", "错误"), say("Tokens", "Token"), say("Cost", "费用")
    return Table(
        [
            Column(say("Costliest tools", "代价最高的工具"), shrink_to=16),
            *(Column(title, right=True) for title in titles),
        ],
        [
            [t["name"], f"{t['calls']:,}", f"{t['errors']:,}", compact(t["tokens"]), money(t["cost"], currency)]
            for t in totals["tools"][:most]
        ],
    )


def unreadable_section(unreadable: Sequence[Unreadable]) -> list[Block]:
    items = [Item(Span("✗", "red"), [Span(log["path"], "code"), log["error"]]) for log in unreadable]
    return [Heading(say("Unreadable logs", "无法读取的日志")), *items] if items else []


def _next_step(sessions: Sequence[Summary], ids: dict[str, str], store_arguments: Sequence[str]) -> list[Block]:
    worst = min(sessions, key=lambda session: session["score"])
    if not phrases.alarm_kinds(worst):
        return []
    id = worst["id"]
    by_id = id != "latest" and not id.startswith("-") and sum(session["id"] == id for session in sessions) == 1
    words = [ids[id], *store_arguments] if by_id else [worst["path"]]
    lead = say("Next, see what went wrong in the worst session:", "下一步，查看最差的会话出了什么问题：")
    return [Paragraph([lead, phrases.shell_command("dsh-health", "report", *words)])]
