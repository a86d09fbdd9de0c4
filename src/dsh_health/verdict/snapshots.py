"""What the guards said at one moment, kept under a label, and the difference between two such moments."""

import hashlib
import re
from pathlib import Path
from typing import NotRequired, TypedDict

from dsh_health.base.errors import HealthError
from dsh_health.base.files import write_atomic
from dsh_health.base.language import say, translatable
from dsh_health.verdict.files import damaged, json_bytes, locked, now, read_bytes, read_json, unix_ms, write_json
from dsh_health.verdict.ledger import Rule, shell_command
from dsh_health.verdict.outcomes import Checked
from dsh_health.verdict.project import DATA_FOLDER


class Seen(TypedDict):
    text: str
    outcome: str
    guard: str  # a digest, since two results compare only if one guard gave both


class Snapshot(TypedDict):
    """The npm tool's snapshots lack the optional fields."""

    version: NotRequired[int]
    label: str
    at: str
    passed: list[str]
    violated: list[str]
    broken: list[str]
    exitCode: int
    rules: NotRequired[dict[str, Seen]]
    setup: NotRequired[dict[str, dict[str, str]]]


class GuardDiff(TypedDict):
    improved: list[str]
    regressed: list[str]
    guardChanges: list[str]  # one sentence for each rule that cannot be judged
    texts: dict[str, str]  # by rule id
    sufficient: bool
    reason: NotRequired[str]


def check_label(label: str) -> str:
    """`label`, if it can be a file's name on every platform."""
    if not re.fullmatch(r"\w(?:[\w.-]{0,62}\w)?", label) or re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", label):
        raise HealthError(
            say("{label!r} cannot be a label: use up to 64 letters, digits, dots and dashes", label=label)
        )
    return label


def _path(root: Path, label: str) -> Path:
    return root / DATA_FOLDER / "snapshots" / f"{check_label(label)}.json"


def capture(label: str, checked: Checked, rules: dict[str, Rule]) -> Snapshot:
    def digest(key: str) -> str:
        command = shell_command(rules[key]) if key in rules else None
        return hashlib.sha256(json_bytes(command)).hexdigest()[:12]

    return Snapshot(
        version=1,
        label=check_label(label),
        at=now(),
        passed=checked["passed"],
        violated=checked["violated"],
        broken=checked["broken"],
        exitCode=checked["exitCode"],
        rules={
            run["ruleId"]: Seen(text=run["text"], outcome=run["outcome"], guard=digest(run["ruleId"]))
            for run in checked["runs"]
        },
    )


def save(root: Path, snapshot: Snapshot) -> None:
    """Store a snapshot. The one that it replaces moves to `replaced/`."""
    path = _path(root, snapshot["label"])
    with locked(root):
        if (previous := read_bytes(path)) is not None:
            stamp = re.sub(r"[-:.]", "", now())
            name = f"{path.stem}-{stamp}-{hashlib.sha256(previous).hexdigest()[:8]}.json"
            write_atomic(path.parent / "replaced" / name, previous)
        write_json(path, snapshot)


def load(root: Path, label: str) -> Snapshot | None:
    path = _path(root, label)
    snapshot: Snapshot | None = read_json(path)
    if snapshot is None:
        return None
    if (version := snapshot.get("version", 1)) != 1:
        raise damaged(path, say("version {version!r} is unknown", version=version))
    try:
        unix_ms(snapshot["at"])
        _outcomes(snapshot)
    except (KeyError, TypeError, ValueError, AttributeError):
        raise damaged(path, say("it is not a snapshot")) from None
    snapshot["label"] = label
    return snapshot


def _outcomes(snapshot: Snapshot) -> dict[str, Seen]:
    listed = {"passed": snapshot["passed"], "violated": snapshot["violated"], "broken": snapshot["broken"]}
    seen = {key: Seen(text="", outcome=outcome, guard="") for outcome, keys in listed.items() for key in keys}
    for key, rule in snapshot.get("rules", {}).items():
        seen[key] = Seen(text=rule["text"], outcome=rule["outcome"], guard=rule["guard"])
    return seen


def insufficient(reason: str) -> GuardDiff:
    return GuardDiff(improved=[], regressed=[], guardChanges=[], texts={}, sufficient=False, reason=reason)


def require_order(before: Snapshot, after: Snapshot) -> None:
    if unix_ms(after["at"]) < unix_ms(before["at"]):
        old, new = (f'"{snapshot["label"]}" ({snapshot["at"]})' for snapshot in (after, before))
        raise HealthError(say("the snapshot {old} is older than {new}; take it again", old=old, new=new))


def compare(before: Snapshot, after: Snapshot) -> GuardDiff:
    old, new = _outcomes(before), _outcomes(after)
    texts = {key: seen["text"] for side in (old, new) for key, seen in side.items() if seen["text"]}
    diff = GuardDiff(improved=[], regressed=[], guardChanges=[], texts=texts, sufficient=True)
    for key in old | new:
        was, then = (side[key]["outcome"] if key in side else translatable("absent") for side in (old, new))
        if key in old and key in new and len({old[key]["guard"], new[key]["guard"]} - {""}) > 1:
            diff["guardChanges"].append(say("{key}: its guard was replaced", key=key))
        elif (was, then) == ("violated", "passed"):
            diff["improved"].append(key)
        elif (was, then) == ("passed", "violated"):
            diff["regressed"].append(key)
        elif was != then:
            diff["guardChanges"].append(f"{key}: {say(was)} -> {say(then)}")
    return diff
