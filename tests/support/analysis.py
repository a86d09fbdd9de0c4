"""Shorthands for diagnosing a log that a test has just built."""

import tempfile
from pathlib import Path

from dsh_health.base.configuration import load_settings
from dsh_health.base.settings import Settings
from dsh_health.scanning.scan import scan
from dsh_health.stores import discover
from dsh_health.summary import is_alarm
from fixtures.writer import Session, frames


def stored(log, name="session.jsonl.zstd"):
    """The path of a new file that holds `log`, a Session or bytes, alone in a folder under the test's own."""
    path = Path(tempfile.mkdtemp(dir=Path.cwd()), name)
    path.write_bytes(b"".join(frames(log)) if isinstance(log, Session) else log)
    return path


def settings_from(text, **options):
    return load_settings(stored(text.encode(), "dsh-health.toml"), **options)


def scan_of(*roots, settings=None, cache=False, **options):
    return scan(discover(roots), settings or Settings(), cache=cache, **options)


def diagnose(log, **options):
    """The summary of a Session, of a log's bytes or of a path with one session."""
    found = scan_of(log if isinstance(log, Path) else stored(log), **options)
    assert found.unreadable == []
    (summary,) = found.sessions
    return dict(summary)


def by_id(found):
    return {summary["id"]: summary for summary in found.sessions}


def alarms(summary):
    return [finding["kind"] for finding in summary["findings"] if is_alarm(finding)]


def kinds(summary):
    return [finding["kind"] for finding in summary["findings"]]


def damage_kinds(summary):
    return [damage["kind"] for damage in summary["damage"]]


def content(summary, *, is_respelled=False):
    """What a summary says about the session, and not about the file that held it."""
    of_the_file = ("path", "member", "store", "notes", "dsh_refuses")
    if is_respelled:  # these follow the bytes of the JSON
        of_the_file += ("cause_tokens", "cause_costs", "dearest", "plugins", "setup_digest", "long_result_surcharge")
    return {field: value for field, value in summary.items() if field not in of_the_file}


def assert_matches_ledger(summary, session):
    fields = ("id", "tokens", "turns", "steps", "tool_calls", "nested_calls")
    assert {field: summary[field] for field in fields} == {field: getattr(session, field) for field in fields}
