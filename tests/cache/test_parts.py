"""A large log is read in parts, and must give what one reading gives."""

import pytest

from dsh_health._decoder import StopFlag
from dsh_health.base.settings import Settings
from dsh_health.diagnose.batch import diagnose, summarise
from dsh_health.stores import parts
from dsh_health.stores.log import file_log
from fixtures.writer import frames, line
from tests.support.analysis import stored
from tests.support.samples import eventful


def with_foreign_event(session):
    session.event("acme/ping", {})
    return session.prompt().reply()


SHAPES = {
    "whole": (True, lambda session: b"".join(frames(session))),
    "plain": (True, lambda session: b"".join(map(line, [session.header, *session.rows]))),
    "torn": (True, lambda session: b"".join(frames(session))[:-9]),
    "refused late": (True, lambda session: b"".join(frames(with_foreign_event(session)))),
    "forked": (None, lambda session: b"".join(frames(session.fork("fork").prompt().reply()))),
    "with a gap": (False, lambda session: b"".join(f for at, f in enumerate(frames(session)) if at != 20)),
    "rewound": (False, lambda session: b"".join([*frames(session), *list(frames(session))[9:15]])),
}


@pytest.mark.parametrize("part_bytes", [97, 700, 2500])
@pytest.mark.parametrize("version", [0, 4])
@pytest.mark.parametrize("shape", SHAPES)
def test_parts_give_what_one_reading_does(monkeypatch, shape, version, part_bytes):
    streams, build = SHAPES[shape]
    log = file_log(str(stored(build(eventful(version=version)))))
    monkeypatch.setattr(parts, "PART_BYTES", part_bytes)
    assert (
        diagnose(parts.decode_in_parts(log, 2, 0, StopFlag()), Settings()).results[log]
        == summarise([log], Settings())[0]
    )
    assert streams in (None, bool(parts._resolved_as_read(log, 2, StopFlag())))
