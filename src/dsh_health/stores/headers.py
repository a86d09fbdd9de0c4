"""Who a log belongs to, from its first bytes alone."""

import os
import re
from typing import NamedTuple

from dsh_health.stores.decoding import decode
from dsh_health.stores.log import Log
from dsh_health.stores.recognition import generation

# DSH gives the header a tiny frame of its own. In a recompressed log it comes with the first 128 KiB block.
GROWING_READS = (1024, 160 << 10)


class Header(NamedTuple):
    log: Log
    id: str
    created_ms: int | None
    cwd: str | None
    parent: str | None
    subagent: bool


def id_from_path(log: Log) -> str:
    """For a log that has lost its header: DSH names a session's folder after its id."""
    if log.kind == "sqlite":
        return log.member or ""
    folder, name = os.path.split(log.member or log.path)
    escaped = os.path.basename(folder) if name.startswith("session.") and folder else name.split(".jsonl")[0]
    units = re.sub(r"~([0-9A-F]{4})", lambda escape: chr(int(escape[1], 16)), escaped)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def version_from_path(log: Log) -> int | None:
    return generation(os.path.basename(log.member or log.path))


def read_headers(logs: list[Log], *, whole: bool = True) -> list[Header]:
    """With `whole`, every log gets a header, if need be from its path. Without, only those that have one."""
    found: dict[Log, Header] = {}
    for most_bytes in GROWING_READS:
        decoded = decode([log for log in logs if log not in found], most_bytes=most_bytes)
        columns = decoded.columns
        fields = (columns.column("sessions", name) for name in ("id", "created", "cwd", "parent", "subagent"))
        for log, session, created, cwd, parent, subagent in zip(decoded.logs, *fields, strict=True):
            if name := columns.text(session):
                created_ms = created if created >= 0 else None
                found[log] = Header(log, name, created_ms, columns.text(cwd), columns.text(parent), subagent == 1)
    return [
        found.get(log) or Header(log, id_from_path(log), None, None, None, False)
        for log in logs
        if whole or log in found
    ]


def current_generations(generations: list[tuple[int, Log]]) -> list[Log]:
    """Of one folder's logs, all but the stale copies that a later format has replaced.

    There is no falling back when the latest is damaged. A lower version stays only if it is clearly another session.
    """
    ids = {header.log: header.id for header in read_headers([log for _, log in generations], whole=False)}

    def is_replaced(version: int, log: Log) -> bool:
        return any(
            later > version and (log not in ids or ids.get(other, ids[log]) == ids[log]) for later, other in generations
        )

    return [log for version, log in generations if not is_replaced(version, log)]
