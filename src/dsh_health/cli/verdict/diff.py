from collections.abc import Mapping

import click

from dsh_health.base.language import say
from dsh_health.cli.comparing import FORMATS, write_comparison
from dsh_health.cli.output import Output, output_options
from dsh_health.cli.plumbing import examples, note
from dsh_health.cli.verdict.approving import approve_option, in_ci, seek_approval
from dsh_health.compare.result import Comparison, Guards, has_empty_side, is_regression
from dsh_health.formats.document import Verbatim
from dsh_health.verdict import Verdict
from dsh_health.verdict.snapshots import insufficient
from dsh_health.verdict.status import tally


@output_options(*FORMATS)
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
@approve_option
def command(first: str | None, second: str | None, approve: bool, output: Output) -> int:
    verdict = Verdict()
    if first is not None and second is None:
        if not seek_approval(verdict, approve=approve):
            return 2
        _snap(verdict, first, output)
        return 0
    from dsh_health.verdict.trials.difference import before_after

    labels = ("before", "after") if first is None or second is None else (first, second)
    comparison = before_after(verdict.root, *labels)
    guards, is_blank = _guard_fields(comparison), _is_blank(comparison)
    if is_blank and output.is_document:
        output.write(document=lambda: [Verbatim([say("insufficient: {reason}", reason=guards.get("reason"))])])
    else:
        write_comparison(comparison, output, guards)
    if has_empty_side(comparison):
        note(say("Nothing was compared: a side has no trials to use."))
    # A project with nothing to compare yet passes, but labels that were typed and name nothing are a mistake.
    if has_empty_side(comparison) or (is_blank and first is not None):
        return 2
    return int(is_regression(comparison))


def _snap(verdict: Verdict, label: str, output: Output) -> None:
    if output.format not in ("text", "json"):
        raise click.UsageError(
            say("--format {format} is for a comparison: give two labels, or none.", format=output.format)
        )
    snapshot = verdict.snap(label, explicit=in_ci(), shown=True)
    counts = tally(passed=len(snapshot["passed"]), violated=len(snapshot["violated"]), broken=len(snapshot["broken"]))
    line = say("saved snapshot {label}: {counts}", label=label, counts=counts)
    output.write(data=lambda: snapshot, document=lambda: [Verbatim([line])])


def _guard_fields(comparison: Comparison) -> Mapping[str, object]:
    """What scripts written for the npm tool look for at the top of the JSON."""
    if has_empty_side(comparison) or _is_blank(comparison):
        return insufficient(" ".join(comparison["notes"]))
    guards = comparison["guards"] or Guards(improved=[], regressed=[], guardChanges=[], texts={})
    return {**guards, "sufficient": True}


def _is_blank(comparison: Comparison) -> bool:
    return comparison["design"] == "guards" and not comparison["guards"]
