"""The Python API, and `export`, which writes the same tables."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from pyarrow import parquet

import dsh_health
from fixtures.writer import write_log
from tests.support import cli
from tests.support.paths import DEMO_HOME
from tests.support.samples import eventful, healthy


def test_importing_the_package_loads_nothing_and_sets_nothing():
    code = """
import os, sys, dsh_health
assert [name for name in sys.modules if name.startswith(("dsh_health.", "numpy", "pyarrow"))] == []
before = dict(os.environ)
dsh_health.scan()
assert os.environ == before
assert "pyarrow.compute" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_scan_and_report_agree_with_the_command():
    printed = cli.dsh_health_json("--root", DEMO_HOME)["sessions"]
    result = dsh_health.scan(DEMO_HOME)
    rows = [(row["id"], row["score"], row["cost"], row["input_tokens"]) for row in result.sessions.to_pylist()]
    assert rows == [(s["id"], s["score"], s["cost"]["amount"], s["tokens"]["input"]) for s in printed]
    findings = [(row["session_id"], row["message"], row["evidence"]) for row in result.findings.to_pylist()]
    assert findings == [(s["id"], f["message"], f["evidence"]) for s in printed for f in s["findings"]]
    assert dsh_health.report("demo-par", str(DEMO_HOME)) == cli.dsh_health_json(
        "report", "demo-parent", "--root", DEMO_HOME
    )


def test_the_tables_join_and_add_up_even_when_ids_collide():
    written = [eventful("same", cwd="/a"), healthy("same", 0, created_at=5, cwd="/b")]
    for session in written:
        write_log(session, "logs")
    database = duckdb.connect()
    for name, table in dsh_health.load("logs").tables().items():
        database.register(name, table)
    query = """
        SELECT (SELECT count(*) FROM calls c WHERE c.session = s.session),
               (SELECT sum(output_tokens) FROM requests r WHERE r.session = s.session),
               abs(s.cost - (SELECT sum(r.cost) FROM requests r WHERE r.session = s.session)) < 1e-8
        FROM sessions s ORDER BY cwd"""
    assert database.sql(query).fetchall() == [
        (s.tool_calls + s.nested_calls, s.tokens["output"], True) for s in written
    ]


def test_empty_tables_have_the_same_columns():
    empty, full = dsh_health.load().tables(), dsh_health.load(DEMO_HOME).tables()
    assert {len(table) for table in empty.values()} == {0}
    assert {name: table.schema for name, table in empty.items()} == {name: table.schema for name, table in full.items()}


def test_unreadable_logs_are_rows_and_a_missing_root_is_an_error():
    write_log(healthy(), "logs").write_bytes(b"no log")
    Path("logs/broken.zip").write_bytes(b"PK\x03\x04 no archive")
    assert dsh_health.load("logs").unreadable.sort_by("path") == dsh_health.scan("logs").unreadable.sort_by("path")
    assert len(dsh_health.scan(["logs"]).unreadable) == 2
    with pytest.raises(dsh_health.HealthError, match="nowhere"):
        dsh_health.scan("nowhere")


def test_export_writes_those_tables_and_replaces_its_own_files():
    assert cli.dsh_health("export", "out/tables", "--root", DEMO_HOME, "--project", "商城").returncode == 0
    assert parquet.read_table("out/tables/sessions.parquet")["id"].to_pylist() == ["demo-chinese"]
    assert cli.dsh_health("export", "out/tables", "--root", DEMO_HOME).returncode == 0
    assert cli.dsh_health("export", "out/tables").returncode == 1, "no sessions, so the last export stays"
    tables = dsh_health.load(DEMO_HOME).tables()
    assert {path.stem: parquet.read_table(path).to_pylist() for path in Path("out/tables").iterdir()} == {
        name: table.to_pylist() for name, table in tables.items()
    }


@pytest.mark.parametrize("folder", [".", "calls.parquet", "home/sessions/out"])
def test_export_overwrites_nothing_of_the_users_and_keeps_out_of_a_store(folder):
    write_log(healthy(), "home/sessions")
    Path("calls.parquet").write_text("mine")
    before = sorted(Path().rglob("*"))
    assert cli.dsh_health("export", folder, "--root", "home").returncode == 1
    assert (sorted(Path().rglob("*")), Path("calls.parquet").read_text("utf-8")) == (before, "mine")
