"""Compares sessions that already exist, at no cost."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.settings import Settings
from dsh_health.compare.comparison import Sample, compare, some
from dsh_health.compare.matching import pair
from dsh_health.compare.result import Comparison, Fingerprint
from dsh_health.compare.runs import Family, Run, Selection, has_begun
from dsh_health.compare.setups import Group, group_by_setup
from dsh_health.summary import Scan


def begun_between(runs: Sequence[Family], first: datetime | None, last: datetime | None) -> list[Family]:
    """By their start, so that a long session falls in one period only."""
    dated = ((run, datetime.fromisoformat(stamp)) for run in runs if (stamp := run[0]["created_at"]))
    return [run for run, began in dated if (first or began) <= began <= (last or began)]


def with_setup(groups: Sequence[Group], prefix: str) -> Selection:
    matches = [group for group in groups if group.id.startswith(prefix.lower())]
    if len(matches) > 1:
        names = some([group.id for group in matches])
        raise HealthError(say("{prefix} could be any of the setups {names}", prefix=prefix, names=names))
    if not matches:
        raise HealthError(
            say(
                "{prefix} is neither a path nor a setup of these sessions; `dsh-health setups` lists them",
                prefix=prefix,
            )
        )
    return Selection(matches[0].id, matches[0].runs, matches[0].setup)


def compare_history(
    before: Selection,
    after: Selection,
    settings: Settings,
    outcomes: Path | None,
    scanned: Scan,
    *,
    cache: bool,
) -> Comparison:
    """`scanned` is all that was read, before any filter."""
    sides = (before, after)
    if outcomes:
        runs, notes = pair(outcomes, sides, scanned)
    else:
        runs, notes = [[Run(family) for family in side.runs if has_begun(family)] for side in sides], []
        if blank := sum(len(side.runs) for side in sides) - sum(map(len, runs)):
            notes.append(say("Left out, {blank:blank session(s)}.", blank=blank))
    old, new = (
        {(run.sessions[0]["id"], run.sessions[0]["created_ms"]) for run in side if run.sessions} for side in runs
    )
    if both := len(old & new):
        notes.append(say("On both sides, which hides differences: {both:session(s)}.", both=both))
    if unreadable := scanned.unreadable:
        paths = some([log["path"] for log in unreadable])
        notes.append(say("Not read, {logs:unreadable log(s)}: {paths}", logs=len(unreadable), paths=paths))
    samples = []
    for side, kept in zip(sides, runs, strict=True):
        logged = [run.sessions for run in kept if run.sessions]
        setup = side.setup or _usual_setup(side.label, group_by_setup(logged, settings, cache=cache)[0], notes)
        samples.append(Sample(side.label, kept, setup))
    return compare(samples[0], samples[1], "paired" if outcomes else "observational", settings, notes=notes)


def _usual_setup(label: str, groups: Sequence[Group], notes: list[str]) -> Fingerprint | None:
    usual = max(groups, key=lambda group: len(group.runs), default=None)
    if usual and len(groups) > 1:
        count, share = len(groups), f"{len(usual.runs):,}/{sum(len(group.runs) for group in groups):,}"
        notes.append(
            say(
                "{label} mixes {count:,} setups. The changes shown are for its commonest, {id} ({share}).",
                label=label,
                count=count,
                id=usual.id,
                share=share,
            )
        )
    return usual.setup if usual else None
