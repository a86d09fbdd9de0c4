"""The decoder's batches are Arrow."""

import duckdb
import pyarrow as pa
import pytest

from dsh_health.stores import discover
from dsh_health.stores.decoding import decode
from dsh_health.tables import Table, Tables
from tests.support.paths import DEMO_HOME


@pytest.fixture(scope="module")
def columns():
    return decode(discover([DEMO_HOME]).logs).columns


def test_each_schema_has_the_decoders_columns_in_the_decoders_memory(columns):
    tables = {name: table for name, table in vars(Tables(columns)).items() if isinstance(table, Table)}
    assert len(tables) >= 10
    for name, table in tables.items():
        batch = pa.record_batch(table)
        batch.validate(full=True)
        assert sorted(batch.schema.names) == sorted(columns.tables[name])
        for column in batch.schema.names if len(table) else ():
            assert batch[column].buffers()[1].address == getattr(table, column).ctypes.data


def test_duckdb_takes_a_batch(columns):
    tables = Tables(columns)
    connection = duckdb.connect()
    connection.register("calls", tables.calls)
    found = connection.sql("SELECT count(*), count(result_seq) FROM calls WHERE tool = 'bash'").fetchall()[0]
    is_bash = tables.among(tables.calls.tool, {"bash"})
    assert found == (is_bash.sum(), (tables.calls.result_seq[is_bash] >= 0).sum())
