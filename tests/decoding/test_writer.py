"""The fixtures themselves: other tests are only as good as these."""

import pytest

from fixtures import demo
from fixtures.writer import frames, log_path, plain
from tests.support import reference
from tests.support.analysis import alarms, scan_of
from tests.support.paths import DEMO_HOME
from tests.support.samples import VERSIONS, eventful, explore


@pytest.mark.parametrize("version", VERSIONS)
def test_the_ledger_is_what_the_reference_reads(version):
    parent = eventful(version=version)
    for session in (parent, explore(parent.fork("child"), 2)):
        read = reference.read(b"".join(frames(session)))
        assert (read["tokens"], read["tool_calls"], read["steps"]) == (
            session.tokens,
            session.tool_calls,
            session.steps,
        )


def test_the_demo_home_is_current():
    written = {path: reference.text_of(path.read_bytes()) for path in DEMO_HOME.rglob("*.zstd")}
    assert written == {log_path(session, DEMO_HOME / "sessions"): plain(session) for session in demo.sessions()}


def test_the_demo_sessions_have_the_faults_that_they_stage():
    found = {summary["id"]: set(alarms(summary)) - {"tool-errors"} for summary in scan_of(DEMO_HOME).sessions}
    assert {id: kinds for id, kinds in found.items() if kinds} == {
        "demo-repeat": {"repeat"},
        "demo-oscillation": {"oscillation"},
        "demo-drift": {"drift"},
        "demo-compaction": {"compaction-failure"},
        "demo-outage": {"llm-retries", "turn-error"},
        "demo-restart": {"self-kill"},
        "demo-blank-page": {"still-broken"},
        "demo-hung": {"hung-call"},
        "demo-silent": {"silent-turn"},
        "demo-no-key": {"tool-not-set-up"},
    }
