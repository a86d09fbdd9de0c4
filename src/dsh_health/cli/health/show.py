import re
from typing import Any

import click

from dsh_health.base.language import say
from dsh_health.cli.health.options import Shared, about_session, shared_options
from dsh_health.cli.plumbing import examples


class _Seqs(click.ParamType[tuple[int, int]]):
    name = "seqs"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> tuple[int, int]:
        found = re.fullmatch(r"(\d{1,16})(?:(?:\.\.|-)(\d{1,16}))?", value.strip())  # reports write 120-140
        if not found or int(found[2] or found[1]) < int(found[1]):
            self.fail(say("{value!r} is not a seq or a rising range, as in 120 or 120..140.", value=value), param, ctx)
        return int(found[1]), int(found[2] or found[1])


@shared_options("text", "md", "json", "html")
@click.command(
    help=about_session(say("Read a session: prompts, replies, calls and results, with its findings in place.")),
    epilog=examples(
        "dsh-health show latest",
        "dsh-health show latest --seq 640 --context 3 --full",
        "dsh-health show latest --turn 2 --output turn.html",
    ),
)
@click.argument("session")
@click.option("--seq", type=_Seqs(), metavar="N|A..B", help=say("Only this event, or these."))
@click.option("--turn", type=click.IntRange(0), metavar="N", help=say("Only this turn."))
@click.option(
    "--context", type=click.IntRange(0), default=0, metavar="N", help=say("Also N events before and after those.")
)
@click.option("--full", is_flag=True, help=say("Do not fold long texts."))
def command(
    shared: Shared, session: str, seq: tuple[int, int] | None, turn: int | None, context: int, full: bool
) -> None:
    from dsh_health.queries.transcript import stretch_of, transcript
    from dsh_health.views.transcript_view import transcript_page, transcript_view

    if seq and turn is not None:
        raise click.UsageError(say("Give --seq or --turn, not both."))
    settings, log = shared.settings(), shared.locate(session).log
    result = transcript(log, settings, stretch_of(seq, turn), context=context, full=full, cache=not shared.no_cache)
    shared.output._replace(paged=True).write(
        document=lambda: transcript_view(result, settings.currency),
        data=lambda: result,
        page=lambda: transcript_page(result, settings.currency, full=full),
    )
