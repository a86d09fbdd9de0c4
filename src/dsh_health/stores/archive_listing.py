"""Which entries of a ZIP archive are sessions."""

import os
from posixpath import basename, dirname

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say

# An entry may be of any size, but past FREE_BYTES it may not expand more than this. Real logs expand about 4 times.
from dsh_health.stores.archive import open_store
from dsh_health.stores.headers import current_generations, read_headers
from dsh_health.stores.log import Log, file_log
from dsh_health.stores.recognition import (
    generation,
    is_export,
)


def list_sessions(path: str, *, skip_foreign: bool = False) -> list[Log]:
    """In the archive's order, in which an export has the chosen session first."""
    file = file_log(path)
    with open_store(path) as archive:
        members = archive.members(file)
    logs = [log for log, content in members.items() if content == "log"]
    compressed = [log for log, content in members.items() if content == "zstd"]
    logs += [header.log for header in read_headers(compressed, whole=False)]
    if not logs and (not skip_foreign or is_export(os.path.basename(path))):
        raise HealthError(say("the ZIP archive holds no DSH session log"))
    folders: dict[str, list[tuple[int, Log]]] = {}
    for log in logs:
        if (version := generation(basename(log.member or ""))) is not None:
            folders.setdefault(dirname(log.member or ""), []).append((version, log))
    stale: set[Log] = set()
    for generations in folders.values():
        if len(generations) > 1:
            stale |= {log for _, log in generations}.difference(current_generations(generations))
    return [log for log in logs if log not in stale]
