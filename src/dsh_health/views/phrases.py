"""Wording that several views share."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from dsh_health.base.language import say
from dsh_health.base.numbers import compact, money
from dsh_health.formats.document import Block, Heading, Item, Span, Style, Text
from dsh_health.summary import Cost, Damage, Finding, OpenTurn, Summary, Tokens, band, is_alarm, total_tokens

_SEVERITY_STYLES: dict[str, Style] = {"critical": "red", "warning": "yellow", "info": "dim"}
_UUID_TAIL = re.compile(r"(?<=[0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
_DAMAGE_SHOWN = 20


def band_name(colour: str) -> str:
    names = {"green": say("healthy", "健康"), "yellow": say("degraded", "欠佳"), "red": say("unhealthy", "异常")}
    return names[colour]


def score_cell(score: int) -> Span:
    return Span(str(score), band(score))


def severity_label(finding: Finding) -> Span:
    severity = finding["severity"]
    name = say(severity, {"critical": "严重", "warning": "警告", "info": "提示"}[severity])
    return Span(name, _SEVERITY_STYLES[severity])


def alarm_kinds(session: Summary) -> list[str]:
    return list(dict.fromkeys(finding["kind"] for finding in session["findings"] if is_alarm(finding)))


def alarms_cell(session: Summary) -> Span:
    """The worst kind in full, and how many others there are."""
    worst, *others = alarm_kinds(session) or [""]
    style = _SEVERITY_STYLES[session["findings"][0]["severity"]] if worst else "plain"
    return Span(f"{worst} +{len(others)}" if others else worst, style)


def tokens_cell(tokens: Tokens, too_low: bool) -> str:
    return compact(total_tokens(tokens)) + "+" * too_low


def cost_cell(cost: Cost | None, tokens: Tokens, too_low: bool) -> str:
    """A `+` marks a figure that lacks something: events lost to damage, or a model's price."""
    if cost is None:
        return say("unknown", "未知") if total_tokens(tokens) else "-"
    return money(cost["amount"], cost["currency"]) + "+" * too_low


def session_cost(session: Summary) -> str:
    return cost_cell(session["cost"], session["tokens"], session["partial"] or bool(session["unpriced_models"]))


def prompt_tokens(tokens: Tokens) -> int:
    return total_tokens(tokens) - tokens["output"]


def listed(names: Sequence[str], most: int = 5) -> str:
    return say(", ", "、").join([*names[:most], *["…"] * (len(names) > most)])


def local_time(stamp: str | None) -> str:
    if stamp is None:
        return "-"
    moment = datetime.fromisoformat(stamp)
    with suppress(OverflowError, OSError, ValueError):  # a log's clock may be outside what this system can localise
        moment = moment.astimezone()
    return f"{moment:%Y-%m-%d %H:%M}"


def short_ids(ids: Iterable[str]) -> dict[str, str]:
    """Each id, with a UUID cut to its first group wherever that is still a unique prefix."""
    cut = {id: _UUID_TAIL.sub("", id) for id in ids}
    uses = Counter(cut.values())
    return {id: short if uses[short] == 1 else id for id, short in cut.items()}


def location(path: str, member: str | None) -> str:
    return f"{path} ({member})" if member else path


def shell_command(*words: str) -> Span:
    """A command to copy, in which nothing from a log can act as shell syntax."""
    if os.name == "nt":  # PowerShell's quoting
        quoted = [
            w if re.fullmatch(r"[\w.:/\\-]+", w) else "'" + re.sub("['‘-‛]", r"\g<0>\g<0>", w) + "'" for w in words
        ]
        return Span(" ".join(quoted), "code")
    return Span(shlex.join(words), "code")


def seq_range(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def waste(finding: Finding, currency: str) -> str:
    tokens, cost = compact(finding["wasted_tokens"]), finding["wasted_cost"]
    price = say("cost unknown", "费用未知") if cost is None else money(cost, currency)
    return say(f"wasted {tokens} tokens, {price}", f"浪费 {tokens} token，{price}")


def place(turn: int | None, step: int | None) -> str:
    turn_text = "" if turn is None else say(f"turn {turn}", f"第 {turn} 轮")
    step_text = "" if step is None else say(f"step {step}", f"第 {step} 步")
    return say(", ", "").join(filter(None, (turn_text, step_text)))


def dotted(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def damage_section(damage: Sequence[Damage], most: int | None = _DAMAGE_SHOWN) -> list[Block]:
    if not damage:
        return []
    blocks: list[Block] = [Heading(say("Damage", "日志损坏"))]
    for loss in damage[:most]:
        offset, lost = loss["offset"], loss["lost_seqs"]
        where = dotted(
            None if offset is None else say(f"at byte {offset}", f"位于第 {offset} 字节"),
            say("lost seq ", "丢失 seq ") + seq_range(*lost) if lost else None,
        )
        lines: list[Text] = [loss["message"], Span(where, "dim")]
        blocks.append(Item(Span(loss["kind"], "yellow"), lines if where else lines[:1]))
    if most and (more := len(damage) - most) > 0:
        blocks.append(
            Item("…", [say(f"{more:,} more: `diag` lists them all.", f"另有 {more:,} 处：diag 会全部列出。")])
        )
    return blocks


def waiting_for(open_turn: OpenTurn) -> str:
    tool = open_turn["tool"] or say("a tool", "工具")
    return {
        "model": say("waiting for the model", "正在等待模型"),
        "tool": say(f"waiting for {tool}", f"正在等待 {tool}"),
        "person": say("waiting for a person", "正在等待用户"),
        "agent": say("waiting for another agent", "正在等待其他代理"),
        "retry": say("waiting to retry", "正在等待重试"),
        "compaction": say("compacting", "正在压缩上下文"),
    }[open_turn["waiting_for"]]
