"""This project's DSH sessions."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dsh_health.base.language import current_language, say
from dsh_health.base.settings import CONFIG_NAME, load_settings
from dsh_health.stores import discover

if TYPE_CHECKING:
    from dsh_health.queries.activity import Activity


def project_sessions(root: Path, stores: Sequence[Path], notes: list[str]) -> "list[Activity]":
    """The sessions that worked in or below `root`. `notes` is told of every log that may hide one, or part of one."""
    found = discover(stores)
    sessions, unreadable = list["Activity"](), list(found.unreadable)
    if found.logs:
        from dsh_health.queries.activity import read_activity

        config = root / CONFIG_NAME
        settings = load_settings(config if config.is_file() else None, language=current_language())
        sessions, failed = read_activity(found.logs, settings, project=root)
        unreadable += failed
    for log in unreadable:
        notes.append(say("not read: {path}: {error}", path=log["path"], error=log["error"]))
    for path in (session.summary["path"] for session in sessions if session.summary["partial"]):
        notes.append(say("{path} is damaged, so some of its calls may be unseen", path=path))
    return sessions
