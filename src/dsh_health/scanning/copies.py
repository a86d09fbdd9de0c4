"""A copy of a session counts once. Two runs that were resumed from one session both count, and their start once."""

from operator import itemgetter

from dsh_health._rows import pick
from dsh_health.base.language import say
from dsh_health.base.settings import Settings
from dsh_health.summary import Summary, total_tokens


def _latest_first(sessions: list[Summary]) -> list[Summary]:
    sessions.sort(key=itemgetter("id"))
    sessions.sort(key=lambda session: session["updated_ms"] or 0, reverse=True)
    return sessions


def without_copies(summaries: list[Summary], settings: Settings) -> tuple[list[Summary], list[str]]:
    """The sessions, the most recently updated first, and a note if any had copies."""
    if len(set(pick(summaries, "id"))) == len(summaries):
        return _latest_first(summaries), []
    sessions: dict[object, Summary] = {}
    namesakes: dict[object, list[Summary]] = {}
    for summary in summaries:
        key: object = id(summary) if summary["created_ms"] is None else (summary["id"], summary["created_ms"])
        if (first := sessions.setdefault(key, summary)) is not summary:
            namesakes.setdefault(key, [first]).append(summary)
    runs = {key: _runs(group, settings) for key, group in namesakes.items()}
    kept = [run for key, session in sessions.items() for run in runs.get(key, (session,))]
    kept = _latest_first(sorted(kept, key=lambda session: (session["path"], session["member"] or "")))
    copied = [group[0]["id"] for key, group in namesakes.items() if len(runs[key]) < len(group)]
    if not copied:
        return kept, []
    return kept, [
        say(
            "Found more than one copy of {sessions:session(s)}, such as {example}; each counts once.",
            sessions=len(copied),
            example=min(copied),
        )
    ]


def _merit(copy: Summary) -> tuple[object, ...]:
    """The copy that goes on longest. Of equals, a sound one, the latest format, and DSH's own file before an export."""
    return (
        *_extent(copy),
        not copy["partial"],
        copy["format"],
        copy["store"] == "file",
        -len(copy["path"]),
        copy["path"],
    )


def _extent(copy: Summary) -> tuple[int, ...]:
    return copy["updated_ms"] or 0, copy["steps"], total_tokens(copy["tokens"]), copy["tool_calls"], -copy["score"]


def _runs(namesakes: list[Summary], settings: Settings) -> list[Summary]:
    """Of logs with one id and `createdAt`, those that are no prefix of another."""
    namesakes.sort(key=_merit, reverse=True)
    if len(set(map(_extent, namesakes))) == 1:
        return [_noting_copies(namesakes[0], namesakes[1:])]
    from dsh_health.scanning.prefixes import distinct_runs

    return [_noting_copies(*run) for run in distinct_runs(namesakes, settings)]


def _noting_copies(summary: Summary, copies: list[Summary]) -> Summary:
    if not copies:
        return summary
    others = ", ".join(sorted(copy["path"] for copy in copies))
    return summary | {"notes": [*summary["notes"], say("Counted once; a copy is in {others}.", others=others)]}
