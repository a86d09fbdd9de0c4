"""A folder of Parquet files, one for each table."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from pyarrow import parquet

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say

_MARK, _SCHEMA = b"dsh_health.schema", b"1"


def write_parquet(tables: Mapping[str, pa.Table], folder: Path) -> dict[str, Path]:
    """Replaces an earlier export once all of the new one is written, and never a file that someone else made."""
    paths = {name: folder / f"{name}.parquet" for name in tables}
    for path in paths.values():
        if path.exists() and not _is_ours(path):
            raise HealthError(
                say("{path} was not written by dsh-health, so it stays. Export to another folder.", path=path)
            )
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".export-", dir=folder) as staging:
        for name, table in tables.items():
            with Path(staging, name).open("wb") as file:
                parquet.write_table(table.replace_schema_metadata({_MARK: _SCHEMA}), file, compression="zstd")
        for name, path in paths.items():
            Path(staging, name).replace(path)
    return paths


def _is_ours(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return _MARK in (parquet.read_metadata(file).metadata or {})
    except pa.ArrowException:
        return False
