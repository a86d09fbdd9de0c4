"""The list of setups, for a terminal or as Markdown."""

from collections.abc import Sequence

from dsh_health.base.language import say
from dsh_health.base.numbers import compact, percent
from dsh_health.compare.changes import describe
from dsh_health.compare.setups import SetupProfile
from dsh_health.formats.document import Block, Cell, Column, Heading, Item, Paragraph, Span, Table
from dsh_health.views.cost_phrases import amount_text
from dsh_health.views.phrases import dotted, listed, local_time, score_cell, shell_command


def setups_view(setups: Sequence[SetupProfile], limit: int | None, currency: str, stores: Sequence[str]) -> list[Block]:
    shown = setups[:limit]
    columns = [
        Column(say("Setup")),
        Column(say("Sessions"), right=True),
        Column(say("First"), optional=True),
        Column(say("Last")),
        Column(say("Score"), right=True),
        Column(say("Loops"), right=True),
        Column(say("Tokens"), right=True),
        Column(say("Cost"), right=True),
    ]
    remarks = [say("Score is the mean; tokens and cost are medians, at today's off-peak prices.")]
    if more := len(setups) - len(shown):
        remarks.append(say("{more:more setup(s)}: use --limit 0.", more=more))
    blocks: list[Block] = [
        Table(columns, [_row(setup, currency) for setup in shown]),
        Paragraph([Span(remark, "dim") for remark in remarks]),
        Heading(say("What they are")),
        *(Item(Span(setup["id"], "code"), _lines(setup)) for setup in shown),
    ]
    if pair := next(((setup["previous"], setup["id"]) for setup in shown if setup["previous"]), None):
        command = shell_command("dsh-health", "compare", *pair, *stores)
        blocks.append(Paragraph([[say("Test the latest change: "), command]]))
    return blocks


def _row(setup: SetupProfile, currency: str) -> list[Cell]:
    return [
        Span(setup["id"], "code"),
        f"{len(setup['sessions']):,}",
        local_time(setup["first_at"])[:10],
        local_time(setup["last_at"])[:10],
        score_cell(round(setup["mean_score"])),
        percent(setup["looped"], len(setup["sessions"])),
        compact(setup["median_tokens"]),
        amount_text(setup["median_cost"], currency, estimated=setup["cost_estimated"]),
    ]


def _lines(profile: SetupProfile) -> list[str]:
    setup = profile["setup"]
    skills, tools = len(setup["skills"]), len(setup["tools"])
    instructions = [f"{path} ({digest[:7]})" for path, digest in setup["instructions"].items()]
    lines = [
        dotted(
            " ".join(setup["agent"].values()),
            listed(instructions, 3) or say("no instructions"),
            say("{skills:skill(s)}", skills=skills),
            say("{tools:tool(s)}", tools=tools),
        )
    ]
    if previous := profile["previous"]:
        changes = listed([describe(change) for change in profile["changes"]])
        lines.append(say("since {previous}: {changes}", previous=previous, changes=changes))
    return lines
