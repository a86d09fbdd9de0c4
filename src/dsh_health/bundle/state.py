"""A session's summary, together with where its turns lie."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from dsh_health._decoder import Purpose
from dsh_health.base.clock import now_ms
from dsh_health.base.settings import Settings
from dsh_health.diagnose.overdue import is_overdue
from dsh_health.queries.conversations import alarms
from dsh_health.scanning.scan import assemble, only_session
from dsh_health.stores import Log
from dsh_health.stores.decoding import Decoded
from dsh_health.summary import LOOP_KINDS, Diagnosed, Finding, Summary

# A loop is over once the agent has taken more steps than this that are no part of it.
_STEPS_AFTER_A_LOOP = 3


class Turn(NamedTuple):
    seq: int
    time: int
    end_seq: int  # negative while it is open, and if it was never closed


class SessionState(NamedTuple):
    """Nothing in it depends on the present time."""

    outcome: Diagnosed
    settings: Settings
    turns: tuple[Turn, ...] = ()  # its own, not those that a fork inherits
    own_from: int = 0
    last_seq: int = 0
    recent_from: int = 0  # a loop with a call from this seq on is still running

    def summary(self) -> Summary:
        """As of now. HealthError if the log is unreadable."""
        return only_session(assemble([self.outcome], self.settings))

    def turn_index(self, seq: int) -> int:
        """Of the last turn that began by `seq`, or -1."""
        return bisect_right(self.turns, seq, key=lambda turn: turn.seq) - 1

    def time_of(self, alarm: Finding) -> int:
        """When the turn began that last added to it."""
        return self.turns[max(0, self.turn_index(alarm["evidence"][-1]))].time if self.turns else 0

    def running_loop(self) -> Finding | None:
        now = self.summary()
        loops = [a for a in alarms(now) if a["kind"] in LOOP_KINDS and a["evidence"][-1] >= self.recent_from]
        return max(loops, key=lambda loop: loop["evidence"][-1]) if loops and now["open_turn"] else None


def is_running(session: Summary) -> bool:
    return session["open_turn"] is not None and not is_overdue(session["open_turn"], now_ms())


def states_of(decoded: Decoded, settings: Settings) -> dict[Log, SessionState]:
    from dsh_health.diagnose.batch import diagnose

    columns = decoded.columns

    def rows(table: str, session: int, *names: str) -> "zip[tuple[int, ...]]":
        owners = columns.view(table, "session")
        own = slice(bisect_left(owners, session), bisect_right(owners, session))
        return zip(*(columns.view(table, name)[own].tolist() for name in names), strict=True)

    found = {log: SessionState(outcome, settings) for log, outcome in diagnose(decoded, settings).results.items()}
    for session, log in enumerate(decoded.logs):
        turns = tuple(map(Turn._make, rows("turns", session, "seq", "time", "end_seq")))
        steps = [seq for seq, purpose in rows("requests", session, "seq", "purpose") if purpose == Purpose.ANSWERED]
        found[log] = found[log]._replace(
            turns=turns,
            own_from=columns.view("sessions", "own_from")[session],
            last_seq=columns.view("sessions", "last_seq")[session],
            recent_from=max([0, *(turn.seq for turn in turns[-1:]), *steps[-1 - _STEPS_AFTER_A_LOOP :][:1]]),
        )
    return found
