"""`--output`."""

from pathlib import Path

import pytest

from fixtures.writer import write_log, write_sqlite
from tests.support.cli import dsh_health
from tests.support.samples import eventful, healthy


@pytest.mark.parametrize(
    ("name", "format"),
    [("a.txt", "text"), ("a.json", "json"), ("a.md", "md"), ("a.CSV", "csv"), ("a.html", "html"), ("a.xml", "junit")],
)
def test_a_file_holds_in_utf8_what_would_be_printed_in_the_format_of_its_suffix(name, format):
    write_log(eventful(), "logs")
    Path(name).write_text("an earlier result")
    env = {"PYTHONIOENCODING": "gbk", "COLUMNS": 120, "DSH_HEALTH_NOW": "2030-01-01T00:00:00Z"}
    written = dsh_health("--root", "logs", "--output", name, env=env | {"FORCE_COLOR": 1})
    assert (written.returncode, written.stdout) == (0, "")
    assert Path(name).read_bytes().decode() == dsh_health("--root", "logs", "--format", format, env=env).stdout
    assert {path.name for path in Path().iterdir()} == {"logs", name}


def test_the_format_option_outranks_the_suffix():
    dsh_health("report", write_log(healthy(), "logs"), "--format", "json", "-o", "new/page.html")
    assert Path("new/page.html").read_text("utf-8").startswith("{")


def test_a_failed_command_leaves_the_earlier_file():
    Path("page.html").write_text("earlier")
    assert dsh_health("report", "no-such-session", "--output", "page.html").returncode == 1
    assert Path("page.html").read_text("utf-8") == "earlier"


def test_nothing_is_written_into_a_store_or_over_sessions():
    stored, loose = Path(write_log(healthy(), "other-home/sessions")), Path("copy.bin")
    loose.write_bytes(stored.read_bytes())
    write_sqlite([healthy(version=0)], "store.db")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    for target in (
        stored,
        stored.with_name("page.html"),
        "other-home/sessions/a.md",
        loose,
        "store.db",
        "store.db-wal",
    ):
        refused = dsh_health("report", loose, "--output", target)
        assert refused.returncode == 1
        assert "session" in refused.stderr
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(("target", "cause"), [(".", "regular file"), ("a.csv", "not csv")])
def test_an_unsuitable_file_is_refused(target, cause):
    refused = dsh_health("diag", "latest", "--output", target)
    assert refused.returncode == 1
    assert cause in refused.stderr
