"""Logs that DSH will not open, and the way to `repair`."""

from collections.abc import Sequence

from dsh_health.base.language import say, word
from dsh_health.formats.document import Span, Text
from dsh_health.stores.layout import misplaced
from dsh_health.summary import Report, Summary
from dsh_health.views import phrases
from dsh_health.views.next_steps import Commands

_MOST_MISPLACED = 5


def misplaced_lines(sessions: Sequence[Summary], commands: Commands) -> list[Text]:
    """These come before all else, since one such log hides its whole store from DSH."""
    cause = word(misplaced())
    found = [session for session in sessions if session["dsh_refuses"] == cause]
    lines: list[Text] = []
    for session in found[:_MOST_MISPLACED]:
        lines += [Span(session["path"], "code"), Span(cause, "red"), commands.on("repair", session)]
    return lines


def scan_lines(sessions: Sequence[Summary], commands: Commands) -> list[Text]:
    ids = [commands.short_ids.get(session["id"], session["id"]) for session in sessions if session["dsh_refuses"]]
    text = say(
        "DSH will not open {count:session(s)}: {ids}. `dsh-health repair SESSION` says why, and mends the log.",
        count=len(ids),
        ids=phrases.listed(ids),
    )
    return [Span(text, "yellow")] if ids else []


def own_lines(session: Summary, commands: Commands) -> list[Text]:
    if not (cause := session["dsh_refuses"]):
        return []
    text = say("DSH will not open this session. {cause}", cause=cause)
    return [Span(text, "red" if cause == word(misplaced()) else "yellow"), commands.on("repair", session)]


def report_lines(report: Report, commands: Commands) -> list[Text]:
    below = report["subagents"]
    return own_lines(report, commands) + misplaced_lines(below, commands) + scan_lines(below, commands)
