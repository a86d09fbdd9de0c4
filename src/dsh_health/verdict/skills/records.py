"""What `verdict session` notes: `.verdict/sessions.jsonl`, one record a line, in the npm tool's format."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from dsh_health.base.errors import HealthError
from dsh_health.base.files import write_atomic
from dsh_health.base.language import say
from dsh_health.base.masking import mask
from dsh_health.verdict.files import as_utf8, json_bytes, locked, now, read_bytes
from dsh_health.verdict.project import DATA_FOLDER

OUTCOMES = ("success", "failure", "partial")


class Record(TypedDict):
    seq: int
    at: str
    trigger: str
    intent: str
    outcome: str
    steps: list[str]
    rules: list[str]


def _path(root: Path) -> Path:
    return root / DATA_FOLDER / "sessions.jsonl"


def append_record(
    root: Path, intent: str, outcome: str, steps: Sequence[str], trigger: str, rules: Sequence[str]
) -> Record:
    if outcome not in OUTCOMES:
        allowed = ", ".join(OUTCOMES)
        raise HealthError(say("the outcome {outcome!r} is none of {allowed}", outcome=outcome, allowed=allowed))
    if not intent.strip() and not steps:
        raise HealthError(say("say what the task was, with --intent"))
    with locked(root):
        content = as_utf8(read_bytes(_path(root)) or b"")
        record = Record(
            seq=sum(bool(line.strip()) for line in content.splitlines()) + 1,
            at=now(),
            trigger=mask(trigger),
            intent=mask(intent.strip()),
            outcome=outcome,
            steps=[mask(step.strip()) for step in steps if step.strip()],
            rules=list(rules),
        )
        separator = b"\n" if content and not content.endswith(b"\n") else b""
        write_atomic(_path(root), content + separator + json_bytes(record))
    return record


def read_records(root: Path, notes: list[str]) -> list[Record]:
    """`notes` is told of each line that is no record."""
    path, records = _path(root), []
    for number, line in enumerate(as_utf8(read_bytes(path) or b"").splitlines(), 1):
        if record := _parsed(line):
            records.append(record)
        elif line.strip():
            notes.append(say("{path}:{number} is not a record, and was skipped", path=path, number=number))
    return records


def _parsed(line: bytes) -> Record | None:
    try:
        record: Record = {"intent": "", "steps": []} | json.loads(line)
        texts = [record["outcome"], record["intent"], *record["steps"]]
        is_valid = isinstance(record["seq"], int) and isinstance(record["steps"], list)
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return record if is_valid and all(isinstance(text, str) for text in texts) else None
