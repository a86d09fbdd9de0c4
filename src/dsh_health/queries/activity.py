"""What an agent was asked, what it did and with which setup. Unlike a summary, this text is not masked."""

import hashlib
import json
import os
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from dsh_health._decoder import KEEP_ARGUMENTS, KEEP_RECORDS
from dsh_health.base.cores import results_in_order, usable_cores
from dsh_health.base.language import speaking
from dsh_health.base.settings import Settings
from dsh_health.calls.places import Folders, checkouts
from dsh_health.diagnose.batch import diagnose
from dsh_health.scanning.scan import assemble
from dsh_health.scanning.threads import decoding
from dsh_health.stores import Log
from dsh_health.stores.decoding import decode
from dsh_health.stores.headers import read_headers
from dsh_health.stores.refusals import unreadable_in
from dsh_health.summary import Diagnosed, Summary, Unreadable
from dsh_health.tables import NONE, OUTCOME_NAMES, EventTable, Ints, Tables


class Call(NamedTuple):
    seq: int
    time_ms: int
    turn: int
    tool: str
    written: bytes  # its arguments, as the model wrote them
    nested: bool
    outcome: str  # one of OUTCOME_NAMES
    folder: str = "."  # in which it began: absolute, or relative to the session's

    @property
    def arguments(self) -> dict[str, Any]:
        """Empty when the model's JSON was not an object."""
        return _object(self.written)


class Turn(NamedTuple):
    turn: int
    prompt: str  # all that a person said in it
    start_ms: int
    end_seq: int | None
    reason: str | None  # None while it is open
    calls: list[Call]


class Setup(NamedTuple):
    instructions: dict[str, str]  # from path to digest, as the session began
    skills: dict[str, str]  # from name to a digest of its description
    models: list[str]
    effort: str | None
    tools: list[str]
    preset: str | None


class Activity(NamedTuple):
    summary: Summary
    cwd: str | None
    turns: list[Turn]
    setup: Setup


Record = tuple[int, dict[str, Any]]  # a seq and the data of a user message, a request header or a change of folder


def read_activity(
    logs: list[Log], settings: Settings, *, project: Path | None = None, calls: bool = True
) -> tuple[list[Activity], list[Unreadable]]:
    """Each session once, the latest first; with `project`, only those that ran in it. `calls=False` is quicker."""
    if project is not None:
        tops = checkouts(Path(os.path.realpath(project)))
        headers = read_headers(logs)
        folders = {header.cwd for header in headers}
        inside = {cwd: any(map(Path(os.path.realpath(cwd)).is_relative_to, tops)) for cwd in folders if _is_path(cwd)}
        # A log with no header may be this project's, and must be named if it is unreadable.
        logs = [header.log for header in headers if inside.get(header.cwd or "", header.created_ms is None)]
    results: list[Diagnosed] = []
    contents: dict[tuple[object, ...], tuple[list[Turn], Setup]] = {}
    with speaking(settings.language), decoding(logs, keep=KEEP_RECORDS | KEEP_ARGUMENTS * calls) as batches:
        for decoded in batches:
            diagnosed, tables, _ = diagnose(decoded, settings)
            results += diagnosed.values()
            for session, log in enumerate(decoded.logs):
                contents[_place(diagnosed[log])] = _content(tables, session, calls=calls)
        scan = assemble(results, settings)
    sessions = [session for session in scan.sessions if project is None or session["cwd"]]
    return [Activity(session, session["cwd"], *contents[_place(session)]) for session in sessions], scan.unreadable


def activities_of(
    batches: Iterable[list[Log]], summaries: Mapping[Log, Summary]
) -> Iterator[tuple[dict[Log, Activity], list[Unreadable]]]:
    """Of sessions that were scanned already. Only a few batches are decoded ahead, so memory does not grow."""
    ahead = usable_cores()
    with ThreadPoolExecutor(ahead) as pool:
        decodings = (
            pool.submit(copy_context().run, decode, logs, keep=KEEP_RECORDS | KEEP_ARGUMENTS) for logs in batches
        )
        for decoded in results_in_order(decodings, ahead):
            tables = Tables(decoded.columns)
            found = {
                log: Activity(summaries[log], summaries[log]["cwd"], *_content(tables, session))
                for session, log in enumerate(decoded.logs)
            }
            yield found, list(unreadable_in(decoded).values())


def _content(tables: Tables, session: int, *, calls: bool = True) -> tuple[list[Turn], Setup]:
    records = [(seq, _object(tables.encoded(data))) for seq, data in _rows(tables.records, session, "seq", "data")]
    turns = _turns(tables, session, records, _calls(tables, session, records) if calls else [])
    return turns, _setup(tables, session, records)


