"""Whether a rule about behaviour holds now.

The past cannot be repaired, so a violation counts only until a person has been shown it and, after that, either the
agent has obeyed or a day has gone by. It stays in the rule's record for good.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TypedDict

from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.settings import load_settings
from dsh_health.stores import Log
from dsh_health.verdict.behaviour.history import project_sessions
from dsh_health.verdict.behaviour.occasions import Stint, occasions, work_of
from dsh_health.verdict.files import damaged, now, read_json, unix_ms, write_json
from dsh_health.verdict.guards import BEHAVIOUR_KINDS
from dsh_health.verdict.ledger import Check, Rule, load
from dsh_health.verdict.outcomes import Evidence, Obedience, Result, Run
from dsh_health.verdict.project import DATA_FOLDER

_GRACE_MS = 24 * 60 * 60 * 1000
_CITED = 10

Reported = dict[str, dict[str, int]]  # rule id -> violation -> when a person was first shown it


class Judge:
    def __init__(self, root: Path, stores: Sequence[Path]) -> None:
        self._root, self._stores = root, stores
        self._path = root / DATA_FOLDER / "local" / "reported.json"
        self._now_ms = unix_ms(now())
        self.notes: list[str] = []

    @cached_property
    def _work(self) -> list[list[Stint]]:
        return work_of(project_sessions(self._root, self._stores, self.notes), self._root)

    def judge(self, rule: Rule, check: Check) -> Result:
        since_ms = _learned_ms(rule)
        sessions = [found for stints in self._work if (found := occasions(check, stints, since_ms))]
        every = sorted((occasion for found in sessions for occasion in found), key=lambda occasion: occasion.time_ms)
        obedience = Obedience(
            sessions=len(sessions),
            obeyed=sum(not any(occasion.violations for occasion in found) for found in sessions),
            violations=[violation for occasion in every for violation in occasion.violations],
        )
        if not every:
            output = say("no session has put it to the test since it was learned")
            return Result("no-data", output, obedience=obedience)
        reported = self._reported().get(rule["id"], {})
        latest = set(map(_key, every[-1].violations))
        current = [
            violation
            for violation in obedience["violations"]
            if _key(violation) not in reported
            or (_key(violation) in latest and self._now_ms - reported[_key(violation)] < _GRACE_MS)
        ]
        tally = say("obeyed in {obeyed} of {sessions:session(s)}", obeyed=obedience["obeyed"], sessions=len(sessions))
        if current:
            return Result("violated", "\n".join([*_citations(current), tally]), obedience=obedience)
        if latest:
            idle = say("; nothing new since the last violation was reported")
            return Result("no-data", tally + idle, obedience=obedience)
        return Result("passed", tally, obedience=obedience)

    def _reported(self) -> Reported:
        stored = read_json(self._path) or {"version": 1, "rules": {}}
        rules = stored.get("rules")
        is_valid = isinstance(rules, dict) and all(
            isinstance(times, dict) and all(isinstance(time, int) for time in times.values())
            for times in rules.values()
        )
        if stored.get("version") != 1 or not is_valid:
            raise damaged(self._path, say("it is no list of reported violations"))
        return dict(stored["rules"])

    def mark_reported(self, runs: Sequence[Run]) -> None:
        """Call this with the project's lock held."""
        reported = self._reported()
        for run in runs:
            for violation in run["obedience"]["violations"] if "obedience" in run else ():
                reported.setdefault(run["ruleId"], {}).setdefault(_key(violation), self._now_ms)
        write_json(self._path, {"version": 1, "rules": reported})


def _learned_ms(rule: Rule) -> int:
    stamp = rule.get("promotedAt") or rule["createdAt"]
    try:
        return unix_ms(stamp)
    except ValueError:
        raise HealthError(say("{stamp!r} in the ledger is not a time", stamp=stamp)) from None


def _key(violation: Evidence) -> str:
    return f"{violation['session']}:{violation['seq']}:{violation['time_ms']}"


def _citations(violations: list[Evidence]) -> list[str]:
    lines = [say("session ") + f"{one['session']} seq {one['seq']}: {one['what']}" for one in violations]
    earlier = len(lines) - _CITED
    more = [say("and {earlier} earlier; --format json has all", earlier=earlier)]
    return lines[-_CITED:] + more * (earlier > 0)


class RuleObedience(TypedDict):
    id: str
    text: str
    outcome: str
    violations: list[Evidence]


def judge_sessions(root: Path, logs: list[Log], workspace: Path) -> list[RuleObedience]:
    """How the sessions in `logs`, which ran in `workspace`, kept the project's rules about behaviour."""
    from dsh_health.queries.activity import read_activity

    rules = [rule for rule in load(root)["rules"].values() if rule["state"] != "candidate"]
    checks = [(rule, check) for rule in rules if (check := rule["guard"].get("check") if "guard" in rule else None)]
    checks = [(rule, check) for rule, check in checks if check["kind"] in BEHAVIOUR_KINDS]
    if not checks:
        return []
    sessions, unreadable = read_activity(logs, load_settings(None))
    if unreadable:
        raise HealthError(f"{unreadable[0]['path']}: {unreadable[0]['error']}")
    work, judged = work_of(sessions, workspace), []
    for rule, check in checks:
        found = [occasion for turns in work for occasion in occasions(check, turns, 0)]
        violations = [violation for occasion in found for violation in occasion.violations]
        outcome = "violated" if violations else "passed" if found else "no-data"
        judged.append(RuleObedience(id=rule["id"], text=rule["text"], outcome=outcome, violations=violations))
    return judged
