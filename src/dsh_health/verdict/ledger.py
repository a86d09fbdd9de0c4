"""The rules of a project and their history: `.verdict/ledger.json`, version 1, the npm tool's format.

Fields that this release does not know are carried along untouched.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.verdict.files import damaged, read_json, write_json
from dsh_health.verdict.project import DATA_FOLDER

State = Literal["candidate", "promoted", "ineffective"]
STATES: tuple[State, ...] = ("candidate", "promoted", "ineffective")
INEFFECTIVE_AT = 3


class Check(TypedDict):
    """What a rule asks for. `form.py` says what the fields mean for each kind."""

    kind: str
    subjects: list[str]
    values: NotRequired[list[str]]
    exceptions: NotRequired[list[str]]
    unlessAsked: NotRequired[list[str]]  # further words by which a prompt asks


class Guard(TypedDict):
    command: str
    source: Literal["template", "explicit"]
    check: NotRequired[Check]  # the npm tool's templates have none, and their commands are never run
    declared: NotRequired[bool]  # the check was given, not read from the sentence
    timeout: NotRequired[float]


class Episode(TypedDict):
    since: str
    observations: int


class Rule(TypedDict):
    id: str
    text: str
    state: State
    createdAt: str
    recurrences: int
    guard: NotRequired[Guard]
    home: NotRequired[str]
    adopted: NotRequired[bool]  # it stands in its home among the user's own words, with no block of ours
    promotedAt: NotRequired[str]  # behaviour is judged from then on
    openViolation: NotRequired[Episode]


class Ledger(TypedDict):
    version: int
    rules: dict[str, Rule]


def rule_id(text: str) -> str:
    import hashlib

    normal = " ".join(text.split()).rstrip(".!?。！？").lower()
    return hashlib.sha256(normal.encode(errors="replace")).hexdigest()[:12]


def ledger_path(root: Path) -> Path:
    return root / DATA_FOLDER / "ledger.json"


def load(root: Path) -> Ledger:
    path = ledger_path(root)
    ledger: Ledger | None = read_json(path)
    if ledger is None:
        return {"version": 1, "rules": {}}
    if (version := ledger.get("version")) != 1:
        raise HealthError(
            say(
                "{path} has version {version!r}, and this release reads version 1. It was left as it is",
                path=path,
                version=version,
            )
        )
    if not isinstance(ledger.get("rules"), dict):
        raise damaged(path, say('"rules" is not an object'))
    for key, rule in ledger["rules"].items():
        if field := _bad_field(key, rule):
            raise damaged(path, say('rule {key} has no valid "{field}"', key=key, field=field))
    return ledger


def save(root: Path, ledger: Ledger) -> None:
    write_json(ledger_path(root), ledger)


def _bad_field(key: str, rule: object) -> str | None:
    if not isinstance(rule, dict) or rule.get("id") != key or not re.fullmatch("[0-9a-f]{12}", key):
        return "id"
    guard, episode = rule.get("guard"), rule.get("openViolation")
    valid = {
        "text": isinstance(rule.get("text"), str),
        "state": rule.get("state") in STATES,
        "createdAt": isinstance(rule.get("createdAt"), str),
        "promotedAt": isinstance(rule.get("promotedAt", ""), str),
        "home": isinstance(rule.get("home", ""), str),
        "recurrences": isinstance(rule.get("recurrences"), int),
        "guard": guard is None or _is_guard(guard),
        "openViolation": episode is None or _has(episode, since=str, observations=int),
    }
    return next((field for field, holds in valid.items() if not holds), None)


def _has(value: object, **types: type) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(name), kind) for name, kind in types.items())


def _is_guard(guard: Guard) -> bool:
    if not _has(guard, command=str, source=str) or not isinstance(guard.get("timeout", 0), int | float):
        return False
    check = guard.get("check")
    return check is None or (
        _has(check, kind=str, subjects=list)
        and all(_are_words(check.get(field, [])) for field in ("subjects", "values", "exceptions", "unlessAsked"))
    )


def _are_words(words: object) -> bool:
    return isinstance(words, list) and all(isinstance(word, str) and word.strip() for word in words)


def is_named(key: str, wanted: str) -> bool:
    return key.startswith(wanted.lower()) if re.fullmatch("(?i)[0-9a-f]{1,12}", wanted) else key == rule_id(wanted)


def resolve(ids: Iterable[str], wanted: str) -> str:
    """The one id that `wanted` names: an id, the start of one, or the rule's sentence."""
    known = sorted(set(ids))
    matches = [key for key in known if is_named(key, wanted)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        listed = ", ".join(matches)
        raise HealthError(say("{wanted!r} matches several rules: {listed}", wanted=wanted, listed=listed))
    raise HealthError(say("there is no rule {wanted!r}; see `verdict list`", wanted=wanted))


def shell_command(rule: Rule) -> str | None:
    guard = rule.get("guard")
    return guard["command"] if guard and guard["source"] == "explicit" else None


def observe(rule: Rule, violated: bool, at: str) -> None:
    """Count one result. A run of violations with no pass in it is one episode."""
    if not violated:
        rule.pop("openViolation", None)
    elif episode := rule.get("openViolation"):
        episode["observations"] += 1
    else:
        rule["openViolation"] = {"since": at, "observations": 1}
        rule["recurrences"] += 1
        if rule["recurrences"] >= INEFFECTIVE_AT:
            rule["state"] = "ineffective"