def _is_path(cwd: str | None) -> TypeGuard[str]:
    return cwd is not None and "\0" not in cwd and os.path.isabs(cwd)


def _place(result: Diagnosed) -> tuple[object, ...]:
    return result["path"], result.get("member"), result.get("id")


def _rows(table: EventTable, session: int, *names: str) -> Iterator[tuple[int, ...]]:
    start, end = table.session.searchsorted((session, session + 1))
    columns: list[Ints] = [getattr(table, name) for name in names]
    return zip(*(column[start:end].tolist() for column in columns), strict=True)


def _object(text: bytes) -> dict[str, Any]:
    try:
        value = json.loads(text.decode(errors="replace"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _dig(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _pairs(items: object, key: str, value: str) -> dict[str, str]:
    """Two text members of each object in a list, whatever else a log has there."""
    pairs = [(_dig(item, key), _dig(item, value)) for item in items] if isinstance(items, list) else []
    return {name: text if isinstance(text, str) else "" for name, text in pairs if isinstance(name, str)}


def _calls(tables: Tables, session: int, records: list[Record]) -> list[Call]:
    calls, folders, persistent, ahead = [], Folders(), set[str](), records[::-1]
    columns = ("seq", "time", "turn", "tool", "arguments", "nested", "outcome", "traits")
    for seq, time, turn, name, text, nested, outcome, traits in _rows(tables.calls, session, *columns):
        while ahead and ahead[-1][0] < seq:
            _, data = ahead.pop()
            if isinstance(data.get("cwd"), str):
                folders.change(data["cwd"])
            elif isinstance(tools := _dig(data, "header", "tools"), list):
                persistent = {str(_dig(tool, "name")) for tool in tools if _takes_only_a_command(tool)}
        tool, written, ending = tables.text(name) or "", tables.encoded(text), OUTCOME_NAMES[outcome]
        arguments = partial(_object, written)
        folder = folders.of_call(tool, arguments, traits, () if ending in ("denied", "error") else persistent)
        calls.append(Call(seq, time, turn, tool, written, bool(nested), ending, folder))
    return calls


def _takes_only_a_command(tool: object) -> bool:
    """As a persistent shell does: the other kind has `workdir`."""
    properties = _dig(tool, "parameters", "properties")
    return isinstance(properties, dict) and list(properties) == ["command"]


def _turns(tables: Tables, session: int, records: list[Record], calls: list[Call]) -> list[Turn]:
    rows = list(_rows(tables.turns, session, "seq", "turn", "time", "end_seq", "reason"))
    if not rows and calls:  # damage took the turn's start
        rows = [(calls[0].seq, calls[0].turn, calls[0].time_ms, NONE, NONE)]
    starts = [row[0] for row in rows]
    prompts: list[list[str]] = [[] for _ in rows]
    made: list[list[Call]] = [[] for _ in rows]
    for seq, data in records:
        if _dig(data, "source", "kind") == "user" and (position := bisect(starts, seq)):
            prompts[position - 1] += _pairs(data.get("content"), "text", "type")
    for call in calls:
        made[max(0, bisect(starts, call.seq) - 1)].append(call)
    return [
        Turn(turn, "\n\n".join(said), time, None if end == NONE else end, tables.text(reason), own)
        for (_, turn, time, end, reason), said, own in zip(rows, prompts, made, strict=True)
    ]


def _setup(tables: Tables, session: int, records: list[Record]) -> Setup:
    """What the first request ran with. Instructions that join later depend on where the agent went."""
    instructions: dict[str, str] = {}
    skills: dict[str, str] = {}
    headers = [data["header"] for _, data in records if "header" in data]
    for _, data in takewhile(lambda record: "header" not in record[1], records):
        instructions |= _pairs(_dig(data, "source", "changes"), "path", "digest")
        if _dig(data, "source", "kind") == "skill-catalog":
            skills = _pairs(_dig(data, "source", "entries"), "name", "description")
    models = (_dig(header, "config", "model") for header in headers)
    first = headers[0] if headers else None
    effort = _dig(first, "config", "reasoningEffort")
    return Setup(
        {path: digest for path, digest in instructions.items() if digest},
        {name: hashlib.sha1(text.encode(errors="replace")).hexdigest() for name, text in skills.items()},
        list({model: None for model in models if isinstance(model, str)}),
        effort if isinstance(effort, str) else None,
        list(_pairs(_dig(first, "tools"), "name", "")),
        tables.text(int(tables.sessions.preset[session])),
    )
