from datetime import datetime

import click

from dsh_health.base.language import say
from dsh_health.cli.health.filters import Filters, filter_options
from dsh_health.cli.health.options import Shared, shared_options
from dsh_health.cli.health.scanning import note_unreadable, nothing_found
from dsh_health.cli.plumbing import examples, note


@shared_options("text", "json", "md")
@click.command(
    help=say(
        "Search what was said and done in every session, and print session:seq:kind:line.\n\n"
        "PATTERN is a regular expression in RE2's syntax. The exit code is 1 when nothing matches."
    ),
    epilog=examples(
        "dsh-health grep -F 'src/cart.py' --in calls -l", "dsh-health grep -i 'permission denied' --since 7d"
    ),
)
@click.argument("pattern")
@click.option("-F", "--fixed-strings", "fixed", is_flag=True, help=say("Take PATTERN as plain text."))
@click.option("-i", "--ignore-case", is_flag=True, help=say("Match upper and lower case alike."))
@click.option("-l", "--list", "ids_only", is_flag=True, help=say("Print only the sessions that match."))
@click.option(
    "--in",
    "places",
    multiple=True,
    metavar="PLACES",
    help=say("Search only some of: prompts,replies,calls,results,other."),
)
@filter_options
def command(
    shared: Shared,
    pattern: str,
    fixed: bool,
    ignore_case: bool,
    ids_only: bool,
    places: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    project: str | None,
) -> int:
    from dsh_health.queries.grep import Query, kinds_in, search
    from dsh_health.queries.grep_pattern import Pattern
    from dsh_health.views.grep_view import grep_view

    filters = Filters(since, until, project)
    filters.check()
    try:
        kinds = kinds_in(places)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--in") from None
    query = Query(Pattern(pattern, fixed=fixed, ignore_case=ignore_case), kinds, ids_only, filters.apply)
    found = shared.discover()
    result = search(found, query, shared.settings())
    shared.output.write(
        document=lambda: grep_view(result["matches"], query.pattern, ids_only=ids_only), data=lambda: result
    )
    for text in result["notes"]:
        note(text)
    note_unreadable(result["unreadable"])
    if not result["searched"] and not result["unreadable"]:
        note(say("No sessions match the filters.") if found.logs else nothing_found(found.searched))
    return 0 if result["matches"] else 1
