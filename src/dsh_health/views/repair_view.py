"""What is wrong with a log, what a repair changes, and what it loses."""

from collections.abc import Sequence

from dsh_health.base.language import say
from dsh_health.formats.document import Block, Heading, Item, Paragraph, Span, Text
from dsh_health.repairing.repair import Repair
from dsh_health.views import phrases


def repair_view(repair: Repair, same_command: Sequence[str]) -> list[Block]:
    """`same_command` names the session again, for the next step."""
    blocks: list[Block] = [
        Heading(repair["id"], level=1),
        Paragraph([Span(phrases.location(repair["path"], repair["member"]), "code"), *_verdict(repair)]),
    ]
    if repair["problems"]:
        blocks.append(Heading(say("Problems")))
        for problem in repair["problems"]:
            times = say(" ({count:,} times)", count=problem["count"]) if problem["count"] > 1 else ""
            blocks.append(Item("•", [problem["cause"] + times, f"→ {problem['change']}"]))
        blocks.append(Heading(say("Lost")))
        blocks += [Item("•", [loss]) for loss in repair["lost"]] or [Paragraph([say("Nothing.")])]
    if ending := _ending(repair, same_command):
        blocks.append(Paragraph(ending))
    return blocks


def _verdict(repair: Repair) -> list[Span]:
    if repair["action"] == "undone":
        return []
    if cause := repair["dsh_refuses"]:
        return [Span(say("DSH will not open this log as it was found. {cause}", cause=cause), "yellow")]
    if repair["problems"]:
        return [Span(say("DSH opens this log, but takes events that can be read for a torn tail."), "yellow")]
    return [Span(say("DSH opens this log, so it needs no repair."), "green")]


def _ending(repair: Repair, same_command: Sequence[str]) -> list[Text]:
    written_to = Span(repair["written_to"] or "", "code")
    match repair["action"]:
        case "explained":
            ways = [("--out", "SESSIONS_FOLDER")] if repair["member"] else [("--apply",), ("--out", "SESSIONS_FOLDER")]
            return [
                say("Nothing was written. To repair it:"),
                *(phrases.shell_command(*same_command, *w) for w in ways),
            ]
        case "written":
            return [say("Written to:"), written_to]
        case "applied":
            undo = phrases.shell_command("dsh-health", "repair", written_to.text, "--undo")
            original = Span(repair["original"] or "", "code")
            return [say("Repaired. The original is kept as:"), original, say("To bring it back:"), undo]
        case "undone":
            return [say("The original is back:"), written_to]
    return [say("This log itself is sound, and was left alone.")] if repair["dsh_refuses"] else []
