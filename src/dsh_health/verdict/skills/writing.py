"""Writing a skill where DSH loads it. Its last line holds a digest of the rest, which shows any later edit."""

import os
import re
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

import yaml

from dsh_health.base.files import write_atomic
from dsh_health.base.language import say
from dsh_health.base.masking import excerpt
from dsh_health.formats.safe import terminal
from dsh_health.verdict.files import locked, read_bytes
from dsh_health.verdict.skills.distil import Skill, digest, distinct_name, is_masked

_FOLDER, _OTHER_FOLDER = Path(".dsh", "skills"), Path(".agents", "skills")
_SEAL = r"(?m)^<!-- verdict-skill:1 key=(\w+) content=(\w+) -->$"


class Written(TypedDict):
    key: str
    path: str
    status: Literal["written", "unchanged", "kept"]
    verified: bool  # the file holds steps that were seen to succeed in DSH's sessions, not just noted by hand
    reason: NotRequired[str]  # why the file was kept


def write_skill(root: Path, skill: Skill) -> Written:
    with locked(root):
        name = _name(root, skill)
        path, content = root / _FOLDER / name / "SKILL.md", _document(skill, name)
        present = _text(path)
        if rival := _users_file(root, name, present):
            reason = say("you wrote or changed it; delete it to have it written anew")
            return Written(key=skill["key"], path=str(rival), status="kept", verified=False, reason=reason)
        if present != content:
            write_atomic(path, content.encode())
    status: Literal["written", "unchanged"] = "unchanged" if present == content else "written"
    verified = skill["source"] == "sessions" and not is_masked(skill)
    return Written(key=skill["key"], path=str(path), status=status, verified=verified)


def _text(path: Path) -> str | None:
    """As it was written, whatever git did to its line ends."""
    content = read_bytes(path)
    return None if content is None else content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def _name(root: Path, skill: Skill) -> str:
    """The name that this procedure already has on disk, else one that no other procedure of ours has."""
    owners = {
        path.parent.name: seal[1]
        for path in (root / _FOLDER).glob("*/SKILL.md")
        if path.is_file() and (seal := re.search(_SEAL, _text(path) or ""))
    }
    free = distinct_name(skill["name"], skill["key"]) if skill["name"] in owners else skill["name"]
    return next((name for name, owner in sorted(owners.items()) if owner == digest(skill["key"])), free)


def _users_file(root: Path, name: str, present: str | None) -> Path | None:
    """A skill of this name that writing would overwrite or hide."""
    path = root / _FOLDER / name / "SKILL.md"
    if path.is_symlink() or path.parent.is_symlink():
        return path
    if present is not None:
        seal = re.search(_SEAL, present)
        return None if seal and present[seal.end() :] == "\n" and seal[2] == digest(present[: seal.start()]) else path
    others = (_FOLDER / f"{name}.md", _OTHER_FOLDER / f"{name}.md", _OTHER_FOLDER / name / "SKILL.md")
    return next(filter(os.path.lexists, (root / other for other in others)), None)


def _document(skill: Skill, name: str) -> str:
    title = terminal(skill.get("intent") or name)
    outline = terminal(excerpt("; ".join(skill["steps"]), 300))
    times = skill["occurrences"]
    description = say(
        "{title}. A procedure that succeeded {times:time(s)} in this project: {outline}",
        title=title.rstrip(".。"),
        times=times,
        outline=outline,
    )
    front = yaml.safe_dump({"name": name, "description": description}, allow_unicode=True, sort_keys=False, width=9999)
    steps = (
        f"{number}. " + "\n    ".join(map(terminal, step.splitlines())) for number, step in enumerate(skill["steps"], 1)
    )
    warning = [say("`***` stands for a credential that was left out. Get the real one before you run that step."), ""]
    body = "\n".join(["---", f"{front}---", "", f"# {title}", "", *warning * is_masked(skill), *steps, "", ""])
    return f"{body}<!-- verdict-skill:1 key={digest(skill['key'])} content={digest(body)} -->\n"
