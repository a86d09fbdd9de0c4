"""Skill candidates, from `verdict session` records and from DSH's sessions."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.masking import MASK, excerpt, mask
from dsh_health.verdict.behaviour.history import History
from dsh_health.verdict.skills.records import Record, read_records
from dsh_health.verdict.skills.recurring import procedures

_LONGEST_NAME = 48


class Skill(TypedDict):
    key: str
    name: str
    source: Literal["records", "sessions"]
    steps: list[str]
    occurrences: int
    intent: NotRequired[str]
    evidence: list[int | str]  # the records' seqs, or the sessions' ids


def distil(root: Path, stores: Sequence[Path], threshold: int, notes: list[str]) -> list[Skill]:
    """The most frequent first."""
    if threshold < 1:
        raise HealthError(say("the threshold must be at least 1"))
    skills = list(_from_records(read_records(root, notes), threshold))
    for steps, tasks in procedures(History(root, stores, notes), root, threshold):
        prompt, count = Counter(task.prompt for task in tasks).most_common(1)[0]
        intent = prompt if count * 2 > len(tasks) else ""
        skills.append(_skill("sessions", steps, intent, sorted(task.session_id for task in tasks)))
    names = Counter(skill["name"] for skill in skills)
    for skill in skills:
        if names[skill["name"]] > 1:
            skill["name"] = distinct_name(skill["name"], skill["key"])
        if is_masked(skill):
            notes.append(say("{name}: a credential in its steps became ***, so it is not verified", name=skill["name"]))
    return sorted(skills, key=lambda skill: -skill["occurrences"])


def is_masked(skill: Skill) -> bool:
    """Then its steps are not the ones that succeeded."""
    return any(MASK in step for step in skill["steps"])


def _normal(steps: Sequence[str]) -> tuple[str, ...]:
    return tuple(" ".join(mask(step).lower().split()) for step in steps if step.strip())


def _from_records(records: list[Record], threshold: int) -> Iterator[Skill]:
    """A record joins the shortest procedure that it begins with."""
    groups: dict[tuple[str, ...], list[Record]] = {}
    successes = [(_normal(record["steps"]), record) for record in records if record["outcome"] == "success"]
    for steps, record in sorted(successes, key=lambda success: len(success[0])):
        if steps:
            start = next((steps[:size] for size in range(1, len(steps)) if steps[:size] in groups), steps)
            groups.setdefault(start, []).append(record)
    for group in groups.values():
        if len(group) >= threshold:
            intents = [excerpt(record["intent"], 200) for record in group if record["intent"].strip()]
            intent = intents[0] if len(set(map(str.casefold, intents))) == 1 else ""
            shortest = [mask(step.strip()) for step in group[0]["steps"] if step.strip()]
            yield _skill("records", shortest, intent, sorted(record["seq"] for record in group))


def _skill(source: Literal["records", "sessions"], steps: list[str], intent: str, seen: Sequence[int | str]) -> Skill:
    key = ">".join(_normal(steps))
    title = intent or f"procedure {key}"
    name = _slug(title, _LONGEST_NAME) or "procedure"
    # DSH allows only ASCII in a name, and what is left of other scripts tells no two skills apart.
    name = name if title.isascii() else distinct_name(name, key)
    skill = Skill(key=key, name=name, source=source, steps=steps, occurrences=len(seen), evidence=list(seen))
    return {**skill, "intent": intent} if intent else skill


def _slug(text: str, length: int) -> str:
    return re.sub("[^a-z0-9]+", "-", text.lower()).strip("-")[:length].rstrip("-")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def distinct_name(name: str, key: str) -> str:
    return f"{_slug(name, _LONGEST_NAME - 7)}-{digest(key)[:6]}"
