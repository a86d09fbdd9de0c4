"""What `dsh-health repair` does, and its result."""

import os
from pathlib import Path
from typing import Literal, TypedDict

from dsh_health.base.errors import HealthError
from dsh_health.base.files import write_atomic
from dsh_health.base.language import defer, say
from dsh_health.repairing import replacing
from dsh_health.repairing.examination import Examination, UnrepairableError, holds_compressed_logs, stored_bytes
from dsh_health.repairing.problems import Problem
from dsh_health.repairing.rows import is_compressed
from dsh_health.scanning.lookup import Located
from dsh_health.stores.decoding import decode
from dsh_health.stores.headers import read_headers
from dsh_health.stores.layout import is_project, store_around
from dsh_health.stores.refusals import unreadable_in


class Repair(TypedDict):
    id: str
    path: str
    member: str | None
    dsh_refuses: str | None  # before the repair
    problems: list[Problem]  # none when the log is left alone
    lost: list[str]
    action: Literal["none", "explained", "written", "applied", "undone"]
    written_to: str | None
    original: str | None  # the copy that `undo` brings back


def repair(located: Located, *, out: Path | None = None, apply: bool = False, undo: bool = False) -> Repair:
    """With none of the three, it only explains."""
    log = located.log
    result: Repair = {
        "id": read_headers([log])[0].id,
        "path": log.path,
        "member": log.member if log.kind == "zip" else None,
        "dsh_refuses": None,
        "problems": [],
        "lost": [],
        "action": "none",
        "written_to": None,
        "original": None,
    }
    try:
        if log.kind == "sqlite":
            raise HealthError(say("it is in a SQLite store, which DSH no longer opens"))
        if log.kind == "zip" and (apply or undo):
            raise HealthError(say("it is in an archive; use --out to put it into a sessions folder"))
        if undo:
            return result | {"action": "undone", "written_to": str(replacing.undo(Path(log.path)))}
        if unreadable := unreadable_in(decode([log])).get(log):
            raise HealthError(unreadable["error"])
        _repair(Examination(stored_bytes(log), located), result, out, apply=apply)
    except UnrepairableError as error:
        raise HealthError(
            f"{log.label}: {error.refusal} {say('It cannot be repaired: {reason}.', reason=error)}"
        ) from None
    except HealthError as error:
        raise HealthError(f"{log.label}: {error}") from None
    except OSError as error:
        raise HealthError(f"{error.filename or log.label}: {error.strerror}") from None
    return result


def _repair(examination: Examination, result: Repair, out: Path | None, *, apply: bool) -> None:
    path, problems, content = Path(result["path"]), examination.problems, examination.data
    store = None if result["member"] else store_around(str(path))
    misplacement = examination.misplacement()
    result["dsh_refuses"] = examination.why_refused()
    compress = out is not None or is_compressed(content)  # zstd is DSH's default
    if destination := out or store:
        compress = _is_compressed_store(Path(destination), path, if_empty=compress)
    needs_mending = examination.refusal is not None or examination.unread_events > 0
    if needs_mending or compress != is_compressed(content):
        content = examination.repaired(compress=compress)
    if misplacement and not out:
        problems.add(
            misplacement, defer("It is stored as {path}", path=examination.place(store or "", compress=compress))
        )
    if needs_mending or (misplacement and not out):
        result |= {"problems": problems.found, "lost": problems.losses, "action": "explained"}
    if out:
        target = Path(examination.place(os.path.abspath(out), compress=compress))
        _write_out(target, content, path)
        result |= {"action": "written", "written_to": str(target)}
    elif apply and result["problems"]:
        target = Path(examination.place(store, compress=compress)) if store and misplacement else path
        backup = replacing.apply(path, examination.data, target, content)
        result |= {"action": "applied", "written_to": str(target), "original": str(backup)}


def _is_compressed_store(store: Path, ignored: Path, *, if_empty: bool) -> bool:
    """A store holds one encoding."""
    has_plain_logs = any(log != ignored for log in store.glob("*/*/session*.jsonl"))
    return holds_compressed_logs(str(store)) or (if_empty and not has_plain_logs)


def _write_out(target: Path, content: bytes, source: Path) -> None:
    store = target.parents[2]
    if store_around(str(source.resolve())) == str(store.resolve()):
        raise HealthError(say("--out takes another sessions folder than the log's own. --apply repairs it in place."))
    if _is_inside_a_store(store):
        raise HealthError(say("{folder} is inside a session store. Name a sessions folder itself.", folder=store))
    others = [log for log in store.glob(f"*/{target.parent.name}/session*.jsonl*") if not log.name.endswith(".tmp")]
    if others and (others != [target] or target.read_bytes() != content):
        raise HealthError(say("This session is already at {path}, and that log stays.", path=others[0]))
    for folder in reversed(target.parents[:3]):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not others:
        write_atomic(target, content)


def _is_inside_a_store(folder: Path) -> bool:
    return any(is_project(str(each)) for each in (folder, folder.parent))
