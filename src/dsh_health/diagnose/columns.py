"""Arrays as the plain data from which `_rows.Column` is made."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dsh_health._rows import Kind
from dsh_health.tables import Floats, Ints, Mask, Tables

Data = tuple[Any, ...]


def integers(values: Ints | Floats) -> Data:
    """NONE is null."""
    return Kind.INTEGERS.value, values.astype(np.int64, copy=False).tobytes()


def flags(values: Mask) -> Data:
    return Kind.FLAGS.value, values.astype(np.int64).tobytes()


def amounts(values: Floats) -> Data:
    """NaN is null."""
    return Kind.AMOUNTS.value, (values.astype(np.float64, copy=False).round(9) + 0.0).tobytes()


def objects(values: list[Any]) -> Data:
    return Kind.OBJECTS.value, values


def sparse(values: Mapping[int, object], size: int, default: object = None) -> Data:
    """For what few rows have."""
    column = [default] * size
    for row, value in values.items():
        column[row] = value
    return objects(column)


def struct(is_present: Mask | int, /, **fields: Data) -> Data:
    """`is_present` may be the number of rows, if none is null."""
    return Kind.STRUCT.value, _presence(is_present), fields


def lists(lengths: Ints, items: Data, is_present: Mask | None = None) -> Data:
    presence = _presence(len(lengths) if is_present is None else is_present)
    return Kind.LISTS.value, presence, lengths.astype(np.int64, copy=False).tobytes(), items


def per_session(tables: Tables, session: Ints, **fields: Data) -> Data:
    """A list of records for each session. `session` says whose each record is, and ascends."""
    return lists(tables.count(session), struct(len(session), **fields))


def _presence(is_present: Mask | int) -> bytes:
    return b"\1" * is_present if isinstance(is_present, int) else is_present.tobytes()
