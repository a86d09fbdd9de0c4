"""A log's header: mending it, and making it anew from the path when it is lost."""

import ntpath
import os
import re
from contextlib import suppress

from dsh_health.base.errors import HealthError
from dsh_health.base.language import Message, defer, say
from dsh_health.base.masking import mask_name
from dsh_health.repairing.problems import Problems
from dsh_health.repairing.rows import Json, read_rows
from dsh_health.repairing.shapes import Change, Default, conformed, is_count, is_name, is_text, or_else
from dsh_health.scanning.lookup import Located
from dsh_health.stores.headers import id_from_path, version_from_path
from dsh_health.stores.layout import project_folder, store_around

_PATH = re.compile(r"(?:(?<![\w/])/|\b[A-Za-z]:[\\/])[^\s\"'`<>|]*[^\s\"'`<>|.,;:)]")


def mended_header(stored: Json | None, data: bytes, located: Located, problems: Problems) -> Json:
    log = located.log
    header: Json = dict(stored) if stored else {"type": "session"}
    version = header["version"] if is_count(header.get("version")) else version_from_path(log)
    if version is None:
        raise HealthError(say("neither a header nor the file's name says which format it has"))
    shape = {
        "type": is_text,
        "version": or_else(is_count, version),
        "id": Default(is_name, lambda _: id_from_path(log)),
        "createdAt": Default(is_count, lambda _: _first_time(data)),
        "cwd?": lambda cwd: is_text(cwd) and (cwd.startswith(("/", "\\")) or ntpath.isabs(cwd)),  # on either system
        "parentSession? agentPreset?": is_text,
        **({"isSeeded": or_else((True, False), False)} if version >= 2 else {"seedLength?": is_count}),
        "origin?": ("subagent",),
        "delegationDepth": or_else(is_count, 0),
    }
    changes: list[Change] = []
    conformed(header, shape, "", changes)
    if not stored or any(change.path == ".cwd" for change in changes):
        header |= _lost_cwd(data, located)
    if not stored:
        problems.lose(defer("The header's parent session and agent preset, if it had any."))
    for change in changes if stored else ():
        field = mask_name(change.path[1:])
        problems.add(bad_field(field), defer("The field is dropped, or given a plain value."))
        if change.old is not None:
            problems.lose(defer("The value of `{field}` in the header.", field=field))
    return header


def bad_field(name: str) -> Message:
    return defer("In the header, `{field}` is missing, unknown or of the wrong kind.", field=name)


def _first_time(data: bytes) -> int:
    times = (found.row.get("time") for found in read_rows(data) if found.row)
    return next((time for time in times if time is not None and is_count(time)), 0)


def _lost_cwd(data: bytes, located: Located) -> Json:
    """A project folder's name has lost its separators, so the path must be found: beside the log, or in it."""
    log = located.log
    project = os.path.basename(os.path.dirname(os.path.dirname(log.path)))
    if log.kind == "file" and store_around(log.path):
        if project == project_folder(None):
            return {}
        named = (path for found in read_rows(data) for text in _texts(found.row) for path in _PATH.findall(text))
        for cwds in ((header.cwd for header in located.neighbours if header.cwd), named):
            with suppress(StopIteration):
                return {"cwd": next(cwd for cwd in cwds if project_folder(cwd) == project)}
    raise HealthError(say("its header gives no working directory, and neither its place nor its events tell it"))


def _texts(value: object) -> list[str]:
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in _texts(item)]
    return [value] if isinstance(value, str) else []
