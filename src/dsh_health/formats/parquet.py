"""A folder of Parquet files, one for each table."""

import shutil
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

import pyarrow as pa
from filelock import FileLock
from pyarrow import parquet

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say

_MARK, _SCHEMA = b"dsh_health.schema", b"1"
_LOCK, _STAGING = ".export.lock", ".export"


def write_parquet(tables: Mapping[str, pa.Table], folder: Path) -> dict[str, Path]:
    """Replaces an earlier export once all of the new one is written, and never a file that someone else made.

    Every old table leaves before a new one comes. The first, which the others join on, leaves first and comes last. So
    even after a kill the folder holds tables of one export only, and has the first only if it has them all.
    """
    paths = {name: folder / f"{name}.parquet" for name in tables}
    for path in paths.values():
        if path.exists() and not _is_ours(path):
            raise HealthError(
                say("{path} was not written by dsh-health, so it stays. Export to another folder.", path=path)
            )
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        staging = folder / _STAGING
        shutil.rmtree(staging, ignore_errors=True)  # what a killed export left
        staging.mkdir()
        try:
            for name, table in tables.items():
                with (staging / name).open("wb") as file:
                    parquet.write_table(table.replace_schema_metadata({_MARK: _SCHEMA}), file, compression="zstd")
            old = [(path, staging / f"old-{name}") for name, path in paths.items() if path.exists()]
            _move_all([*old, *reversed([(staging / name, path) for name, path in paths.items()])])
        finally:
            shutil.rmtree(staging)
            with suppress(OSError):  # on Windows it goes with its release
                (folder / _LOCK).unlink()
    return paths


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Or none, after an error or Ctrl-C."""
    with ExitStack() as undo:
        for source, target in moves:
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()


def _is_ours(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return _MARK in (parquet.read_metadata(file).metadata or {})
    except pa.ArrowException:
        return False
