"""Two single sessions side by side: where they part, and what only one of them did."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Literal, NamedTuple, TypedDict

from dsh_health.base.errors import HealthError
from dsh_health.base.masking import excerpt
from dsh_health.base.settings import Settings
from dsh_health.calls.commands import Meaning, joined
from dsh_health.compare.benchmark import LENGTHS, ending
from dsh_health.compare.runs import Family, Run
from dsh_health.queries.activity import Call, read_activity
from dsh_health.queries.errors_causes import causes_of, name_of
from dsh_health.stores.log import log_of
from dsh_health.stores.passages import Passage, read_passages
from dsh_health.summary import Summary

Topic = Literal["commands", "files_changed", "files_read", "errors"]
TOPICS: tuple[Topic, ...] = ("commands", "files_changed", "files_read", "errors")
_WIDTH = 300
_LEAD_IN = 40  # characters shown before the first that differs
_NO_FILE = re.compile(r"^/dev/|[$`]")  # a device, or a name that only the shell knew
_PROSE = re.compile(r"(?m)^(?:description|justification): .*\n?")  # the model words these anew each time


class Parting(TypedDict):
    """The first event that differs."""

    seq: int
    turn: int | None
    step: int | None
    kind: str  # prompt, call or result
    tool: str | None
    failed: bool
    text: str


class Occurrence(TypedDict):
    text: str
    calls: int
    id: str  # of the session or subagent in which it first stands
    path: str
    seq: int


class Course(TypedDict):
    """One side, with its subagents."""

    id: str
    path: str
    ending: str
    lengths: dict[str, int]
    parts_at: Parting | None  # None: it had ended by then, or they never part
    only: dict[Topic, list[Occurrence]]


class Divergence(TypedDict):
    shared_calls: int  # before they part
    before: Course
    after: Course


class _Sighting(NamedTuple):
    topic: Topic
    key: object
    text: str
    session: Summary
    seq: int
    calls: int = 1


def divergence(before: Family, after: Family, settings: Settings) -> Divergence:
    """They part at a prompt or a call that differs, or at a call that fails in only one."""
    tops = before[0], after[0]
    moves = list(zip_longest(*map(_moves, tops)))
    shared = next((at for at, (old, new) in enumerate(moves) if _gist(old) != _gist(new)), len(moves))
    first = moves[shared] if shared < len(moves) else (None, None)
    seen = [list(_sightings(family, settings)) for family in (before, after)]
    courses = []
    for side, family in enumerate((before, after)):
        # A fork's log does not count as its own what it shares with its parent.
        common_to = moves[shared - 1][side]["seq"] if shared and tops[1 - side]["parent"] else -1
        common = [s for s in seen[side] if s.session is family[0] and s.seq <= common_to]
        courses.append(
            Course(
                id=family[0]["id"],
                path=family[0]["path"],
                ending=ending(Run(family)),
                lengths={name: measure(family) for name, measure in LENGTHS.items()},
                parts_at=_parting(move, first[1 - side]) if (move := first[side]) else None,
                only=_only(seen[side], [*seen[1 - side], *common]),
            )
        )
    calls = sum(old["kind"] == "call" for old, _ in moves[:shared])
    return Divergence(shared_calls=calls, before=courses[0], after=courses[1])


def _local(text: str, session: Summary) -> str:
    """Each run of a case may have its own copy of the workspace."""
    cwd = (session["cwd"] or "").rstrip("/\\")
    for spelling in {cwd, cwd.replace("\\", "/")} - {""}:
        text = re.sub(rf"(?<![\w./-]){re.escape(spelling)}(?:[/\\](?=[\w.])|(?![\w.-])())", _here, text)
    return text


def _here(match: re.Match[str]) -> str:
    return "" if match[1] is None else "."


def _moves(session: Summary) -> list[Passage]:
    passages = (p for p in read_passages(log_of(session)) if p["kind"] in ("prompt", "call", "result"))
    return [
        p | {"text": _local(_PROSE.sub("", p["text"]) if p["kind"] == "call" else p["text"], session)} for p in passages
    ]


def _gist(move: Passage | None) -> object:
    return move and (move["kind"], move["tool"], move["failed"] if move["kind"] == "result" else move["text"].split())


def _parting(move: Passage, other: Passage | None) -> Parting:
    text, rival = (" ".join(each["text"].split()) if each else "" for each in (move, other))
    same = next((at for at, (a, b) in enumerate(zip_longest(text, rival)) if a != b), 0)
    start = same - _LEAD_IN if same > 2 * _LEAD_IN else 0
    return Parting(
        seq=move["seq"],
        turn=move["turn"],
        step=move["step"],
        kind=move["kind"],
        tool=move["tool"],
        failed=move["failed"],
        text="…" * bool(start) + excerpt(text[start:], _WIDTH, is_suspect=False),
    )


def _sightings(family: Family, settings: Settings) -> Iterator[_Sighting]:
    for session in family:
        activities, unreadable = read_activity([log_of(session)], settings)
        for log in unreadable:
            raise HealthError(f"{log['path']}: {log['error']}")
        for call in (call for turn in activities[0].turns for call in turn.calls):
            for topic, text in dict.fromkeys(_effects(call, session)):
                yield _Sighting(topic, text, text, session, call.seq)
        for failure in session["failures"]:
            for cause in causes_of(failure):
                name = name_of(cause, {failure["said"]})
                yield _Sighting("errors", cause, name, session, failure["seq"], failure["calls"])


def _effects(call: Call, session: Summary) -> Iterator[tuple[Topic, str]]:
    meaning = Meaning(call.tool, call.arguments, joined(session["cwd"] or ".", call.folder))
    if meaning.line is not None:
        yield "commands", " ".join(_local(meaning.line, session).split())
    if call.outcome == "ok" or (meaning.line is not None and call.outcome not in ("denied", "error")):
        for command in meaning.commands:
            files: dict[Topic, list[str]] = {
                "files_read": command.reads,
                "files_changed": command.edits + command.changes,
            }
            for topic, paths in files.items():
                yield from ((topic, _local(path, session)) for path in paths if not _NO_FILE.search(path))


def _only(own: Iterable[_Sighting], others: Iterable[_Sighting]) -> dict[Topic, list[Occurrence]]:
    """In the order in which they first occur."""
    known = {(sighting.topic, sighting.key) for sighting in others}
    found: dict[Topic, dict[object, Occurrence]] = {topic: {} for topic in TOPICS}
    for topic, key, text, session, seq, calls in own:
        if (topic, key) in known:
            continue
        if key not in found[topic]:
            found[topic][key] = Occurrence(
                text=excerpt(text, _WIDTH), calls=0, id=session["id"], path=session["path"], seq=seq
            )
        found[topic][key]["calls"] += calls
    return {topic: list(occurrences.values()) for topic, occurrences in found.items()}
