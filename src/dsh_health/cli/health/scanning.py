"""What the commands that read many sessions have in common."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dsh_health.base.language import say, word
from dsh_health.cli.health.filters import Filters
from dsh_health.cli.health.options import Shared
from dsh_health.cli.plumbing import note
from dsh_health.cli.progress import progress_bar

if TYPE_CHECKING:
    from dsh_health.base.settings import Settings
    from dsh_health.stores import Discovery
    from dsh_health.summary import Scan, Summary, Unreadable


def filtered_scan(
    shared: Shared,
    found: Discovery,
    settings: Settings,
    filters: Filters,
    *,
    max_scan: int | None = None,
    scheduler: str | None = None,
    runs_are_over: bool = False,
) -> Scan:
    """Scan with progress, and say on stderr what was left out, or why nothing is left."""
    from dsh_health.scanning.scan import scan

    filters.check()
    run_batches = None
    if scheduler is not None:
        from dsh_health.scanning.cluster import on_cluster

        run_batches = on_cluster(scheduler)
    cache = not shared.no_cache
    with progress_bar() as progress:
        result = scan(
            found,
            settings,
            cache=cache,
            max_scan=max_scan,
            progress=progress,
            run_batches=run_batches,
            runs_are_over=runs_are_over,
        )
    for text in result.notes:
        note(text)
    kept = filters.apply(result.sessions)
    if len(kept) < len(result.sessions):
        _note_misplaced(result.sessions, kept)
    if not result.sessions and not result.unreadable:
        note(nothing_found(found.searched))
    elif result.sessions and not kept:
        note(_nothing_matches(len(result.sessions)))
    return result._replace(sessions=kept)


def _note_misplaced(sessions: Sequence[Summary], kept: Sequence[Summary]) -> None:
    """Such a log also hides from DSH the sessions that a filter kept."""
    from dsh_health.stores.layout import misplaced

    cause = word(misplaced())
    everywhere, shown = ({s["path"] for s in some if s["dsh_refuses"] == cause} for some in (sessions, kept))
    for path in sorted(everywhere - shown):
        note(f"{path}: {cause}")


def note_unreadable(unreadable: Sequence[Unreadable]) -> None:
    for log in unreadable:
        note(say("Unreadable: {path}: {error}", path=log["path"], error=log["error"]))


def nothing_found(searched: Sequence[str]) -> str:
    places = "".join(f"\n  {place}" for place in searched)
    return say(
        "No sessions found. Looked in:{places}\nIf DSH keeps them elsewhere, name the folder with --root "
        "PATH or $DSH_HOME,\nor a database with --sqlite PATH.",
        places=places,
    )


def _nothing_matches(scanned: int) -> str:
    return say(
        "No sessions match the filters, out of {scanned:session(s)}.\n"
        "`dsh-health scan --group-by project`, or `--group-by day`, shows what there is.",
        scanned=scanned,
    )
