from collections.abc import Mapping

import click

from dsh_health.base.language import say
from dsh_health.cli.comparing import FORMATS, show_comparison
from dsh_health.cli.plumbing import examples, note
from dsh_health.cli.verdict.options import format_option, respond
from dsh_health.compare.result import Comparison, Guards, has_empty_side, is_regression
from dsh_health.verdict import Verdict
from dsh_health.verdict.snapshots import insufficient


@click.command(
    "diff",
    help=say(
        "Compare the trials and guards under A and B (default: before and after). Exits 1 if anything is "
        "clearly worse, and 2 if a side has no trial that could run.\n\nWith A alone, check the rules and "
        "keep the result under that label."
    ),
    epilog=examples("verdict diff", "verdict diff before after --format md", "verdict diff before"),
)
@click.argument("first", metavar="[A]", required=False)
@click.argument("second", metavar="[B]", required=False)
@format_option(*FORMATS[2:])
def command(first: str | None, second: str | None, format: str) -> int:
    if first is not None and second is None:
        _snap(first, format)
        return 0
    from dsh_health.verdict.trials.difference import before_after

    labels = ("before", "after") if first is None or second is None else (first, second)
    comparison = before_after(Verdict().root, *labels)
    guards, is_blank = _guard_fields(comparison), _is_blank(comparison)
    if format == "json" or (is_blank and format == "text"):
        respond(format, {**comparison, **guards}, [f"insufficient: {guards.get('reason')}"])
    else:
        show_comparison(comparison, format)
    if has_empty_side(comparison):
        note(say("Nothing was compared: a side has no trials to use."))
    # A project with nothing to compare yet passes, but labels that were typed and name nothing are a mistake.
    if has_empty_side(comparison) or (is_blank and first is not None):
        return 2
    return int(is_regression(comparison))


def _snap(label: str, format: str) -> None:
    if format not in ("text", "json"):
        raise click.UsageError(say("--format {format} is for a comparison: give two labels, or none.", format=format))
    snapshot = Verdict().snap(label, explicit=True)
    counts = f"passed={len(snapshot['passed'])} violated={len(snapshot['violated'])} broken={len(snapshot['broken'])}"
    respond(format, snapshot, [say("saved snapshot {label}: {counts}", label=label, counts=counts)])


def _guard_fields(comparison: Comparison) -> Mapping[str, object]:
    """What scripts written for the npm tool look for at the top of the JSON."""
    if has_empty_side(comparison) or _is_blank(comparison):
        return insufficient(" ".join(comparison["notes"]))
    guards = comparison["guards"] or Guards(improved=[], regressed=[], guardChanges=[], texts={})
    return {**guards, "sufficient": True}


def _is_blank(comparison: Comparison) -> bool:
    return comparison["design"] == "guards" and not comparison["guards"]
