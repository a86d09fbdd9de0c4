"""Whether a rule about behaviour holds now.

The past cannot be repaired, so a violation counts only until a person has been shown it and, after that, either the
agent has obeyed or a day has gone by. It stays in the rule's record for good.
"""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from dsh_health.base.clock import now_ms
from dsh_health.base.configuration import load_settings
from dsh_health.base.errors import HealthError
from dsh_health.base.language import say, word
from dsh_health.scanning.family import trees
from dsh_health.stores import Log
from dsh_health.verdict.behaviour.history import History, Question
from dsh_health.verdict.files import damaged, read_json, unix_ms, write_json
from dsh_health.verdict.form import KINDS, validated
from dsh_health.verdict.guards.project_files import ProjectFiles
from dsh_health.verdict.ledger import Check, Rule, load
from dsh_health.verdict.outcomes import Evidence, Obedience, Result, RuleOutcome, Run
from dsh_health.verdict.project import PRIVATE_FOLDER

if TYPE_CHECKING:
    from dsh_health.queries.activity import Activity
    from dsh_health.verdict.behaviour.occasions import Occasion
    from dsh_health.verdict.behaviour.timeline import Timeline

_GRACE_MS = 24 * 60 * 60 * 1000
_CITED = 10

Reported = dict[str, dict[str, int]]  # rule id -> violation -> when a person was first shown it


class _Examiner:
    """Finds a check's occasions in a family of sessions. All checks share the latest family's parsed calls."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._latest: tuple[list[Activity], Timeline] | None = None

    def occasions(self, check: Check, family: "list[Activity]") -> "list[Occasion]":
        from dsh_health.verdict.behaviour.occasions import occasions
        from dsh_health.verdict.behaviour.timeline import timeline

        if not self._latest or self._latest[0] is not family:
            self._latest = family, timeline(family, self._root)
        return occasions(check, self._latest[1])


def _evidence(occasion: "Occasion", since_ms: int = 0) -> list[Evidence]:
    return [
        Evidence(session=session, path=path, seq=seq, time_ms=time_ms, what=word(what))
        for session, path, seq, time_ms, what in occasion[1]
        if time_ms >= since_ms
    ]


class Judge:
    def __init__(self, root: Path, stores: Sequence[Path]) -> None:
        self._root, self._stores = root, stores
        self._path = root / PRIVATE_FOLDER / "reported.json"
        self._now_ms = now_ms()
        self.notes: list[str] = []

    def judge(self, rules: Sequence[tuple[Rule, Check]], since_ms: int | None) -> dict[str, Result]:
        """Each rule since it was learned or, with `since_ms`, since then and whatever a person has been shown."""
        examiner = _Examiner(self._root)
        try:
            questions = [
                Question(
                    json.dumps(check),
                    partial(examiner.occasions, check),
                    _learned_ms(rule) if since_ms is None else since_ms,
                )
                for rule, check in rules
            ]
            answers = History(self._root, self._stores, self.notes).ask(questions)
            reported = self._reported() if since_ms is None else {}
        except (HealthError, OSError) as error:
            return {rule["id"]: Result("broken", str(error)) for rule, _ in rules}
        return {
            rule["id"]: self._misspelled(check, self._result(families, question.since_ms, reported.get(rule["id"], {})))
            for (rule, check), question, families in zip(rules, questions, answers, strict=True)
        }

    def _misspelled(self, check: Check, result: Result) -> Result:
        """No session ever goes against a rule about `scr/`."""
        syntax = KINDS[check["kind"]].syntax
        paths = [*check["subjects"] * syntax.startswith("PATH"), *check.get("values", []) * ("in PATH" in syntax)]
        slip = next(filter(None, map(ProjectFiles(self._root).misspelling, paths)), None)
        return result._replace(outcome="broken", output=slip) if slip and result.outcome != "violated" else result

    def _result(self, families: "list[list[Occasion]]", since_ms: int, reported: dict[str, int]) -> Result:
        recent = (
            [(each[0], _evidence(each, since_ms)) for each in family if each[0] >= since_ms] for family in families
        )
        sessions = list(filter(None, recent))
        every = sorted((occasion for found in sessions for occasion in found), key=lambda occasion: occasion[0])
        obedience = Obedience(
            sessions=len(sessions),
            obeyed=sum(not any(violations for _, violations in found) for found in sessions),
            violations=[violation for _, violations in every for violation in violations],
        )
        if not every:
            return Result("no-data", say("no session has put it to the test"), obedience=obedience)
        latest = set(map(_key, every[-1][1]))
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
            idle = say("{tally}; nothing new since the last violation was reported", tally=tally)
            return Result("no-data", idle, obedience=obedience)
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
    lines = [say("session {session} seq {seq}: {what}", **one) for one in violations[-_CITED:]]
    earlier = len(violations) - _CITED
    more = [say("and {earlier} earlier; --format json has all", earlier=earlier)]
    return lines + more * (earlier > 0)


class RuleObedience(TypedDict):
    id: str
    text: str
    outcome: RuleOutcome
    violations: list[Evidence]


def judge_sessions(root: Path, logs: list[Log], workspace: Path) -> list[RuleObedience]:
    """How the sessions in `logs`, which ran in `workspace`, kept the project's rules about behaviour."""
    from dsh_health.queries.activity import read_activity

    rules = [rule for rule in load(root)["rules"].values() if rule["state"] != "candidate" and rule.get("guard")]
    checks = [(rule, check) for rule in rules if (check := rule["guard"].get("check")) and check["kind"] in KINDS]
    checks = [(rule, validated(check)) for rule, check in checks if KINDS[check["kind"]].source != "files"]
    if not checks:
        return []
    sessions, unreadable = read_activity(logs, load_settings(None))
    if unreadable:
        raise HealthError(f"{unreadable[0]['path']}: {unreadable[0]['error']}")
    by_summary = {id(session.summary): session for session in sessions}
    families = [[by_summary[id(each)] for each in tree] for tree in trees([s.summary for s in sessions], forks=False)]
    examiner, judged = _Examiner(workspace), []
    for rule, check in checks:
        found = [occasion for family in families for occasion in examiner.occasions(check, family)]
        violations = [violation for occasion in found for violation in _evidence(occasion)]
        outcome: RuleOutcome = "violated" if violations else "passed" if found else "no-data"
        judged.append(RuleObedience(id=rule["id"], text=rule["text"], outcome=outcome, violations=violations))
    return judged
