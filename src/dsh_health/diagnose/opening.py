"""Which sessions DSH will refuse to open, from what the decoder saw."""

import mmap
from typing import cast

import numpy as np

from dsh_health._decoder import Encoding, Objection
from dsh_health.base.masking import mask_name
from dsh_health.stores import Log
from dsh_health.stores.layout import misplaced, rightful_path, store_around
from dsh_health.stores.opening import TORN, explain, frame_end, misnamed
from dsh_health.tables import NONE, Tables

_UNKNOWN_CHARACTER = "\ufffd"  # the decoder's stand-in for half a surrogate pair, which DSH escapes as it is


def dsh_refusals(tables: Tables, logs: list[Log]) -> dict[int, str]:
    """By row of the sessions table. A wrong path goes before any other cause, since it affects the whole store."""
    sessions = tables.sessions
    refusals = {}
    for row in np.flatnonzero(sessions.objection != NONE).tolist():
        objection, place = Objection(sessions.objection[row]), int(sessions.objection_place[row])
        if objection != Objection.BROKEN_FRAME or _is_more_than_torn(logs[row], place):
            refusals[row] = explain(objection, place, mask_name(tables.text(int(sessions.objection_name[row])) or ""))
    cwds = {number: tables.text(number) for number in set(sessions.cwd.tolist())}
    columns = (column.tolist() for column in (sessions.id, sessions.cwd, sessions.version, sessions.encoding))
    for row, (log, id_text, cwd, version, encoding) in enumerate(zip(logs, *columns, strict=True)):
        if log.kind != "file" or version == NONE or not (session_id := tables.text(id_text)):
            continue
        if rightful_path(log.path, session_id, cwds[cwd], version):
            if _UNKNOWN_CHARACTER not in f"{session_id}{cwds[cwd]}":
                refusals[row] = misplaced()
        elif log.path.endswith(".zstd") != (encoding == Encoding.ZSTD) and store_around(log.path):
            refusals[row] = misnamed()
    return cast(dict[int, str], refusals)  # text, once it is worded


def _is_more_than_torn(log: Log, offset: int) -> bool:
    """A frame that seems to reach past the end of the file is a torn tail to DSH, whatever lies behind its start."""
    if log.kind != "file":
        return False
    try:
        with open(log.path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return frame_end(data, offset) != TORN and len(data) == log.size
    except (OSError, ValueError):  # it has just been deleted or emptied
        return False
