"""Wording that several views share."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from dsh_health.base.language import say
from dsh_health.base.numbers import compact
from dsh_health.formats.document import Block, Cell, Column, Heading, Item, Paragraph, Span, Style, Table, Text, span
from dsh_health.queries.conversations import Standing
from dsh_health.summary import (
    Damage,
    Finding,
    OpenTurn,
    Summary,
    Tokens,
    Unreadable,
    band,
    is_alarm,
    total_tokens,
)

_SEVERITY_STYLES: dict[str, Style] = {"critical": "red", "warning": "yellow", "info": "dim"}
STANDING_STYLES: dict[Standing, Style] = {
    "red": "red",
    "yellow": "yellow",
    "subagent-alarm": "yellow",
    "green": "green",
    "empty": "dim",
}
_UUID_TAIL = re.compile(r"(?<=[0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
_DAMAGE_SHOWN = 20


def band_name(standing: Standing) -> str:
    return {
        "green": say("healthy"),
        "yellow": say("degraded"),
        "red": say("unhealthy"),
        "subagent-alarm": say("with an alarm in a subagent"),
        "empty": say("empty"),
    }[standing]


def title(session: Summary) -> str | None:
    return session["label"] or session["title"]


def score_cell(score: int) -> Span:
    return Span(str(score), band(score))


def severity_label(finding: Finding) -> Span:
    severity = finding["severity"]
    name = {"critical": say("critical"), "warning": say("warning"), "info": say("info")}[severity]
    return Span(name, _SEVERITY_STYLES[severity])


def alarm_kinds(*sessions: Summary) -> list[str]:
    """The most severe first."""
    found = [finding for session in sessions for finding in session["findings"] if is_alarm(finding)]
    return list(dict.fromkeys(f["kind"] for f in sorted(found, key=lambda f: f["severity"] != "critical")))


def alarms_cell(*sessions: Summary) -> Span:
    """The worst kind in full, and how many others there are."""
    worst, *others = alarm_kinds(*sessions) or [""]
    is_critical = any(f["severity"] == "critical" for session in sessions for f in session["findings"])
    return Span(f"{worst} +{len(others)}" if others else worst, "red" if is_critical else "yellow")


def tokens_cell(tokens: Tokens, too_low: bool) -> str:
    return compact(total_tokens(tokens)) + "+" * too_low


def prompt_tokens(tokens: Tokens) -> int:
    return total_tokens(tokens) - tokens["output"]


def listed(names: Sequence[str], most: int = 5) -> str:
    return say(", ").join([*names[:most], *["…"] * (len(names) > most)])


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


def place(turn: int | None, step: int | None) -> str:
    turn_text = "" if turn is None else say("turn {turn}", turn=turn)
    step_text = "" if step is None else say("step {step}", step=step)
    return say("{turn}, {step}", turn=turn_text, step=step_text) if turn_text and step_text else turn_text or step_text


def dotted(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def section(title: str, blocks: Sequence[Block]) -> list[Block]:
    """Nothing, if there is nothing under the title."""
    return [Heading(title), *blocks] if blocks else []


def left_out(more: int) -> list[Block]:
    """Goes under a list that was cut."""
    text = say("{more:,} more are left out; --format json has all.", more=more)
    return [Paragraph([Span(text, "yellow")])] if more > 0 else []


def without_blank_columns(columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> Table:
    kept = [at for at in range(len(columns)) if any(span(row[at]).text for row in rows)]
    return Table([columns[at] for at in kept], [[row[at] for at in kept] for row in rows])


def unreadable_items(unreadable: Sequence[Unreadable]) -> list[Block]:
    return [Item(Span("✗", "red"), [Span(log["path"], "code"), log["error"]]) for log in unreadable]


def damage_section(damage: Sequence[Damage], most: int | None = _DAMAGE_SHOWN) -> list[Block]:
    if not damage:
        return []
    blocks: list[Block] = [Heading(say("Damage"))]
    for loss in damage[:most]:
        offset, lost = loss["offset"], loss["lost_seqs"]
        where = dotted(
            None if offset is None else say("at byte {offset}", offset=offset),
            say("lost seq ") + seq_range(*lost) if lost else None,
        )
        lines: list[Text] = [loss["message"], Span(where, "dim")]
        blocks.append(Item(Span(loss["kind"], "yellow"), lines if where else lines[:1]))
    if most and (more := len(damage) - most) > 0:
        blocks.append(Item("…", [say("{more:,} more: `diag` lists them all.", more=more)]))
    return blocks


def waiting_for(open_turn: OpenTurn) -> str:
    tool = open_turn["tool"] or say("a tool")
    return {
        "model": say("waiting for the model"),
        "tool": say("waiting for {tool}", tool=tool),
        "person": say("waiting for a person"),
        "agent": say("waiting for another agent"),
        "retry": say("waiting to retry"),
        "compaction": say("compacting"),
    }[open_turn["waiting_for"]]
