"""Two logs are one session when their id and `createdAt` match. It counts once."""

from collections.abc import Iterable

from dsh_health.base.language import say
from dsh_health.summary import Summary, total_tokens


def fullest(copies: Iterable[Summary]) -> Summary:
    """The copy that goes on longest. Of equals, a sound one, the latest format, and DSH's own file before an export."""

    def merit(copy: Summary) -> tuple[object, ...]:
        extent = copy["updated_ms"] or 0, copy["steps"], total_tokens(copy["tokens"])
        return *extent, not copy["partial"], copy["format"], copy["store"] == "file", -len(copy["path"]), copy["path"]

    return max(copies, key=merit)


def without_copies(summaries: Iterable[Summary]) -> tuple[list[Summary], list[str]]:
    """The sessions, the most recently updated first, and a note if any had copies."""
    sessions: dict[object, Summary] = {}
    copies: dict[object, list[Summary]] = {}
    for summary in summaries:
        key: object = id(summary) if summary["created_ms"] is None else (summary["id"], summary["created_ms"])
        if (first := sessions.setdefault(key, summary)) is not summary:
            copies.setdefault(key, [first]).append(summary)
    for key, group in copies.items():
        kept = fullest(group)
        others = ", ".join(sorted(copy["path"] for copy in group if copy is not kept))
        note = say("Counted once; a copy is in {others}.", others=others)
        sessions[key] = kept | {"notes": [*kept["notes"], note]}
    ordered = sorted(sessions.values(), key=lambda s: (-(s["updated_ms"] or 0), s["id"], s["path"], s["member"] or ""))
    if not copies:
        return ordered, []
    example = min(group[0]["id"] for group in copies.values())
    return ordered, [
        say(
            "Found more than one copy of {sessions:session(s)}, such as {example}; each counts once.",
            sessions=len(copies),
            example=example,
        )
    ]
