"""ZIP archives: DSH's exports, and folders of logs that people packed. Nothing is unpacked to disk."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from posixpath import basename

from dsh_health._decoder import LogReader
from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.stores.log import Log
from dsh_health.stores.recognition import (
    SNIFFED_BYTES,
    Content,
    declares_session_store,
    generation,
    is_export,
    is_never_a_log,
    recognise,
)

# An entry may be of any size, but past FREE_BYTES it may not expand more than this. Real logs expand about 4 times.
MAX_EXPANSION = 200
FREE_BYTES = 256 << 20

_ATTACHMENT = re.compile(r"(?:^|/)files/[0-9a-f]{2}/[^/]+/|^media/")  # uploads may be named like logs
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError)
_UNSUPPORTED = (RuntimeError, ValueError)  # encrypted, or of a later ZIP version
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile unpacks the others with no bound on memory


class Archive:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def read(self, member: str, new_reader: Callable[[], LogReader], most_bytes: int) -> LogReader:
        entry = self._archive.NameToInfo.get(member)
        if entry is None:
            raise HealthError(say("the entry is no longer in the archive"))
        if entry.file_size > max(FREE_BYTES, MAX_EXPANSION * entry.compress_size):
            raise HealthError(
                say(
                    "the entry expands to {file_size:,} bytes, past the limit of {max_expansion} times",
                    file_size=entry.file_size,
                    max_expansion=MAX_EXPANSION,
                )
            )
        if _is_store(member, self._start(entry)):
            raise HealthError(say("a store inside an archive; unpack it first"))
        reader = new_reader()
        with _explained(), self._archive.open(entry) as stream:
            reader.read_stream(stream, min(entry.file_size, most_bytes))
        return reader

    def _start(self, entry: zipfile.ZipInfo) -> bytes:
        if entry.compress_type not in _METHODS:
            raise HealthError(say("it is packed by a method other than Deflate; unpack it first"))
        with _explained(), self._archive.open(entry) as stream:
            return stream.read(SNIFFED_BYTES)

    def _content(self, entry: zipfile.ZipInfo) -> Content:
        """What cannot be read but may hold sessions is a "log", so that reading it names the cause."""
        member, name = entry.filename, basename(entry.filename)
        if not name or is_never_a_log(name) or _ATTACHMENT.search(member):
            return "other"
        if generation(name) is not None:
            return "log"
        try:
            start = self._start(entry)
        except (HealthError, OSError):
            return "log" if ".jsonl" in name or name.startswith(("session", "dsh-session-")) else "other"
        return "log" if _is_store(member, start) else recognise(name, start)

    def members(self, file: Log) -> dict[Log, Content]:
        return {
            file._replace(kind="zip", member=member, size=entry.file_size): self._content(entry)
            for member, entry in self._archive.NameToInfo.items()
        }


def _is_store(member: str, start: bytes) -> bool:
    return is_export(basename(member)) or declares_session_store(start)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise HealthError(say("the ZIP archive is damaged: {error}", error=error)) from error
    except _UNSUPPORTED as error:
        raise HealthError(say("cannot unpack it: {error}", error=error)) from error


@contextmanager
def open_store(path: str) -> Iterator[Archive]:
    with _explained():
        archive = zipfile.ZipFile(path)
    with archive:
        yield Archive(archive)
