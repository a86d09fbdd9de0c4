"""Which alarms are news. An episode is announced once, and once more if it turns critical."""

from collections.abc import Iterator
from typing import NamedTuple

from dsh_health.summary import LOOP_KINDS, Finding, Summary, is_alarm


class Alarm(NamedTuple):
    session: Summary
    finding: Finding
    escalated: bool = False  # it was a warning before


class Announcements:
    def __init__(self) -> None:
        # By session, not by log, so that a copy or a new generation repeats no alarm.
        self._episodes: dict[tuple[str, int | None], list[Finding]] = {}

    def news(self, session: Summary) -> list[Alarm]:
        """What is new in this state of the session, the earliest first. From now on it is known."""
        if not (alarms := list(filter(is_alarm, session["findings"]))):
            return []
        known = self._episodes.setdefault(identity(session), [])
        news = []
        for alarm, at in list(_matched(alarms, known)):
            if at is None:
                news.append(Alarm(session, alarm))
                known.append(alarm)
            elif known[at]["severity"] == "critical":  # and stays so, or one near the limit would be told again
                known[at] = alarm | {"severity": "critical"}
            else:
                known[at] = alarm
                if alarm["severity"] == "critical":
                    news.append(Alarm(session, alarm, escalated=True))
        return sorted(news, key=lambda alarm: alarm.finding["evidence"][:1])


def identity(session: Summary) -> tuple[str, int | None]:
    return session["id"], session["created_ms"]


def _matched(alarms: list[Finding], known: list[Finding]) -> Iterator[tuple[Finding, int | None]]:
    """Each alarm, with the position of the known episode that it continues."""
    free = set(range(len(known)))
    for continues in (_same_start, _same_episode):
        unmatched = []
        for alarm in alarms:
            at = next((at for at in sorted(free) if continues(known[at], alarm)), None)
            if at is None:
                unmatched.append(alarm)
            else:
                free.remove(at)
                yield alarm, at
        alarms = unmatched
    yield from ((alarm, None) for alarm in alarms)


def _same_start(old: Finding, new: Finding) -> bool:
    """By turn and step, which a new generation keeps though it renumbers the events."""
    return (old["kind"], old["turn"], old["step"]) == (new["kind"], new["turn"], new["step"])


def _same_episode(old: Finding, new: Finding) -> bool:
    """As a loop grows, its start may move and it may prove to be another kind of loop."""
    if old["kind"] != new["kind"] and not {old["kind"], new["kind"]} <= LOOP_KINDS:
        return False
    before, after = old["evidence"], new["evidence"]
    return bool(before and after) and before[0] <= after[-1] and after[0] <= before[-1]
